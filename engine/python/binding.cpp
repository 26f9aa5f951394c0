// What the Python package calls besides rootsweep.h. It is private to the package, and may change.

#include "api/boundary.hpp"
#include "backend/cuda/nvrtc.hpp"
#include "base/file.hpp"
#include "cli/devices.hpp"
#include "formats/json.hpp"
#include "language/editing.hpp"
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

/// `edits` is a JSON object with a name's `guess`, `range`, `imaginary_range` and `spacing`, as far as given.
std::string with_edits(std::string text, const char* edits) {
    const Json all = Json::parse(edits);
    for (const auto& [name, given] : all.items()) {
        const auto ends = [&given = given](const char* key) -> std::optional<DeclarationEdit::Ends> {
            if (!given.contains(key)) return std::nullopt;
            return DeclarationEdit::Ends{given[key][0].get<std::string>(), given[key][1].get<std::string>()};
        };
        DeclarationEdit edit{.range = ends("range"), .imaginary_range = ends("imaginary_range")};
        if (given.contains("guess")) edit.value = given["guess"].get<std::string>();
        if (edit.range) {
            edit.log = given["spacing"] == "log";
            edit.periodic = given["spacing"] == "periodic";
        }
        text = edit_declaration(text, name, edit);
    }
    return text;
}

}  // namespace

extern "C" {

/// Reads `text`, or if that is null the file or project at `path`. `request` holds common options.
ROOTSWEEP_API rootsweep_status rootsweep_python_read(const char* text, const char* path, const char* edits,
                                                     const char* request, rootsweep_solver** solver) {
    return hand_out(solver, "solver", [&] {
        Setup setup = text ? Setup{text} : load_document(path).setup;
        setup.text = with_edits(std::move(setup.text), edits);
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

/// 0 also for a text that cannot be read, whose fault the reading will name.
ROOTSWEEP_API int rootsweep_python_declares(const char* text, const char* name) {
    bool declares = false;
    guarded([&] { declares = is_declared(text, name); });
    return declares ? 1 : 0;
}

/// As rootsweep_fit. If `starts` is not null, it has each fit's first row in the columns, and then their end.
ROOTSWEEP_API rootsweep_status rootsweep_python_fit(rootsweep_solver* solver, const rootsweep_array* arrays,
                                                    std::size_t count, const std::uint64_t* starts,
                                                    const char* request, const rootsweep_fits* fits,
                                                    rootsweep_result** result) {
    return hand_out_result(solver, result, [&](rootsweep_solver& self, rootsweep_result& made) {
        rootsweep_solver::FitData data = rootsweep_solver::FitData::of({arrays, count}, fits);
        for (NamedArray& array : data.arrays) {
            const bool is_guess = std::ranges::count(self.unknown_names(), array.name) > 0;
            if (starts != nullptr && !is_guess) array.starts = {starts, array.fits + 1};
        }
        self.run_json(request, made, data);
    });
}

/// The name and the help of each option of a command, the common ones last.
ROOTSWEEP_API rootsweep_status rootsweep_python_options(const char* command, TextReceiver receive) {
    return guarded([&] {
        const auto list = [receive](const Fields& fields) {
            for (const Field& field : fields) {
                if (field.role == Field::Role::saved) continue;
                const auto* choice = std::get_if<Choice>(&field.target);
                const std::string choices = choice == nullptr ? "" : ": " + list_of_choices(choice->names);
                receive(std::string(field.name).c_str());
                receive((field.help.empty() ? "The file to write" : field.help + choices).c_str());
            }
        };
        for (Request request : offered_requests()) {
            if (command_of(request).name == command) list(rows_of(request));
        }
        Setup setup;
        list(rows_of(setup));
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
