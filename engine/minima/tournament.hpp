#pragma once

#include <map>

#include "minima/minimum_table.hpp"
#include "search/box_search.hpp"
#include "search/suggested_starts.hpp"

namespace rootsweep {

/// The starts of a fit with a simulation. Each step costs an integration, and most starts lead nowhere. So
/// they run in short heats at a loose tolerance, and after each heat only the better ones go on (successive
/// halving, Jamieson and Talwalkar 2016). The free places go to new starts, and to variations of the best so
/// far. In the end the leaders run on at ever tighter tolerances.
class Tournament {
public:
    /// It counts its starts in `record`. `share` is of the starts that a search by itself gets. All must
    /// outlive it.
    Tournament(Engine& engine, const Problem& problem, const Options& options, Random& random,
               SearchRecord& record, double share);

    /// These run in the next heat.
    void enter(const Points& starts);
    /// Runs one heat. False once the options' starts are used up, or further ones seem to find nothing
    /// better.
    bool run_heat(const Stop& stop);

    /// The lowest places so far, best first, as far as the loose tolerance can tell.
    std::vector<FoundMinimum> leaders() const;
    /// The options' own, or more where most starts ran out of steps.
    double step_allowance() const { return step_allowance_; }
    /// Finishes the leaders, and has the table judge them.
    void hold_finals(MinimumTable& table, const Stop& stop);

private:
    struct Runner {
        std::vector<double> x;
        bool is_sampled = false;  ///< It counts as a hit.
        int heats = 0;
        double loss = HUGE_VAL;
        double gain = 0;  ///< In its last heat.
        Outcome outcome = Outcome::limit;
        std::uint64_t hits = 0;  ///< Of the place where it ended.
    };

    /// Runners that have ended with about one loss.
    struct Level {
        std::vector<Runner> places;  ///< A few that lie apart, best first.
        std::uint64_t hits = 0;
        std::uint64_t hits_nearby = 0;  ///< Those at about the first place.

        double loss() const { return places.front().loss; }
    };

    void suit_the_device();
    void run(std::vector<Runner>& runners, int iterations, double tolerance, const Stop& stop);
    void add_sampled(std::size_t count);
    void add_variations(std::size_t count);
    std::vector<double> variation();
    void choose_survivors();
    void retire(Runner runner);
    std::vector<Runner> finalists() const;
    void settle(std::vector<Runner>& runners, double tolerance, int most_heats, const Stop& stop);
    bool is_decided() const;
    bool is_near(const Runner& one, const Runner& other, double share = 2e-2) const;
    double margin(double loss) const;

    Engine& engine_;
    const Problem& problem_;
    const Objective& objective_;
    const Options& options_;
    Random& random_;
    SearchRecord& record_;
    std::vector<Axis> box_;
    SuggestedStarts suggested_;
    double points_;
    double share_;
    double least_starts_ = 0;
    std::size_t field_ = 0;  // Runners a heat.
    std::size_t largest_field_ = 0;
    double step_allowance_;

    std::vector<Runner> runners_;
    std::vector<Level> levels_;  // Best first.
    std::map<double, std::uint64_t> losses_;
    double best_ = HUGE_VAL;
    std::uint64_t starts_at_best_ = 0;
};

}  // namespace rootsweep
