#include "task/fits.hpp"

#include <fmt/core.h>

#include <cmath>

#include "base/pacer.hpp"
#include "formats/csv.hpp"
#include "formats/text_table.hpp"
#include "report/data_reader.hpp"
#include "report/minima_tables.hpp"
#include "report/root_values.hpp"
#include "report/summary_json.hpp"
#include "report/summary_text.hpp"
#include "task/fit_rows.hpp"

namespace rootsweep {
namespace {

void stream_table(const Task& task, FitsReport& report, const std::function<void(std::uint64_t)>& progress,
                  const Stop& stop) {
    const System& system = task.problem.system();
    FitReader reader = obeying(stop, [&] { return FitReader(system, task.files); });
    const auto next = [&] { return obeying(stop, [&] { return reader.next(); }); };
    Engine& engine = task.engine();
    const FitFigures figures(system);
    report.kept = FitRows(task.problem, {}, {}).csv_table().rows(ResultTable::Style::exact);
    std::optional<CsvWriter> csv;
    if (!report.request.csv.empty()) csv.emplace(report.request.csv, TitleGroups{report.kept.front()});
    JsonWriter* const json = task.observer.json;
    if (json != nullptr) {
        json->members({{"unknowns", unknowns_json(system)}});
        json->begin_list("fits");
    }
    try {
        for (FitChunk chunk = next(); !chunk.keys.empty(); chunk = next()) {
            Data data = *task.problem.data();
            data.fits = chunk.keys.size();
            data.tables[system.objective->grouped() - system.objective->sources.data()] =
                std::move(chunk.table);
            data.guesses = std::move(chunk.guesses);
            FitRows results(task.problem, chunk.keys, chunk.errors);
            const std::uint64_t before = report.counts.total();
            const Problem fits = task.problem.with_data(std::make_shared<const Data>(std::move(data)));
            report.counts += fit_many(
                engine, fits, task.options, report.request.searches, results.arrays(),
                [&](std::uint64_t done) { progress(before + done); }, stop);
            results.mark_unreadable(report.counts);
            const std::size_t fully =
                csv || json != nullptr
                    ? 0
                    : std::min(FitsReport::most_described - report.described.size(), chunk.keys.size());
            results.describe(fits, figures, fully, engine.threads());
            std::copy_n(results.minima().begin(), fully, back_inserter(report.described));
            const ResultTable members = results.table();
            const ResultTable lines = results.csv_table();
            const auto item = [&members](std::size_t fit) { return members.json(fit); };
            if (csv)
                csv->rows(lines.size, engine.threads(), std::bind_front(&ResultTable::append_csv, &lines));
            if (json != nullptr)
                json->items(lines.size, engine.threads(), [&](auto... /*block*/) { return item; });
            const ResultTable flat = lines.split();
            for (std::size_t fit = 0;
                 !csv && json == nullptr && fit < flat.size && report.kept.size() <= FitsReport::most_kept;
                 ++fit)
                report.kept.push_back(flat.cells(fit, ResultTable::Style::exact));
            if (stop.due()) break;
        }
    } catch (const Cancelled&) {
        // The fits that are done stand.
    }
    if (csv) csv->commit();
    task.notes(reader.notes());
}

std::string conclusion_of(const FitCounts& counts, Ending ending) {
    std::string text = ending == Ending::finished     ? ""
                       : ending == Ending::time_limit ? "Stopped at the time limit. "
                                                      : "Interrupted. ";
    text += counted(counts.total(), "fit") + counts_text(counts.outcomes, names_of<FitOutcome>());
    return text + fmt::format(
                      ". The box was searched for {}. Each is a local minimum as far as {} can tell: none is "
                      "certified, or known to be the best.",
                      counts.searched == 0 ? "none" : with_commas(counts.searched),
                      counts.in_floats ? "floats" : "doubles");
}

}  // namespace

void list_constants(const Problem& problem, const FitArrays& arrays, std::size_t fits) {
    const auto values = std::make_shared<RootValues>(problem);
    for (double* const all : {arrays.x, arrays.errors}) {
        const auto solved = [all, n = problem.system().unknowns.size()](std::size_t fit) {
            return std::span<const double>(all + fit * n, n);
        };
        const Reader listed =
            (all == arrays.x ? listed_column(values, "x", solved) : errors_column(values, solved)).read;
        for (std::size_t fit = fits; all != nullptr && fit-- > 0;)
            std::ranges::copy(numbers_in(listed(fit)), all + fit * values->sources.size());
    }
}

bool has_many_fits(const Problem& problem) {
    return problem.data() &&
           (problem.data()->fits > 0 ||
            std::ranges::count(problem.data()->tables, std::size_t{0}, &DataTable::rows) > 0);
}

std::shared_ptr<FitsReport> perform_many_fits(const SolveRequest& request, const Task& task) {
    task.options.validate();
    auto report = std::make_shared<FitsReport>(task, request, Summary());
    const Stop stop = task.limited_stop();
    const std::uint64_t known = task.problem.data()->fits;
    Pacer pacer;
    const auto progress = [&](std::uint64_t done) {
        if (pacer.due())
            task.progress({counted(done, "fit"), known > 0 ? share_of(done, known) : -1, done, done});
    };
    if (known > 0) {
        const FitArrays arrays = task.observer.fits != nullptr ? *task.observer.fits : FitArrays();
        report->counts =
            fit_many(task.engine(), task.problem, task.options, request.searches, arrays, progress, stop);
        if (!task.problem.system().constants.empty()) list_constants(task.problem, arrays, known);
    } else {
        stream_table(task, *report, progress, stop);
    }
    report->problem = task.problem.with_data(nullptr);  // The caller's arrays may go.
    report->summary.ending = report->ending = task.ending(!stop.due());
    report->summary.backend = task.engine().info().backend;
    report->summary.conclusion = conclusion_of(report->counts, report->ending);
    report->seconds = task.clock.seconds();
    return report;
}

std::size_t FitsReport::column(std::string_view name) const {
    std::size_t position = 0;
    const FitRows none(problem, {}, {});
    for (const ResultTable::Column& one : none.csv_table().columns) {
        if (one.name == name) return position;
        position += one.parts ? one.parts->size() : 1;
    }
    throw std::logic_error("many fits have no such column");
}

std::string FitsReport::text() const {
    return fmt::format("{} {:.2f} s in all.\n", summary.conclusion, seconds);
}

void FitsReport::write_json(JsonWriter& json) const {
    if (!json.has_begun()) json.members({{"unknowns", unknowns_json(problem.system())}});
    Json outcomes = Json::object();
    for (int outcome = 0; outcome < fit_outcome_count; ++outcome)
        outcomes[names_of<FitOutcome>()[outcome]] = counts.outcomes[outcome];
    json.members({{"fit_count", counts.total()},
                  {"outcomes", outcomes},
                  {"searched", counts.searched},
                  {"precision", counts.in_floats ? "single" : "double"},
                  {"conclusion", summary.conclusion},
                  {"ending", name_of(ending)},
                  {"backend", name_of(summary.backend)},
                  {"seconds", {{"total", seconds}}}});
}

void FitsReport::write_csv(const std::string& path) const {
    if (counts.total() >= kept.size())
        throw InputError(
            fmt::format("only the first {} fits are kept here. 'rootsweep solve' writes them all",
                        with_commas(most_kept)));
    write_file(path, separated_table(kept));
}

}  // namespace rootsweep
