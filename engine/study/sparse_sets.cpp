#include "study/sparse_sets.hpp"

#include <atomic>

#include "base/errors.hpp"
#include "base/parallel.hpp"
#include "kernel/sparse/layout.hpp"
#include "roots/sparse/smooth_starts.hpp"
#include "roots/sparse/sparse_newton.hpp"
#include "roots/sparse/sparse_sweep.hpp"
#include "study/point_judge.hpp"

namespace rootsweep {
namespace {

/// After a set's only solve, no other root will be compared with its root. The boxes are four fifths of its
/// memory, and new pages for them would set the pace.
void drop_boxes(PointResult& result) {
    for (PointRoot& root : result.roots) {
        root.enclosure = Box();
        root.unique_in = Box();
    }
}

/// Starts are numbered on from member to member.
class SparseSets {
public:
    SparseSets(const Problem& problem, const Iteration& iteration, const PointSearch::Pass& pass,
               const ParameterSets& sets, std::span<const std::size_t> members,
               std::span<PointResult> results, int threads, const Stop& stop)
        : problem_(problem),
          iteration_(iteration),
          pass_(pass),
          sets_(sets),
          members_(members),
          results_(results),
          stop_(stop),
          workers_(thread_count(threads)) {
        if (pass.starts.kind != Starts::Kind::given)
            smooth_.emplace(with_ranges_around(problem, {starting_guess(problem)}, 4));
    }

    std::size_t run_on_host() {
        finish({0, start_count()}, [&](Worker& worker, std::uint64_t start) { solve(worker, start); });
        return done_ / each_;
    }

    std::size_t run_in_kernel(Engine& engine) try {
        constexpr std::size_t most_values = 1 << 22;
        const std::size_t width = problem_.parameters().size() + (pass_.starts.stride == 0 ? 1 : size_);
        const std::uint64_t most = std::max<std::size_t>(most_values / width, 1);
        while (done_ < start_count() && !stop_.due())
            run_piece(engine, {done_, std::min(most, start_count() - done_)});
        return done_ / each_;
    } catch (const Cancelled&) {
        return done_ / each_;
    }

private:
    struct Worker {
        PointJudge judge;
        std::optional<SparseNewton> solver;  // Most threads that follow a kernel need none.

        explicit Worker(const SparseSets& all)
            : judge(all.problem_, all.sets_, all.pass_.ignore_box, all.stop_) {}
    };

    std::uint64_t start_count() const { return members_.size() * each_; }
    std::size_t set_of(std::uint64_t start) const { return members_[start / each_]; }
    bool is_guess(std::uint64_t start) const { return !smooth_ || start % each_ == 0; }

    void append_parameters(std::vector<double>& values, std::uint64_t start) const {
        const std::span<const double> own = problem_.parameter_values();
        const auto point = values.insert(values.end(), own.begin(), own.end());
        for (std::size_t k = 0; k < sets_.varied.size(); ++k)
            point[sets_.varied[k]] = sets_[set_of(start)][k];
    }

    std::vector<double> point_of(std::uint64_t start, std::span<const double> parameters) const {
        if (smooth_)
            return is_guess(start) ? starting_point(problem_, parameters)
                                   : smooth_->draw(pass_.starts.seed * each_ + start % each_);
        const std::span<const double> given =
            pass_.starts.given.subspan(start * pass_.starts.stride * size_, size_);
        return {given.begin(), given.end()};
    }

    void solve(Worker& worker, std::uint64_t start) const {
        if (!worker.solver) worker.solver.emplace(problem_, iteration_, stop_);
        std::vector<double> parameters;
        append_parameters(parameters, start);
        worker.solver->set_parameters(parameters);
        std::vector<double> x = point_of(start, parameters);
        Fate fate{.outcome = is_guess(start) ? worker.solver->from_guess(x) : worker.solver->from_start(x)};
        worker.judge.absorb(x, {&fate, 1});
    }

    void take_from_kernel(Worker& worker, std::uint64_t start, Fate fate,
                          std::span<const double> endpoint) const {
        // The host searches for pivots, and has more ways from a guess.
        if (fate.outcome == Outcome::singular || (fate.outcome != Outcome::root && is_guess(start)))
            return solve(worker, start);
        const std::span<const double> x = endpoint.first(size_);
        if (fate.root == kernel::certified_root &&
            worker.judge.absorb_certified(
                {x, endpoint.subspan(size_, size_), endpoint.subspan(2 * size_, size_), endpoint.back()}))
            return;
        worker.judge.absorb(x, {&fate, 1});
    }

