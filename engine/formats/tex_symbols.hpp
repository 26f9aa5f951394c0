#pragma once

#include <string_view>
#include <utility>

namespace rootsweep {

/// TeX's names for the letters and signs that labels and tables use.
// clang-format off
inline constexpr std::pair<std::string_view, std::string_view> tex_symbols[] = {
    {"alpha", "α"}, {"beta", "β"}, {"gamma", "γ"}, {"delta", "δ"}, {"varepsilon", "ε"}, {"epsilon", "ϵ"},
    {"zeta", "ζ"}, {"eta", "η"}, {"theta", "θ"}, {"vartheta", "ϑ"}, {"iota", "ι"}, {"kappa", "κ"},
    {"lambda", "λ"}, {"mu", "μ"}, {"mu", "µ"}, {"nu", "ν"}, {"xi", "ξ"}, {"pi", "π"}, {"rho", "ρ"},
    {"sigma", "σ"}, {"tau", "τ"}, {"upsilon", "υ"}, {"varphi", "φ"}, {"phi", "ϕ"}, {"chi", "χ"},
    {"psi", "ψ"}, {"omega", "ω"},
    {"Gamma", "Γ"}, {"Delta", "Δ"}, {"Theta", "Θ"}, {"Lambda", "Λ"}, {"Xi", "Ξ"}, {"Pi", "Π"},
    {"Sigma", "Σ"}, {"Upsilon", "Υ"}, {"Phi", "Φ"}, {"Psi", "Ψ"}, {"Omega", "Ω"},
    {"pm", "±"}, {"mp", "∓"}, {"times", "×"}, {"cdot", "·"}, {"div", "÷"}, {"infty", "∞"},
    {"leq", "≤"}, {"le", "≤"}, {"geq", "≥"}, {"ge", "≥"}, {"neq", "≠"}, {"ne", "≠"}, {"approx", "≈"},
    {"sim", "∼"}, {"propto", "∝"}, {"to", "→"}, {"rightarrow", "→"}, {"leftarrow", "←"}, {"in", "∈"},
    {"partial", "∂"}, {"nabla", "∇"}, {"hbar", "ℏ"}, {"ell", "ℓ"}, {"circ", "∘"}, {"prime", "′"},
    {"langle", "⟨"}, {"rangle", "⟩"}, {"sum", "∑"}, {"int", "∫"}, {"ldots", "…"}, {"perp", "⊥"},
    {"parallel", "∥"}, {"surd", "√"}};
// clang-format on

}  // namespace rootsweep
