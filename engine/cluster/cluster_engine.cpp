#include "cluster/cluster_engine.hpp"

#include <atomic>

#include "cluster/dealer.hpp"

namespace rootsweep::cluster {
namespace {

constexpr std::uint64_t fewest_starts_to_deal = 1024;

/// The crew does one job at a time. A call from another thread, or from within a sink, goes without it.
class Turn {
public:
    explicit Turn(std::atomic<bool>& taken) : taken_(taken), granted_(!taken.exchange(true)) {}
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn() {
        if (granted_) taken_ = false;
    }

    bool granted() const { return granted_; }

private:
    std::atomic<bool>& taken_;
    bool granted_;
};

class ClusterEngine final : public Engine {
public:
    ClusterEngine(Crew& crew, Engine& local, std::vector<std::string> notes)
        : crew_(crew), local_(local), notes_(std::move(notes)) {}

    Preparation prepare(const Problem& problem, const Job& job, const Stop& stop) override {
        const Turn turn(crew_taken_);
        if (!turn.granted() || !is_new_kernel(problem, job)) return local_.prepare(problem, job, stop);
        const Stopwatch clock;
        crew_.begin_job();
        for (std::size_t rank = 1; rank < crew_.size(); ++rank) {
            crew_.brief(rank, problem, job);
            crew_[rank].channel->send(Writer(Order::prepare).take());
        }
        Preparation preparation = local_.prepare(problem, job, stop);
        for (std::size_t rank = 1; rank < crew_.size(); ++rank) crew_.wait(rank, stop);
        preparation.compile_seconds = clock.seconds();
        return preparation;
    }

    std::uint64_t run(const Problem& problem, const Job& job, IndexRange range, const LaunchSink& sink,
                      const Stop& stop) override {
        const Turn turn(crew_taken_);
        if (!turn.granted() || range.count < fewest_starts_to_deal || crew_.size() == 1) {
            const std::uint64_t done = local_.run(problem, job, range, sink, stop);
            if (turn.granted()) crew_[0].starts += done;
            return done;
        }
        is_new_kernel(problem, job);
        return deal(crew_, problem, job, range, sink, stop);
    }

    Device& device() override { return local_.device(); }
    const std::vector<std::string>& notes() const override { return notes_; }
    int threads() const override { return local_.threads(); }

private:
    /// If so, the ranks' speeds are forgotten.
    bool is_new_kernel(const Problem& problem, const Job& job) {
        if (system_ == problem.identity() && iteration_ == job.iteration) return false;
        system_ = problem.identity();
        iteration_ = job.iteration;
        for (std::size_t rank = 0; rank < crew_.size(); ++rank) crew_[rank].speed = 0;
        return true;
    }

    Crew& crew_;
    Engine& local_;
    std::vector<std::string> notes_;
    std::atomic<bool> crew_taken_ = false;
    std::shared_ptr<const void> system_;
    Iteration iteration_;
};

}  // namespace

std::unique_ptr<Engine> make_cluster_engine(Crew& crew, Engine& local, std::vector<std::string> notes) {
    return std::make_unique<ClusterEngine>(crew, local, std::move(notes));
}

}  // namespace rootsweep::cluster
