#include "roots/solve.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <array>
#include <bit>
#include <climits>
#include <set>
#include <utility>

#include "base/interruption.hpp"
#include "model/analytic.hpp"
#include "roots/conclusion.hpp"
#include "roots/homotopy/paths.hpp"
#include "roots/hunts/hunts.hpp"
#include "roots/hunts/monodromy.hpp"
#include "roots/hunts/pilot.hpp"
#include "roots/proof/root_bound.hpp"
#include "sweep/settings.hpp"

namespace rootsweep {
namespace {

// Proofs that nobody asked for: one to end an easy search at once, and one to find what all the starts
// missed.
constexpr double quick_proof_seconds = 0.05;
constexpr double closing_proof_seconds = 0.3;
/// For the hard cases among the starts, once all roots are thought to be known.
constexpr double seconds_for_needless_cases = 0.1;
/// With so few, a proof nearly always ends, in a time that grows with the roots and the terms as the search's
/// does. So it may take as long as the search has so far.
constexpr int most_unknowns_easily_proved = 3;

// In starts times `iteration_work`. The second takes a CPU core about a third of a second.
constexpr double first_round_work = 2e6;
constexpr double least_cpu_work = 1.5e8;

/// Each round of a hunt has twice the effort of the one before.
constexpr int most_rounds_of_a_hunt = 9;
constexpr std::array<Hunt, 10> hunts{
    hunt_at_landmarks,   hunt_at_many_scales, hunt_near_misses, hunt_along_switching_surfaces,
    hunt_near_poles,     hunt_sign_changes,   hunt_near_roots,  hunt_by_deflation,
    hunt_beyond_doubles, hunt_by_symmetry};

/// With `judge_until`, least-squares minima are tested and described.
Summary summary_of(const RootTable& table, SearchRecord record, const Iteration& iteration,
                   const std::optional<Stop>& judge_until) {
    const Problem& problem = table.problem();
    Summary summary{std::move(record), table.roots(), {}, table.solution_sets()};
    if (table.paths())
        std::tie(summary.paths, summary.root_bound) = std::tie(table.paths()->tally, table.paths()->bound);
    if (problem.equation_count() > problem.unknown_count() || iteration.method == Method::lm)
        summary.minima = table.minima(judge_until);
    if (const auto count = std::ranges::count_if(summary.roots, &Root::undecided_edge); count > 0) {
        summary.notes.push_back(fmt::format(
            "{} unverified: no precision could tell {} from an edge of the box or of a condition, nor is it "
            "shown to lie exactly on it",
            count == 1 ? "1 root is" : fmt::format("{} roots are", count), count == 1 ? "it" : "each"));
    }
    return summary;
}

/// A proof finds the remaining roots by itself, so it gets most of the time.
Stop share_of_the_search(const Options& options, const Stop& limit) {
    return options.prove && !options.starts ? limit.within(limit.seconds_left() / 4) : limit;
}

class RootSearch final : public Explorer {
public:
    RootSearch(Engine& engine, RootTable& table, const Options& options, const SolveProgress& progress,
               const Stop& stop, const Summary& earlier = {})
        : Explorer(engine, table, options, share_of_the_search(options, within_budget(options, stop))),
          progress_(progress),
          request_(stop),
          limit_(within_budget(options, stop)),
          proof_(earlier.proof),
          far_root_(earlier.far_root),
          earlier_seconds_(earlier.total_seconds) {
        record_ = earlier;
        record_.conclusion.clear();
    }

