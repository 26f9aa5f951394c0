#pragma once

#include "numeric/collocation.hpp"
#include "roots/root.hpp"

namespace rootsweep {

/// A boundary-value problem on the interval from 0 to 1, as collocation and shooting take it: the states
/// first, then the unknown constants, then the level of a curve if it has one. Immutable, and cheap to copy.
class BoundaryEquations {
public:
    /// In place of a parameter's position: no level, or one that multiplies all the rates.
    static constexpr int no_level = -1;
    static constexpr int strength = -2;

    /// Throws InputError if the varied parameter moves a place within the interval.
    explicit BoundaryEquations(const Problem& problem, int varied = no_level);
    /// Nothing is differentiated again.
    BoundaryEquations with_parameters(const std::vector<Number>& values) const;

    const Problem& problem() const { return problem_; }
    /// For Collocation. The constants and the place have rates too, so it can be followed as a flow.
    const Problem& rates() const { return rates_; }
    /// Use each on one thread.
    Collocation::Conditions conditions() const;
    /// The same from the constants, and then the placed states.
    const Problem& placed_conditions() const { return conditions_; }
    /// Whether the interval has a length, and holds every place, at these parameters.
    bool is_sound() const { return is_sound_; }

    int states() const { return states_; }
    /// Of states and constants, without a level.
    int size() const { return problem_.unknown_count(); }
    const Unknown& unknown(int slot) const { return problem_.system().unknowns[order_[slot]]; }
    int slot_of(int unknown) const { return slots_[unknown]; }
    std::span<const double> shares() const { return shares_; }
    /// The places within the interval, ascending.
    std::vector<double> inner_places() const;
    /// The value that a condition gives a state all by itself, at the left end (0) or the right (1).
    std::optional<double> pinned(int slot, int end) const { return pins_[end][slot]; }
    /// A size for the state or constant, from its range or else from what the text gives.
    double typical_size(int slot) const { return sizes_[slot]; }
    /// The same, or the size to which a small load drives it if the text gives none.
    double least_size(int slot) const { return least_sizes_[slot]; }

    /// The text's guesses, and else straight lines between the pinned values. `shape(slot, place)` is added
    /// to each state. One that is another's derivative follows that.
    Piecewise start(int intervals, const std::function<double(int, double)>& shape = {}) const;
    /// The length that counts as large at each node. For errors an offset does not count.
    Piecewise scales_for(const Piecewise& solution, bool is_for_errors) const;

    /// The unknowns at the left end in the text's order, and then the placed states.
    std::vector<double> point_of(const Piecewise& solution) const;
    BoundaryProfile profile_of(const Piecewise& solution) const;
    /// The position of a range that does not hold the solution's left end, or the unknowns' count plus that
    /// of a restriction that it breaks.
    std::optional<int> barrier_of(const Piecewise& solution) const;

private:
    struct Tapes;

    void read_parameters();
    void find_pins();
    void find_sizes();
    void spread_to_derivatives(std::vector<double>& sizes, double length) const;
    std::vector<double> driven_sizes() const;
    /// `parameters_at` has the level in its parameter's place.
    std::vector<double> parameters_at(const Piecewise& solution) const;
    std::pair<double, double> ends_at(std::span<const double> point,
                                      std::span<const double> parameters) const;

    Problem problem_;
    int varied_;
    int states_;
    std::vector<int> order_;  // The unknown in each slot.
    std::vector<int> slots_;
    Problem rates_;
    Problem conditions_;
    std::shared_ptr<const Tapes> tapes_;
    std::vector<int> derivatives_;  // For each state, the one that is its rate, or -1.
    std::vector<double> shares_;
    bool is_sound_ = true;
    std::array<std::vector<std::optional<double>>, 2> pins_;
    std::vector<double> sizes_;
    std::vector<double> least_sizes_;
};

/// Whether two solutions of one problem are the same, as far as their errors can tell.
bool same_solution(const BoundaryEquations& equations, const Piecewise& a, const Piecewise& b,
                   double tolerance = 1e-5);

}  // namespace rootsweep
