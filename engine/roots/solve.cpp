#include "roots/solve.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "base/errors.hpp"
#include "base/interruption.hpp"
#include "base/pacer.hpp"
#include "model/analytic.hpp"
#include "roots/conclusion.hpp"
#include "roots/hunts/hunts.hpp"
#include "roots/hunts/monodromy.hpp"
#include "roots/hunts/pilot.hpp"
#include "roots/minima/minima.hpp"
#include "roots/proof/bezout.hpp"

namespace rootsweep {
namespace {

/// The promise is 30 s, which leaves time to sort and print.
constexpr double default_seconds = 28;
constexpr double seconds_between_reports = 0.25;

// Proofs that nobody asked for: one to end an easy search at once, and one to find what all the starts
// missed.
constexpr double quick_proof_seconds = 0.05;
constexpr double closing_proof_seconds = 0.3;
/// With so few, a proof nearly always ends, in a time that grows with the roots and the terms as the search's
/// does. So it may take as long as the search has so far.
constexpr int most_unknowns_easily_proved = 3;

// In starts times `iteration_work`. The second takes a CPU core about a third of a second.
constexpr double first_round_work = 2e6;
constexpr double least_cpu_work = 1.5e8;

constexpr int most_effort = 256;
constexpr std::array<Hunt, 10> hunts{
    hunt_at_landmarks,   hunt_at_many_scales, hunt_near_misses, hunt_along_switching_surfaces,
    hunt_near_poles,     hunt_sign_changes,   hunt_near_roots,  hunt_by_deflation,
    hunt_beyond_doubles, hunt_by_symmetry};

void read_table(const RootTable& table, const Iteration& iteration, Summary& summary) {
    const Problem& problem = table.problem();
    summary.roots = table.roots();
    summary.solution_sets = table.solution_sets();
    if (problem.equation_count() > problem.unknown_count() || iteration.method == Method::lm) {
        summary.minima = table.minima();
    }
    if (const auto count = std::ranges::count_if(summary.roots, &Root::undecided_edge); count > 0) {
        summary.notes.push_back(fmt::format(
            "{} unverified: no precision could tell {} from an edge of the box or of a condition, nor is it "
            "shown to lie exactly on it",
            count == 1 ? "1 root is" : fmt::format("{} roots are", count), count == 1 ? "it" : "each"));
    }
    summary.uniform_starts = summary.tally.starts;
}

class Search {
public:
    Search(Engine& engine, RootTable& table, const Options& options, const SolveProgress& progress,
           const Stop& stop)
        : engine_(engine),
          table_(table),
          options_(options),
          progress_(progress),
          stop_(options.starts && !options.time_limit
                    ? stop
                    : stop.within(options.time_limit.value_or(default_seconds))),
          // A proof finds the remaining roots by itself, so it gets most of the time.
          search_stop_(options.prove && !options.starts ? stop_.within(stop_.seconds_left() / 4) : stop_),
          iteration_(options.iteration) {}

    Summary run_after(const Summary& earlier) {
        summary_ = earlier;
        summary_.conclusion.clear();
        Summary summary = run();
        summary.total_seconds += earlier.total_seconds;
        return summary;
    }

    Summary run() {
        std::optional<Explorer> explorer;
        try {
            const Interruptible interruptible(search_stop_);
            if (options_.starts) {
                sample(*options_.starts);
            } else {
                adapt(explorer.emplace(engine_, table_, options_, search_stop_));
            }
        } catch (const Cancelled&) {
            // A stop during a compile is a stop like any other.
        }
        if (explorer) {
            judge_hard_cases();
            summary_.aimed_starts = explorer->starts();
            summary_.tally.compile_seconds += explorer->compile_seconds();
        }
        if (options_.prove && !summary_.complete()) prove_as_asked();
        summary_.ending = ending();
        Summary summary = snapshot();
        summary.conclusion = conclusion(summary, table_, iteration_);
        summary.total_seconds = clock_.seconds();
        return summary;
    }

private:
    void adapt(Explorer& explorer) {
        table_.postpone_hard_cases();
        if (iteration_.method == Method::automatic) iteration_ = choose_iteration(explorer, iteration_);
        sample(starts_for(first_round_work, 64, 1 << 14));
        // A proof says nothing of least-squares minima.
        if (!wants_minima()) {
            try_proof(quick_proof_seconds);
            bezout_.emplace(table_);
        }
        if (goes_on()) hunt_piece_by_piece(explorer);
        report();
        gather_easy_roots(explorer);
        judge_hard_cases();
        if (!wants_minima() && is_easily_proved() && clock_.seconds() > closing_proof_seconds) try_proof(0);
        hunt(explorer);
        // A proof that there is no root spares a long hunt for one.
        if (found() == 0 && !table_.problem().system().conditions.empty() && !wants_minima())
            try_proof(closing_proof_seconds);
        change_tactics(explorer);
        const std::size_t hunted = found();
        while (goes_on() && !has_sampled_enough()) sample_again(share_of_a_last_round());
        if (found() > hunted) hunt(explorer);
        if (found() > hunted) change_tactics(explorer);
        for (double seconds = closing_proof_seconds; goes_on() && !options_.prove; seconds *= 2) {
            const std::size_t known = found();
            if (!try_proof(seconds) || found() == known) break;
        }
    }