    Summary search() {
        if (const Interruptible interruptible(stop()); options_.starts) {
            run_stages({[this] { sample(*options_.starts); }});
        } else {
            table_.postpone_hard_cases();
            run_stages({[this] { begin(); }, [this] { are_pieces_exhausted_ = hunt_piece_by_piece(*this); }});
            if (!confirms_the_paths()) {
                run_stages({[this] { gather_easy_roots(); }, [this] { judge_hard_cases(); },
                            [this] { judge_doubtful_ends(); }, [this] { prove_if_easy(); },
                            [this] { hunt(); }, [this] { prove_that_conditions_leave_none(); },
                            [this] { change_tactics(); }, [this] { sample_until_few_are_new(); }});
            }
            run_stages({[this] { judge_hard_cases(); }, [this] { prove_to_close(); }});
        }
        judge_hard_cases();
        if (options_.prove && !is_complete()) prove_as_asked();

        Summary summary = summary_of(table_, snapshot(), iteration_, request_);
        summary.proof = proof_;
        summary.far_root = far_root_;
        summary.ending = why_it_ended();
        summary.conclusion = conclusion(summary, table_, iteration_);
        summary.total_seconds = earlier_seconds_ + clock_.seconds();
        return summary;
    }

private:
    /// The first round of the sampler comes even where paths have found all roots, to show their basins. A
    /// short proof often settles a real box sooner than paths to all the complex roots could.
    void begin() {
        const bool paths_come_first = table_.paths() || is_all_complex(problem().system());
        if (paths_come_first) follow_homotopy();
        const bool has_all = table_.paths() && RootBound(table_).is_reached();
        if (iteration_.method == Method::automatic)
            iteration_ = has_all ? with_method_chosen(iteration_, problem(), Method::newton)
                                 : choose_iteration(*this, iteration_);
        sample_and_note_hard_cases(starts_for(first_round_work / (has_all ? 4 : 1), 64, 1 << 14));
        // A proof says nothing of least-squares minima.
        if (wants_minima()) return;
        bound_.emplace(table_);
        if (paths_come_first) on_find();
        try_proof(quick_proof_seconds);
        if (!paths_come_first && goes_on()) follow_homotopy();
        on_find();
    }

    void follow_homotopy() {
        if (!suits_homotopy(options_)) return;
        if (!table_.paths())
            table_.set_paths(
                track_paths(engine_, problem(), options_, stop().within(stop().seconds_left() / 1.5)));
        const TrackedPaths& paths = *table_.paths();
        const std::vector<Label> labels = table_.examine(paths.simple, stop());
        const auto is_root = [](const Label& label) { return label.outcome != Outcome::stalled; };
        if (paths.is_settled && paths.doubtful.empty() && std::ranges::all_of(labels, is_root))
            roots_of_paths_ = distinct_roots(labels);
    }

    /// Each may take high precision, and on a curve they are many. Starts have reached most multiple roots by
    /// now, so these get only a share of the time.
    void judge_doubtful_ends() {
        constexpr double least_seconds = 0.3;
        if (table_.paths())
            table_.absorb(table_.paths()->doubtful,
                          stop().within(std::max(least_seconds, clock_.seconds() / 8)));
    }

    /// How many roots of the table these are, each counted once.
    static std::size_t distinct_roots(const std::vector<Label>& labels) {
        std::set<int> roots;
        for (const Label& label : labels) {
            if (label.outcome == Outcome::root) roots.insert(label.root);
        }
        return roots.size();
    }

    /// Where every path is accounted for, a short look in other ways stands in for the long search, unless it
    /// finds what they missed.
    bool confirms_the_paths() {
        const auto is_confirmed = [this] {
            return roots_of_paths_ == found() && table_.solution_sets().empty();
        };
        if (!is_confirmed()) return false;
        run_stages({[this] { sample_again(3); }, [this] { hunt_by_symmetry(*this, 1); },
                    [this] { hunt_at_landmarks(*this, 1); }, [this] { hunt_at_many_scales(*this, 1); }});
        if (!is_confirmed()) return false;
        has_confirmed_paths_ = true;
        judge_hard_cases();
        return has_confirmed_paths_ = is_confirmed();
    }

    void prove_if_easy() {
        if (!wants_minima() && is_easily_proved() && clock_.seconds() > closing_proof_seconds) try_proof(0);
    }

    /// That spares a long hunt for a root.
    void prove_that_conditions_leave_none() {
        if (found() == 0 && !problem().system().conditions.empty() && !wants_minima())
            try_proof(closing_proof_seconds);
    }

    void sample_until_few_are_new() {
        const std::size_t hunted = found();
        while (goes_on() && !has_sampled_enough()) sample_again(share_of_a_last_round());
        if (found() == hunted) return;
        hunt();
        change_tactics();
    }

    /// A proof finds what all the starts missed, and gets longer for as long as it does.
    void prove_to_close() {
        if (options_.prove) return;
        while_fruitful(INT_MAX, [this](int round) {
            const std::size_t known = found();
            return try_proof(std::ldexp(closing_proof_seconds, round)) && found() > known;
        });
    }

    /// While it keeps finding roots, the sampler is the cheapest way to them.
    void gather_easy_roots() {
        constexpr std::size_t plenty = 8;
        constexpr std::size_t most_left_waiting = 512;
        const Stop leaves_time_to_hunt = stop().within(stop().seconds_left() / 4);
        for (std::size_t known = 0; goes_on() && record_.tally.starts < 2 * starts_at_last_find_;) {
            if (leaves_time_to_hunt.due() && found() < known + plenty) break;
            // Until the table knows their curve or root, all such endpoints come back to the host.
            if (table_.postponed_count() > most_left_waiting) judge_hard_cases();
            known = found();
            sample_again();
            if (goes_on()) hunt_by_symmetry(*this, 1);
            report();
            // Once twice the starts add so few, what is left has small basins.
            if (found() < known + known / 8) permute_roots();
        }
        permute_roots();
    }

