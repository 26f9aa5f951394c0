#include "gui/studies/cycle_series.hpp"

#include <algorithm>
#include <cmath>

namespace rootsweep::gui {

std::vector<QPointF> CycleValues::orbit(const Cycle& cycle, std::size_t quantity,
                                        std::optional<std::size_t> against) {
    values_.set_parameters({&parameter_, 1}, {&cycle.value, 1});
    std::vector<QPointF> points;
    for (std::span<const double> rest = cycle.orbit; !rest.empty();
         rest = rest.subspan(cycle.range.size() + 1)) {
        const std::span<const double> values = values_.at(rest.subspan(1, cycle.range.size()));
        points.emplace_back(against ? values[*against] : rest.front(), values[quantity]);
    }
    return points;
}

Bounds CycleValues::range(const Cycle& cycle, std::size_t quantity) {
    if (quantity < cycle.range.size()) return cycle.range[quantity];
    const auto [low, high] = std::ranges::minmax(orbit(cycle, quantity), {}, &QPointF::y);
    return {low.y(), high.y()};
}

std::vector<std::vector<CycleMark>> cycleMarks(const Problem& problem, const Diagram& diagram,
                                               std::size_t quantity) {
    CycleValues values(problem, diagram.axis.parameter);
    std::vector<std::vector<CycleMark>> marks;
    for (const CycleBranch& branch : diagram.cycle_branches) {
        marks.emplace_back();
        for (const Cycle& cycle : branch.vertices) {
            const Bounds range = values.range(cycle, quantity);
            marks.back().push_back(
                {&cycle, {QPointF(cycle.value, range.low), QPointF(cycle.value, range.high)}});
        }
    }
    return marks;
}

Series seriesLike(const Cycle& cycle) {
    if (cycle.stability == Stability::unstable)
        return {.colour = QColor(0xb0, 0x4a, 0xc8),
                .style = Qt::DashLine,
                .width = 1.7,
                .name = QObject::tr("unstable cycle")};
    if (cycle.stability == Stability::stable)
        return {.colour = QColor(0x00, 0x9e, 0x73), .width = 2.2, .name = QObject::tr("stable cycle")};
    return {.colour = QColor(0x8a, 0x8f, 0x98),
            .style = Qt::DashDotLine,
            .width = 1.7,
            .name = QObject::tr("marginal cycle")};
}

std::vector<Series> cycleSeries(const std::vector<std::vector<CycleMark>>& marks) {
    std::map<Stability, Series> lines;
    for (const std::vector<CycleMark>& branch : marks) {
        for (const std::size_t end : {0, 1}) {
            for (std::size_t k = 1; k < branch.size(); ++k) {
                // An event is marginal, and the stretch beside it is not.
                const Cycle& telling =
                    *branch[branch[k].cycle->stability == Stability::marginal ? k - 1 : k].cycle;
                std::vector<QPointF>& points =
                    lines.try_emplace(telling.stability, seriesLike(telling)).first->second.points;
                const QPointF from = branch[k - 1].ends[end];
                if (!points.empty() && points.back() != from) points.emplace_back(NAN, NAN);
                if (points.empty() || std::isnan(points.back().x())) points.push_back(from);
                points.push_back(branch[k].ends[end]);
            }
        }
    }
    std::vector<Series> series;
    series.reserve(lines.size());
    for (auto& [stability, line] : lines) series.push_back(std::move(line));
    return series;
}

}  // namespace rootsweep::gui
