#include <fmt/core.h>

#include <limits>

#include "api/boundary.hpp"

using rootsweep::ArrayBatchRequest;
using rootsweep::FloatingPointScope;
using rootsweep::InputError;
using namespace rootsweep::boundary;

namespace {

const double* rows(const double* values, const char* name, std::size_t count, std::size_t width) {
    if (count == 0) return nullptr;
    if (count > std::numeric_limits<std::ptrdiff_t>::max() / sizeof(double) / width) {
        throw InputError(fmt::format("no array holds {} sets. Check the count", count));
    }
    return required(values, name);
}

const char* name_at(const std::vector<std::string>& names, std::size_t index) {
    return index < names.size() ? names[index].c_str() : nullptr;
}

}  // namespace

const char* rootsweep_version() {
    return ROOTSWEEP_VERSION;
}

const char* rootsweep_message() {
    return message.data();
}

rootsweep_status rootsweep_compile(const char* text, rootsweep_solver** solver) {
    return hand_out(solver, "solver",
                    [&] { return std::make_unique<rootsweep_solver>(required(text, "text")); });
}

rootsweep_status rootsweep_copy(const rootsweep_solver* solver, rootsweep_solver** copy) {
    return hand_out(copy, "copy",
                    [&] { return std::make_unique<rootsweep_solver>(*required(solver, "solver")); });
}

void rootsweep_free(rootsweep_solver* solver) {
    delete solver;
}

size_t rootsweep_unknown_count(const rootsweep_solver* solver) {
    return solver ? solver->unknown_names().size() : 0;
}

size_t rootsweep_parameter_count(const rootsweep_solver* solver) {
    return solver ? solver->parameter_names().size() : 0;
}

const char* rootsweep_unknown_name(const rootsweep_solver* solver, size_t index) {
    return solver ? name_at(solver->unknown_names(), index) : nullptr;
}

const char* rootsweep_parameter_name(const rootsweep_solver* solver, size_t index) {
    return solver ? name_at(solver->parameter_names(), index) : nullptr;
}

rootsweep_status rootsweep_set_parameter(rootsweep_solver* solver, const char* name, double value) {
    return guarded([&] { required(solver, "solver")->set_parameter(required(name, "name"), value); });
}

rootsweep_status rootsweep_set_option(rootsweep_solver* solver, const char* name, const char* value) {
    return guarded(
        [&] { required(solver, "solver")->set_option(required(name, "name"), required(value, "value")); });
}

rootsweep_status rootsweep_set_progress(rootsweep_solver* solver, rootsweep_progress progress,
                                        void* context) {
    const auto call = [progress, context](const rootsweep::Progress& so_far) {
        const FloatingPointScope scope(FE_DFL_ENV);
        return !progress || progress(context, so_far.done, so_far.roots) == 0;
    };
    return guarded([&] { required(solver, "solver")->set_progress(call); });
}

void rootsweep_cancel(rootsweep_solver* solver) {
    if (solver) solver->cancel();
}

rootsweep_status rootsweep_solve(rootsweep_solver* solver, rootsweep_result** result) {
    return hand_out_result(solver, result, [](rootsweep_solver& self, rootsweep_result& made) {
        self.run(rootsweep::SolveRequest(), made);
    });
}

rootsweep_status rootsweep_solve_from(rootsweep_solver* solver, const double* starts, size_t count,
                                      rootsweep_result** result) {
    return hand_out_result(solver, result, [&](rootsweep_solver& self, rootsweep_result& made) {
        self.run(
            ArrayBatchRequest{count, nullptr, rows(starts, "starts", count, self.unknown_names().size())},
            made);
    });
}

rootsweep_status rootsweep_batch(rootsweep_solver* solver, const double* values, const double* starts,
                                 size_t count, rootsweep_result** result) {
    return hand_out_result(solver, result, [&](rootsweep_solver& self, rootsweep_result& made) {
        if (self.parameter_names().empty())
            throw InputError("a batch needs a parameter. Declare one with 'param'");
        self.run(ArrayBatchRequest{count, rows(values, "values", count, self.parameter_names().size()),
                                   rows(starts, "starts", starts ? count : 0, self.unknown_names().size())},
                 made);
    });
}

