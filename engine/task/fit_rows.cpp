#include "task/fit_rows.hpp"

#include <fmt/core.h>

#include <cmath>

#include "base/parallel.hpp"
#include "minima/fit_errors.hpp"
#include "minima/judge.hpp"
#include "model/data.hpp"
#include "report/minima_tables.hpp"

namespace rootsweep {

FitRows::FitRows(Problem problem, std::vector<std::string> keys, std::vector<std::string> faults)
    : problem_(std::move(problem)),
      keys_(std::move(keys)),
      faults_(std::move(faults)),
      n_(problem_.unknown_count()) {
    const std::size_t count = keys_.size();
    for (std::vector<double>* values : {&x_, &errors_}) values->resize(count * n_);
    for (std::vector<double>* values : {&rss_, &value_}) values->resize(count);
    for (std::vector<int>* values : {&outcomes_, &iterations_, &points_}) values->resize(count);
}

FitArrays FitRows::arrays() {
    return {x_.data(),        errors_.data(),     rss_.data(),   value_.data(),
            outcomes_.data(), iterations_.data(), points_.data()};
}

void FitRows::mark_unreadable(FitCounts& counts) {
    for (std::size_t fit = 0; fit < outcomes_.size(); ++fit) {
        if (faults_[fit].empty()) continue;
        --counts.outcomes[outcomes_[fit]];
        ++counts.outcomes[outcomes_[fit] = static_cast<int>(FitOutcome::unreadable)];
        for (std::vector<double>* values : {&x_, &errors_}) std::fill_n(&(*values)[fit * n_], n_, NAN);
        rss_[fit] = value_[fit] = NAN;
    }
}

void FitRows::describe(const Problem& fits, const FitFigures& figures, std::size_t fully, int threads) {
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
            if (outcomes_[fit] == static_cast<int>(FitOutcome::limit)) drop_errors(minimum);
            figures.add_shown_errors(fits, minimum);
        }
        minimum.rss = rss_[fit];
        minimum.value = value_[fit];
        minimum.points = points_[fit];
        if (minimum.errors.empty()) minimum.dof = dof_of(fit);
        minimum.goodness = figures.goodness_of(fits, figures.baseline_of(fits, x, fit), minimum);
        minima_[fit] = std::move(minimum);
    });
}

void FitRows::take_groups(const std::vector<Minimum>& groups, FitCounts& counts) {
    write_groups(groups, arrays());
    minima_.assign(groups.begin(), groups.end());
    global_dof_ = groups.front().dof;
    for (const int outcome : outcomes_) ++counts.outcomes[outcome];
}

ResultTable FitRows::table() const {
    const auto values = std::make_shared<RootValues>(problem_);
    const auto points = [n = n_](const std::vector<double>& all) -> Reader {
        return [&all, n](std::size_t fit) { return std::span(all).subspan(fit * n, n); };
    };
    const Rows<Minimum> minima = [this](std::size_t fit) {
        const std::optional<Minimum>& minimum = minima_[fit];
        return minimum ? &*minimum : nullptr;
    };
    const auto shown = [](const Minimum& one) { return one.shown.empty() ? Cell() : as_cell(one.shown); };
    const auto error = [](const std::string& text) { return text.empty() ? Cell() : text; };
    ResultTable all{
        keys_.size(),
        {{"key", reader_of(keys_)(std::identity())},
         {"outcome", reader_of(outcomes_)([](int code) { return static_cast<FitOutcome>(code); })},
         listed_column(values, "x", points(x_)),
         errors_column(values, points(errors_)),
         {"rss", reader_of(rss_)(std::identity())},
         {"value", reader_of(value_)(std::identity())},
         {"dof", [this](std::size_t fit) { return dof_of(fit); }},
         {"iterations", reader_of(iterations_)(std::identity())},
         {"error", reader_of(faults_)(error)},
         shown_column(problem_.system(), reader_of(minima)(shown))},
        true};
    all.add(goodness_columns(problem_.system(), minima));
    return all;
}

ResultTable FitRows::csv_table() const {
    ResultTable lines = table().pick(fmt::format(
        "key, x, errors=error(), rss, value, dof, iterations, outcome, error, show, {}", goodness_figures));
    if (const DataSource* grouped = problem_.system().objective->grouped())
        lines.columns.front().title = grouped->by;
    return lines;
}

std::int64_t FitRows::dof_of(std::size_t fit) const {
    const auto equations =
        std::ranges::count(problem_.system().objective->constraints, true, &Constraint::is_equation);
    return std::max<std::int64_t>(0,
                                  global_dof_.value_or(points_[fit] - problem_.unknown_count() + equations));
}

void write_groups(const std::vector<Minimum>& groups, const FitArrays& arrays) {
    for (std::size_t at = 0; at < groups.size(); ++at) {
        const Minimum& group = groups[at];
        const FitOutcome outcome = group.points == 0             ? FitOutcome::no_data
                                   : !group.undetermined.empty() ? FitOutcome::singular
                                   : group.on_boundary           ? FitOutcome::boundary
                                                                 : FitOutcome::converged;
        if (arrays.x != nullptr) std::ranges::copy(group.x, arrays.x + at * group.x.size());
        if (arrays.errors != nullptr) std::ranges::copy(group.errors, arrays.errors + at * group.x.size());
        if (arrays.rss != nullptr) arrays.rss[at] = group.rss;
        if (arrays.value != nullptr) arrays.value[at] = group.value;
        if (arrays.outcomes != nullptr) arrays.outcomes[at] = static_cast<int>(outcome);
        if (arrays.iterations != nullptr) arrays.iterations[at] = 0;
        if (arrays.points != nullptr) arrays.points[at] = static_cast<int>(group.points);
    }
}

}  // namespace rootsweep
