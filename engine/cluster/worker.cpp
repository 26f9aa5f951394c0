#include "cluster/worker.hpp"

#include <deque>
#include <future>

#include "base/errors.hpp"
#include "cluster/share.hpp"
#include "cluster/wire.hpp"
#include "study/batch.hpp"
#include "study/set_sharer.hpp"

namespace rootsweep::cluster {
namespace {

Order order_of(const Bytes& message) {
    return static_cast<Order>(message.front());
}

std::vector<PointResult> carry_out(const SetWork& work, Engine& engine, const Problem& problem,
                                   const Stop& stop) {
    if (!work.effort)
        return solve_batch_from_guesses(engine, problem, work.options, work.sets, work.guesses, stop);
    std::vector<PointResult> results(work.sets.count);
    PointSearch(engine, problem, work.options, work.sets, results, stop).sample(*work.effort);
    return results;
}

class Worker {
public:
    Worker(Channel& channel, const std::string& host, const EngineSource& open)
        : channel_(channel), host_(host), open_(open) {}

    void serve() {
        for (Reader order = next_order(); !quitting_; order = next_order()) {
            try {
                if (!failed_) obey(order);
            } catch (const std::exception& error) {
                const bool is_bad_input = dynamic_cast<const InputError*>(&error) != nullptr;
                answer(Answer::failed, is_bad_input, host_, std::string(error.what()));
                failed_ = !is_bad_input;
            }
        }
        answer(Answer::left);
    }

private:
    /// True if the work in hand is no longer wanted.
    bool read_mail() {
        bool cancelled = false;
        while (std::optional<Bytes> message = channel_.try_receive()) {
            const Order order = order_of(*message);
            quitting_ = quitting_ || order == Order::quit;
            if (order == Order::cancel || order == Order::quit) {
                std::erase_if(inbox_, [](const Bytes& waiting) {
                    const Order kind = order_of(waiting);
                    return kind == Order::run || kind == Order::search || kind == Order::prepare;
                });
                cancelled = true;
            }
            inbox_.push_back(std::move(*message));
        }
        return cancelled;
    }

    Reader next_order() {
        read_mail();
        for (Backoff backoff; inbox_.empty(); read_mail()) backoff.pause();
        Reader order(std::move(inbox_.front()));
        inbox_.pop_front();
        return order;
    }

    template <class... Values>
    void answer(Answer kind, const Values&... values) {
        channel_.send(Writer(kind, serial_, values...).take());
    }

    void obey(Reader& order) {
        switch (order.next<Order>()) {
            case Order::open:
                return open(order.next<DeviceChoice>());
            case Order::system:
                problem_.emplace(order.next<System>());
                return;
            case Order::data:
                problem_ = problem_->with_data(
                    data_message_.emplace(std::move(order)).next<std::shared_ptr<const Data>>());
                return;
            case Order::begin:
                order.get(serial_);
                problem_ = problem_->with_parameters(order.next<std::vector<Number>>());
                return;
            case Order::job:
                job_ = job_message_.emplace(std::move(order)).next<Job>();
                return;
            case Order::search:
                return search(order.next<SetWork>());
            case Order::prepare:
                engine_->prepare(*problem_, job_, {});
                return answer(Answer::prepared);
            case Order::run:
                return run(order.next<Share>());
            default:
                return;
        }
    }

    void open(const DeviceChoice& choice) {
        engine_ = &open_(choice);
        answer(Answer::opened, host_, engine_->device().info().name, engine_->notes());
    }

    void finish(const Stopwatch& clock) {
        answer(Answer::finished, clock.seconds(), engine_->device().info().name, engine_->notes());
    }

    /// On another thread, since one set can take seconds and this one must hear of a stop.
    void search(const SetWork& work) {
        const Stopwatch clock;
        std::stop_source cancel;
        auto results = std::async(std::launch::async, [&] {
            return carry_out(work, *engine_, *problem_, Stop(cancel.get_token()));
        });
        while (results.wait_for(std::chrono::milliseconds(5)) != std::future_status::ready) {
            if (read_mail()) cancel.request_stop();
        }
        if (cancel.stop_requested()) return;
        answer(Answer::part, results.get());
        finish(clock);
    }

    void run(const Share& share) {
        const Problem problem = share.data ? problem_->with_data(share.data) : *problem_;
        engine_->prepare(problem, job_, {});  // Compiling must not count against this rank's speed.
        const Stopwatch clock;
        std::stop_source cancel;
        const auto forward = [&](LaunchResult launch) {
            launch.range.first += share.starts_before;
            answer(Answer::part, launch);
            if (read_mail()) cancel.request_stop();
        };
        try {
            engine_->run(problem, job_, share.range, forward, Stop(cancel.get_token()));
        } catch (const Cancelled&) {
            return;
        }
        finish(clock);
    }

    Channel& channel_;
    const std::string& host_;
    const EngineSource& open_;
    std::deque<Bytes> inbox_;
    Engine* engine_ = nullptr;
    std::optional<Problem> problem_;
    Job job_;
    std::optional<Reader> job_message_;  // These hold what the job and the data refer to.
    std::optional<Reader> data_message_;
    std::uint64_t serial_ = 0;
    bool failed_ = false;
    bool quitting_ = false;
};

}  // namespace

void serve(Channel& channel, const std::string& host, const EngineSource& open) {
    Worker(channel, host, open).serve();
}

}  // namespace rootsweep::cluster
