#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "expr/graph.hpp"
#include "expr/number.hpp"

namespace rootsweep {

struct Data;
struct Objective;

struct Range {
    Number low{-10};
    Number high{10};
    bool log = false;  ///< Starts and slider steps are spread over the decades.

    double width() const { return high.value - low.value; }
    bool operator==(const Range&) const = default;
};

/// A complex unknown is two real ones of the same name: its real part, and directly after it the imaginary.
enum class Part { whole, real, imaginary };

struct Unknown {
    std::string name;
    Range range;
    std::optional<double> guess;
    bool periodic = false;  ///< The range is shown to be one period.
    bool declared = true;
    Part part = Part::whole;
    int line = 0;                    ///< Where it is declared or first used, from 1.
    bool range_is_assumed = false;   ///< The text gives none, so it may take any value: assumed_ranges.hpp.
    bool is_open = false;            ///< The range only says where descents start, and does not stop them.
    bool declared_periodic = false;  ///< The text says so, rightly or not.
    bool has_initial_value = false;  ///< From `x(0) = ...`. The formula is in `System::start`.
    bool is_species = false;         ///< Reactions give its rate, and it is never negative.

    bool is_bounded() const { return !periodic && !is_open; }
    /// The nearest value that a descent may take.
    double clamped(double x) const {
        return is_bounded() ? std::clamp(x, range.low.value, range.high.value) : x;
    }
    bool operator==(const Unknown&) const = default;
};

struct Parameter {
    std::string name;
    Number value;
    std::optional<Range> range;
    int line = 0;

    bool operator==(const Parameter&) const = default;
};

/// A parameter's value, or an unknown's guess or the end of its range, that the text gives as a formula of
/// parameters.
struct Dependent {
    enum class Kind { value, guess, low, high };

    Kind kind = Kind::value;
    std::string name;
    Part part = Part::whole;  ///< Of an unknown.
    NodeId formula = no_node;
};

/// One real equation, `residual = 0`. A complex one is two: its real part, then its imaginary part.
struct Equation {
    NodeId residual = no_node;
    std::optional<int> rate_of;  ///< For `x' = ...`, the position of x.
    Part part = Part::whole;
    std::string text;  ///< How it was read.
    int line = 0;
    bool is_implied = false;  ///< A conserved total that the initial values give. It has no line of its own.
};

/// A name that an equation sets, as in `k = 14`. constants.hpp says what follows from that.
struct Constant {
    int unknown = 0;           ///< Its position among the listed unknowns.
    int equation = 0;          ///< Among those of the unfolded system.
    NodeId written = no_node;  ///< Its value, which may use the constants before it.
    NodeId value = no_node;    ///< The same with theirs put in, so that it holds no unknown.
    bool is_settable = true;   ///< False if it follows a declared parameter.
};

/// A quantity reported with every root.
struct Shown {
    std::string name;
    NodeId real = no_node;
    NodeId imaginary = no_node;  ///< Absent for a real quantity.
};

/// A weighted sum of unknowns that their rates never change.
struct ConservedQuantity {
    std::string text;
    std::vector<std::pair<int, NodeId>> weights;  ///< By the unknown's position. They may use parameters.
    /// The position of an equation that gives a total, if the system has one for each such quantity.
    std::optional<int> total;
};

/// The lines `next king: z = ...` of one name.
struct NamedIteration {
    std::string name;
    std::vector<NodeId> next;  ///< One node for each unknown.
};

/// The line `when V > 30: V = c`. Events of the same moment fire in the order of the text.
struct TimeEvent {
    /// It fires when this truth value turns to 1. An equality in it holds where its two sides cross.
    NodeId condition = no_node;
    std::vector<std::pair<int, NodeId>> assignments;  ///< By the unknown's position.
    bool initially = false;  ///< It also fires at the start, if the condition holds there.
    bool jointly = false;    ///< Its formulas see the state before all events of the moment.
    bool revocable = false;  ///< It is dropped if an earlier event of the moment undoes its condition.
    int line = 0;
};

/// The line `time t in [start, end] period T`. The time is a parameter, which to all but a flow is the start.
struct Time {
    int parameter = 0;
    NodeId period = no_node;  ///< Of the forcing, as a formula of the other parameters.
    NodeId end = no_node;     ///< Of a trace, likewise.
};

/// A state's value at a given place, such as y'(1).
struct PlacedState {
    std::string name;
    int state = 0;           ///< The unknown's position.
    NodeId share = no_node;  ///< Of the way from the left end to the right.
};

/// Rates on an interval, with conditions at its ends or within it. The system's unknowns are the states at
/// the left end, and the constants that have no rate. In formulas, the `placed` states follow them.
struct BoundaryProblem {
    std::vector<Equation> rates;
    std::vector<Equation> conditions;  ///< One for each unknown.
    std::vector<PlacedState> placed;
    /// Truth values that must be 1 all along a solution, with their texts.
    std::vector<Equation> restrictions;
    NodeId left = no_node;  ///< The ends are formulas of the parameters and the constants.
    NodeId right = no_node;
};

/// What a text means, with loops, functions and complex numbers expanded into real expressions.
struct System {
    Graph graph;
    std::vector<Unknown> unknowns;
    std::vector<Parameter> parameters;
    std::vector<Dependent> dependents;  ///< In the order of the text. study/dependents.hpp has them follow.
    std::vector<Equation> equations;
    std::vector<NodeId> conditions;  ///< Truth values that must be 1 at a root.
    std::vector<NodeId> next;        ///< The user's iteration: empty, or one node for each unknown.
    std::vector<NamedIteration> iterations;
    /// By an iteration's name, "" for `next`: the different calls of the text's functions in one step.
    std::map<std::string, int> calls_per_step;
    /// From `start` lines and initial values: empty, or for each unknown a formula of the parameters or
    /// `no_node`. An initial value may also use unknowns that have neither a rate nor such a formula.
    std::vector<NodeId> start;
    std::vector<TimeEvent> events;
    std::optional<Time> time;
    double start_time = 0;  ///< At which the initial values hold. Integrators count the time from it.
    bool is_map = false;    ///< The text has `next` lines alone. The equations are those of its fixed points.
    /// Equations in more than `limits::unknowns` unknowns. No kernel runs them, and no matrix is dense.
    bool is_large = false;
    /// It then has all that the text's equations and conditions say, and there are none.
    std::optional<BoundaryProblem> boundary;
    std::vector<Shown> shown;
    std::vector<Constant> constants;
    /// As it was read, with an unknown and an equation for each constant. Null without constants.
    std::shared_ptr<const System> unfolded;
    std::vector<std::string> notes;  ///< What was assumed while reading, for the user to see.
    std::vector<ConservedQuantity> conserved;
    /// All of the text's equations, if `equations` leaves out some that follow from the others.
    std::vector<Equation> written_equations;
    /// Not null if the text asks for minima. It then has all that the text's equations say, and there are
    /// none.
    std::shared_ptr<const Objective> objective;

    /// The unknowns that results list: those that are solved for, with the constants in their places.
    const std::vector<Unknown>& listed() const { return unfolded ? unfolded->unknowns : unknowns; }
    const std::vector<Equation>& equations_as_written() const {
        return written_equations.empty() ? equations : written_equations;
    }
};

}  // namespace rootsweep
