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

/// The `x` of `x(0)`, or the `u[k]` of `u[k](0)`. Empty for anything else.
Tokens initial_value_target(Tokens left_side);

/// Of what follows the word `start`: `from steady state if before > 0 with dose = 0`.
bool asks_for_steady_state(Tokens tokens);
void read_steady_start(Tokens tokens, Statement& statement);

}  // namespace rootsweep::language
