#pragma once

#include <complex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "numeric/linearization.hpp"
#include "verdict/root.hpp"

namespace rootsweep {

enum class Stability {
    stable,    ///< Every eigenvalue has a negative real part.
    unstable,  ///< Some have a positive real part, and none a negative one.
    saddle,    ///< There are both.
    marginal,  ///< None is positive, and one is zero as far as rounding can tell.
};

/// "stable", "unstable", "saddle" or "marginal".
std::string_view name_of(Stability stability);

/// The linearised flow at a steady state.
struct Spectrum {
    Stability stability = Stability::marginal;
    /// By falling real part. A real part that rounding cannot tell from zero is exactly zero.
    std::vector<std::complex<double>> eigenvalues;

    int unstable_count() const;
    /// Whether paths spiral: the eigenvalue nearest to the imaginary axis is complex.
    bool is_focus() const;
    /// "node" or "focus".
    std::string_view shape() const { return is_focus() ? "focus" : "node"; }
    /// "stable node", "unstable focus", "saddle", "saddle-focus", "marginal"...
    std::string description() const;
    /// "-0.5 ± 2i, -3", with `digits` significant digits.
    std::string eigenvalue_text(int digits = 6) const;
};

/// Whether roots have a stability: there is an `x' =` line, and one equation for each unknown.
bool has_dynamics(const System& system);

/// Absent without dynamics, where the Jacobian is undefined or jumps, and where algebraic equations do not
/// determine their unknowns.
std::optional<Spectrum> spectrum_of(const Problem& problem, const Root& root);

/// The same for many points. The problem must outlive it. Use one for each thread.
class StabilityAnalyser {
public:
    explicit StabilityAnalyser(const Problem& problem);

    std::optional<Spectrum> operator()(std::span<const double> x, std::span<const double> parameters,
                                       Status status);

private:
    bool load_jacobian(std::span<const double> x, std::span<const double> parameters);
    std::optional<Spectrum> linearise(std::span<const double> x, std::span<const double> parameters,
                                      bool singular);

    const Problem* problem_;
    Linearization linearization_;
    int rates_ = 0;  // 0 without dynamics.
    // Where each equation and unknown goes in `jacobian_`: rates and their unknowns first.
    std::vector<int> row_of_;
    std::vector<int> column_of_;
    std::vector<double> jacobian_;
};

}  // namespace rootsweep
