#include "minima/conclusion.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "model/assumed_ranges.hpp"
#include "model/data.hpp"
#include "model/print.hpp"

namespace rootsweep {
namespace {

/// A row that is undefined at all of a few points is most likely what stops every start.
std::string undefined_row(const Problem& problem) {
    const Objective& objective = *problem.system().objective;
    if (objective.simulation) return " Check for a row at which a line has no value, as log(0) has none.";
    for (const Summand& part : objective.summands) {
        if (part.table == no_table) continue;
        const DataTable& table = problem.data()->tables[part.table];
        Evaluator evaluate(part[Sum::descent].tape);
        for (std::size_t row = 0; row < table.rows; ++row) {
            bool is_undefined = true;
            std::vector<std::string> cells;
            for (const double share : {0.47, 0.11, 0.93}) {
                std::vector<double> inputs;
                for (const Axis& axis : search_box(problem))
                    inputs.push_back(
                        axis.at(std::fmod(share + 0.382 * static_cast<double>(inputs.size()), 1)));
                for (const Column& column : table.columns) inputs.push_back(column[row]);
                const auto is_nan = [](double value) { return std::isnan(value); };
                is_undefined = std::ranges::none_of(inputs, is_nan) &&
                               std::ranges::any_of(evaluate(inputs, problem.parameter_values()), is_nan);
                if (!is_undefined) break;
            }
            if (!is_undefined) continue;
            for (const Column& column : table.columns)
                cells.push_back(
                    fmt::format("{} = {}", objective.sources[part.table].names[cells.size()], column[row]));
            return fmt::format(
                " The fit is undefined for the row with {}. Mend it, or leave it out with a condition such "
                "as {} > 0.",
                fmt::join(cells, ", "), objective.sources[part.table].names.front());
        }
    }
    return "";
}

std::string why_none(const MinimaSummary& summary, const Problem& problem) {
    if (summary.tally.starts == 0) return "";
    const auto outcome = static_cast<Outcome>(std::ranges::max_element(summary.tally.outcomes) -
                                              summary.tally.outcomes.begin());
    if (outcome == Outcome::diverged && problem.system().objective->simulation)
        return " For most starts the model could not be integrated: it blows up, has no value, or takes too "
               "many steps.";
    if (outcome == Outcome::outside) return " Most starts could not meet the conditions.";
    if (outcome == Outcome::stalled) return " Most starts stopped at points that are none.";
    return fmt::format(" Most starts {}.{}", phrase_of(outcome),
                       outcome == Outcome::domain ? undefined_row(problem) : "");
}

std::string about_the_best(const MinimaSummary& summary, const Problem& problem) {
    const Objective& objective = *problem.system().objective;
    const Minimum& best = summary.minima.front();
    std::string text;
    const auto twins = std::ranges::count(summary.minima, 0, &Minimum::twin_of);
    const auto orders = std::ranges::count(summary.minima, 0, &Minimum::permutation_of);
    if (twins > 0) {
        text +=
            fmt::format("The first {} are equally good{}. ", twins + 1,
                        orders == twins ? ", and differ only in the order or the signs of their values" : "");
    }
    if (!best.undetermined.empty()) {
        std::vector<std::string> names;
        for (const int unknown : best.undetermined) names.push_back(problem.system().unknowns[unknown].name);
        const std::string last = names.back();
        names.pop_back();
        text += names.empty() ? fmt::format("The data do not determine {}: other values fit as well. ", last)
                              : fmt::format(
                                    "The data cannot tell {} and {} apart: other values of these fit as "
                                    "well. Fix one, or add data. ",
                                    fmt::join(names, ", "), last);
    }
    if (best.on_boundary) text += "The best lies on the boundary, so there may be better values beyond. ";
    if (objective.is_fit() && objective.scales_errors && best.dof <= 0)
        text += "No degree of freedom is left, so there are no errors. ";
    return text;
}

/// Most starts are dropped early, so their number says nothing of what could have gone unseen.
std::string about_the_starts(const MinimaSummary& summary) {
    const Minimum& best = summary.minima.front();
    std::uint64_t hits = 0;
    for (const Minimum& minimum : summary.minima)
        hits += &minimum == &best || minimum.twin_of == 0 ? minimum.hits : 0;
    std::string text = best.status == Status::numerical
                           ? " It is numerical, not certified."
                           : " Its descent had not settled, so it may be no minimum.";
    const std::string starts = counted(summary.tally.starts, "start");
    if (summary.tally.starts == 0) return text;
    text += hits > 0 ? fmt::format(" {} of {} reached it.", with_commas(hits), starts)
                     : fmt::format(" None of {} reached it directly.", starts);
    if (summary.ending == Ending::time_limit) text += " A longer --time-limit may find a better one.";
    if (const std::uint64_t failed = summary.tally.outcomes[static_cast<std::size_t>(Outcome::diverged)];
        failed > 0)
        text += fmt::format(" From {} the model could not be integrated.", counted(failed, "start"));
    return text;
}

std::string why_not_proved(const Proof& proof, const Objective& objective) {
    std::string text = fmt::format(" The proof is not complete: {}.", proof.obstacle);
    if (proof.bound && std::isfinite(*proof.bound) && !(objective.has_natural_zero() && *proof.bound == 0)) {
        // All its digits, since rounding could make it false.
        text += fmt::format(" It shows that no value is {} {}.",
                            objective.kind == Objective::Kind::maximize ? "above" : "below", *proof.bound);
    }
    return text;
}

}  // namespace

std::string conclusion(const MinimaSummary& summary, const MinimumTable& table, std::size_t collapsed,
                       bool is_still_finding) {
    const Problem& problem = table.sums().problem();
    const Objective& objective = table.sums().objective();
    const bool is_maximum = objective.kind == Objective::Kind::maximize;
    const std::string_view one = is_maximum ? "maximum" : "minimum";
    constexpr const char* endings[] = {"", "Stopped at the time limit. ", "Interrupted. ",
                                       "Stopped at the table's cap. "};
    const bool is_open = std::ranges::all_of(problem.system().unknowns, &Unknown::is_open);
    std::string text = endings[static_cast<int>(summary.ending)];
    const bool is_proved = summary.proof && summary.proof->complete;
    if (summary.minima.empty()) {
        if (is_proved) return text + "Proved: no point meets the conditions and has a value.";
        text += fmt::format("No {} was found, which is no proof.{}", one, why_none(summary, problem));
    } else if (text += about_the_best(summary, problem); is_proved && objective.is_linear_fit()) {
        return text + "The model is linear in its unknowns, so this is proved to be the best fit" +
               (is_open ? "." : " in the box.");
    } else if (is_proved) {
        text += fmt::format("The first is proved to be the {}: no point{} is better by 1e-9 of its value.",
                            objective.is_fit() ? "best fit" : fmt::format("global {}", one),
                            is_open ? "" : " in the box");
        if (is_still_finding) text += " The list of the others is not whole: ask for more with --starts.";
        return text;
    } else {
        text += fmt::format("The first is the best that was found, which is no proof that {} no better {}.",
                            is_open ? "there is" : "the box holds", objective.is_fit() ? "fit" : one);
        if (objective.simulation) {
            text += about_the_starts(summary);
        } else if (is_still_finding) {
            text += " Others were still turning up, so the list is not whole: ask for more with --starts.";
        } else if (summary.uniform_starts > 3) {
            text += fmt::format(
                " After {} starts, a {} that draws less than {:.1g} of them could have gone unseen (95% "
                "confidence).",
                with_commas(summary.uniform_starts), one, 3 / static_cast<double>(summary.uniform_starts));
        }
    }
    if (summary.proof) text += why_not_proved(*summary.proof, objective);
    const auto& [depth, place] = table.lowest_stray();
    const double best =
        summary.minima.empty() ? HUGE_VAL : summary.minima.front().value / objective.value_factor;
    if (depth + 1e-6 * std::abs(depth) + 1e-25 < best || depth == -HUGE_VAL) {
        text += fmt::format(
            " The value {:.6g} was seen at {}, which is no {}: it may lie beside a pole or a 0/0, or on an "
            "endless "
            "slope.",
            depth * objective.value_factor, point_text(problem.system(), place), one);
    }
    if (collapsed > 0)
        text += fmt::format(" Not listed: {} where part of the model vanishes.",
                            counted(collapsed, "worse, flat place"));
    if (has_assumed_range(problem.system()) && !objective.is_fit() &&
        may_repeat(objective.summands.front()[Sum::value].tape))
        text +=
            fmt::format(" The {} may go on for ever. Those near zero are listed: give a range for others.",
                        is_maximum ? "maxima" : "minima");
    return text;
}

}  // namespace rootsweep
