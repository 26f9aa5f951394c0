#include "report/minima_tables.hpp"

#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "formats/numbers.hpp"
#include "model/objective.hpp"
#include "report/profile_tables.hpp"
#include "report/summary_text.hpp"
#include "report/view.hpp"

namespace rootsweep {
namespace {

std::string cell(double value, bool exact, int digits = 10) {
    return std::isnan(value) ? "" : exact ? exact_text(value) : rounded_text(value, digits);
}

/// The errors of a fit's unknowns, in which a constant has its place and no error.
std::vector<ResultTable::Column> error_columns(const SharedValues& values, const Rows<Minimum>& minima) {
    const auto of = reader_of(Rows<Minimum>([minima](std::size_t row) {
        const Minimum* const minimum = minima(row);
        return minimum != nullptr && !minimum->errors.empty() ? minimum : nullptr;
    }));
    const auto intervals = [](const Minimum& minimum) { return minimum.intervals.unknowns; };
    const auto matrix = [&](auto entry, double of_constant) {
        return of([=](const Minimum& minimum) {
            Numbers all{{}, values->sources.size()};
            for (const int i : values->sources) {
                for (const int j : values->sources)
                    all.values.push_back(i < 0 || j < 0 ? of_constant : std::invoke(entry, minimum, i, j));
            }
            return all;
        });
    };
    const auto covariance = [](const Minimum& minimum, std::size_t i, std::size_t j) {
        return minimum.covariance[i * minimum.x.size() + j];
    };
    const auto named = [&](auto positions_of) {
        return of([=](const Minimum& minimum) {
            return names_at(coordinate_names(values->problem.system()), positions_of(minimum));
        });
    };
    const auto undetermined = [values](const Minimum& minimum) {
        std::vector<std::string> names;
        for (const int unknown : minimum.undetermined)
            names.push_back(values->problem.system().unknowns[unknown].name);
        return names.empty() ? Cell() : names;
    };
    return {errors_column(values, of(&Minimum::errors)),
            listed_column(values, "intervals", of(intervals)),
            {"covariance", matrix(covariance, 0)},
            {"correlations", matrix(&Minimum::correlation, NAN)},
            {"undetermined", of(undetermined)},
            {"profiled", named([](const Minimum& minimum) { return minimum.intervals.profiled; })},
            listed_column(values, "profile_intervals", of(profile_intervals)),
            {"unbounded", named(unbounded_in)}};
}

}  // namespace

std::string minimum_status_text(const Minimum& minimum) {
    return std::string(name_of(minimum.status)) + (minimum.on_boundary ? ", on the boundary" : "") +
           (minimum.twin_of >= 0 ? fmt::format(", as good as {}", minimum.twin_of + 1) : "");
}

Nouns optimum_nouns(const Objective& objective) {
    if (objective.kind == Objective::Kind::maximize) return {"maximum", "maxima"};
    return {"minimum", "minima"};
}

std::string minima_heading(const Objective& objective, const std::vector<Minimum>& minima) {
    const auto [one, many] = optimum_nouns(objective);
    return counted(minima.size(), one, many) + verdicts_text(minima);
}

std::string r_squared_text(double r_squared) {
    if (std::isnan(r_squared)) return "";
    const double decimals = r_squared < 1 ? std::ceil(-std::log10(1 - r_squared)) + 1 : 0;
    return fmt::format("{:.{}f}", r_squared, static_cast<int>(std::clamp(decimals, 4.0, 10.0)));
}

std::vector<ResultTable::Column> goodness_columns(const System& system, const Rows<Minimum>& minima) {
    const auto of = reader_of(minima);
    const auto figure = [&](double Goodness::*member) {
        return of([member](const Minimum& one) {
            return std::isnan(one.goodness.*member) ? Cell() : one.goodness.*member;
        });
    };
    ResultTable::Column errors = shown_column(
        system,
        of([](const Minimum& one) { return one.shown_errors.empty() ? Cell() : as_cell(one.shown_errors); }));
    errors.name = errors.title = "show_errors";
    return {{"r_squared", figure(&Goodness::r_squared), r_squared_text},
            {"aic", figure(&Goodness::aic), printed("{:.2f}")},
            {"aicc", figure(&Goodness::aicc), printed("{:.2f}")},
            {"bic", figure(&Goodness::bic), printed("{:.2f}")},
            errors};
}

std::vector<FoldedMinimum> folded(const std::vector<Minimum>& minima) {
    std::vector<FoldedMinimum> rows;
    for (std::size_t at = 0; at < minima.size(); ++at) {
        const int first = minima[at].permutation_of;
        FoldedMinimum& row = first < 0 ? rows.emplace_back(FoldedMinimum{at, 0})
                                       : *std::ranges::lower_bound(rows, static_cast<std::size_t>(first), {},
                                                                   &FoldedMinimum::position);
        ++row.orders;
        row.hits += minima[at].hits;
    }
    return rows;
}

std::string folded_status_text(const Minimum& minimum, std::size_t orders) {
    return minimum_status_text(minimum) + (orders > 1 ? fmt::format(", in {} orders", orders) : "");
}

ResultTable minimum_columns(const SharedValues& values, std::size_t size, const Rows<Minimum>& minima,
                            std::uint64_t uniform_starts) {
    const auto of = reader_of(minima);
    // A loss that is no sum of squares has an rss only where the errors were estimated.
    const auto rss = [](const Minimum& one) { return one.errors.empty() && one.rss == 0 ? Cell() : one.rss; };
    const auto dof = [](const Minimum& one) { return one.points == 0 ? Cell() : one.dof; };
    const auto share = [uniform_starts](const Minimum& one) { return share_of(one.hits, uniform_starts); };
    ResultTable table{
        size,
        {listed_column(values, "x", of(&Minimum::x)),
         listed_column(values, "enclosure", of(&Minimum::enclosure)),
         shown_column(values->problem.system(),
                      of([](const Minimum& one) { return one.shown.empty() ? Cell() : as_cell(one.shown); })),
         {"residual", of(&Minimum::residual), significant(6)},
         {"hits", of(&Minimum::hits)},
         {"share", of(share), [](double value) { return rounded_text(100 * value, 3) + "%"; }},
         {"status", of(&Minimum::status)},
         {"status/words", of(minimum_status_text)},
         {"value", of(&Minimum::value)},
         {"on_boundary", of([](const Minimum& one) { return one.on_boundary ? Cell(true) : Cell(); })},
         {"on_boundary/always", of(&Minimum::on_boundary)},
         {"twin_of", of([](const Minimum& one) { return from_one(one.twin_of); })},
         {"permutation_of", of([](const Minimum& one) { return from_one(one.permutation_of); })},
         {"rss", of(rss)},
         {"dof", of(dof)}},
        true};
    table.add(error_columns(values, minima));
    table.add(goodness_columns(values->problem.system(), minima));
    return table;
}

ResultTable minimum_columns(const Problem& problem, const Summary& summary) {
    ResultTable table = minimum_columns(std::make_shared<RootValues>(problem), summary.minima.size(),
                                        each_of(summary.minima), summary.uniform_starts);
    table.add({{"number", ordinal()}});
    return table;
}

std::string minimum_figures(const Objective& objective, ResultTable::Style style) {
    if (style == ResultTable::Style::exact)
        return fmt::format("x, show, value, {}status, on_boundary/always, twin_of",
                           objective.is_fit() ? "rss, dof, errors=error(), " : "");
    return fmt::format("x, show, {}{}status/words", objective.is_least_squares ? "" : "value, ",
                       objective.has_natural_zero() ? "rss, " : "");
}

ResultTable minima_table(const Problem& problem, const Objective& objective, const Summary& summary,
                         ResultTable::Style style) {
    const std::string figures = minimum_figures(objective, style);
    ResultTable table = minimum_columns(problem, summary);
    if (style == ResultTable::Style::exact) {
        const std::string more =
            objective.is_fit() ? fmt::format(", {}, permutation_of", goodness_figures) : "";
        return table.pick(fmt::format("number=minimum, {}, share{}", figures, more));
    }
    const auto rows = std::make_shared<const std::vector<FoldedMinimum>>(folded(summary.minima));
    std::vector<std::size_t> positions;
    for (const FoldedMinimum& row : *rows) positions.push_back(row.position);
    table = table.pick(fmt::format("number=#, {}, share", figures)).select(positions);
    table.columns.rbegin()[1].read = [rows, &summary](std::size_t row) {
        return folded_status_text(summary.minima[(*rows)[row].position], (*rows)[row].orders);
    };
    table.columns.back().read = [rows, &summary](std::size_t row) {
        return share_of((*rows)[row].hits, summary.uniform_starts);
    };
    return table;
}

TextRows estimate_rows(const System& system, const Minimum& minimum, bool exact) {
    const std::vector<std::string> names = coordinate_names(system);
    TextRows rows{{"unknown", "estimate", "error", exact ? "low_95" : "95% from", exact ? "high_95" : "to"}};
    for (const std::string& name : names) rows[0].push_back("corr(" + name + ")");
    const auto add = [&](const std::string& name, double value, double error, Bounds interval) {
        const int digits = digits_for(value, minimum.quantile * error);
        rows.push_back({name, cell(value, exact, std::max(digits, 10)), cell(error, exact, 4),
                        end_text(interval.low, exact, digits), end_text(interval.high, exact, digits)});
    };
    for (std::size_t i = 0; i < minimum.errors.size(); ++i) {
        add(names[i], minimum.x[i], minimum.errors[i], minimum.intervals.unknowns[i]);
        if (!exact && std::ranges::count(minimum.undetermined, static_cast<int>(i)) > 0)
            rows.back()[2] = "undetermined";
        for (std::size_t j = 0; j < names.size(); ++j) {
            const double correlation = minimum.correlation(i, j);
            rows.back().push_back(exact || std::isnan(correlation) ? cell(correlation, true)
                                                                   : fmt::format("{:.3f}", correlation));
        }
    }
    const std::vector<std::string> shown = ResultTable{0, {shown_column(system, {})}}.titles();
    for (std::size_t k = 0; k < minimum.shown.size(); ++k) {
        const bool has_error = k < minimum.shown_errors.size();
        add(shown[k], minimum.shown[k], has_error ? minimum.shown_errors[k] : NAN,
            has_error ? minimum.intervals.shown[k] : Bounds{NAN, NAN});
        rows.back().resize(rows.front().size());
    }
    return rows;
}

std::string goodness_text(const Objective& objective, const Minimum& minimum) {
    if (objective.is_likelihood)
        return fmt::format("negative log-likelihood {}, from {}", rounded_text(minimum.value),
                           counted(minimum.points, "point"));
    return fmt::format("{}rss {} with {} of freedom, from {}",
                       objective.is_least_squares ? "" : "loss " + rounded_text(minimum.value) + ", ",
                       rounded_text(minimum.rss), counted(std::max<std::int64_t>(minimum.dof, 0), "degree"),
                       counted(minimum.points, "point"));
}

std::string best_fit_heading(const Objective& objective, const Minimum& best) {
    std::string figures;
    const ResultTable goodness =
        ResultTable{1, goodness_columns({}, [&best](std::size_t) { return &best; }), true}.pick(
            "r_squared=R², aic=AIC, aicc=AICc, bic=BIC");
    for (const ResultTable::Column& column : goodness.columns) {
        if (const std::string figure = goodness.text(column, 0); !figure.empty())
            figures += fmt::format("{}{} {}", figures.empty() ? "\n" : ", ", column.title, figure);
    }
    return fmt::format("The best fit found: {}{}\n\n", goodness_text(objective, best), figures);
}

std::string objective_text(const Problem& problem, const Objective& objective, const Summary& summary,
                           bool with_profiles) {
    constexpr std::size_t most_listed = 20;
    constexpr std::size_t most_correlated = 12;
    if (summary.minima.empty()) return "";
    std::string text;
    if (const Minimum& best = summary.minima.front(); !best.errors.empty()) {
        TextRows rows = estimate_rows(problem.system(), best, false);
        for (std::vector<std::string>& row : rows)
            row.resize(best.x.size() > most_correlated ? 5 : row.size());
        text = best_fit_heading(objective, best) + format_table(rows) + '\n';
        if (with_profiles) text += profiles_text(coordinate_names(problem.system()), best);
    }
    ResultTable table = minima_table(problem, objective, summary, ResultTable::Style::reading);
    const std::size_t distinct = std::exchange(table.size, std::min(table.size, most_listed));
    text += minima_heading(objective, summary.minima) + "\n\n" + format_table(table.rows());
    if (distinct > most_listed)
        text +=
            fmt::format("and {} more, which --csv and --json list\n", with_commas(distinct - most_listed));
    return text + '\n';
}

std::string least_squares_text(const Problem& problem, const Summary& summary) {
    if (summary.minima.empty()) return "";
    return fmt::format(
        "{}:\n\n{}",
        counted(summary.minima.size(), "least-squares minimum, which is no root",
                "least-squares minima, which are no roots"),
        shortened_table(
            minimum_columns(problem, summary).pick("x, show, residual, rss, status/words").rows()));
}

}  // namespace rootsweep
