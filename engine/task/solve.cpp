#include "task/solve.hpp"

#include <fmt/core.h>

#include "base/file.hpp"
#include "formats/text_table.hpp"
#include "minima/search.hpp"
#include "model/objective.hpp"
#include "report/attractor_format.hpp"
#include "report/attractor_json.hpp"
#include "report/fit_curve.hpp"
#include "report/minima_tables.hpp"
#include "report/root_columns.hpp"
#include "report/root_json.hpp"
#include "report/summary_text.hpp"
#include "roots/beyond.hpp"
#include "task/fits.hpp"
#include "task/flows.hpp"
#include "task/root_arrays.hpp"

namespace rootsweep {
namespace {

Progress progress_of(const Summary& summary, const Options& options) {
    const Tally& tally = summary.tally;
    const std::string roots = summary.roots.empty() && !summary.minima.empty()
                                  ? counted(summary.minima.size(), "minimum", "minima")
                                  : counted(summary.roots.size(), "root");
    Progress progress{.done = tally.starts, .roots = summary.roots.size()};
    if (summary.proof) {
        progress.share = summary.proof->cleared_share;
        progress.text = fmt::format("proving, {:.4f}% of the box cleared, {}", 100 * progress.share, roots);
    } else {
        if (options.starts) progress.share = share_of(tally.starts, *options.starts);
        progress.text = fmt::format("{} starts, {}, {}", short_count(static_cast<double>(tally.starts)),
                                    speed_text(tally), roots);
    }
    return progress;
}

SolveProgress progress_for(const SolveRequest& request, const Task& task) {
    return [&](const Summary& so_far) {
        task.progress(progress_of(so_far, task.options));
        if (task.observer.preview)
            task.observer.preview(std::make_shared<SolveReport>(task, request, so_far));
    };
}

std::shared_ptr<SolveReport> report_on(const SolveRequest& request, const Task& task, Summary summary,
                                       std::shared_ptr<RootTable> table = nullptr) {
    auto report = std::make_shared<SolveReport>(task, request, std::move(summary));
    report->threads = task.engine().threads();
    if (table) report->problem = table->problem();
    report->table = std::move(table);
    report->deliver(task);
    return report;
}

std::shared_ptr<SolveReport> perform_for_minima(const SolveRequest& request, const Task& task) {
    if (request.digits > 0) task.note("--digits has no effect on minima");
    if (has_many_fits(task.problem)) return perform_many_fits(request, task);
    if (task.options.prove) task.note("there is no proof for minima, so --prove has no effect");
    const auto summary_of = [](const MinimaSummary& found) { return Summary{found, {}, found.minima}; };
    const SolveProgress progress = progress_for(request, task);
    return report_on(request, task,
                     summary_of(find_minima(
                         task.engine(), task.problem, task.options,
                         [&](const MinimaSummary& so_far) { progress(summary_of(so_far)); }, task.stop)));
}

}  // namespace

Field digits_field(int* digits) {
    return {"digits", digits, "N", fmt::format("Print N correct digits of each root, up to {}", most_digits)};
}

void check_digits(int digits) {
    if (digits > most_digits) throw InputError(fmt::format("--digits: it must be from 1 to {}", most_digits));
}

Fields rows_of(SolveRequest& request) {
    return {digits_field(&request.digits),
            output_field("csv", &request.csv),
            output_field("curve", &request.curve,
                         "Write a fit's rows with the best model, its band and the residuals"),
            {"search", &request.searches, "",
             "Search the box for each of many fits, even where its guess converges"}};
}

std::shared_ptr<SolveReport> perform(const SolveRequest& request, const Task& task) {
    check_digits(request.digits);
    if (!request.curve.empty() && (task.goal != Goal::minima || !task.problem.system().objective->is_fit() ||
                                   has_many_fits(task.problem)))
        throw InputError("--curve is for a single fit");
    if (task.goal == Goal::minima) return perform_for_minima(request, task);
    if (task.goal == Goal::attractors || task.options.iteration.attractors)
        return perform_with_attractors(request, task);
    Solved solved =
        solve_anywhere(task.engine(), task.problem, task.options, progress_for(request, task), task.stop);
    return report_on(request, task, std::move(solved.summary), std::move(solved.table));
}

std::shared_ptr<SolveReport> perform(const ProveRequest& request, const Task& task) {
    const SolveReport* const search = request.search.get();
    const SolveRequest plain;
    Engine& engine = task.engine();
    const auto table = search != nullptr && search->table
                           ? search->table
                           : std::make_shared<RootTable>(task.problem, engine.threads());
    auto report =
        report_on(plain, task,
                  prove_further(engine, *table, task.options, search != nullptr ? search->summary : Summary(),
                                progress_for(plain, task), task.stop),
                  table);
    if (search != nullptr) std::tie(report->census, report->goal) = std::tie(search->census, search->goal);
    return report;
}

SolveReport::SolveReport(const Task& task, SolveRequest asked, Summary found)
    : Report(task), request(std::move(asked)), summary(std::move(found)) {
    ending = summary.ending;
}

void SolveReport::deliver(const Task& task) const {
    task.notes(summary.notes);
    if (!task.observer.arrays) return;
    task.observer.arrays->add(summary.roots, SetOutcome::of(!summary.roots.empty(), summary.non_isolated(),
                                                            summary.tally.outcomes));
}

std::string SolveReport::text() const {
    const std::string attractors = census ? census_text(problem.system(), *census) : "";
    if (!census || goal != Goal::attractors)
        return attractors + summary_text(problem, summary, request.digits, seconds);
    const char* const roots =
        problem.system().is_map ? "All fixed points in the box: " : "All steady states in the box: ";
    return fmt::format("{}{}{}Followed on the {} at {}. {:.2f} s in all.\n", attractors,
                       summary.conclusion.empty() ? "" : roots,
                       findings_text(problem, summary, request.digits),
                       summary.backend == Backend::cuda ? "GPU" : "CPU", speed_text(summary.tally), seconds);
}

void SolveReport::write_json(JsonWriter& json) const {
    json.members({{"unknowns", unknowns_json(problem.system())}});
    json.begin_list("roots");
    const RootDetail detail{.uniform_starts = summary.uniform_starts, .digits = request.digits};
    json.items(summary.roots.size(), threads, [&] {
        return [&, describe = RootJson(problem, detail)](std::size_t root) mutable {
            return describe(summary.roots[root]);
        };
    });
    Json rest = summary_json(&problem.system(), summary, seconds);
    if (goal == Goal::attractors) rest["outcomes"] = outcomes_json(summary.tally.outcomes, orbit_outcomes);
    if (census) {
        json.members(census_json(&problem.system(), *census));
        rest["conclusion"] = trimmed(census_conclusion(*census) + ' ' + summary.conclusion);
    }
    json.members(rest);
}

void SolveReport::write_csv(const std::string& path) const {
    const bool is_overdetermined =
        problem.equation_count() > problem.unknown_count() && !summary.minima.empty();
    if (summary.roots.empty() && (goal == Goal::minima || is_overdetermined))
        return write_file(path, separated_table(minima_rows(problem.system(), summary, true)));
    if (census && goal == Goal::attractors)
        return write_file(path, separated_table(attractor_rows(problem.system(), *census, true)));
    RootColumns(problem, summary.uniform_starts, RootColumns::Style::exact, request.digits)
        .write_csv(path, summary.roots);
}

void SolveReport::write_files() const {
    if (!request.csv.empty()) write_csv(request.csv);
    if (!request.curve.empty() && !summary.minima.empty())
        write_curve_csv(request.curve, problem, summary.minima.front());
}

}  // namespace rootsweep
