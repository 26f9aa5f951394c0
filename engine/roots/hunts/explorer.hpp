#pragma once

#include <memory>
#include <random>
#include <vector>

#include "roots/judge/placement.hpp"
#include "roots/sweep.hpp"
#include "sweep/mixed.hpp"

namespace rootsweep {

/// Points, one after another.
using Points = std::vector<double>;

/// The operations of one iteration, roughly. Budgets of starts are counted in these and not in seconds, so
/// that a search repeats.
double iteration_work(const Problem& problem);

std::vector<Root> certified(std::vector<Root> roots);

/// What the ways of hunting for hard roots share: the table, the engines and a seeded source of starts.
class Explorer {
public:
    Explorer(Engine& engine, RootTable& table, const Options& options, Stop stop);

    RootTable& table() { return table_; }
    const Problem& problem() const { return table_.problem(); }
    std::size_t unknown_count() const { return box_.size(); }
    const std::vector<Axis>& box() const { return box_; }
    int threads() const { return engine_.threads(); }
    const Stop& stop() const { return stop_; }
    std::uint64_t starts() const { return starts_; }
    double compile_seconds() const { return compile_seconds_; }

    /// The user's method, or else this one. Lm stands in where the system is not square.
    Iteration iteration(Method method) const;
    void allow_iterations(int most) { wanted_.max_iterations = most; }
    /// About as many starts as the built-in kernel runs in a few hundredths of a second, times `effort`.
    std::size_t affordable(int effort) const;

    /// From 0 up to 1.
    double random();
    std::size_t random_below(std::size_t count);
    Points uniform_points(std::size_t count);
    bool is_near_box(std::span<const double> point) const {
        return rootsweep::is_near_box(problem(), point, 0.01);
    }

    /// Runs starts and has the table judge where they converge.
    Tally sweep_from(const Points& starts, const Iteration& iteration);
    Ends run(const Problem& problem, const Points& starts, const Iteration& iteration,
             const ParameterPoints& parameters = {});
    /// Has the table look at points that may lie near a root. That is a long shot, so it gets only a part of
    /// the time that is left.
    void examine(std::span<const double> points) {
        table_.examine(points, stop_.within(stop_.seconds_left() / 4));
    }

private:
    Engine& engine_for(const Problem& problem, std::size_t starts);

    Engine& engine_;
    std::unique_ptr<Engine> builtin_;
    RootTable& table_;
    Iteration wanted_;
    Stop stop_;
    std::vector<Axis> box_;
    double iteration_work_;
    std::mt19937_64 random_;
    std::uint64_t starts_ = 0;
    double compile_seconds_ = 0;
};

}  // namespace rootsweep
