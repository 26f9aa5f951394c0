#pragma once

#include <functional>
#include <initializer_list>

#include "search/random.hpp"
#include "sweep/engine.hpp"

namespace rootsweep {

/// The operations of one iteration, roughly. Budgets of starts are counted in these and not in seconds, so
/// that a search repeats.
double iteration_work(const Problem& problem);

/// The engine for exactly so many starts. Their result must not depend on the clock, so they keep to one
/// kernel: the built-in one if they are few.
Engine& engine_for_exactly(Engine& engine, const Problem& problem, const Iteration& iteration,
                           std::uint64_t starts);

/// `stop`, due also at the options' time limit. Without one, a search that decides its own starts gets 28 s.
Stop within_budget(const Options& options, const Stop& stop);

/// The one driver of searches. A search is a list of stages that share a budget of time, a source of chance
/// and the engines. It decides nothing about where to look: the stages do, for roots, minima, attractors and
/// the points of a study alike.
class Search {
public:
    using Stage = std::function<void()>;

    /// The engine and the options must outlive it.
    Search(Engine& engine, const Options& options, Stop stop)
        : engine_(engine), options_(options), stop_(std::move(stop)), random_(options.seed) {}
    virtual ~Search() = default;

    const Stop& stop() const { return stop_; }
    Random& random() { return random_; }
    int threads() const { return engine_.threads(); }

protected:
    /// Runs the stages in order, for as long as the search goes on. A stop within one ends it quietly.
    void run_stages(std::initializer_list<Stage> stages);
    /// Calls `stage(round)` again for as long as it says that it was fruitful, up to `most_rounds` times.
    void while_fruitful(int most_rounds, const std::function<bool(int round)>& stage);

    bool goes_on() const { return !stop_.due() && !is_finished(); }
    /// Nothing more can be found, or kept.
    virtual bool is_finished() const { return false; }
    /// Called after each stage and each round.
    virtual void report() {}

    /// How long starts may go on finding nothing, on whichever kernel, where nothing suggests that more is
    /// there. It is the same work on any number of cores, but for a least time.
    double seconds_in_vain() const;

    /// The CPU's built-in kernel, where so few starts are worth no compile.
    Engine& engine_for(const Problem& problem, std::uint64_t starts);

    Engine& engine_;
    const Options& options_;

private:
    Stop stop_;
    Random random_;
    std::unique_ptr<Engine> builtin_;
};

}  // namespace rootsweep
