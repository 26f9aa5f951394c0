#pragma once

#include <memory>
#include <span>
#include <vector>

#include "expr/derivative.hpp"
#include "expr/tape.hpp"
#include "model/system.hpp"

namespace rootsweep {

struct SimulationTapes;

/// A system with its derivatives, at one set of parameter values.
/// Immutable, cheap to copy, and safe to share between threads.
class Problem {
public:
    explicit Problem(System system);

    /// The same equations at other values, one for each parameter. Nothing is differentiated or compiled
    /// again.
    Problem with_parameters(std::vector<Number> values) const;

    /// The same in another box, with one range for each unknown. Nothing is differentiated again.
    Problem with_ranges(std::span<const Range> ranges) const;
    std::vector<Range> ranges() const;
    /// The same, as if its text gave no guess.
    Problem without_guesses() const;

    /// The same fit to other data. Nothing is compiled again.
    Problem with_data(std::shared_ptr<const Data> data) const;
    /// The fit whose minima are those of the equations' sum of squares. It is differentiated once, when it is
    /// first asked for. Throws InputError if that takes too many operations.
    Problem least_squares() const;
    /// The host's code for the objective's simulation, which is made when it is first asked for.
    using MakeTapes = std::shared_ptr<const SimulationTapes> (*)(const System&);
    const SimulationTapes& simulation_tapes(MakeTapes make) const;
    /// Null unless it is a fit that has been given its data.
    const std::shared_ptr<const Data>& data() const { return data_; }

    /// Its graph holds the Jacobian too. Its parameters keep the values of the text: use `parameters()`.
    const System& system() const { return shared_->system; }
    int unknown_count() const { return static_cast<int>(system().unknowns.size()); }
    int equation_count() const { return static_cast<int>(system().equations.size()); }

    const std::vector<Number>& parameters() const { return parameters_; }
    std::span<const double> parameter_values() const { return parameter_values_; }

    const std::vector<JacobianEntry>& jacobian() const { return shared_->jacobian; }
    /// Outputs: each equation's residual.
    const Tape& residuals() const { return shared_->residuals; }
    /// Outputs: each residual, then each entry of `jacobian()`.
    const Tape& linearization() const { return shared_->linearization; }
    /// Outputs: each condition's truth value.
    const Tape& conditions() const { return shared_->conditions; }
    /// Outputs: each `show` value, a complex one as its real part and then its imaginary part.
    const Tape& shown() const { return shared_->shown; }
    /// Outputs: the value of each of `System::constants`.
    const Tape& constants() const { return shared_->constants; }

    /// Equal for problems that differ only by `with_parameters` and `with_data`.
    std::shared_ptr<const void> identity() const { return shared_; }

private:
    struct Derived;
    struct Shared {
        System system;
        std::vector<JacobianEntry> jacobian;
        Tape residuals;
        Tape linearization;
        Tape conditions;
        Tape shown;
        Tape constants;
        std::shared_ptr<Derived> derived;
    };

    /// For a change that leaves the derivatives as they are.
    template <class Change>
    Problem with_system_changed(const Change& change) const;
    void set_parameters(std::vector<Number> values);

    std::shared_ptr<const Shared> shared_;
    std::vector<Number> parameters_;
    std::vector<double> parameter_values_;
    std::shared_ptr<const Data> data_;
};

}  // namespace rootsweep