    void permute_roots() {
        if (!goes_on() || !is_all_complex(problem().system()) ||
            certified(table_.roots()).size() == permuted_)
            return;
        are_loops_exhausted_ = hunt_by_monodromy(*this, [&] {
            hunt_by_symmetry(*this, 1);
            on_find();
            report();
            return goes_on();
        });
        permuted_ = certified(table_.roots()).size();
    }

    /// Until now the sampler's were counted as stalled.
    void judge_hard_cases() {
        const std::size_t waiting = table_.postponed_count();
        const std::vector<Label> labels = table_.judge_postponed(
            is_complete() || has_confirmed_paths_ ? stop().within(seconds_for_needless_cases) : stop());
        for (const std::size_t position : std::exchange(postponed_samples_, {})) {
            if (position >= labels.size()) break;
            --record_.tally.outcomes[static_cast<std::size_t>(Outcome::stalled)];
            ++record_.tally.outcomes[static_cast<std::size_t>(labels[position].outcome)];
            table_.add_hits(labels[position], 1);
        }
        if (labels.size() < waiting && !is_complete()) {
            record_.notes.push_back(
                fmt::format("no time was left to judge {} of the starts, which ended where doubles show no "
                            "simple root. They "
                            "count as stalled, but may have reached a multiple root or a curve of solutions",
                            with_commas(waiting - labels.size())));
        }
        report();
    }

    void sample_and_note_hard_cases(std::uint64_t count) {
        std::size_t postponed = table_.postponed_count();
        sample(count);
        while (postponed < table_.postponed_count()) postponed_samples_.push_back(postponed++);
    }

    void sample_again(double share = 1) {
        sample_and_note_hard_cases(std::max<std::uint64_t>(
            static_cast<std::uint64_t>(share * static_cast<double>(record_.tally.starts)), 64));
    }

    std::uint64_t starts_for(double work, double least, double most) const {
        return std::bit_floor(
            static_cast<std::uint64_t>(std::clamp(work / iteration_work(problem()), least, most)));
    }

    bool has_passed_the_last_find() const { return record_.tally.starts >= 8 * starts_at_last_find_; }
    /// Roots that were hit only once or twice suggest others that were not hit at all (Good, 1953). But
    /// loops, and linear pieces, reach a root whatever its basin.
    bool suspects_more_roots() const {
        const auto is_rare = [](const Root& root) { return root.hits == 1 || root.hits == 2; };
        return !are_loops_exhausted_ && !are_pieces_exhausted_ &&
               std::ranges::any_of(table_.roots(), is_rare);
    }

    /// `effort` is 1 for what a CPU runs in any case.
    bool has_started(double effort) const {
        return record_.tally.starts >= starts_for(effort * least_cpu_work, 256, effort * 0x1p20);
    }

    /// The share of the sampler's time that has gone. A GPU's further starts are worth waiting for its
    /// compiler only where more roots are suspected.
    double time_spent_sampling() const {
        constexpr double seconds_on_suspicion = 4;
        constexpr double usual_seconds = 1;
        if (suspects_more_roots()) return compiled_seconds() / seconds_on_suspicion;
        return std::max(compiled_seconds() / usual_seconds, record_.tally.sweep_seconds / seconds_in_vain());
    }

    /// Of the starts so far. Doubling them could take twice the time that is meant.
    double share_of_a_last_round() const {
        const double spent = time_spent_sampling();
        if (!has_passed_the_last_find() || spent == 0 || options_.sampler == Sampler::grid) return 1;
        return std::clamp(1 / spent - 0.95, 0.05, 1.0);
    }

    bool has_sampled_enough() const {
        const Tally& tally = record_.tally;
        if (!has_passed_the_last_find()) return false;
        // Each endpoint on a curve costs the host microseconds, whatever the device.
        if (!table_.solution_sets().empty())
            return tally.starts >= starts_for(least_cpu_work / 50, 64, 1 << 16);
        if (time_spent_sampling() > 1) return true;
        const double effort = suspects_more_roots() ? 16 : 1;
        if (!has_started(effort)) return false;
        const DeviceInfo* const device = engine_.best_device();
        return device != nullptr &&
               (device->backend == Backend::cpu || has_started(effort * (device->slow_doubles ? 16 : 128)));
    }

