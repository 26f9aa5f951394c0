#pragma once

#include "base/pacer.hpp"
#include "search/search.hpp"
#include "sweep/sweep.hpp"

namespace rootsweep {

struct Discovery {
    std::uint64_t starts = 0;
    std::size_t roots = 0;  ///< Or minima, or attractors.
};

/// What a search did, and why it stopped.
struct SearchRecord {
    Tally tally;  ///< Of the starts from the sampler.
    std::uint64_t aimed_starts =
        0;  ///< Further starts, aimed at what the sampler misses. They count as no hits.
    std::uint64_t uniform_starts = 0;    ///< A basin's share of the starts is its hits over these.
    std::vector<Discovery> discoveries;  ///< What was found against the starts that were tried.
    /// Of a fit with a simulation: the losses F at which the sampler's starts ended, ascending, and how many
    /// did.
    std::vector<std::pair<double, std::uint64_t>> losses;

    Ending ending = Ending::interrupted;
    /// In words: proved complete, or how large a basin could have gone unseen, or what happened instead.
    std::string conclusion;
    std::vector<std::string> notes;

    Backend backend = Backend::cpu;
    double total_seconds = 0;
};

/// A search that fills one table from starts in its problem's box.
class BoxSearch : public Search {
public:
    /// The built-in kernel runs starts until the compiled one is ready. But a given number of starts gives
    /// one result, so those keep to one kernel.
    BoxSearch(Engine& engine, EndpointTable& table, const Options& options, Stop stop);

    const Problem& problem() const { return endpoints_.problem(); }
    const std::vector<Axis>& box() const { return box_; }
    std::size_t unknown_count() const { return box_.size(); }
    Points uniform_points(std::size_t count) { return random().points_in(box_, count); }

    /// Runs aimed starts, and has the table judge where they converge.
    Tally sweep_from(const Points& starts, const Iteration& iteration);

protected:
    /// Readies the sampler's kernel. `sample` does so too.
    void prepare();
    /// Runs the next `count` starts of the sampler.
    void sample(std::uint64_t count);
    /// Ends the search, and the sweep that is under way.
    void finish() { finished_.request_stop(); }

    bool is_finished() const override { return finished_.stop_requested() || endpoints_.full(); }
    void report() final;
    /// How much is known, in whatever makes the sampler go on.
    virtual std::size_t found() const { return endpoints_.size(); }
    virtual void on_find() {}
    /// Tells the caller what is known so far. It is called a few times a second at most.
    virtual void show_progress() = 0;

    /// Why the search ended, if its `limit` is this.
    Ending ending(const Stop& limit) const;
    /// The record as of now.
    SearchRecord snapshot() const;
    /// That the sampler has run on the compiled kernel.
    double compiled_seconds() const {
        return stands_in_ ? 0 : record_.tally.sweep_seconds - stand_in_seconds_;
    }

    bool may_stand_in() const { return may_stand_in_; }

    Stopwatch clock_;
    Iteration iteration_;  ///< Of the sampler's starts.
    SearchRecord record_;
    std::uint64_t starts_at_last_find_ = 0;

private:
    EndpointTable& endpoints_;
    std::vector<Axis> box_;
    bool may_stand_in_;
    bool stands_in_ = true;  // Until the compiled kernel is known to be ready.
    double stand_in_seconds_ = 0;
    std::size_t found_so_far_ = 0;
    std::stop_source finished_;
    Pacer pacer_{0.25, 0.25};
};

}  // namespace rootsweep
