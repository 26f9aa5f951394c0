#pragma once

#include <span>
#include <string>

#include "model/system.hpp"

namespace rootsweep {

/// The system in the equation language, with its loops and functions expanded and its numbers exact.
/// Reading the text gives the same unknowns, parameters and expressions. A shown quantity with no name of
/// its own is named after its expanded form.
std::string print_system(const System& system);

/// "x", or "re(z)" for a part of a complex unknown.
std::string part_name(const Unknown& unknown);

/// The shortest text that reads back as `value`, whatever the locale.
std::string format_number(double value);

/// A constant as exactly as it was given: "0.1", "2*pi".
std::string print_number(const Number& number);

/// One expression on one line, for the eye. Where it would be very long it ends in an ellipsis.
std::string print_expression(const System& system, NodeId node);

/// "x = 1.5, y = 2", with at most six coordinates.
std::string point_text(const System& system, std::span<const double> x);

/// One real coordinate's part of a `next` or a `start` line, or of an initial value.
struct Assigned {
    std::string opening;  ///< "next ", "next king: " or "start ". Empty for an initial value.
    int unknown = 0;
    NodeId value = no_node;

    /// "next x = " or "x(0) = ".
    std::string left_side(const System& system, const std::string& name) const;
};

/// "x(0)", or "x(1900)" where the time starts then.
std::string initial_value_name(const System& system, std::string_view name);

/// ", initially, jointly", as they follow the condition.
std::string event_qualifiers(const TimeEvent& event);

/// All of them, an iteration at a time.
std::vector<Assigned> assignments_of(const System& system);

/// Whether `print_system` takes it: all but fits with a simulation, or with a table in their text.
bool is_printable(const System& system);

}  // namespace rootsweep
