#include <fmt/core.h>

#include "base/file.hpp"
#include "formats/text_table.hpp"
#include "report/attractor_format.hpp"
#include "report/metrics_format.hpp"
#include "report/summary_json.hpp"
#include "task/basins.hpp"

namespace rootsweep {
namespace {

bool is_measured(const BasinPicture& picture) {
    return picture.metrics && picture.summary.ending == Ending::finished;
}

bool is_flow(const BasinPicture& picture) {
    return picture.goal == Goal::attractors;
}

Json method_json(const Problem& problem, const BasinPicture& picture) {
    Json json{{"method", method_name(picture.iteration)},
              {"precision", name_of(picture.iteration.precision)},
              {"success_share", picture.figures.success_share()},
              {"mean_iterations", picture.figures.mean_iterations()},
              {"mean_evaluations", picture.mean_evaluations()},
              {"order", picture.paths.order},
              {"entropy", picture.entropy},
              {"seconds", picture.figures.seconds},
              {"starts_per_second", picture.figures.starts_per_second()},
              {"roots", picture.summary.roots.size()},
              {"outcomes", outcomes_json(picture.summary.tally.outcomes,
                                         is_flow(picture) ? orbit_outcomes : names_of<Outcome>())}};
    if (picture.census) json.update(census_json(std::make_shared<RootValues>(problem), *picture.census));
    if (is_measured(picture)) json["metrics"] = metrics_json(*picture.metrics);
    return json;
}

std::string outcomes_text(const Tally& tally) {
    TextRows rows{{"pixels that", "count", "share"}};
    for (std::size_t outcome = 0; outcome < outcome_count; ++outcome) {
        if (const std::uint64_t count = tally.outcomes[outcome]; count > 0) {
            const auto kind = static_cast<Outcome>(outcome);
            rows.push_back({std::string(kind == Outcome::outside ? "converged beyond the box or a condition"
                                                                 : phrase_of(kind)),
                            with_commas(count), fmt::format("{:.3f}%", 100 * share_of(count, tally.starts))});
        }
    }
    return format_table(rows) + '\n';
}

}  // namespace

std::optional<double> BasinPicture::mean_evaluations() const {
    if (!paths.evaluations_per_step || figures.successes == 0) return std::nullopt;
    return *paths.evaluations_per_step * figures.mean_iterations();
}

BasinsReport::BasinsReport(const Task& task, BasinsRequest asked, Starts swept,
                           std::vector<BasinPicture> drawn)
    : SolveReport(task, {asked.digits}, drawn.front().summary),
      basins(std::move(asked)),
      plane(std::move(swept)),
      pictures(std::move(drawn)) {
    ending = pictures.back().summary.ending;
    census = pictures.front().census;
    goal = pictures.front().goal;
}

std::vector<std::string> BasinsReport::comparison_titles() {
    return {"method",  "success",         "mean iterations", "evaluations", "order",
            "seconds", "starts a second", "entropy",         "roots"};
}

TextRows BasinsReport::comparison(bool exact) const {
    TextRows rows{comparison_titles()};
    const auto cell = [exact](std::optional<double> value, int decimals) {
        if (!value || std::isnan(*value)) return std::string();
        return exact ? exact_text(*value) : fmt::format("{:.{}f}", *value, decimals);
    };
    for (const BasinPicture& picture : pictures) {
        const MethodFigures& figures = picture.figures;
        std::vector<std::string>& row = rows.emplace_back(1, figures.label);
        if (picture.refusal.empty() && picture.done_share == 1) {
            row.insert(
                row.end(),
                {exact ? cell(figures.success_share(), 0) : cell(100 * figures.success_share(), 2) + "%",
                 cell(figures.mean_iterations(), 2), cell(picture.mean_evaluations(), 1),
                 cell(picture.paths.order, 2),
                 exact ? cell(figures.seconds, 0) : rounded_text(figures.seconds, 3),
                 exact ? cell(figures.starts_per_second(), 0) : short_count(figures.starts_per_second()),
                 cell(picture.entropy, 4),
                 roots_move(problem, plane)
                     ? ""
                     : std::to_string(is_flow(picture) ? picture.census->attractors.size()
                                                       : picture.summary.roots.size())});
        } else {
            row.emplace_back(picture.refusal.empty() ? "stopped" : "cannot run");
        }
        row.resize(rows.front().size());
    }
    return rows;
}

std::string BasinsReport::region() const {
    constexpr int digits = 15;
    const std::vector<std::string> names = axis_names(problem.system(), plane);
    const auto stretch = [&](int axis) {
        return fmt::format("{} in [{}, {}]", names[axis], rounded_text(plane.box[axis].low, digits),
                           rounded_text(plane.box[axis].high, digits));
    };
    std::string text = plane.y_axis == Starts::no_axis
                           ? fmt::format("{} starts over {}", plane.width, stretch(plane.x_axis))
                           : fmt::format("{} x {} starts over {} and {}", plane.width, plane.height,
                                         stretch(plane.x_axis), stretch(plane.y_axis));
    constexpr int most_listed = 8;
    for (int position = 0;
         plane.parameters.empty() && position < std::min(problem.unknown_count(), most_listed); ++position) {
        if (position != plane.x_axis && position != plane.y_axis)
            text += fmt::format(", {} = {}", names[position], rounded_text(plane.box[position].low));
    }
    if (pictures.size() == 1 && is_flow(pictures.front())) return text;
    return text + ", at most " + counted(pictures.front().iteration.max_iterations, "iteration");
}

std::string BasinsReport::text() const {
    std::string measures;
    for (const BasinPicture& picture : pictures) {
        const std::string basin_of = is_flow(picture) ? "attractor" : "root";
        if (is_measured(picture))
            measures += metrics_text(*picture.metrics,
                                     pictures.size() > 1 ? picture.figures.label + ' ' + basin_of : basin_of);
    }
    if (is_comparison()) return region() + "\n\n" + format_table(comparison(false)) + measures;
    if (plane.parameters.empty()) return SolveReport::text() + measures;
    return region() + "\n\n" + outcomes_text(summary.tally) +
           (roots_move(problem, plane) ? summary.conclusion + '\n' : SolveReport::text()) + measures;
}

void BasinsReport::write_json(JsonWriter& json) const {
    SolveReport::write_json(json);
    json.members(
        {{"axes", axes_text(problem.system(), plane)}, {"size", Json::array({plane.width, plane.height})}});
    const BasinPicture& first = pictures.front();
    if (is_measured(first)) json.members({{"metrics", metrics_json(*first.metrics)}});
    const auto method = [this](const BasinPicture& picture) { return method_json(problem, picture); };
    if (is_comparison()) json.members({{"methods", array_of(pictures, method)}});
}

void BasinsReport::write_csv(const std::string& path) const {
    write_metrics_csv(path, pictures.front().metrics.value_or(BasinMetrics()));
}

void BasinsReport::write_files() const {
    if (basins.table.empty()) return;
    write_file(basins.table, names_latex(basins.table) ? latex_table(comparison(false), region())
                                                       : separated_table(comparison(true)));
}

}  // namespace rootsweep
