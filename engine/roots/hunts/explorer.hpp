#pragma once

#include "roots/judge/placement.hpp"
#include "roots/root_table.hpp"
#include "search/box_search.hpp"
#include "sweep/mixed.hpp"

namespace rootsweep {

std::vector<Root> certified(std::vector<Root> roots);

/// A search for roots, as the ways of hunting for hard ones see it.
class Explorer : public BoxSearch {
public:
    Explorer(Engine& engine, RootTable& table, const Options& options, Stop stop);

    RootTable& table() { return table_; }
    Engine& engine() { return engine_; }
    /// The user's method, or else this one. Lm stands in where the system is not square.
    Iteration iteration(Method method) const;
    void allow_iterations(int most) { wanted_.max_iterations = most; }
    /// About as many starts as the built-in kernel runs in a few hundredths of a second, times `effort`.
    std::size_t affordable(int effort) const;
    bool is_near_box(std::span<const double> point) const {
        return rootsweep::is_near_box(problem(), point, 0.01);
    }

    /// Where these starts end, on this problem or on one that was made from it.
    Ends run(const Problem& problem, const Points& starts, const Iteration& iteration,
             const ParameterPoints& parameters = {});
    /// Has the table look at points that may lie near a root. That is a long shot, so it gets only a part of
    /// the time that is left.
    void examine(std::span<const double> points) {
        table_.examine(points, stop().within(stop().seconds_left() / 4));
    }

protected:
    void show_progress() override {}

    RootTable& table_;

private:
    Iteration wanted_;
    double iteration_work_;
};

}  // namespace rootsweep
