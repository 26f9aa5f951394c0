#include "task/fits.hpp"

#include <fmt/core.h>

#include <cmath>

#include "base/pacer.hpp"
#include "base/parallel.hpp"
#include "formats/csv.hpp"
#include "formats/text_table.hpp"
#include "minima/goodness.hpp"
#include "minima/judge.hpp"
#include "report/data_reader.hpp"
#include "report/minima_tables.hpp"
#include "report/root_values.hpp"
#include "report/summary_json.hpp"
#include "report/summary_text.hpp"

namespace rootsweep {
namespace {

/// The results of one chunk of a table.
class ChunkResults {
public:
    ChunkResults(const Problem& problem, const FitChunk& chunk)
        : problem_(problem), chunk_(chunk), n_(problem.unknown_count()) {
        const std::size_t count = chunk.keys.size();
        for (std::vector<double>* values : {&x_, &errors_}) values->resize(count * n_);
        for (std::vector<double>* values : {&rss_, &value_}) values->resize(count);
        for (std::vector<int>* values : {&outcomes_, &iterations_, &points_}) values->resize(count);
    }

    FitArrays arrays() {
        return {x_.data(),        errors_.data(),     rss_.data(),   value_.data(),
                outcomes_.data(), iterations_.data(), points_.data()};
    }

    /// A fit with a bad cell ran with no rows of its own.
    void mark_unreadable(FitCounts& counts) {
        for (std::size_t fit = 0; fit < outcomes_.size(); ++fit) {
            if (chunk_.errors[fit].empty()) continue;
            --counts.outcomes[outcomes_[fit]];
            ++counts.outcomes[outcomes_[fit] = static_cast<int>(FitOutcome::unreadable)];
            for (std::vector<double>* values : {&x_, &errors_}) std::fill_n(&(*values)[fit * n_], n_, NAN);
            rss_[fit] = value_[fit] = NAN;
        }
    }

    /// Works out each fit's goodness. The first `fully` get their covariance too, as do all if the text has
    /// `show` values. `fits` is the problem with this chunk's data.
    void describe(const Problem& fits, const FitFigures& figures, std::size_t fully, int threads) {
        minima_.resize(outcomes_.size());
        parallel_for(minima_.size(), threads, [&](std::size_t fit) {
            if (outcomes_[fit] > static_cast<int>(FitOutcome::limit)) return;
            const std::span<const double> x = std::span(x_).subspan(fit * n_, n_);
            Minimum minimum{.x = {x.begin(), x.end()}};
            if (fit < fully || !problem_.system().shown.empty()) {
                const Problem single =
                    fits.with_data(std::make_shared<const Data>(single_fit(*fits.data(), fit)));
                minimum = described_fit(single, x).value_or(minimum);
                // A point that is no minimum has no errors.
                if (outcomes_[fit] == static_cast<int>(FitOutcome::limit)) {
                    for (auto* entries : {&minimum.covariance, &minimum.curve_covariance, &minimum.errors})
                        std::ranges::fill(*entries, NAN);
                }
                minimum.shown_errors = figures.shown_errors_of(fits, minimum);
            }
            minimum.rss = rss_[fit];
            minimum.value = value_[fit];
            minimum.points = points_[fit];
            if (minimum.errors.empty()) minimum.dof = dof_of(points_[fit]);
            minimum.goodness = figures.goodness_of(fits, figures.baseline_of(fits, x, fit), minimum);
            minima_[fit] = std::move(minimum);
        });
    }
    const std::vector<std::optional<Minimum>>& minima() const { return minima_; }

    /// Threads may share it.
    ResultTable table() const {
        const auto values = std::make_shared<RootValues>(problem_);
        const auto points = [n = n_](const std::vector<double>& all) -> Reader {
            return [&all, n](std::size_t fit) { return std::span(all).subspan(fit * n, n); };
        };
        const auto dof = [this](int rows) { return dof_of(rows); };
        const Rows<Minimum> minima = [this](std::size_t fit) {
            const std::optional<Minimum>& minimum = minima_[fit];
            return minimum ? &*minimum : nullptr;
        };
        const auto shown = [](const Minimum& one) { return one.shown.empty() ? Cell() : as_cell(one.shown); };
        const auto error = [](const std::string& text) { return text.empty() ? Cell() : text; };
        ResultTable all{
            chunk_.keys.size(),
            {{"key", reader_of(chunk_.keys)(std::identity())},
             {"outcome", reader_of(outcomes_)([](int code) { return static_cast<FitOutcome>(code); })},
             listed_column(values, "x", points(x_)),
             errors_column(values, points(errors_)),
             {"rss", reader_of(rss_)(std::identity())},
             {"value", reader_of(value_)(std::identity())},
             {"dof", reader_of(points_)(dof)},
             {"iterations", reader_of(iterations_)(std::identity())},
             {"error", reader_of(chunk_.errors)(error)},
             shown_column(problem_.system(), reader_of(minima)(shown))},
            true};
        all.add(goodness_columns(problem_.system(), minima));
        return all;
    }

    ResultTable csv_table() const {
        ResultTable lines = table().pick(
            fmt::format("key, x, errors=error(), rss, value, dof, iterations, outcome, error, show, {}",
                        goodness_figures));
        lines.columns.front().title = problem_.system().objective->grouped()->by;
        return lines;
    }

private:
    std::int64_t dof_of(int rows) const {
        const auto equations =
            std::ranges::count(problem_.system().objective->constraints, true, &Constraint::is_equation);
        return std::max<std::int64_t>(0, rows - problem_.unknown_count() + equations);
    }

    const Problem& problem_;
    const FitChunk& chunk_;
    std::size_t n_;
    std::vector<double> x_, errors_, rss_, value_;
    std::vector<int> outcomes_, iterations_, points_;
    std::vector<std::optional<Minimum>> minima_;
};

void stream_table(const Task& task, FitsReport& report, const std::function<void(std::uint64_t)>& progress,
                  const Stop& stop) {
    const System& system = task.problem.system();
    FitReader reader = obeying(stop, [&] { return FitReader(system, task.files); });
    const auto next = [&] { return obeying(stop, [&] { return reader.next(); }); };
    Engine& engine = task.engine();
    const FitFigures figures(system);
    report.kept = ChunkResults(task.problem, {}).csv_table().rows(ResultTable::Style::exact);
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
            ChunkResults results(task.problem, chunk);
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

/// The caller's arrays have room for the constants, and were filled without them.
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
