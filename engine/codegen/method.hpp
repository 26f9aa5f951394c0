#pragma once

namespace rootsweep {

enum class Method { automatic, newton, damped, hybrid, lm, halley, flow, custom };

/// `mixed` searches in floats and finishes in doubles.
enum class Precision { automatic, double_, single, mixed };

}  // namespace rootsweep
