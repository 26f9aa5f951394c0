#pragma once

#include "gui/plot/plot_widget.hpp"
#include "report/root_values.hpp"
#include "study/diagram.hpp"

// How the cycles of a diagram are drawn.

namespace rootsweep::gui {

/// Gives one of the `value_names` along cycles.
class CycleValues {
public:
    CycleValues(const Problem& problem, int parameter) : values_(problem), parameter_(parameter) {}

    /// Against the time, or against another of them.
    std::vector<QPointF> orbit(const Cycle& cycle, std::size_t quantity,
                               std::optional<std::size_t> against = std::nullopt);
    Bounds range(const Cycle& cycle, std::size_t quantity);

private:
    RootValues values_;
    int parameter_;
};

/// A cycle, and where the diagram has its least and its greatest value.
struct CycleMark {
    const Cycle* cycle = nullptr;
    std::array<QPointF, 2> ends;
};

/// For each branch, a mark for each vertex.
std::vector<std::vector<CycleMark>> cycleMarks(const Problem& problem, const Diagram& diagram,
                                               std::size_t quantity);
/// Solid where the cycles are stable, and dashed where they are not.
std::vector<Series> cycleSeries(const std::vector<std::vector<CycleMark>>& marks);
/// One series in the manner of the diagram's line for this cycle.
Series seriesLike(const Cycle& cycle);

}  // namespace rootsweep::gui
