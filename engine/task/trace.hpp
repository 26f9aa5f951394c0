#pragma once

#include "roots/trace.hpp"
#include "task/task.hpp"

namespace rootsweep {

/// One solve, with every iterate.
struct TraceRequest {
    static constexpr Goal goals[] = {Goal::roots, Goal::attractors};
    static constexpr std::string_view key = "trace";
    static constexpr Command command{
        .name = "trace",
        .summary = "Solve once from the guess and print every iterate, or follow a model in time",
        .ignores = "starts, sampler, seed, prove",
        .is_light = true};

    std::vector<std::string> at;  ///< "x=1,y=2": coordinates in place of the guesses.
    std::vector<double> start;    ///< If not empty, every coordinate, in place of both.
    int digits = 0;
    std::string csv;
    std::string times;  ///< "0:10:101" or "1, 2, 5": where a flow is reported.

    bool operator==(const TraceRequest&) const = default;
};

Fields rows_of(TraceRequest& request);
/// Throws InputError.
std::vector<double> chosen_start(const TraceRequest& request, const Task& task);

/// Ascending, and empty if the request names none. Throws InputError.
std::vector<double> chosen_times(const TraceRequest& request);

class TraceReport : public Report {
public:
    TraceReport(const Task& task, TraceRequest asked, Trace found)
        : Report(task), request(std::move(asked)), trace(std::move(found)) {}

    std::string text() const override;
    void write_json(JsonWriter& json) const override;
    void give_table(const std::function<void(const ResultTable&)>& take) const override;
    /// One row an iterate: step, the unknowns, residual, step length, order and evaluation counts.
    void write_csv(const std::string& path) const override;
    void write_files() const override;

    TraceRequest request;
    Trace trace;
};

/// Its preview has the path but no verdict, which may have to wait for a compiler.
std::shared_ptr<TraceReport> perform(const TraceRequest& request, const Task& task);

}  // namespace rootsweep