rootsweep_status rootsweep_run(rootsweep_solver* solver, const char* request, rootsweep_result** result) {
    return hand_out_result(solver, result, [&](rootsweep_solver& self, rootsweep_result& made) {
        self.run_json(required(request, "request"), made, {});
    });
}

rootsweep_status rootsweep_fit(rootsweep_solver* solver, const rootsweep_array* arrays, size_t count,
                               const char* request, const rootsweep_fits* fits, rootsweep_result** result) {
    return hand_out_result(solver, result, [&](rootsweep_solver& self, rootsweep_result& made) {
        const auto data =
            rootsweep_solver::FitData::of({count > 0 ? required(arrays, "arrays") : arrays, count}, fits);
        self.run_json(request ? request : R"({"command": "solve"})", made, data);
    });
}

const char* rootsweep_fit_outcome(int outcome) {
    const auto names = rootsweep::names_of<rootsweep::FitOutcome>();
    return outcome >= 0 && outcome < std::ssize(names) ? names[outcome].data() : nullptr;
}

rootsweep_status rootsweep_check_shape(const rootsweep_solver* solver, size_t values_per_set,
                                       size_t values_per_start, size_t sets, size_t starts) {
    const auto require = [](std::size_t given, std::size_t wanted, const char* rule) {
        if (given != wanted) throw InputError(fmt::format("{}: {}, not {}", rule, wanted, given));
    };
    return guarded([&] {
        require(values_per_set, required(solver, "solver")->parameter_names().size(),
                "a set needs one value for each parameter");
        require(values_per_start, solver->unknown_names().size(), "a start needs one value for each unknown");
        require(starts, sets, "a batch needs one start for each set");
    });
}

void rootsweep_result_free(rootsweep_result* result) {
    delete result;
}

const char* rootsweep_json(const rootsweep_result* result) {
    const char* json = result ? nullptr : "{}";
    // The caller may not have read the message of its solve yet.
    const auto earlier = message;
    if (result && guarded([&] { json = result->json().c_str(); }) == ROOTSWEEP_OK) message = earlier;
    return json;
}

const int32_t* rootsweep_grid(const rootsweep_result* result, const char* layer, size_t* width,
                              size_t* height) {
    const bool exists = result && layer && result->arrays->grid.contains(layer);
    const std::vector<int32_t>* const pixels = exists ? &result->arrays->grid.find(layer)->second : nullptr;
    if (width) *width = exists ? result->arrays->grid_width : 0;
    if (height) *height = exists ? pixels->size() / result->arrays->grid_width : 0;
    return exists ? pixels->data() : nullptr;
}

size_t rootsweep_coordinate_count(const rootsweep_result* result) {
    return result && result->problem ? result->problem->system().listed().size() : 0;
}

size_t rootsweep_root_count(const rootsweep_result* result) {
    return result ? result->arrays->verdicts.size() : 0;
}

const double* rootsweep_roots(const rootsweep_result* result) {
    return result ? result->arrays->roots.data() : nullptr;
}

const int* rootsweep_verdicts(const rootsweep_result* result) {
    return result ? result->arrays->verdicts.data() : nullptr;
}

const double* rootsweep_residuals(const rootsweep_result* result) {
    return result ? result->arrays->residuals.data() : nullptr;
}

size_t rootsweep_set_count(const rootsweep_result* result) {
    return result ? result->arrays->outcomes.size() : 0;
}

const size_t* rootsweep_offsets(const rootsweep_result* result) {
    return result ? result->arrays->offsets.data() : nullptr;
}

const char* rootsweep_outcome(const rootsweep_result* result, size_t set) {
    return set < rootsweep_set_count(result) ? name_of(result->arrays->outcomes[set]).data() : nullptr;
}

int rootsweep_complete(const rootsweep_result* result) {
    return result && result->complete;
}

const char* rootsweep_report(const rootsweep_result* result) {
    return result ? result->lines.c_str() : "";
}
