#include "cluster/cluster_engine.hpp"

#include <thread>

#include "cluster/dealer.hpp"
#include "cluster/share.hpp"

namespace rootsweep::cluster {
namespace {

constexpr std::uint64_t fewest_starts_to_deal = 1024;
/// With fewer, the ranks do better to share each set's starts.
constexpr std::size_t fewest_sets_a_rank = 4;

/// The crew does one job at a time, for the one thread that may call MPI. A call from another thread, or from
/// within a sink, goes without it.
class Turn {
public:
    struct Gate {
        std::thread::id thread = std::this_thread::get_id();
        bool is_taken = false;
    };

    explicit Turn(Gate& gate)
        : gate_(gate), granted_(gate.thread == std::this_thread::get_id() && !gate.is_taken) {
        if (granted_) gate_.is_taken = true;
    }
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn() {
        if (granted_) gate_.is_taken = false;
    }

    bool granted() const { return granted_; }

private:
    Gate& gate_;
    bool granted_;
};

class ClusterEngine final : public Engine, public SetSharer {
public:
    ClusterEngine(Crew& crew, Engine& local) : crew_(crew), local_(local) {}

    Preparation prepare(const Problem& problem, const Job& job, const Stop& stop) override {
        const Turn turn(gate_);
        if (!turn.granted() || is_dealt_with_its_data(problem) || !is_new_kernel(problem, job.iteration))
            return local_.prepare(problem, job, stop);
        const Stopwatch clock;
        crew_.begin_job();
        for (std::size_t rank = 1; rank < crew_.size(); ++rank) {
            crew_.brief(rank, problem, &job);
            crew_[rank].channel->send(Writer(Order::prepare).take());
        }
        Preparation preparation = local_.prepare(problem, job, stop);
        for (std::size_t rank = 1; rank < crew_.size(); ++rank) crew_.wait(rank, stop);
        preparation.compile_seconds = clock.seconds();
        return preparation;
    }

    std::uint64_t run(const Problem& problem, const Job& job, IndexRange range, const LaunchSink& sink,
                      const Stop& stop) override {
        const Turn turn(gate_);
        const std::uint64_t fewest =
            has_dear_starts(problem) ? fewest_sets_a_rank * crew_.size() : fewest_starts_to_deal;
        if (!turn.granted() || range.count < fewest || crew_.size() == 1) {
            const std::uint64_t done = local_.run(problem, job, range, sink, stop);
            if (turn.granted()) crew_[0].starts += done;
            return done;
        }
        is_new_kernel(problem, job.iteration);
        return deal_starts(crew_, problem, job, range, sink, stop);
    }

    std::optional<std::size_t> share(const Problem& problem, const SetWork& work,
                                     std::span<PointResult> results,
                                     const std::function<void(std::size_t)>& progress,
                                     const Stop& stop) override {
        const Turn turn(gate_);
        if (!turn.granted() || crew_.size() == 1 || work.sets.count < fewest_sets_a_rank * crew_.size())
            return std::nullopt;
        is_new_kernel(problem, work.options.iteration);
        return deal_sets(crew_, problem, work, results, progress, stop);
    }

    Device& device() override { return local_.device(); }
    const DeviceInfo& info() override { return local_.info(); }
    const std::vector<std::string>& notes() const override { return crew_.notes().all(); }
    void add_note(const std::string& text) override { crew_.notes().add(text); }
    int threads() const override { return local_.threads(); }

private:
    /// If so, the ranks' speeds are forgotten.
    bool is_new_kernel(const Problem& problem, const Iteration& iteration) {
        if (system_ == problem.identity() && iteration_ == iteration) return false;
        system_ = problem.identity();
        iteration_ = iteration;
        for (std::size_t rank = 0; rank < crew_.size(); ++rank)
            crew_[rank].starts_a_second = crew_[rank].sets_a_second = 0;
        return true;
    }

    Crew& crew_;
    Engine& local_;
    Turn::Gate gate_;
    std::shared_ptr<const void> system_;
    Iteration iteration_;
};

}  // namespace

std::unique_ptr<Engine> make_cluster_engine(Crew& crew, Engine& local) {
    return std::make_unique<ClusterEngine>(crew, local);
}

}  // namespace rootsweep::cluster