    /// While it keeps finding roots, the sampler is the cheapest way to them.
    void gather_easy_roots(Explorer& explorer) {
        constexpr std::size_t plenty = 8;
        constexpr std::size_t most_left_waiting = 512;
        const Stop leaves_time_to_hunt = search_stop_.within(search_stop_.seconds_left() / 4);
        for (std::size_t known = 0; goes_on() && summary_.tally.starts < 2 * starts_at_last_find_;) {
            if (leaves_time_to_hunt.due() && found() < known + plenty) break;
            // Until the table knows their curve or root, all such endpoints come back to the host.
            if (table_.postponed_count() > most_left_waiting) judge_hard_cases();
            known = found();
            sample_again();
            if (goes_on()) hunt_by_symmetry(explorer, 1);
            report();
            // Once twice the starts add so few, what is left has small basins.
            if (found() < known + known / 8) permute_roots(explorer);
        }
        permute_roots(explorer);
    }

    void permute_roots(Explorer& explorer) {
        if (!goes_on() || !is_all_complex(table_.problem().system()) ||
            certified(table_.roots()).size() == permuted_)
            return;
        are_loops_exhausted_ = hunt_by_monodromy(explorer, [&] {
            hunt_by_symmetry(explorer, 1);
            check_bezouts_bound();
            report();
            return goes_on();
        });
        permuted_ = certified(table_.roots()).size();
    }

    /// Until now the sampler's were counted as stalled.
    void judge_hard_cases() {
        const std::size_t waiting = table_.postponed_count();
        const std::vector<Label> labels = table_.judge_postponed(search_stop_);
        for (const std::size_t position : std::exchange(postponed_samples_, {})) {
            if (position >= labels.size()) break;
            --summary_.tally.outcomes[static_cast<std::size_t>(Outcome::stalled)];
            ++summary_.tally.outcomes[static_cast<std::size_t>(labels[position].outcome)];
            table_.add_hits(labels[position], 1);
        }
        if (labels.size() < waiting && !summary_.complete()) {
            summary_.notes.push_back(
                fmt::format("no time was left to judge {} of the starts, which ended where doubles show no "
                            "simple root. They "
                            "count as stalled, but may have reached a multiple root or a curve of solutions",
                            with_commas(waiting - labels.size())));
        }
        report();
    }

    /// Runs the next `count` starts of the sampler.
    void sample(std::uint64_t count) {
        if (count == 0) return;
        const Tally before = summary_.tally;
        // A grid cannot be continued, so each round has a finer one.
        const std::uint64_t first = options_.sampler == Sampler::grid ? 0 : before.starts;
        const Starts starts =
            Starts::sampled(options_.sampler, search_box(table_.problem()), options_.seed, count);
        Tally earlier = before;
        // A given number of starts gives one result, so it waits for the one kernel.
        const bool may_stand_in = !options_.starts;
        if (before.starts == 0 || stands_in_) {
            const Job job{
                .iteration = iteration_, .starts = starts, .labels = true, .may_stand_in = may_stand_in};
            const Preparation preparation = engine_.prepare(table_.problem(), job, search_stop_);
            earlier.compile_seconds += preparation.compile_seconds;
            stands_in_ = preparation.stands_in;
            if (!stands_in_) {
                stand_in_seconds_ = before.sweep_seconds;
                summary_.notes.insert(summary_.notes.end(), preparation.notes.begin(),
                                      preparation.notes.end());
            }
        }
        const auto count_so_far = [&](const Tally& tally) {
            summary_.tally = earlier;
            summary_.tally += tally;
            report();
        };
        std::size_t postponed = table_.postponed_count();
        count_so_far(sweep(engine_, table_, {iteration_, starts, {first, count}, true, may_stand_in},
                           {count_so_far}, search_stop_.until(all_found_.get_token())));
        while (postponed < table_.postponed_count()) postponed_samples_.push_back(postponed++);
    }

