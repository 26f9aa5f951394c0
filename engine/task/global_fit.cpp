#include "task/global_fit.hpp"

#include <fmt/core.h>

#include "formats/numbers.hpp"
#include "model/limits.hpp"
#include "report/data_reader.hpp"
#include "report/minima_tables.hpp"
#include "report/profile_tables.hpp"
#include "report/rounding.hpp"
#include "report/summary_json.hpp"
#include "report/summary_text.hpp"
#include "report/view.hpp"
#include "task/data.hpp"

namespace rootsweep {
namespace {

/// The problem with all the groups of its table, which is otherwise streamed.
Problem with_groups(const Task& task, std::vector<std::string>& keys) {
    const Interruptible interruptible(task.stop);
    const System& system = task.problem.system();
    const DataSource& source = *system.objective->grouped();
    Data data = *task.problem.data();
    DataTable& table = data.tables[&source - system.objective->sources.data()] = {
        .columns = std::vector<Column>(source.names.size()), .starts = {0}};
    const auto append = [](std::vector<Column>& all, const std::vector<Column>& more) {
        all.resize(more.size());
        for (std::size_t at = 0; at < more.size(); ++at)
            std::ranges::copy(more[at].own, back_inserter(all[at].own));
    };
    FitReader reader(system, task.files);
    for (FitChunk chunk = reader.next(); !chunk.keys.empty(); chunk = reader.next()) {
        for (std::size_t at = 0; at < chunk.keys.size(); ++at) {
            // One fit holds all groups, so a bad cell spoils it.
            if (!chunk.errors[at].empty()) throw InputError(source.path + ": " + chunk.errors[at]);
            table.starts.push_back(table.starts.back() + chunk.table.starts[at + 1] - chunk.table.starts[at]);
        }
        if (table.starts.back() > limits::data_rows)
            throw InputError(fmt::format("a global fit may have {} rows. Average them, or take a sample",
                                         with_commas(limits::data_rows)));
        append(table.columns, chunk.table.columns);
        append(data.guesses, chunk.guesses);
        table.rows = std::max(table.rows, chunk.table.rows);
        keys.insert(keys.end(), chunk.keys.begin(), chunk.keys.end());
    }
    if (table.rows == 0) throw InputError(source.path + " has no row with a number in each of the columns");
    task.notes(reader.notes());
    data.fits = keys.size();
    return task.problem.with_data(std::make_shared<const Data>(std::move(data)));
}

/// The value with its error; or where that would mislead, with its 95% interval.
std::string estimate_text(const Minimum& group, double value, double error, Bounds interval) {
    const double reach = group.quantile * error;
    if (std::isnan(reach) || std::abs(interval.high - interval.low - 2 * reach) <= 1e-3 * reach)
        return with_error(value, error);
    if (std::isnan(interval.low) || std::isnan(interval.high))
        return rounded_text(value, 2) + ", ill bounded";
    const int digits = digits_for(value, reach) - 1;
    return fmt::format("{} ({} to {})", rounded_text(value, digits), end_text(interval.low, false, digits),
                       end_text(interval.high, false, digits));
}

/// The whole's figures, on the text's unknowns as the first group has them.
Minimum seen_from_first_group(const GlobalMinimum& minimum) {
    const Minimum& whole = minimum.whole;
    Minimum seen = minimum.groups.front();
    std::tie(seen.id, seen.residual, seen.hits, seen.status, seen.value, seen.on_boundary, seen.twin_of,
             seen.rss, seen.points, seen.goodness) =
        std::tie(whole.id, whole.residual, whole.hits, whole.status, whole.value, whole.on_boundary,
                 whole.twin_of, whole.rss, whole.points, whole.goodness);
    seen.intervals.rise = whole.intervals.rise;
    return seen;
}

}  // namespace

GlobalFitReport::GlobalFitReport(const Task& task, const SolveRequest& asked, const GlobalSummary& found,
                                 const std::vector<std::string>& keys)
    : FitsReport(task, asked, Summary{found}),
      names_(global_names(task.problem.system(), keys)),
      groups_(task.problem.with_data(nullptr), found.minima.empty() ? std::vector<std::string>() : keys,
              std::vector<std::string>(keys.size())) {
    problem = problem.with_data(nullptr);  // The caller's arrays may go.
    stray_values = found.stray_values;
    for (const GlobalMinimum& minimum : found.minima) {
        minima_.push_back(minimum.whole);
        summary.minima.push_back(seen_from_first_group(minimum));
    }
    if (!found.minima.empty()) groups_.take_groups(found.minima.front().groups, counts);
    if (!asked.is_for_plots) return;
    std::copy_n(groups_.minima().begin(), std::min(groups_.minima().size(), most_described),
                back_inserter(described));
    ResultTable lines = groups_.csv_table();
    lines.size = std::min(lines.size, most_kept);
    kept = lines.rows(ResultTable::Style::exact);
}

ResultTable GlobalFitReport::minima_columns() const {
    const auto of = reader_of(minima_);
    const auto shared = static_cast<std::size_t>(problem.system().objective->shared);
    const auto named = [&](auto positions_of) {
        return of([this, positions_of](const Minimum& one) {
            return names_at(names_, std::invoke(positions_of, one));
        });
    };
    ResultTable table =
        minimum_columns(problem, summary)
            .pick("residual, hits, status, value, on_boundary, twin_of, rss, dof, r_squared, aic, aicc, bic");
    table.columns.insert(table.columns.begin(), {"x", of(&Minimum::x)});
    table.add({{"errors", of(&Minimum::errors)},
               {"intervals", of([](const Minimum& one) { return one.intervals.unknowns; })},
               {"covariance", of([shared](const Minimum& one) {
                    return Numbers{one.covariance, shared};
                })},
               {"undetermined", named(&Minimum::undetermined)},
               {"profiled", named([](const Minimum& one) { return one.intervals.profiled; })}});
    if (shows_profiles)
        table.add({{"profile_intervals", of(profile_intervals)}, {"unbounded", named(unbounded_in)}});
    return table;
}

std::string GlobalFitReport::text() const {
    constexpr std::size_t most_groups_listed = 24;
    std::string ending_text = summary.conclusion + '\n' + tally_text(summary, "converged", seconds);
    if (minima_.empty()) return ending_text;
    const System& system = problem.system();
    const Objective& objective = *system.objective;
    const auto shared = static_cast<std::size_t>(objective.shared);
    const std::size_t count = groups_.minima().size();
    TextRows estimates = estimate_rows(system, summary.minima.front(), false);
    estimates.resize(1 + shared);
    for (std::vector<std::string>& row : estimates) row.resize(5 + shared);
    std::string text = best_fit_heading(objective, minima_.front()) + "Shared by " + counted(count, "group") +
                       ":\n\n" + format_table(estimates) + '\n';

    const ResultTable lines = groups_.csv_table();
    const std::vector<std::string> titles = value_names(system);
    TextRows rows{{lines.columns.front().title}};
    const std::size_t values = groups_.minima().front()->x.size() + groups_.minima().front()->shown.size();
    for (std::size_t k = shared; k < values; ++k) rows.front().push_back(titles[k]);
    rows.front().emplace_back("R²");
    for (std::size_t at = 0; at < std::min(count, most_groups_listed); ++at) {
        const Minimum& group = *groups_.minima()[at];
        std::vector<std::string>& row = rows.emplace_back(1, lines.text(lines.columns.front(), at));
        for (std::size_t i = shared; i < group.x.size(); ++i) {
            row.push_back(
                std::ranges::count(group.undetermined, static_cast<int>(i)) > 0
                    ? "undetermined"
                    : estimate_text(group, group.x[i], group.errors[i], group.intervals.unknowns[i]));
        }
        for (std::size_t k = 0; k < group.shown.size(); ++k)
            row.push_back(
                k < group.shown_errors.size()
                    ? estimate_text(group, group.shown[k], group.shown_errors[k], group.intervals.shown[k])
                    : with_error(group.shown[k], NAN));
        row.push_back(r_squared_text(group.goodness.r_squared));
    }
    text += "Each group's own, with standard errors, or 95% intervals where those mislead:\n\n" +
            format_table(without_blank_columns(std::move(rows)));
    if (count > most_groups_listed)
        text += fmt::format("and {} more, which --csv and --json list\n",
                            with_commas(count - most_groups_listed));
    text += '\n';
    const std::size_t listed =
        shared + std::min(count, most_groups_listed) * (system.unknowns.size() - shared);
    if (shows_profiles) text += profiles_text(std::span(names_).first(listed), minima_.front());
    if (minima_.size() == 1) return text + ending_text;

    TextRows others{{"#"}};
    others.front().insert(others.front().end(), names_.begin(), names_.begin() + objective.shared);
    others.front().insert(others.front().end(), {objective.is_least_squares ? "rss" : "value", "starts"});
    for (const Minimum& minimum : minima_) {
        std::vector<std::string>& row = others.emplace_back(1, std::to_string(others.size()));
        for (std::size_t i = 0; i < shared; ++i) row.push_back(rounded_text(minimum.x[i]));
        row.insert(row.end(), {rounded_text(minimum.value), with_commas(minimum.hits)});
    }
    return text + counted(minima_.size(), "minimum", "minima") + ":\n\n" + format_table(others) + '\n' +
           ending_text;
}

void GlobalFitReport::write_json(JsonWriter& json) const {
    const auto shared = names_.begin() + problem.system().objective->shared;
    json.members({{"unknowns", names_},
                  {"shared", std::vector(names_.begin(), shared)},
                  {"roots", Json::array()},
                  {"minima", minima_columns().json()},
                  {"fit_unknowns", unknowns_json(problem.system())}});
    json.begin_list("fits");
    const ResultTable members = groups_.table();
    json.items(members.size, threads, [&](auto... /*block*/) {
        return [&members](std::size_t group) { return members.json(group); };
    });
    Json rest = summary_json(
        summary, [](const Cell&) { return Json(); }, {}, seconds);
    rest["fit_count"] = members.size;
    if (shows_profiles && !minima_.empty()) rest["profiles"] = profiles_json(names_, minima_.front());
    json.members(rest);
}

void GlobalFitReport::write_csv(const std::string& path) const {
    groups_.csv_table().write_csv(path);
}

void GlobalFitReport::write_files() const {
    if (!request.csv.empty()) write_csv(request.csv);
    if (!request.waterfall.empty()) write_waterfall_csv(request.waterfall, waterfall());
}

std::shared_ptr<GlobalFitReport> perform_global_fit(const SolveRequest& request, const Task& task) {
    std::vector<std::string> keys;
    const Problem problem = task.problem.data()->fits > 0 ? task.problem : with_groups(task, keys);
    while (keys.size() < problem.data()->fits) keys.push_back(std::to_string(keys.size() + 1));
    const auto has_weight = [](const FitLine& line) { return line.weight != no_node; };
    for (std::size_t group = 0;
         group < keys.size() && std::ranges::any_of(problem.system().objective->lines, has_weight); ++group)
        check_weights(problem.with_data(std::make_shared<const Data>(single_fit(*problem.data(), group))));
    const auto progress = [&](const GlobalSummary& so_far) {
        const bool is_profiling = !so_far.minima.empty() && !so_far.minima.front().whole.profiles.empty();
        task.progress(is_profiling
                          ? profile_progress(so_far.minima.front().whole.profiles)
                          : Progress{counted(so_far.tally.starts, "start"), -1, so_far.tally.starts});
        if (task.observer.preview && !so_far.minima.empty())
            task.observer.preview(std::make_shared<GlobalFitReport>(task, request, so_far, keys));
    };
    const GlobalSummary found =
        fit_globally(task.engine(), problem, keys, task.options, request.is_for_plots, progress, task.stop);
    task.notes(found.notes);
    if (task.observer.fits != nullptr && task.problem.data()->fits > 0) {
        // With no minimum, no group has a result.
        const std::vector<double> unknown(problem.unknown_count(), NAN);
        write_groups(
            found.minima.empty()
                ? std::vector(keys.size(), Minimum{.x = unknown, .value = NAN, .rss = NAN, .errors = unknown})
                : found.minima.front().groups,
            *task.observer.fits);
        if (int* outcomes = task.observer.fits->outcomes; outcomes != nullptr && found.minima.empty())
            std::fill_n(
                outcomes, keys.size(),
                static_cast<int>(found.ending == Ending::finished ? FitOutcome::limit : FitOutcome::stopped));
        if (!problem.system().constants.empty()) list_constants(problem, *task.observer.fits, keys.size());
    }
    return std::make_shared<GlobalFitReport>(task, request, found, keys);
}

}  // namespace rootsweep