    void hunt() {
        for (const Hunt next : hunts) {
            while_fruitful(most_rounds_of_a_hunt, [&](int round) {
                const std::size_t known = found();
                next(*this, 1 << round);
                report();
                if (found() > known) permute_roots();
                // Where roots abound, the sampler's compiled kernel finds them faster.
                return found() > known && (found() <= known + 64 || round < 2);
            });
        }
    }

    /// Where nearly all starts fail, more of the same would find little.
    void change_tactics() {
        if (!hardly_any_reached_a_root(record_.tally)) return;
        for (const auto tactic : {hunt_within_conditions, hunt_along_curves}) {
            if (goes_on()) tactic(*this);
            report();
        }
    }

    /// Keeps the proof only if it is complete. Returns whether more time could decide more.
    bool try_proof(double seconds) {
        if (!goes_on() || !table_.solution_sets().empty()) return false;
        if (is_easily_proved()) seconds = std::max(seconds, clock_.seconds());
        Proof proof = prove(
            engine_, table_, [&](const Proof&) { report(); }, stop().within(seconds));
        const bool cut_short = proof.cut_short;
        if (proof.complete) proof_ = std::move(proof);
        report();
        return cut_short;
    }

    void prove_as_asked() {
        const auto on_progress = [&](const Proof& proof) {
            proof_ = proof;
            report();
        };
        proof_ =
            prove(engine_, table_, on_progress, within_budget({.time_limit = options_.time_limit}, limit_));
        report();
    }

    bool is_easily_proved() const { return problem().unknown_count() <= most_unknowns_easily_proved; }
    bool wants_minima() const { return iteration_.method == Method::lm; }
    bool is_complete() const { return proof_ && proof_->complete; }
    bool is_finished() const override { return is_complete() || BoxSearch::is_finished(); }

    std::size_t found() const override {
        return table_.size() + table_.solution_sets().size() + (wants_minima() ? table_.minimum_count() : 0);
    }

    Ending why_it_ended() const {
        if (is_complete()) return Ending::finished;
        const Ending ended = ending(limit_);
        if (!proof_ || ended == Ending::table_full || ended == Ending::interrupted) return ended;
        return proof_->cut_short ? Ending::time_limit : Ending::finished;
    }

    /// Enough roots are a proof by themselves.
    void on_find() override {
        if (!bound_ || is_complete() || !bound_->is_reached()) return;
        proof_ = proof_by_count(table_);
        finish();
    }

    void show_progress() override {
        if (!progress_) return;
        Summary so_far = summary_of(table_, snapshot(), iteration_, {});
        so_far.proof = proof_;
        progress_(so_far);
    }

    const SolveProgress& progress_;
    Stop request_;  // The caller's.
    Stop limit_;    // With the budget, which the search shares with a proof.
    std::optional<Proof> proof_;
    std::vector<double> far_root_;
    double earlier_seconds_;
    std::optional<RootBound> bound_;
    std::vector<std::size_t> postponed_samples_;  // Among the table's postponed endpoints.
    std::size_t permuted_ = 0;  // The simple roots that were known when monodromy last gave up.
    bool are_loops_exhausted_ = false;
    bool are_pieces_exhausted_ = false;
    bool has_confirmed_paths_ = false;
    std::optional<std::size_t> roots_of_paths_;  // In the box, if a homotopy has accounted for all its paths.
};

}  // namespace

Summary solve(Engine& engine, RootTable& table, const Options& options, const SolveProgress& progress,
              const Stop& stop) {
    options.validate();
    return RootSearch(engine, table, options, progress, stop).search();
}

Summary solve(Engine& engine, const Problem& problem, const Options& options, const SolveProgress& progress,
              const Stop& stop) {
    RootTable table(problem, engine.threads());
    return solve(engine, table, options, progress, stop);
}

Summary prove_further(Engine& engine, RootTable& table, Options options, const Summary& earlier,
                      const SolveProgress& progress, const Stop& stop) {
    options.starts = 0;
    options.prove = true;
    options.time_limit = options.time_limit.value_or(HUGE_VAL);
    return RootSearch(engine, table, options, progress, stop, earlier).search();
}

Summary summarise(const RootTable& table, SearchRecord record, const Stop& stop) {
    Summary summary = summary_of(table, std::move(record), {}, stop);
    summary.conclusion = conclusion(summary, table, {});
    return summary;
}

}  // namespace rootsweep
