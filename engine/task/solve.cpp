#include "task/solve.hpp"

#include <fmt/core.h>

#include "base/file.hpp"
#include "dynamics/boundary/boundary_search.hpp"
#include "formats/text_table.hpp"
#include "minima/search.hpp"
#include "model/objective.hpp"
#include "report/attractor_format.hpp"
#include "report/fit_curve.hpp"
#include "report/minima_tables.hpp"
#include "report/petab_table.hpp"
#include "report/profile_tables.hpp"
#include "report/root_columns.hpp"
#include "report/summary_json.hpp"
#include "report/summary_text.hpp"
#include "report/view.hpp"
#include "roots/beyond.hpp"
#include "roots/trace.hpp"
#include "task/fits.hpp"
#include "task/flows.hpp"
#include "task/global_fit.hpp"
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

/// It keeps the files, among which may be the problem's own table of parameters.
class PetabReport final : public SolveReport {
public:
    PetabReport(const SolveReport& fit, DataFiles files) : SolveReport(fit), files_(std::move(files)) {}

    void write_files() const override {
        SolveReport::write_files();
        if (!summary.minima.empty())
            write_petab_parameters(request.petab, problem, summary.minima.front(), files_);
    }

private:
    DataFiles files_;
};

std::shared_ptr<SolveReport> perform_for_minima(const SolveRequest& request, const Task& task) {
    if (request.digits > 0) task.note("--digits has no effect on minima");
    if (has_many_fits(task.problem)) {
        if (task.options.prove) task.note("--prove is for a single fit, and has no effect on many");
        if (task.problem.system().objective->shared > 0) return perform_global_fit(request, task);
        if (task.options.profile)
            task.note("--profile is for a single fit or a global one, and has no effect on many");
        if (!request.waterfall.empty()) throw InputError("--waterfall is for a single fit or a global one");
        return perform_many_fits(request, task);
    }
    const auto summary_of = [](const MinimaSummary& found) {
        return Summary{found, {}, found.minima, {}, found.proof};
    };
    const auto progress = [&](const MinimaSummary& so_far) {
        if (!so_far.is_profiling) return progress_for(request, task)(summary_of(so_far));
        task.progress(profile_progress(so_far.minima.front().profiles));
        if (task.observer.preview)
            task.observer.preview(std::make_shared<SolveReport>(task, request, summary_of(so_far)));
    };
    const MinimaSummary found =
        find_minima(task.engine(), task.problem, task.options, progress, task.stop,
                    {.is_for_plots = request.is_for_plots || !request.waterfall.empty()});
    auto report = report_on(request, task, summary_of(found));
    report->stray_values = found.stray_values;
    return request.petab.empty() ? report : std::make_shared<PetabReport>(*report, task.files);
}

}  // namespace

Progress profile_progress(const std::vector<Profile>& profiles) {
    const auto done = std::ranges::count_if(profiles, [](const Profile& one) {
        return !std::isnan(one.interval.low) && !std::isnan(one.interval.high);
    });
    return {fmt::format("profiling, {} done", counted(done, "unknown"))};
}

Field digits_field(int* digits) {
    return {"digits", digits, "N", fmt::format("Print N correct digits of each root, up to {}", most_digits)};
}

void check_digits(int digits) {
    if (digits > most_digits) throw InputError(fmt::format("--digits: it must be from 1 to {}", most_digits));
}

Fields rows_of(SolveRequest& request) {
    return {
        digits_field(&request.digits),
        output_field("csv", &request.csv),
        output_field("curve", &request.curve,
                     "Write a fit's rows with the best model, its band and the residuals"),
        output_field("waterfall", &request.waterfall, "Write the losses at which all starts ended, in order"),
        output_field("petab", &request.petab, "Write the best fit as a PEtab parameter table"),
        output_field("solutions", &request.profiles,
                     "Write a boundary-value problem's solutions along the interval as CSV"),
        {"from-guess", &request.from_guess, "", "Solve once from the guess, and judge the result"},
        {"search", &request.searches, "",
         "Search the box for each of many fits, even where its guess converges"}};
}

