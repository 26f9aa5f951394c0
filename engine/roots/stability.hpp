#pragma once

#include <complex>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "numeric/eigenvalues.hpp"
#include "numeric/linearization.hpp"
#include "roots/root.hpp"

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

    /// Of a large system, only the rightmost are listed. So many more decay.
    int unlisted = 0;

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

inline std::optional<Stability> stability_of(const std::optional<Spectrum>& spectrum) {
    return spectrum ? std::optional(spectrum->stability) : std::nullopt;
}

/// Whether the equations hold the name of a `time` line.
bool depends_on_time(const System& system);

/// Whether roots have a stability: there is an `x' =` line, and one equation for each unknown.
bool has_dynamics(const System& system);

/// In words, for a system that has `x' =` lines and no dynamics. Otherwise empty.
std::string why_no_dynamics(const System& system);

/// Why its starts cannot be followed in time, or nothing.
std::string why_no_flow(const System& system);

/// Why one root of a system with dynamics has no stability.
enum class NoStability : unsigned char { none, no_jacobian, not_determined, kink, no_eigenvalues, jump };

/// "it lies on a kink whose sides disagree".
std::string_view phrase_of(NoStability reason);

/// The spectrum at a root; with conservation laws, that of the flow at fixed totals. Absent without dynamics,
/// or for a NoStability. The problem must outlive it. Use one for each thread.
class StabilityAnalyser {
public:
    /// Rates that depend on time give no stability, unless the caller knows that they have ceased to change.
    enum class Time { running, frozen };

    explicit StabilityAnalyser(const Problem& problem, Time time = Time::running);

    std::optional<Spectrum> operator()(std::span<const double> x, std::span<const double> parameters,
                                       Status status);
    /// Of the last call.
    NoStability reason() const { return reason_; }

private:
    bool is_on_jump(std::span<const double> x, std::span<const double> parameters);
    template <class Visit>
    void for_each_slope(std::span<const double> x, std::span<const double> parameters, const Visit& visit);
    std::optional<Eigenvalues> eigenvalues_at(std::span<const double> x, std::span<const double> parameters);
    std::optional<Spectrum> linearise(std::span<const double> x, std::span<const double> parameters,
                                      bool singular);

    const Problem* problem_;
    Linearization linearization_;
    std::optional<Evaluator> residuals_;  // Only if they may jump.
    int rates_ = 0;                       // 0 without dynamics.
    // Where each equation and unknown goes in `jacobian_`: rates and their unknowns first.
    std::vector<int> row_of_;
    std::vector<int> column_of_;
    std::vector<double> jacobian_;
    std::shared_ptr<const Tape> weight_tape_;  // Of the conserved quantities, one after another.
    std::optional<Evaluator> weights_;
    NoStability reason_ = NoStability::none;
};

}  // namespace rootsweep
