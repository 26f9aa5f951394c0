#pragma once

#include <functional>
#include <vector>

namespace rootsweep {

/// Carries solutions of H(x, t) = 0 from t = 0 to t = 1. The paths are taken to have no folds, as is so for a
/// generic homotopy in complex numbers, so they need no `Walker`. Each has its own t and its own step, and
/// predicts along its last secant. All are corrected in one call, which may be one sweep on a GPU. Nothing
/// here stops a path from jumping to another, and there is no endgame for a singular end.
class PathTracker {
public:
    /// A step whose correction takes more of Newton's iterations is too long.
    static constexpr int most_corrections = 4;

    /// The predictions, and then what became of them.
    struct Trials {
        std::vector<double> points;  ///< One after another.
        std::vector<double> times;
        std::vector<int>
            corrections;  ///< For each point, or `failed`. Fewer of them end the run, as after a stop.
    };
    static constexpr int failed = -1;

    void add(const std::vector<double>& start) {
        paths_.push_back({start, std::vector<double>(start.size())});
    }
    /// Where the paths that reach t = 1 end, one after another in the order of their arrival. `correct` moves
    /// each point onto H = 0 at its time.
    std::vector<double> run(const std::function<void(Trials&)>& correct);

private:
    struct Path {
        std::vector<double> x;
        std::vector<double> velocity;
        double time = 0;
        double step = 1.0 / 256;

        void move_to(const double* point, double next_time, int corrections);
    };

    std::vector<Path> paths_;
};

}  // namespace rootsweep