    void sample_again(double share = 1) {
        sample(std::max<std::uint64_t>(
            static_cast<std::uint64_t>(share * static_cast<double>(summary_.tally.starts)), 64));
    }

    std::uint64_t starts_for(double work, double least, double most) const {
        return std::bit_floor(
            static_cast<std::uint64_t>(std::clamp(work / iteration_work(table_.problem()), least, most)));
    }

    bool has_passed_the_last_find() const { return summary_.tally.starts >= 8 * starts_at_last_find_; }
    double compiled_seconds() const {
        return stands_in_ ? 0 : summary_.tally.sweep_seconds - stand_in_seconds_;
    }

    /// Roots that were hit only once or twice suggest others that were not hit at all (Good, 1953). But loops
    /// reach a root whatever its basin.
    bool suspects_more_roots() const {
        const auto is_rare = [](const Root& root) { return root.hits == 1 || root.hits == 2; };
        return !are_loops_exhausted_ && std::ranges::any_of(table_.roots(), is_rare);
    }
    static double seconds_for_sampling(bool suspects_more) { return suspects_more ? 4 : 1; }

    /// Of the starts so far. Doubling them could take twice the time that is meant.
    double share_of_a_last_round() const {
        if (!has_passed_the_last_find() || compiled_seconds() == 0 || options_.sampler == Sampler::grid)
            return 1;
        return std::clamp(seconds_for_sampling(suspects_more_roots()) / compiled_seconds() - 0.95, 0.05, 1.0);
    }

    bool has_sampled_enough() const {
        const Tally& tally = summary_.tally;
        if (!has_passed_the_last_find()) return false;
        // Each endpoint on a curve costs the host microseconds, whatever the device.
        if (!table_.solution_sets().empty())
            return tally.starts >= starts_for(least_cpu_work / 50, 64, 1 << 16);
        const bool suspects_more = suspects_more_roots();
        if (compiled_seconds() > seconds_for_sampling(suspects_more)) return true;
        const DeviceInfo& device = engine_.device().info();
        const double speed = device.backend == Backend::cpu ? 1 : device.slow_doubles ? 16 : 128;
        const double effort = speed * (suspects_more ? 16 : 1);
        return tally.starts >= starts_for(effort * least_cpu_work, 256, effort * 0x1p20);
    }

    /// Each hunt is repeated with twice the effort for as long as it finds something.
    void hunt(Explorer& explorer) {
        for (const Hunt next : hunts) {
            for (int effort = 1; effort <= most_effort && goes_on(); effort *= 2) {
                const std::size_t known = found();
                next(explorer, effort);
                report();
                if (found() > known) permute_roots(explorer);
                // Where roots abound, the sampler's compiled kernel finds them faster.
                if (found() == known || (found() > known + 64 && effort >= 4)) break;
            }
        }
    }

    /// Where nearly all starts fail, more of the same would find little.
    void change_tactics(Explorer& explorer) {
        if (!hardly_any_reached_a_root(summary_.tally)) return;
        for (const auto tactic : {hunt_within_conditions, hunt_along_curves}) {
            if (goes_on()) tactic(explorer);
            report();
        }
    }

    /// Keeps the proof only if it is complete. Returns whether more time could decide more.
    bool try_proof(double seconds) {
        if (!goes_on() || !table_.solution_sets().empty()) return false;
        if (is_easily_proved()) seconds = std::max(seconds, clock_.seconds());
        Proof proof = prove(
            engine_, table_, [&](const Proof&) { report(); }, search_stop_.within(seconds));
        const bool cut_short = proof.cut_short;
        if (proof.complete) summary_.proof = std::move(proof);
        report();
        return cut_short;
    }

    void prove_as_asked() {
        const auto on_progress = [&](const Proof& proof) {
            summary_.proof = proof;
            report();
        };
        summary_.proof =
            prove(engine_, table_, on_progress, options_.time_limit ? stop_ : stop_.within(default_seconds));
        note_discoveries();
    }

