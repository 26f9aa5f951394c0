// What the Python package calls besides rootsweep.h. It is private to the package, and may change.

#include "api/boundary.hpp"
#include "backend/cuda/nvrtc.hpp"
#include "base/file.hpp"
#include "cli/devices.hpp"
#include "model/objective.hpp"
#include "python/columns.hpp"
#include "task/request.hpp"

using namespace rootsweep;
using namespace rootsweep::boundary;
using namespace rootsweep::python;

namespace {

/// Opening a GPU takes longer than most solves, so all systems share these. They are never destroyed: a
/// daemon thread may use them while the process exits.
const std::shared_ptr<Engines>& engines() {
    static const auto* const shared = new std::shared_ptr<Engines>(std::make_shared<Engines>());
    return *shared;
}

using TextReceiver = void (*)(const char*);

}  // namespace

extern "C" {

/// Reads `text`, or if that is null the file or project at `path`. `request` holds common options.
ROOTSWEEP_API rootsweep_status rootsweep_python_read(const char* text, const char* path, const char* request,
                                                     rootsweep_solver** solver) {
    return hand_out(solver, "solver", [&] {
        Setup setup = text ? Setup{text} : load_document(path).setup;
        // A project saved beside a GPU must still run where there is none.
        if (setup.options.device.backend == Backend::cuda) setup.options.device.backend = Backend::automatic;
        const Arguments arguments = read_json_request(request).second;
        arguments.require_common();
        // The caller's own text may name any file, unless the caller gives it a folder.
        if (text != nullptr) setup.files = {.folder = ".", .allowed = {"/", "-"}};
        if (arguments.has("folder")) setup.files.allowed.clear();
        setup.files.folder = real_path(setup.files.folder);
        arguments.apply(setup);
        return std::make_unique<rootsweep_solver>(std::move(setup), text ? "<text>" : path, engines());
    });
}

ROOTSWEEP_API void rootsweep_python_watch(rootsweep_solver* solver,
                                          void (*hear)(const char* text, double share)) {
    solver->set_progress([hear](const Progress& progress) {
        hear(progress.text.c_str(), progress.share);
        return true;
    });
}

ROOTSWEEP_API rootsweep_status rootsweep_python_batch(rootsweep_solver* solver, const char* request,
                                                      const BatchColumns* rows, int from_guess,
                                                      rootsweep_result** result) {
    return hand_out_result(solver, result, [&](rootsweep_solver& self, rootsweep_result& made) {
        const Arguments arguments = read_json_request(request).second;
        arguments.require_common();
        std::optional<BatchArrays> arrays;
        const auto choose = [&](const Project&, const Problem& problem) -> Request {
            return arrays.emplace(*rows, problem, from_guess != 0).request();
        };
        self.run_with(arguments, choose, {}, made);
    });
}

/// What the command line prints.
ROOTSWEEP_API rootsweep_status rootsweep_python_text(const rootsweep_result* result, TextReceiver receive) {
    return guarded([&] {
        const auto* batch = dynamic_cast<const BatchReport*>(result->report.get());
        receive((batch            ? batch->totals.text(batch->nouns)
                 : result->report ? result->report->text()
                                  : "")
                    .c_str());
    });
}

ROOTSWEEP_API rootsweep_status rootsweep_python_coordinates(const rootsweep_result* result,
                                                            TextReceiver receive) {
    return guarded([&] {
        for (const std::string& name : listed_names(result->problem.value().system())) receive(name.c_str());
    });
}

ROOTSWEEP_API rootsweep_status rootsweep_python_columns(const rootsweep_result* result, const char* names,
                                                        ColumnReceiver receive) {
    return guarded([&] {
        if (result->report) hand_over_columns(*result->report, names, receive);
    });
}

ROOTSWEEP_API rootsweep_status rootsweep_python_curves(const rootsweep_result* result,
                                                       ColumnReceiver receive) {
    return guarded([&] {
        if (const auto* solved = dynamic_cast<const SolveReport*>(result->report.get()))
            hand_over_curves(*solved, receive);
    });
}

/// First the title after `by`, or an empty text. Then the name and the title of each column of the `data`
/// lines.
ROOTSWEEP_API rootsweep_status rootsweep_python_data_columns(const rootsweep_solver* solver,
                                                             TextReceiver receive) {
    return guarded([&] {
        const std::shared_ptr<const Objective> objective = solver->problem().system().objective;
        receive(objective && objective->grouped() ? objective->grouped()->by.c_str() : "");
        if (!objective) return;
        for (const DataSource& source : objective->sources) {
            for (std::size_t column = 0; column < source.names.size(); ++column) {
                receive(source.names[column].c_str());
                receive(source.titles[column].c_str());
            }
        }
    });
}

/// The words of "status", "outcome", "fit" or "orbit", in the order of their codes.
ROOTSWEEP_API rootsweep_status rootsweep_python_words(const char* kind, TextReceiver receive) {
    return guarded([&] {
        const std::string_view wanted = kind;
        for (const std::string_view word : wanted == "status" ? names_of<Status>()
                                           : wanted == "fit"  ? names_of<FitOutcome>()
                                           : wanted == "orbit"
                                               ? std::span<const std::string_view>(orbit_outcomes)
                                               : names_of<Outcome>())
            receive(std::string(word).c_str());
    });
}

ROOTSWEEP_API rootsweep_status rootsweep_python_devices(TextReceiver receive) {
    return guarded([&] { receive(cli::devices_report(true).c_str()); });
}

/// In a forked child. The engines are abandoned undestroyed, since their threads and their GPU stayed behind.
ROOTSWEEP_API void rootsweep_python_forked() {
    std::construct_at(engines().get());
}

/// For the main thread, as Python exits. It ends compiles, or has `exit` wait for those that cannot be ended.
ROOTSWEEP_API void rootsweep_python_finish() {
    cuda::guard_exit();
    engines()->clear();
}

}  // extern "C"
