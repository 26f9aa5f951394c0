#include "cli/invocation.hpp"

namespace rootsweep::cli {

System Invocation::read_system() const {
    const Setup& setup = input_.project.setup;
    return rootsweep::read_system(setup.text, setup.read_options(input_.source_name));
}

const Problem& Invocation::problem() {
    if (!problem_) console_.notes(problem_.emplace(read_system()).system().notes);
    return *problem_;
}

Engine& Invocation::engine() {
    if (engine_) return *engine_;
    DeviceChoice choice = options().device;
    // A project saved beside a GPU must still run where there is none: only the flags insist.
    if (choice.backend == Backend::cuda && !arguments_.has("--backend")) choice.backend = Backend::automatic;
    engine_ = host_.open_engine(choice);
    console_.notes(engine_->notes());
    return *engine_;
}

}  // namespace rootsweep::cli
