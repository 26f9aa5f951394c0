#include "numeric/path_tracker.hpp"

#include <algorithm>

namespace rootsweep {
namespace {

constexpr double longest_step = 1.0 / 16;
constexpr double shortest_step = 1e-9;
constexpr int most_steps = 200;

}  // namespace

void PathTracker::Path::move_to(const double* point, double next_time, int corrections) {
    step = std::min(longest_step, step * (corrections == failed            ? 0.25
                                          : corrections < most_corrections ? 2
                                                                           : 1.2));
    if (corrections == failed) return;
    for (std::size_t i = 0; i < x.size(); ++i) {
        velocity[i] = (point[i] - x[i]) / (next_time - time);
        x[i] = point[i];
    }
    time = next_time;
}

std::vector<double> PathTracker::run(const std::function<void(Trials&)>& correct) {
    std::vector<double> ends;
    for (int step = 0; step < most_steps && !paths_.empty(); ++step) {
        Trials trials;
        for (const Path& path : paths_) {
            const double time = trials.times.emplace_back(std::min(1.0, path.time + path.step));
            for (std::size_t i = 0; i < path.x.size(); ++i)
                trials.points.push_back(path.x[i] + (time - path.time) * path.velocity[i]);
        }
        correct(trials);
        if (trials.corrections.size() < paths_.size()) break;
        for (std::size_t k = 0; k < paths_.size(); ++k) {
            Path& path = paths_[k];
            path.move_to(&trials.points[k * path.x.size()], trials.times[k], trials.corrections[k]);
            if (path.time == 1) ends.insert(ends.end(), path.x.begin(), path.x.end());
        }
        std::erase_if(paths_, [](const Path& path) { return path.time == 1 || path.step < shortest_step; });
    }
    return ends;
}

}  // namespace rootsweep
