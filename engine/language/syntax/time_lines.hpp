#pragma once

#include "language/syntax/outline.hpp"

// The lines of a model in time: `time`, initial values, events and reactions. The readers throw Fault.

namespace rootsweep::language {

/// Makes one token "->" of each arrow that is followed by `at` in its statement. Other arrows belong to
/// pasted programs.
void join_reaction_arrows(std::vector<Token>& tokens);

bool is_reaction(Tokens statement);
/// `2 A + B -> C at k*A^2*B`.
void read_reaction(Tokens tokens, Statement& statement);
/// What follows `when`.
void read_event(Tokens tokens, Statement& statement);
/// What follows `time`: the name, and then perhaps `in [0, 100]` and `period 2*pi/w`.
Clause read_time(Tokens tokens, const Statement& statement);

/// The first end of the range in the `time` line. Empty if there is none.
Tokens start_of_time(std::span<const Tokens> statements);

/// `x(0)` or `u[k](1900)` in its parts. Both are empty for anything else.
struct TimedName {
    Tokens target;
    Tokens time;  ///< Without its brackets.
};
TimedName timed_name(Tokens left_side);

bool is_written_zero(Tokens tokens);
/// A number, with or without a sign.
bool is_written_number(Tokens tokens);
/// Whether they are spelled alike, but for zeros at the end of a fraction.
bool are_one_time(Tokens one, Tokens other);

/// Of what follows the word `start`: `from steady state if before > 0 with dose = 0`.
bool asks_for_steady_state(Tokens tokens);
void read_steady_start(Tokens tokens, Statement& statement);

}  // namespace rootsweep::language
