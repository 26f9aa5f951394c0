#include "task/batch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <future>
#include <mutex>
#include <numeric>

#include "base/floating_point.hpp"
#include "formats/csv.hpp"
#include "formats/json.hpp"
#include "model/constants.hpp"
#include "report/parameter_table.hpp"
#include "study/batch.hpp"
#include "study/boundary_scan.hpp"
#include "study/dependents.hpp"
#include "study/point_minima.hpp"
#include "task/arguments.hpp"
#include "task/project.hpp"
#include "task/root_arrays.hpp"

namespace rootsweep {
namespace {

// The first rows are few, so that results show at once.
constexpr std::size_t first_rows_at_a_time = 256;
constexpr std::size_t most_rows_at_a_time = 1 << 15;
constexpr std::size_t most_errors_noted = 5;

/// Fewer where each takes much memory or time.
std::size_t rows_at_a_time(const Problem& problem, bool from_guess) {
    const std::size_t most_coordinates = from_guess ? 1 << 23 : 1 << 19;
    if (problem.system().boundary) return first_rows_at_a_time;
    return problem.system().is_large ? std::max<std::size_t>(16, most_coordinates / problem.unknown_count())
                                     : most_rows_at_a_time;
}

std::vector<PointResult> search_sets(Engine& engine, const Task& task, const ParameterSets& sets,
                                     bool from_guess, std::span<const double> guesses, const Stop& stop) {
    if (task.goal == Goal::minima) {
        const std::vector<double> own =
            from_guess && guesses.empty() ? guesses_at(task.problem, sets) : std::vector<double>();
        return minima_at_sets(engine, task.problem, task.options, sets,
                              from_guess && own.empty() ? guesses : own, {}, stop);
    }
    if (task.problem.system().boundary)
        return solve_boundary_batch(engine, task.problem, task.options, sets, from_guess, guesses, stop);
    return from_guess ? solve_batch_from_guesses(engine, task.problem, task.options, sets, guesses, stop)
                      : solve_batch(engine, task.problem, task.options, sets, stop);
}

std::vector<PointResult> solve_sets(Engine& engine, const Task& task, const ParameterSets& sets,
                                    bool from_guess, std::span<const double> guesses, const Stop& stop) {
    std::vector<PointResult> results = search_sets(engine, task, sets, from_guess, guesses, stop);
    for (PointResult& result : results) result.complete = result.complete == true;
    return results;
}

/// A result for each of the `count` rows last read, an empty one for an unreadable row; fewer after a stop.
/// So many `earlier` rows came before them.
std::vector<PointResult> solve_rows(Engine& engine, const Task& task, const ParameterTable& table,
                                    std::size_t count, std::size_t earlier, bool from_guess,
                                    const Stop& stop) {
    const ParameterSets all{table.varied(), table.values(), count};
    std::vector<std::size_t> readable;
    std::vector<double> values;
    std::vector<double> guesses;
    for (std::size_t row = 0; row < count; ++row) {
        if (!table.error(row).empty()) continue;
        readable.push_back(row);
        values.insert(values.end(), all[row].begin(), all[row].end());
        guesses.insert(guesses.end(), table.guess(row).begin(), table.guess(row).end());
    }
    std::vector<PointResult> results =
        solve_sets(engine, task, {table.varied(), values, readable.size(), true, earlier + count}, from_guess,
                   guesses, stop);
    // Each result moves down to its row, the last first.
    const std::size_t solved = results.size();
    results.resize(solved < readable.size() ? readable[solved] : count);
    for (std::size_t set = solved; set > 0 && readable[set - 1] != set - 1; --set)
        std::swap(results[set - 1], results[readable[set - 1]]);
    return results;
}

Cell outcome_of(const ParameterTable& table, std::size_t row, const PointResult& result) {
    return as_cell(table.error(row).empty() ? name_of(result.outcome()) : "unreadable");
}

/// The rows from `first` up to `last` of those last read, with their results.
ResultTable csv_lines(const BatchReport& report, const ParameterTable& table, const ParameterSets& sets,
                      std::span<const PointResult> results, std::size_t first, std::size_t last) {
    const StudyLines lines = report.lines(sets, results, first, last);
    const auto by_row = [&lines](auto read) -> Reader {
        return [read, row_of = lines.set_of](std::size_t line) { return read(row_of(line)); };
    };
    ResultTable whole{lines.size, {}, true};
    for (std::size_t column = 0; column < table.titles().size(); ++column) {
        // Numbers are written as they were understood, with decimal points.
        const auto cell = [&table, column](std::size_t row) {
            const bool is_number =
                table.is_used(column) && table.error(row).empty() && !table.cell(row, column).empty();
            return is_number ? table.number(row, column) : as_cell(table.cell(row, column));
        };
        whole.add({{.read = by_row(cell),
                    .title = table.titles()[column] + (table.is_guess(column) ? "_guess" : "")}});
    }
    whole.add({{"outcome", by_row([&table, results](std::size_t row) {
                    return outcome_of(table, row, results[row]);
                })}});
    whole.add(lines.pick(report.line_columns()).columns);
    whole.add({{"error", by_row([&table](std::size_t row) { return table.error(row); })}});
    whole.add(lines.pick("complete").columns);
    return whole;
}

/// What the JSON of a row has beside its results. `keys` are those of the table's columns.
Json row_members(const ParameterTable& table, std::span<const std::string> keys, std::size_t row,
                 const PointResult& result) {
    Json members{{"row", table.row_number(row)},
                 {"outcome", std::get<std::string>(outcome_of(table, row, result))}};
    if (!table.error(row).empty()) members.update({{"error", table.error(row)}, {"complete", false}});
    for (std::size_t column = 0; column < keys.size(); ++column) {
        if (!table.is_used(column)) members["columns"][keys[column]] = table.cell(row, column);
    }
    return members;
}

BatchRow whole_row(const ParameterTable& table, const ParameterSets& sets, std::size_t row,
                   PointResult result) {
    BatchRow whole{
        table.row_number(row), {}, {sets[row].begin(), sets[row].end()}, table.error(row), std::move(result)};
    for (std::size_t column = 0; column < table.titles().size(); ++column)
        whole.cells.emplace_back(table.cell(row, column));
    return whole;
}

/// The threads that made the roots are quicker to read and to free them.
void count_and_release(std::vector<PointResult>& results, BatchTotals& totals, int threads) {
    std::mutex mutex;
    for_each_block(results.size(), threads, [&](std::size_t first, std::size_t last) {
        BatchTotals own;
        for (std::size_t row = first; row < last; ++row) own.add(std::exchange(results[row], {}));
        const std::scoped_lock lock(mutex);
        totals += own;
    });
}

/// `rows` is 0 when their number is not known.
void tell_progress(const Task& task, const BatchReport& report, std::size_t rows = 0) {
    const BatchTotals& totals = report.totals;
    task.progress(
        {totals.text(report.nouns), rows > 0 ? share_of(totals.rows, rows) : -1, totals.rows, totals.roots});
    if (task.observer.preview) task.observer.preview(std::make_shared<BatchReport>(report));
}

std::span<const double> finite_rows(const double* values, std::size_t count, std::size_t width,
                                    std::string_view what) {
    if (values == nullptr) return {};
    const std::span<const double> all(values, count * width);
    const auto bad = std::ranges::find_if(all, [](double value) { return !std::isfinite(value); });
    if (bad == all.end()) return all;
    throw InputError(fmt::format("the {} of set {}, counted from 0, hold {}. Give finite numbers", what,
                                 (bad - all.begin()) / width, *bad));
}

}  // namespace

void BatchTotals::add(const PointResult& result) {
    ++rows;
    if (result.complete == true) ++proved;
    if (result.non_isolated) ++non_isolated;
    if (result.unjudged > 0 && result.outcome().gap == SetOutcome::Gap::undecided) ++undecided;
    if (result.complete == true && result.count() == 0) ++proved_empty;
    if (result.non_isolated || result.outcome().main != Outcome::root) return;
    ++solved;
    roots += result.count();
}

BatchTotals& BatchTotals::operator+=(const BatchTotals& other) {
    rows += other.rows;
    solved += other.solved;
    proved += other.proved;
    proved_empty += other.proved_empty;
    roots += other.roots;
    non_isolated += other.non_isolated;
    undecided += other.undecided;
    unreadable += other.unreadable;
    return *this;
}

std::string BatchTotals::text(Nouns nouns) const {
    std::string text = fmt::format("{} {}: {} solved", rows, rows == 1 ? "row" : "rows", solved);
    if (roots != solved) text += fmt::format(" with {} {}", roots, nouns.second);
    const std::pair<std::uint64_t, std::string> others[] = {
        {non_isolated, "with solutions that are not isolated"},
        {proved_empty, fmt::format("with no {}", nouns.first)},
        {rows - solved - proved_empty - non_isolated - undecided - unreadable,
         from_guess ? "where the guess failed" : fmt::format("where no {} was found", nouns.first)},
        {undecided, "undecided"},
        {unreadable, "unreadable"}};
    for (const auto& [count, words] : others) text += count > 0 ? fmt::format(", {} {}", count, words) : "";
    if (from_guess || rows == unreadable) return text;
    return text + (proved == rows - unreadable
                       ? ". All are proved complete"
                       : fmt::format(". {} not proved complete", rows - unreadable - proved));
}

Fields rows_of(BatchRequest& request) {
    return {{"table", &request.table, "FILE",
             "A CSV file with a column for each parameter to set; - is standard input"},
            {"from-guess", &request.from_guess, "",
             "One solve a row; a column named after an unknown is its guess"},
            {"decimal", &request.decimal, "MARK",
             "point or comma, for a table whose numbers could be read both ways"},
            output_field("csv", &request.csv)};
}

void BatchRequest::complete(const Arguments& arguments, const Project& project, const Problem& /*problem*/) {
    if (table.empty()) throw InputError("batch needs a table of parameter values: --table FILE.csv");
    if (!arguments.has("table")) {
        if (table == "-") table = "./-";
        project.setup.files.require_allowed(table, "the project's batch");
    }
    // What a project says of its own table does not hold for another.
    if (arguments.has("table") && !arguments.has("from-guess")) from_guess = false;
    if (arguments.has("table") && !arguments.has("decimal")) decimal.clear();
}

void BatchRequest::save_in(Project& project) const {
    BatchRequest saved = *this;
    std::error_code ignored;
    if (table == "-" || std::filesystem::is_other(table, ignored)) {
        throw InputError(
            "a project keeps only the name of a batch's table, so --save needs one that is a file. Write the "
            "table to a file first");
    }
    saved.table = std::filesystem::absolute(table).string();
    project.studies.set(saved);
}

std::shared_ptr<BatchReport> perform(const BatchRequest& request, const Task& given) {
    Task task = given;
    const Stop stop = task.limited_stop();
    ParameterTable table = obeying(stop, [&] {
        return ParameterTable(given.problem, request.table, request.from_guess, request.decimal);
    });
    task.notes(table.notes());
    task.problem = with_dependents_following(task.problem, table.varied(), !request.from_guess);
    Engine& engine = task.engine();
    auto report = std::make_shared<BatchReport>(task, engine, table.varied());
    report->titles = table.titles();
    report->column_notes = table.notes();
    if (task.observer.json != nullptr) report->begin_points(*task.observer.json);
    const std::vector<std::string> keys = distinct_titles({table.titles()});
    std::optional<CsvWriter> csv;
    if (!request.csv.empty())
        csv.emplace(request.csv, TitleGroups{csv_lines(*report, table, {}, {}, 0, 0).titles()});

    BatchTotals& totals = report->totals;
    totals.from_guess = request.from_guess;
    std::size_t lines_kept = 0;
    bool finished = false;
    const std::size_t most_rows = rows_at_a_time(task.problem, request.from_guess);
    for (std::size_t most = std::min(first_rows_at_a_time, most_rows); !stop.due();
         most = std::min(4 * most, most_rows)) {
        std::vector<PointResult> results;
        try {
            const std::size_t count = obeying(stop, [&] { return table.read_next(most, engine.threads()); });
            finished = count == 0;
            if (finished) break;
            results = solve_rows(engine, task, table, count, totals.rows, request.from_guess, stop);
        } catch (const Cancelled&) {
            break;  // The rows that are done stand.
        }
        const ParameterSets sets{table.varied(), table.values(), results.size(), true};
        const auto members = [&](std::size_t row) { return row_members(table, keys, row, results[row]); };
        const auto append = [&](std::string& text, std::size_t first, std::size_t last) {
            csv_lines(*report, table, sets, results, first, last).append_csv(text);
        };
        if (task.observer.json != nullptr) report->write_points(*task.observer.json, sets, results, members);
        if (csv) csv->rows(results.size(), engine.threads(), append);
        PointsReport::explain_blanks(task, results);
        if (task.observer.arrays) task.observer.arrays->add(task.problem, sets, results);
        for (std::size_t row = 0; row < results.size(); ++row) {
            if (!table.error(row).empty() && totals.unreadable++ < most_errors_noted)
                task.note(table.error(row));
            if (lines_kept >= request.lines_kept) continue;
            lines_kept += std::max<std::size_t>(results[row].count(), 1);
            report->first_rows.push_back(
                std::make_shared<BatchRow>(whole_row(table, sets, row, results[row])));
        }
        count_and_release(results, totals, engine.threads());
        tell_progress(task, *report);
    }
    if (csv) csv->commit();
    task.notes(table.left_out());
    report->end(task, finished);
    task.note(totals.text(report->nouns) + (finished ? "" : ". It was stopped before the end of the table"));
    return report;
}

std::shared_ptr<BatchReport> perform(const ArrayBatchRequest& request, const Task& given) {
    Task task = given;
    std::vector<int> varied = request.varied;
    if (varied.empty() && request.values != nullptr) {
        varied.resize(task.problem.parameters().size());
        std::iota(varied.begin(), varied.end(), 0);
    }
    const bool from_guess = request.from_guess || request.starts != nullptr;
    task.problem = with_dependents_following(task.problem, varied, !from_guess);
    const System& system = task.problem.system();
    const std::size_t start_size = request.starts != nullptr ? system.listed().size() : 0;
    const std::span<const double> values =
        finite_rows(request.values, request.count, varied.size(), "parameter values");
    const std::span<const double> starts = finite_rows(request.starts, request.count, start_size, "starts");

    Engine& engine = task.engine();
    auto report = std::make_shared<BatchReport>(task, engine, varied);
    report->totals.from_guess = from_guess;
    if (from_guess && task.observer.arrays)
        task.observer.arrays->roots.reserve(request.count * system.listed().size());
    const Stop stop = task.limited_stop();
    // A GPU would stand idle while a part's results are stored, so that goes on beside the next part.
    std::future<void> storing;
    const auto finish_storing = [&] {
        if (!storing.valid()) return;
        storing.get();
        tell_progress(task, *report, request.count);
    };
    for (std::size_t done = 0; done < request.count && !stop.due();) {
        // The first parts are small, so that the caller hears of progress soon.
        constexpr std::size_t first_rows = 10'000;
        const std::size_t taken =
            std::min({first_rows + done, rows_at_a_time(task.problem, from_guess), request.count - done});
        const ParameterSets sets{varied, values.subspan(done * varied.size(), taken * varied.size()), taken,
                                 false, request.count};
        std::vector<PointResult> results = solve_sets(
            engine, task, sets, from_guess,
            without_constants(system, starts.subspan(done * start_size, taken * start_size)), stop);
        done += results.size();
        finish_storing();
        PointsReport::explain_blanks(task, results);
        if (task.observer.json != nullptr) report->write_points(*task.observer.json, sets, results);
        const bool is_on_gpu = engine.info().backend == Backend::cuda;
        storing = std::async(is_on_gpu ? std::launch::async : std::launch::deferred,
                             [&task, &report, sets, part = std::move(results)]() mutable {
                                 const FloatingPointScope scope(FE_DFL_ENV);
                                 if (task.observer.arrays)
                                     task.observer.arrays->add(task.problem, sets, part, report->threads);
                                 count_and_release(part, report->totals, report->threads);
                                 part = std::vector<PointResult>();
                             });
        if (!is_on_gpu) finish_storing();
    }
    finish_storing();
    report->end(task, report->totals.rows == request.count);
    return report;
}

}  // namespace rootsweep
