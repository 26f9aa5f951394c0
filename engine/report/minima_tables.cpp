#include "report/minima_tables.hpp"

#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "formats/csv.hpp"
#include "minima/minimum.hpp"
#include "model/objective.hpp"
#include "report/view.hpp"

namespace rootsweep {
namespace {

std::string cell(double value, bool exact, int digits = 10) {
    return std::isnan(value) ? "" : exact ? exact_text(value) : rounded_text(value, digits);
}

std::vector<std::string> shown_names(const System& system) {
    std::vector<std::string> names;
    for (const Shown& shown : system.shown) {
        names.push_back(shown.imaginary == no_node ? shown.name : "re(" + shown.name + ")");
        if (shown.imaginary != no_node) names.push_back("im(" + shown.name + ")");
    }
    return names;
}

}  // namespace

std::string minimum_status_text(const Minimum& minimum) {
    return std::string(name_of(minimum.status)) + (minimum.on_boundary ? ", on the boundary" : "") +
           (minimum.twin_of >= 0 ? fmt::format(", as good as {}", minimum.twin_of + 1) : "");
}

std::string minima_heading(const System& system, const std::vector<Minimum>& minima) {
    const bool are_maxima = system.objective && system.objective->kind == Objective::Kind::maximize;
    std::string text = are_maxima ? counted(minima.size(), "maximum", "maxima")
                                  : counted(minima.size(), "minimum", "minima");
    const char* separator = ": ";
    for (const Status status : {Status::certified, Status::singular, Status::unverified}) {
        const auto count =
            std::ranges::count_if(minima, [status](const Minimum& one) { return one.status == status; });
        if (count > 0)
            text +=
                fmt::format("{}{} {}", std::exchange(separator, ", "), with_commas(count), name_of(status));
    }
    return text;
}

TextRows minima_rows(const System& system, const Summary& summary, bool exact) {
    const Objective* objective = system.objective.get();
    const bool is_fit = objective != nullptr && objective->is_fit();
    const bool has_value = objective != nullptr && (exact || !objective->is_least_squares);
    const std::vector<std::string> names = coordinate_names(system);
    std::vector<std::string> figures =
        objective != nullptr ? shown_names(system) : std::vector<std::string>{"residual"};
    const std::size_t shown = objective != nullptr ? figures.size() : 0;
    if (has_value) figures.emplace_back("value");
    if (is_fit) figures.emplace_back("rss");
    if (is_fit && exact) figures.emplace_back("dof");
    for (std::size_t i = 0; i < names.size() && is_fit && exact; ++i)
        figures.push_back("error(" + names[i] + ")");
    if (objective != nullptr) figures.emplace_back("status");
    if (objective != nullptr && exact) figures.insert(figures.end(), {"on_boundary", "twin_of"});
    TextRows rows{distinct_titles({{exact ? "minimum" : "#"}, names, figures, {"share"}})};
    for (const Minimum& minimum : summary.minima) {
        std::vector<std::string> row{std::to_string(rows.size())};
        const auto add = [&](std::vector<double> values, std::size_t count) {
            values.resize(count, NAN);
            for (const double value : values) row.push_back(cell(value, exact));
        };
        add(minimum.x, names.size());
        if (objective != nullptr) {
            add(minimum.shown, shown);
            if (has_value) row.push_back(cell(minimum.value, exact));
            if (is_fit)
                row.push_back(
                    cell(objective->is_least_squares || !minimum.errors.empty() ? minimum.rss : NAN, exact));
            if (is_fit && exact) row.push_back(std::to_string(minimum.dof));
            if (is_fit && exact) add(minimum.errors, names.size());
            row.push_back(exact ? std::string(name_of(minimum.status)) : minimum_status_text(minimum));
            if (exact)
                row.insert(row.end(), {minimum.on_boundary ? "true" : "false",
                                       minimum.twin_of < 0 ? "" : std::to_string(minimum.twin_of + 1)});
        } else {
            row.push_back(cell(minimum.residual, exact, 6));
        }
        const double share = share_of(minimum.hits, summary.uniform_starts);
        row.push_back(exact ? exact_text(share) : rounded_text(100 * share, 3) + "%");
        rows.push_back(std::move(row));
    }
    return rows;
}

TextRows estimate_rows(const System& system, const Minimum& minimum, bool exact) {
    const std::vector<std::string> names = coordinate_names(system);
    TextRows rows{{"unknown", "estimate", "error", exact ? "low_95" : "95% from", exact ? "high_95" : "to"}};
    for (const std::string& name : names) rows[0].push_back("corr(" + name + ")");
    for (std::size_t i = 0; i < minimum.errors.size(); ++i) {
        const double reach = minimum.quantile * minimum.errors[i];
        const bool is_undetermined = std::ranges::count(minimum.undetermined, static_cast<int>(i)) > 0;
        // Enough digits to tell the interval's ends apart.
        const int digits =
            reach > 0
                ? static_cast<int>(std::clamp(std::log10(std::abs(minimum.x[i]) / reach) + 4, 4.0, 17.0))
                : 10;
        rows.push_back({names[i], cell(minimum.x[i], exact, std::max(digits, 10)),
                        is_undetermined && !exact ? "undetermined" : cell(minimum.errors[i], exact, 4),
                        cell(minimum.x[i] - reach, exact, digits),
                        cell(minimum.x[i] + reach, exact, digits)});
        for (std::size_t j = 0; j < names.size(); ++j) {
            const double correlation = minimum.correlation(i, j);
            rows.back().push_back(exact || std::isnan(correlation) ? cell(correlation, true)
                                                                   : fmt::format("{:.3f}", correlation));
        }
    }
    return rows;
}

std::string goodness_text(const System& system, const Minimum& minimum) {
    const Objective& objective = *system.objective;
    return fmt::format("{}rss {} with {} of freedom, from {}",
                       objective.is_least_squares ? "" : "loss " + rounded_text(minimum.value) + ", ",
                       rounded_text(minimum.rss), counted(std::max<std::int64_t>(minimum.dof, 0), "degree"),
                       counted(minimum.points, "point"));
}

std::string objective_text(const System& system, const Summary& summary) {
    constexpr std::size_t most_listed = 20;
    constexpr std::size_t most_correlated = 12;
    if (summary.minima.empty()) return "";
    std::string text;
    if (const Minimum& best = summary.minima.front(); !best.errors.empty()) {
        TextRows rows = estimate_rows(system, best, false);
        for (std::vector<std::string>& row : rows)
            row.resize(best.x.size() > most_correlated ? 5 : row.size());
        text = fmt::format("The best fit found: {}\n\n{}\n", goodness_text(system, best), format_table(rows));
    }
    TextRows rows = minima_rows(system, summary, false);
    rows.resize(std::min(rows.size(), most_listed + 1));
    text += minima_heading(system, summary.minima) + "\n\n" + format_table(rows);
    if (summary.minima.size() > most_listed)
        text += fmt::format("and {} more, which --csv and --json list\n",
                            with_commas(summary.minima.size() - most_listed));
    return text + '\n';
}

}  // namespace rootsweep
