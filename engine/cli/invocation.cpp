#include "cli/invocation.hpp"

namespace rootsweep::cli {

System Invocation::read_system() const {
    const Setup& setup = input_.project.setup;
    return rootsweep::read_system(setup.text, setup.read_options(input_.source_name));
}

const Problem& Invocation::problem() {
    if (problem_) return *problem_;
    const System& system = problem_.emplace(read_system()).system();
    console_.notes(system.notes);
    if (!system.next.empty() && options().iteration.method == Method::automatic)
        console_.note("the 'next' lines are used only with --method custom");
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