    bool is_easily_proved() const { return table_.problem().unknown_count() <= most_unknowns_easily_proved; }
    bool wants_minima() const { return iteration_.method == Method::lm; }
    bool goes_on() const { return !search_stop_.due() && !table_.full() && !summary_.complete(); }
    std::size_t found() const {
        return table_.root_count() + table_.solution_sets().size() +
               (wants_minima() ? table_.minima().size() : 0);
    }

    Ending ending() const {
        if (summary_.complete()) return Ending::finished;
        if (table_.full()) return Ending::table_full;
        if (stop_.requested()) return Ending::interrupted;
        const bool all_ran = options_.starts == summary_.tally.starts;
        const bool ran_out = summary_.proof ? summary_.proof->cut_short : stop_.due() && !all_ran;
        return ran_out ? Ending::time_limit : Ending::finished;
    }

    void check_bezouts_bound() {
        if (!bezout_ || summary_.complete() || !bezout_->is_reached()) return;
        summary_.proof = proof_by_count();
        all_found_.request_stop();
    }

    void note_discoveries() {
        constexpr double least_growth = 1.05;  // Keeps the record short.
        std::vector<Discovery>& record = summary_.discoveries;
        const Discovery now{summary_.tally.starts, table_.root_count()};
        if (const std::size_t count = found(); count > found_so_far_) {
            found_so_far_ = count;
            check_bezouts_bound();
            starts_at_last_find_ = now.starts;
        }
        if (now.starts == 0) return;
        const std::size_t size = record.size();
        const bool is_close = size >= 2 && static_cast<double>(now.starts) <
                                               least_growth * static_cast<double>(record[size - 2].starts);
        if (is_close || (size > 0 && record.back().starts == now.starts)) record.pop_back();
        record.push_back(now);
    }

    Summary snapshot() const {
        Summary summary = summary_;
        read_table(table_, iteration_, summary);
        summary.backend = engine_.device().info().backend;
        summary.total_seconds = clock_.seconds();
        return summary;
    }

    void report() {
        note_discoveries();
        if (!progress_) return;
        const Interruptible unhurried({});
        pacer_.when_due([&] { progress_(snapshot()); });
    }

    Stopwatch clock_;
    Engine& engine_;
    RootTable& table_;
    const Options& options_;
    const SolveProgress& progress_;
    Stop stop_;
    Stop search_stop_;
    Iteration iteration_;
    Summary summary_;
    std::optional<BezoutBound> bezout_;
    std::stop_source all_found_;
    std::vector<std::size_t> postponed_samples_;  // Among the table's postponed endpoints.
    bool stands_in_ = false;
    double stand_in_seconds_ = 0;
    std::size_t found_so_far_ = 0;
    std::size_t permuted_ = 0;  // The simple roots that were known when monodromy last gave up.
    bool are_loops_exhausted_ = false;
    std::uint64_t starts_at_last_find_ = 0;
    Pacer pacer_{seconds_between_reports, seconds_between_reports};
};

}  // namespace

Summary solve(Engine& engine, RootTable& table, const Options& options, const SolveProgress& progress,
              const Stop& stop) {
    options.validate();
    if (table.minimum_table() != nullptr) return find_minima(engine, table, options, progress, stop);
    return Search(engine, table, options, progress, stop).run();
}

Summary solve(Engine& engine, const Problem& problem, const Options& options, const SolveProgress& progress,
              const Stop& stop) {
    RootTable table(problem, engine.threads());
    return solve(engine, table, options, progress, stop);
}

Summary prove_further(Engine& engine, RootTable& table, Options options, const Summary& earlier,
                      const SolveProgress& progress, const Stop& stop) {
    if (table.minimum_table() != nullptr) throw InputError("there is no proof for minima");
    options.starts = 0;
    options.prove = true;
    options.time_limit = options.time_limit.value_or(HUGE_VAL);
    return Search(engine, table, options, progress, stop).run_after(earlier);
}

Summary summarise(Engine& engine, const RootTable& table, const Tally& tally, Ending ending) {
    Summary summary{.tally = tally,
                    .ending = table.full() ? Ending::table_full : ending,
                    .backend = engine.device().info().backend,
                    .total_seconds = tally.compile_seconds + tally.sweep_seconds};
    read_table(table, {}, summary);
    summary.discoveries = {{tally.starts, summary.roots.size()}};
    summary.conclusion = table.minimum_table() != nullptr
                             ? "Each root here is a minimum that the picture's starts reach, and its "
                               "residual the value. 'solve' searches the box and tests them."
                             : conclusion(summary, table, {});
    return summary;
}

}  // namespace rootsweep
