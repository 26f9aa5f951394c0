#include "gui/models/curves.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "gui/models/axis_math.hpp"
#include "gui/models/scene.hpp"
#include "minima/sums.hpp"
#include "model/objective.hpp"

namespace rootsweep::gui {
namespace {

constexpr int pixelsPerCell = 4;
constexpr int mostCells = 256;
constexpr std::size_t mostLines = 20'000;

/// Where `f`, which has these values at 0 and 1, passes through zero between them.
/// At a pole or a jump the sign changes too, but bisecting does not make the values shrink.
template <class Function>
std::optional<double> zeroBetween(double first, double last, Function f) {
    if (std::isnan(first) || std::isnan(last) || (first < 0) == (last < 0)) return std::nullopt;
    const double gap = std::abs(last - first);
    double low = 0;
    double high = 1;
    for (int halving = 0; halving < 6; ++halving) {
        const double middle = (low + high) / 2;
        const double value = f(middle);
        if (std::isnan(value)) return std::nullopt;
        const bool likeFirst = (value < 0) == (first < 0);
        (likeFirst ? low : high) = middle;
        (likeFirst ? first : last) = value;
    }
    if (!(std::abs(last - first) < gap / 2)) return std::nullopt;
    return low + (high - low) * first / (first - last);
}

/// Marching squares over a grid of the plane.
class ContourTracer {
public:
    ContourTracer(const Problem& problem, const Starts& plane)
        : problem_(problem),
          plane_(plane),
          evaluate_(problem.residuals()),
          point_(startAt(plane, 0, 0)),
          columns_(std::clamp(plane.width / pixelsPerCell, 2, mostCells)),
          rows_(std::clamp(plane.height / pixelsPerCell, 2, mostCells)),
          curves_(std::min(problem.equation_count(), mostCurves)) {}

    std::vector<std::vector<QLineF>> trace(const Stop& stop) {
        std::vector<double> below = sampleRow(0);
        for (int row = 0; row < rows_ && !stop.due(); ++row) {
            std::vector<double> above = sampleRow(row + 1);
            for (int column = 0; column < columns_; ++column) {
                for (std::size_t equation = 0; equation < curves_.size(); ++equation) {
                    const std::size_t left = column * curves_.size() + equation;
                    const std::size_t right = left + curves_.size();
                    traceCell(equation, QPointF(column, row),
                              {below[left], below[right], above[right], above[left]});
                }
            }
            below = std::move(above);
        }
        return curves_;
    }

private:
    QPointF toPlane(QPointF grid) const {
        return {valueAt(acrossOf(plane_), grid.x() / columns_), valueAt(upOf(plane_), grid.y() / rows_)};
    }

    std::span<const double> residualsAt(QPointF grid) {
        const QPointF place = toPlane(grid);
        point_[plane_.x_axis] = place.x();
        point_[plane_.y_axis] = place.y();
        return evaluate_(point_, problem_.parameter_values());
    }

    std::vector<double> sampleRow(int row) {
        std::vector<double> values;
        for (int column = 0; column <= columns_; ++column) {
            const auto residuals = residualsAt(QPointF(column, row)).first(curves_.size());
            values.insert(values.end(), residuals.begin(), residuals.end());
        }
        return values;
    }

    /// `values` go round the cell from its `origin`.
    void traceCell(std::size_t equation, QPointF origin, const std::array<double, 4>& values) {
        static constexpr std::array<QPointF, 5> corners{{{0, 0}, {1, 0}, {1, 1}, {0, 1}, {0, 0}}};
        if (curves_[equation].size() >= mostLines / curves_.size()) return;
        std::array<QPointF, 4> crossings;
        int count = 0;
        for (int edge = 0; edge < 4; ++edge) {
            const auto along = [&](double share) {
                return origin + corners[edge] + share * (corners[edge + 1] - corners[edge]);
            };
            const auto zero = zeroBetween(values[edge], values[(edge + 1) % 4],
                                          [&](double share) { return residualsAt(along(share))[equation]; });
            if (zero) crossings[count++] = toPlane(along(*zero));
        }
        // At a saddle, the sign in the middle says which corners the two lines cut off.
        if (count == 4 && (residualsAt(origin + QPointF(0.5, 0.5))[equation] < 0) != (values[0] < 0))
            std::rotate(crossings.begin(), crossings.begin() + 1, crossings.end());
        for (int first = 0; first + 1 < count; first += 2)
            curves_[equation].emplace_back(crossings[first], crossings[first + 1]);
    }

    const Problem& problem_;
    const Starts& plane_;
    Evaluator evaluate_;
    std::vector<double> point_;
    int columns_;
    int rows_;
    std::vector<std::vector<QLineF>> curves_;
};

Axis rangeOf(std::vector<double> values) {
    if (values.empty()) return {-1, 1};
    std::ranges::sort(values);
    const double low = std::min(values[values.size() / 8], 0.0);
    const double high = std::max(values[values.size() * 7 / 8], 0.0);
    const double reach = high - low;
    const Axis range{std::clamp(values.front(), low - reach, 0.0),
                     std::clamp(values.back(), 0.0, high + reach)};
    // The room below is for the basin strip.
    return range.high > range.low ? partOf(range, -0.2, 1.08) : Axis{-1, 1};
}

}  // namespace

std::vector<std::vector<QLineF>> zeroCurves(const Problem& problem, const Starts& plane, const Stop& stop) {
    if (problem.system().objective) return {};
    return ContourTracer(problem, plane).trace(stop);
}

Graphs graphsOf(const Problem& problem, const Axis& across, int samples) {
    Evaluator evaluate(problem.residuals());
    const Objective* objective = problem.system().objective.get();
    if (objective != nullptr && objective->grouped() != nullptr) return {};
    Graphs graphs;
    std::vector<double> finite;
    for (int equation = 0;
         equation < (objective != nullptr ? 1 : std::min(problem.equation_count(), mostCurves)); ++equation) {
        const auto pointAt = [&](double sample) {
            const double x = valueAt(across, sample / samples);
            const double value = objective != nullptr
                                     ? objective->value_factor * Summation(problem, 1).value({&x, 1})
                                     : evaluate({&x, 1}, problem.parameter_values())[equation];
            return QPointF(x, std::isfinite(value) ? value : NAN);
        };
        std::vector<QPointF>& curve = graphs.curves.emplace_back();
        for (int sample = 0; sample <= samples; ++sample) {
            const QPointF point = pointAt(sample);
            if (!curve.empty() && curve.back().y() * point.y() < 0 &&
                !zeroBetween(curve.back().y(), point.y(),
                             [&](double share) { return pointAt(sample - 1 + share).y(); }))
                curve.emplace_back(point.x(), NAN);
            curve.push_back(point);
            if (!std::isnan(point.y())) finite.push_back(point.y());
        }
    }
    graphs.range = rangeOf(std::move(finite));
    // Far beyond the plot a value's size makes no difference, and painting it would overflow.
    const Axis far = partOf(graphs.range, -100, 100);
    for (auto& curve : graphs.curves) {
        for (QPointF& point : curve) point.setY(std::clamp(point.y(), far.low, far.high));
    }
    return graphs;
}

}  // namespace rootsweep::gui