std::shared_ptr<SolveReport> perform(const SolveRequest& request, const Task& task) {
    check_digits(request.digits);
    if (!request.curve.empty() &&
        (task.goal != Goal::minima || !task.problem.system().objective->has_residuals ||
         has_many_fits(task.problem)))
        throw InputError("--curve is for a single fit, with a 'fit' line");
    if (!request.petab.empty() && (task.goal != Goal::minima || has_many_fits(task.problem)))
        throw InputError("--petab is for a single fit");
    if (!request.waterfall.empty() && task.goal != Goal::minima)
        throw InputError("--waterfall is for fits and minima");
    if (task.problem.system().boundary) {
        return report_on(
            request, task,
            solve_boundary(task.engine(), BoundaryEquations(task.problem), task.options,
                           {.from_guess = request.from_guess}, progress_for(request, task), task.stop)
                .summary);
    }
    if (!request.profiles.empty())
        throw InputError("--solutions is for a boundary-value problem. --csv writes the roots");
    if (request.from_guess) {
        if (task.goal != Goal::roots || task.options.iteration.attractors || task.options.prove)
            throw InputError(
                "solve --from-guess is for one root of equations, with no proof that it is the only one. "
                "For one descent use batch --from-guess, and for one orbit trace");
        return report_on(request, task,
                         solve_from_guess(task.engine().device(), task.problem, task.options.iteration,
                                          task.limited_stop()));
    }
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
    if (task.goal == Goal::minima) {
        // The proof descends from the boxes that it cannot rule out, so it is a stage of the search.
        Task proving = task;
        proving.options.prove = true;
        return perform_for_minima({.is_for_plots = search != nullptr && search->request.is_for_plots},
                                  proving);
    }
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
    : Report(task),
      request(std::move(asked)),
      shows_profiles(task.options.profile),
      summary(std::move(found)) {
    ending = summary.ending;
}

std::vector<WaterfallStep> SolveReport::waterfall() const {
    if (!summary.losses.empty())
        return waterfall_of(*problem.system().objective, summary.minima, summary.losses,
                            summary.tally.starts);
    return waterfall_of(*problem.system().objective, summary.minima, stray_values, summary.tally.starts);
}

void SolveReport::deliver(const Task& task) const {
    task.notes(summary.notes);
    if (!task.observer.arrays) return;
    const auto minima = goal == Goal::minima ? summary.minima : std::span<const Minimum>();
    const bool has_any = summary.roots.size() + minima.size() > 0;
    task.observer.arrays->add(problem,
                              SetOutcome::of(has_any, summary.non_isolated(), summary.tally.outcomes),
                              summary.roots, minima);
}

std::string SolveReport::text() const {
    const std::string attractors = census ? census_text(std::make_shared<RootValues>(problem), *census) : "";
    const std::string findings = findings_text(
        problem, summary, request.digits,
        goal == Goal::minima ? objective_text(problem, *problem.system().objective, summary, shows_profiles)
                             : least_squares_text(problem, summary));
    if (!census || goal != Goal::attractors)
        return attractors + findings +
               tally_text(summary, goal == Goal::minima ? "converged" : "root", seconds);
    const char* const roots =
        problem.system().is_map ? "All fixed points in the box: " : "All steady states in the box: ";
    return fmt::format("{}{}{}Followed on the {} at {}. {:.2f} s in all.\n", attractors,
                       summary.conclusion.empty() ? "" : roots, findings,
                       summary.backend == Backend::cuda ? "GPU" : "CPU", speed_text(summary.tally), seconds);
}

void SolveReport::write_json(JsonWriter& json) const {
    json.members({{"unknowns", unknowns_json(problem.system())}});
    json.begin_list("roots");
    json.items(summary.roots.size(), threads, [&](std::size_t /*first*/, std::size_t /*last*/) {
        const ResultTable roots = root_json(problem, summary.roots, {summary.uniform_starts, request.digits});
        return [roots](std::size_t root) { return roots.json(root); };
    });
    const auto values = std::make_shared<RootValues>(problem);
    const auto place = [values, x = listed_column(values, "x", {})](const Cell& cell) {
        return x.json(values->listed(cell));
    };
    Json rest{
        {"minima", minimum_columns(problem, summary)
                       .pick(fmt::format("{}, enclosure{}{}", minimum_members, shows_profiles ? ", " : "",
                                         shows_profiles ? profile_members : ""))
                       .json()}};
    if (shows_profiles && !summary.minima.empty() && !summary.minima.front().profiles.empty())
        rest["profiles"] = profiles_json(coordinate_names(problem.system()), summary.minima.front());
    rest.update(summary_json(summary, place, problem.system().conserved, seconds));
    if (summary.proof && summary.proof->bound) {
        const bool is_maximum = problem.system().objective->kind == Objective::Kind::maximize;
        rest[is_maximum ? "upper_bound" : "lower_bound"] = *summary.proof->bound;
    }
    if (goal == Goal::attractors) rest["outcomes"] = outcomes_json(summary.tally.outcomes, orbit_outcomes);
    if (census) {
        json.members(census_json(values, *census));
        rest["conclusion"] = trimmed(census_conclusion(*census) + ' ' + summary.conclusion);
    }
    json.members(rest);
}

void SolveReport::give_table(const std::function<void(const ResultTable&)>& take) const {
    if (census && !census->attractors.empty())
        return take(attractor_columns(std::make_shared<RootValues>(problem), *census));
    take(summary.roots.empty() && !summary.minima.empty()
             ? minimum_columns(problem, summary)
             : root_columns(problem, summary.roots, {summary.uniform_starts}));
}

void SolveReport::write_csv(const std::string& path) const {
    constexpr auto exact = ResultTable::Style::exact;
    if (goal == Goal::minima)
        return minima_table(problem, *problem.system().objective, summary, exact).write_csv(path);
    if (summary.roots.empty() && !summary.minima.empty() &&
        problem.equation_count() > problem.unknown_count())
        return minimum_columns(problem, summary).pick("number=minimum, x, residual, share").write_csv(path);
    if (census && goal == Goal::attractors)
        return write_file(
            path, separated_table(attractor_rows(std::make_shared<RootValues>(problem), *census, true)));
    ResultTable roots{summary.roots.size(), {{"root", ordinal()}}};
    roots.add(root_table(problem, summary.roots, exact, {summary.uniform_starts, request.digits}).columns);
    roots.write_csv(path);
}

void SolveReport::write_files() const {
    if (!request.csv.empty()) write_csv(request.csv);
    if (!request.profiles.empty()) write_profiles_csv(request.profiles, problem, summary.roots);
    if (!request.waterfall.empty()) write_waterfall_csv(request.waterfall, waterfall());
    if (!request.curve.empty() && !summary.minima.empty())
        write_curve_csv(request.curve, problem, summary.minima.front());
}

}  // namespace rootsweep