    /// Calls `body(worker, start)` with the start's set selected. Each set's starts come in their order.
    template <class Body>
    void finish(IndexRange starts, const Body& body) {
        if (starts.count == 0 || starts.first != done_) return;
        const std::uint64_t first = starts.first / each_;
        const std::size_t count = (starts.end() - 1) / each_ + 1 - first;
        // Threads that took one set at a time from a GPU would mostly wait for the counter.
        const std::size_t run = std::clamp<std::size_t>(count / (8 * workers_.size()), 1, 32);
        std::vector<std::uint64_t> unfinished(workers_.size(), starts.end());
        std::atomic<std::size_t> next = 0;
        const auto work = [&](std::size_t thread) {
            std::unique_ptr<Worker>& worker = workers_[thread];
            for (std::size_t k = 0; (k = next.fetch_add(run)) < count;) {
                if (!worker) worker = std::make_unique<Worker>(*this);
                const std::uint64_t end = std::min((first + k + run) * each_, starts.end());
                for (std::uint64_t start = std::max((first + k) * each_, starts.first); start < end;
                     ++start) {
                    PointResult& result = results_[set_of(start)];
                    // Selecting makes the judge forget its pivots, so it cannot matter where a launch ends.
                    worker->judge.select(set_of(start), result);
                    body(*worker, start);
                    if (pass_.ignore_box && each_ == 1) drop_boxes(result);
                    if (stop_.due()) return void(unfinished[thread] = start);
                }
            }
        };
        parallel_for(std::min(count, workers_.size()), static_cast<int>(workers_.size()), work);
        done_ = std::ranges::min(unfinished);
    }

    void run_piece(Engine& engine, IndexRange piece) {
        std::vector<double> parameters;
        for (std::uint64_t start = piece.first; start < piece.end(); ++start)
            append_parameters(parameters, start);
        const std::size_t width = problem_.parameters().size();
        Starts starts = pass_.starts;
        std::vector<double> drawn(smooth_ ? piece.count * size_ : 0);
        if (smooth_) {
            parallel_for(piece.count, static_cast<int>(workers_.size()), [&](std::size_t k) {
                std::ranges::copy(point_of(piece.first + k, std::span(parameters).subspan(k * width, width)),
                                  &drawn[k * size_]);
            });
            starts = Starts::listed(drawn);
        } else {
            starts.given = starts.given.subspan(piece.first * starts.stride * size_);
        }
        Job job = sparse_job(iteration_, std::move(starts), {.certifies = true, .varied = sets_.varied});
        job.points = {parameters};
        const std::size_t length = kernel::certificate_size(problem_.unknown_count());
        const auto take = [&](const LaunchResult& launch) {
            const std::uint64_t first = piece.first + launch.range.first;
            finish({first, launch.range.count}, [&](Worker& worker, std::uint64_t start) {
                take_from_kernel(worker, start, launch.fates[start - first],
                                 launch.endpoints.subspan((start - first) * length, length));
            });
        };
        engine.run(problem_, job, {0, piece.count}, take, stop_);
    }

    const Problem& problem_;
    const Iteration& iteration_;
    const PointSearch::Pass& pass_;
    const ParameterSets& sets_;
    std::span<const std::size_t> members_;
    std::span<PointResult> results_;
    const Stop& stop_;
    std::size_t size_ = problem_.unknown_count();
    std::uint64_t each_ = pass_.starts_per_set;
    std::optional<SmoothStarts> smooth_;
    std::vector<std::unique_ptr<Worker>> workers_;
    std::uint64_t done_ = 0;  // All starts before this one are in the results.
};

}  // namespace

std::size_t solve_sparse_sets(Engine& engine, const Problem& problem, const Iteration& iteration,
                              const PointSearch::Pass& pass, const ParameterSets& sets,
                              std::span<const std::size_t> members, std::span<PointResult> results,
                              const Stop& stop) {
    SparseSets work(problem, iteration, pass, sets, members, results, engine.threads(), stop);
    Engine* const chosen =
        engine_for_sparse(engine, problem, std::max(sets.count, sets.study_size) * pass.starts_per_set);
    return chosen != nullptr ? work.run_in_kernel(*chosen) : work.run_on_host();
}

}  // namespace rootsweep
