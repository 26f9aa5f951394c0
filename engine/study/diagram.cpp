#include "study/diagram.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/errors.hpp"
#include "base/pacer.hpp"
#include "study/branches.hpp"
#include "study/point_search.hpp"
#include "sweep/trace.hpp"

namespace rootsweep {
namespace {

/// The stages of a diagram. Until `finish`, its roots keep the positions at which they were found.
class Scan {
public:
    Scan(Engine& engine, const Problem& problem, const ParameterAxis& axis, std::vector<double> values,
         const DiagramProgress& progress, const Stop& stop)
        : problem_(problem),
          progress_(progress),
          stop_(stop),
          diagram_{axis, std::move(values)},
          found_(diagram_.values.size()),
          sets_{{axis.parameter}, diagram_.values, diagram_.values.size(), true},
          search_(engine, problem, sets_, found_, stop) {}

    void sample(const Options& options) {
        done_ = search_.sample(options, {}, [&](std::size_t done) {
            if (!progress_ || !pacer_.due()) return;
            diagram_.points.insert(diagram_.points.end(), found_.begin() + std::ssize(diagram_.points),
                                   found_.begin() + done);
            progress_(diagram_);
        });
    }

    /// The fates of the same line of starts at each value.
    std::vector<Fate> sweep(const Iteration& iteration, Starts line) {
        const std::size_t length = line.width;
        std::vector<Fate> fates(found_.size() * length);
        for (PointResult& point : found_) point.outcomes = {};
        for (std::size_t done = 0; done < found_.size() && !stop_.due();) {
            const std::size_t count = std::min(search_.sets_at_a_time(length), found_.size() - done);
            line.height = static_cast<int>(count);
            const std::vector<double> moving =
                line.by_formula.empty() ? std::vector<double>() : starts_by_formulas(line, done);
            done += search_.run({iteration, moving.empty() ? line : Starts::listed(moving), length, false,
                                 std::span(fates).subspan(done * length)},
                                consecutive(done, count));
        }
        return fates;
    }

    const Diagram& join() {
        search_.seed_neighbours(found_.size());
        found_.resize(done_);
        diagram_.points = std::move(found_);
        if (stop_.due()) return diagram_;
        const auto report = [&] {
            if (progress_ && pacer_.due()) progress_(diagram_);
        };
        join_branches(problem_, sets_, diagram_, report, stop_);
        diagram_.finished = !stop_.due();
        return diagram_;
    }

    Diagram finish() {
        for (PointResult& point : diagram_.points) point.sort_roots();
        return std::move(diagram_);
    }

private:
    /// The line at each of `line.height` values from the `first`, where `start` lines move it.
    std::vector<double> starts_by_formulas(const Starts& line, std::size_t first) const {
        std::vector<double> parameters(problem_.parameter_values().begin(),
                                       problem_.parameter_values().end());
        std::vector<double> point;
        for (const Axis& axis : line.box) point.push_back(axis.low);
        std::vector<double> starts;
        for (const double value : std::span(diagram_.values).subspan(first, line.height)) {
            parameters[diagram_.axis.parameter] = value;
            const std::vector<double> start = starting_point(problem_, parameters);
            for (const int position : line.by_formula) point[position] = start[position];
            for (int pixel = 0; pixel < line.width; ++pixel) {
                point[line.x_axis] = line.box[line.x_axis].at((pixel + 0.5) / line.width);
                starts.insert(starts.end(), point.begin(), point.end());
            }
        }
        return starts;
    }

    const Problem& problem_;
    const DiagramProgress& progress_;
    const Stop& stop_;
    Diagram diagram_;
    std::vector<PointResult> found_;
    ParameterSets sets_;
    PointSearch search_;
    std::size_t done_ = 0;
    Pacer pacer_;
};

}  // namespace

std::string_view name_of(EventType type) {
    constexpr std::array<std::string_view, 3> names{"fold", "hopf", "branch"};
    return names[static_cast<std::size_t>(type)];
}

Diagram scan_diagram(Engine& engine, const Problem& problem, const Options& options,
                     const ParameterAxis& axis, std::vector<double> values, const DiagramProgress& progress,
                     const Stop& stop) {
    Scan scan(engine, problem, axis, std::move(values), progress, stop);
    scan.sample(options);
    scan.join();
    return scan.finish();
}

std::vector<Fate> ParameterBasins::row(int y, bool parameter_is_horizontal) const {
    if (!parameter_is_horizontal) return {fates.end() - (y + 1L) * length, fates.end() - y * 1L * length};
    std::vector<Fate> pixels;
    for (std::size_t pixel = length - 1 - y; pixel < fates.size(); pixel += length)
        pixels.push_back(fates[pixel]);
    return pixels;
}

ParameterBasins scan_basins(Engine& engine, const Problem& problem, const Options& options,
                            const ParameterAxis& axis, int count, const Starts& line,
                            const DiagramProgress& progress, const Stop& stop) {
    if (static_cast<std::size_t>(count) * line.width > ParameterBasins::most_pixels) {
        throw InputError(
            fmt::format("a basin plot along a parameter may have {} pixels at most. Choose a smaller size",
                        ParameterBasins::most_pixels));
    }
    std::vector<double> centres(count);
    for (int pixel = 0; pixel < count; ++pixel) centres[pixel] = axis.range.at((pixel + 0.5) / count);

    Scan scan(engine, problem, axis, std::move(centres), progress, stop);
    scan.sample(options);
    ParameterBasins basins{.length = line.width, .fates = scan.sweep(options.iteration, line)};
    const Diagram& diagram = scan.join();
    if (!diagram.finished) basins.fates.clear();
    for (std::size_t pixel = 0; pixel < basins.fates.size(); ++pixel) {
        int& root = basins.fates[pixel].root;
        if (root != no_root) root = diagram.points[pixel / line.width].roots[root].sheet;
    }
    basins.diagram = scan.finish();
    return basins;
}

}  // namespace rootsweep
