// What the Python package calls besides rootsweep.h. It is private to the package, and may change.

#include <fmt/core.h>

#include <algorithm>

#include "api/boundary.hpp"
#include "backend/cuda/nvrtc.hpp"
#include "base/file.hpp"
#include "cli/devices.hpp"
#include "io/view.hpp"
#include "sweep/trace.hpp"
#include "task/request.hpp"

using namespace rootsweep;
using namespace rootsweep::boundary;

namespace {

/// Opening a GPU takes longer than most solves, so all systems share these. They are never destroyed: a
/// daemon thread may use them while the process exits.
const std::shared_ptr<Engines>& engines() {
    static const auto* const shared = new std::shared_ptr<Engines>(std::make_shared<Engines>());
    return *shared;
}

using TextReceiver = void (*)(const char*);

/// The names are the table's columns. Those of unknowns are guesses, as in a batch's file.
struct Rows {
    const char* const* names;
    const double* const* columns;
    std::size_t column_count;
    std::size_t count;
};

/// The rows of a batch, laid out as its request wants them.
class BatchArrays {
public:
    BatchArrays(const Rows& rows, const Problem& problem, bool from_guess) : count_(rows.count), from_guess_(from_guess) {
        const std::vector<std::string> unknowns = coordinate_names(problem.system());
        const std::vector<Parameter>& parameters = problem.system().parameters;
        std::vector<const double*> value_columns;
        std::vector<const double*> guess_columns(unknowns.size());
        bool has_guesses = false;
        for (std::size_t column = 0; column < rows.column_count; ++column) {
            const std::string name = rows.names[column];
            const auto parameter = std::ranges::find(parameters, name, &Parameter::name);
            const auto unknown = std::ranges::find(unknowns, name);
            if (parameter != parameters.end()) {
                varied_.push_back(static_cast<int>(parameter - parameters.begin()));
                value_columns.push_back(rows.columns[column]);
            } else if (unknown != unknowns.end() && from_guess) {
                guess_columns[unknown - unknowns.begin()] = rows.columns[column];
                has_guesses = true;
            } else {
                throw InputError(fmt::format("'{}' is no parameter. Declare it with 'param'", name));
            }
        }
        values_ = interleaved(value_columns, {});
        if (has_guesses) starts_ = interleaved(guess_columns, starting_guess(problem));
    }

    ArrayBatchRequest request() const {
        return {count_, values_.empty() ? nullptr : values_.data(), starts_.empty() ? nullptr : starts_.data(),
                varied_, from_guess_};
    }

private:
    /// `usual` fills the columns that are null.
    std::vector<double> interleaved(const std::vector<const double*>& columns, const std::vector<double>& usual) const {
        std::vector<double> all;
        all.reserve(count_ * columns.size());
        for (std::size_t row = 0; row < count_; ++row) {
            for (std::size_t k = 0; k < columns.size(); ++k) all.push_back(columns[k] ? columns[k][row] : usual[k]);
        }
        return all;
    }

    std::size_t count_;
    bool from_guess_;
    std::vector<int> varied_;
    std::vector<double> values_;
    std::vector<double> starts_;
};

}  // namespace

extern "C" {

/// Reads `text`, or if that is null the file or project at `path`. `request` holds common options.
ROOTSWEEP_API rootsweep_status rootsweep_python_read(const char* text, const char* path, const char* request,
                                                     rootsweep_solver** solver) {
    return hand_out(solver, "solver", [&] {
        Setup setup = text ? Setup{text} : read_document(read_file(path), path).setup;
        // A project saved beside a GPU must still run where there is none.
        if (setup.options.device.backend == Backend::cuda) setup.options.device.backend = Backend::automatic;
        const Arguments arguments = read_json_request(request).second;
        arguments.require_common();
        arguments.apply(setup);
        return std::make_unique<rootsweep_solver>(std::move(setup), text ? "<text>" : path, engines());
    });
}

ROOTSWEEP_API void rootsweep_python_watch(rootsweep_solver* solver, void (*hear)(const char* text, double share)) {
    solver->set_progress([hear](const Progress& progress) {
        hear(progress.text.c_str(), progress.share);
        return true;
    });
}

ROOTSWEEP_API rootsweep_status rootsweep_python_batch(rootsweep_solver* solver, const char* request, const Rows* rows,
                                                      int from_guess, rootsweep_result** result) {
    return hand_out_result(solver, result, [&](rootsweep_solver& self, rootsweep_result& made) {
        const Arguments arguments = read_json_request(request).second;
        arguments.require_common();
        std::optional<BatchArrays> arrays;
        const auto choose = [&](const Project&, const Problem& problem) -> Request {
            return arrays.emplace(*rows, problem, from_guess != 0).request();
        };
        self.run_with(arguments, choose, made);
    });
}

/// What the command line prints.
ROOTSWEEP_API rootsweep_status rootsweep_python_text(const rootsweep_result* result, TextReceiver receive) {
    return guarded([&] {
        const auto* batch = dynamic_cast<const BatchReport*>(result->report.get());
        receive((batch ? batch->totals.text() : result->report ? result->report->text() : "").c_str());
    });
}

/// Writes for each set the first set that has the same outcome, whose name `rootsweep_outcome` gives.
ROOTSWEEP_API void rootsweep_python_outcomes(const rootsweep_result* result, std::size_t* first_alike) {
    std::vector<std::pair<const char*, std::size_t>> seen;
    for (std::size_t set = 0; set < result->arrays->outcomes.size(); ++set) {
        const char* const name = name_of(result->arrays->outcomes[set]).data();
        const auto known = std::ranges::find(seen, name, &decltype(seen)::value_type::first);
        first_alike[set] = known != seen.end() ? known->second : seen.emplace_back(name, set).second;
    }
}

/// The words of an enum, one a call: "status" for verdicts, or "outcome" for pixels.
ROOTSWEEP_API void rootsweep_python_words(const char* kind, TextReceiver receive) {
    for (const std::string_view word : kind == std::string_view("status") ? names_of<Status>() : names_of<Outcome>())
        receive(word.data());
}

ROOTSWEEP_API rootsweep_status rootsweep_python_devices(TextReceiver receive) {
    return guarded([&] { receive(cli::devices_report(true).c_str()); });
}

/// For the main thread, as Python exits. It ends compiles, or has `exit` wait for those that cannot be ended.
ROOTSWEEP_API void rootsweep_python_finish() {
    cuda::guard_exit();
    engines()->clear();
}

}  // extern "C"
