// Rootsweep for C++17: a header-only wrapper of rootsweep.h, which documents each call.

#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "rootsweep.h"

namespace rootsweep {
inline namespace v1 {

class Error : public std::runtime_error {
public:
    Error(rootsweep_status status, const char* message) : std::runtime_error(message), status_(status) {}
    rootsweep_status status() const { return status_; }

private:
    rootsweep_status status_;
};

struct Solution {
    std::vector<double> x;
    rootsweep_verdict verdict;
    double residual;
};

/// What one set of parameter values, or one start, led to.
struct SetResult {
    std::vector<Solution> roots;
    std::string outcome;
};

struct Result {
    std::vector<SetResult> sets;  ///< `Solver::solve` gives exactly one.
    bool stopped = false;         ///< Cancelled, or at a limit. The sets hold what was found until then.
    bool complete = false;
    std::string report;
};

struct Grid {
    size_t width = 0;
    size_t height = 0;
    std::vector<int32_t> pixels;  ///< Row by row from the top.
};

/// What `Solver::run` gives.
class RunResult : public Result {
public:
    RunResult(Result result, std::shared_ptr<rootsweep_result> handle)
        : Result(std::move(result)), handle_(std::move(handle)) {}

    /// What --json prints.
    std::string json() const {
        if (const char* text = rootsweep_json(handle_.get())) return text;
        throw Error(ROOTSWEEP_MACHINE_ERROR, rootsweep_message());
    }
    /// Empty if there is no such layer.
    Grid grid(const std::string& layer) const {
        Grid found;
        const int32_t* pixels = rootsweep_grid(handle_.get(), layer.c_str(), &found.width, &found.height);
        found.pixels.assign(pixels, pixels + found.width * found.height);
        return found;
    }

private:
    std::shared_ptr<rootsweep_result> handle_;
};

/// Failures throw Error. A copy has parameters and options of its own, and shares the device and the kernels.
class Solver {
public:
    /// Return false to cancel. An exception that it throws cancels too, and is thrown again by the solve.
    using Progress = std::function<bool(uint64_t done, uint64_t roots)>;

    explicit Solver(const std::string& text) { check(rootsweep_compile(text.c_str(), &handle_)); }
    Solver(const Solver& other) { check(rootsweep_copy(other.handle_, &handle_)); }
    Solver(Solver&& other) noexcept { std::swap(handle_, other.handle_); }
    Solver& operator=(Solver other) noexcept {
        std::swap(handle_, other.handle_);
        return *this;
    }
    ~Solver() { rootsweep_free(handle_); }

    std::vector<std::string> unknowns() const { return names(rootsweep_unknown_name); }
    std::vector<std::string> parameters() const { return names(rootsweep_parameter_name); }

    void set_parameter(const std::string& name, double value) {
        check(rootsweep_set_parameter(handle_, name.c_str(), value));
    }
    void set_option(const std::string& name, const std::string& value) {
        check(rootsweep_set_option(handle_, name.c_str(), value.c_str()));
    }
    void cancel() { rootsweep_cancel(handle_); }

    Result solve(const Progress& progress = {}) {
        return collect(progress, [&](rootsweep_result** result) { return rootsweep_solve(handle_, result); });
    }

    Result solve_from(const std::vector<double>& starts, const Progress& progress = {}) {
        const size_t count = rows(starts, rootsweep_unknown_count(handle_));
        return collect(progress, [&](rootsweep_result** result) {
            return rootsweep_solve_from(handle_, starts.data(), count, result);
        });
    }

    Result batch(const std::vector<double>& values, const std::vector<double>& starts = {},
                 const Progress& progress = {}) {
        const size_t count = rows(values, rootsweep_parameter_count(handle_));
        if (!starts.empty() && rows(starts, rootsweep_unknown_count(handle_)) != count) {
            throw Error(ROOTSWEEP_BAD_INPUT, "give one start for each set of parameter values, or none");
        }
        return collect(progress, [&](rootsweep_result** result) {
            return rootsweep_batch(handle_, values.data(), starts.empty() ? nullptr : starts.data(), count,
                                   result);
        });
    }

    /// `request` is JSON with the command line's names: {"command": "scan", "param": "r"}.
    RunResult run(const std::string& request, const Progress& progress = {}) {
        return collect(progress, [&](rootsweep_result** result) {
            return rootsweep_run(handle_, request.c_str(), result);
        });
    }

private:
    /// The solve that this thread is in. It lets threads that share a Solver each have their own `Progress`.
    struct Call {
        const Progress& progress;
        std::exception_ptr failure;
    };

    static Call*& current_call() {
        thread_local Call* call = nullptr;
        return call;
    }

    static int on_progress(void* /*context*/, uint64_t done, uint64_t roots) {
        Call& call = *current_call();
        try {
            return call.progress && !call.progress(done, roots);
        } catch (...) {
            call.failure = std::current_exception();
            return 1;
        }
    }

    static void check(rootsweep_status status) {
        if (status != ROOTSWEEP_OK && status != ROOTSWEEP_STOPPED) throw Error(status, rootsweep_message());
    }

    static size_t rows(const std::vector<double>& values, size_t width) {
        if (width == 0)
            throw Error(ROOTSWEEP_BAD_INPUT, "a batch needs a parameter. Declare one with 'param'");
        if (values.size() % width == 0) return values.size() / width;
        throw Error(ROOTSWEEP_BAD_INPUT,
                    ("the number of values must be a multiple of " + std::to_string(width)).c_str());
    }

    std::vector<std::string> names(const char* (*name_at)(const rootsweep_solver*, size_t)) const {
        std::vector<std::string> list;
        while (const char* name = name_at(handle_, list.size())) list.emplace_back(name);
        return list;
    }

    template <class Solve>
    RunResult collect(const Progress& progress, const Solve& solve) {
        check(rootsweep_set_progress(handle_, on_progress, nullptr));
        Call call{progress, nullptr};
        Call* const outer = current_call();
        current_call() = &call;
        rootsweep_result* raw = nullptr;
        const rootsweep_status status = solve(&raw);
        current_call() = outer;
        const std::shared_ptr<rootsweep_result> owner(raw, rootsweep_result_free);
        if (call.failure) std::rethrow_exception(call.failure);
        check(status);

        Result result{{}, status == ROOTSWEEP_STOPPED, rootsweep_complete(raw) != 0, rootsweep_report(raw)};
        const size_t width = rootsweep_coordinate_count(raw);
        const size_t* offsets = rootsweep_offsets(raw);
        for (size_t set = 0; set < rootsweep_set_count(raw); ++set) {
            result.sets.push_back({{}, rootsweep_outcome(raw, set)});
            for (size_t root = offsets[set]; root < offsets[set + 1]; ++root) {
                const double* x = rootsweep_roots(raw) + root * width;
                const auto verdict = static_cast<rootsweep_verdict>(rootsweep_verdicts(raw)[root]);
                result.sets.back().roots.push_back({{x, x + width}, verdict, rootsweep_residuals(raw)[root]});
            }
        }
        return {std::move(result), owner};
    }

    rootsweep_solver* handle_ = nullptr;
};

}  // namespace v1
}  // namespace rootsweep
