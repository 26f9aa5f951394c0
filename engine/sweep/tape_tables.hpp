#pragma once

#include "codegen/tape_program.hpp"
#include "sweep/tables.hpp"

namespace rootsweep {

/// Adds a tape to a launch's tables.
template <class Scalar>
void describe_tape(kernel::TapeData<Scalar>& data, Tables& tables, const TapeProgram& tape) {
    const auto describe = [&](kernel::Routine<Scalar>& routine, const TapeProgram::Routine& source) {
        tables.add(routine.instructions, source.instructions);
        tables.add(routine.immediates,
                   std::vector<Scalar>(source.immediates.begin(), source.immediates.end()));
        tables.add(routine.level_ends, source.level_ends);
        tables.add(routine.weights, std::vector<Scalar>(source.weights.begin(), source.weights.end()));
        tables.add(routine.sources, source.sources);
        routine.entry_terms = source.entry_terms;
        routine.levels = static_cast<int>(source.level_ends.size());
    };
    data.map = tape.map;
    describe(data.residuals, tape.residuals);
    describe(data.main, tape.main);
    describe(data.start, tape.start);
    describe(data.allowed, tape.allowed);
    describe(data.time_to_switch, tape.time_to_switch);
    describe(data.fires, tape.fires);
    describe(data.jump, tape.jump);
    tables.add(data.constants, std::vector<Scalar>(tape.constants.begin(), tape.constants.end()));
}

}  // namespace rootsweep
