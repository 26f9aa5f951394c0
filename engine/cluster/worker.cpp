#include "cluster/worker.hpp"

#include <deque>

#include "base/errors.hpp"
#include "cluster/wire.hpp"

namespace rootsweep::cluster {
namespace {

Order order_of(const Bytes& message) {
    return static_cast<Order>(message.front());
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
                    return order_of(waiting) == Order::run || order_of(waiting) == Order::prepare;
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
                problem_.emplace(get_system(order));
                return;
            case Order::job:
                return take_job(order);
            case Order::prepare:
                engine_->prepare(*problem_, job_->job(), {});
                return answer(Answer::prepared);
            case Order::run:
                return run(order.next<IndexRange>());
            default:
                return;
        }
    }

    void open(const DeviceChoice& choice) {
        engine_ = &open_(choice);
        Writer out(Answer::opened, serial_, host_, engine_->device().info().name, engine_->notes().size());
        for (const std::string& note : engine_->notes()) out.put(note);
        channel_.send(out.take());
    }

    void take_job(Reader& order) {
        order.get(serial_);
        std::vector<Number> parameters;
        for (const double value : order.next<std::vector<double>>()) parameters.push_back({.value = value});
        problem_ = problem_->with_parameters(std::move(parameters));
        job_.emplace(order);
    }

    void run(IndexRange range) {
        engine_->prepare(*problem_, job_->job(), {});  // Compiling must not count against this rank's speed.
        const Stopwatch clock;
        std::stop_source cancel;
        const auto forward = [&](const LaunchResult& launch) {
            Writer out(Answer::launch, serial_);
            put_launch(out, launch);
            channel_.send(out.take());
            if (read_mail()) cancel.request_stop();
        };
        try {
            engine_->run(*problem_, job_->job(), range, forward, Stop(cancel.get_token()));
        } catch (const Cancelled&) {
            return;
        }
        answer(Answer::finished, clock.seconds());
    }

    Channel& channel_;
    const std::string& host_;
    const EngineSource& open_;
    std::deque<Bytes> inbox_;
    Engine* engine_ = nullptr;
    std::optional<Problem> problem_;
    std::optional<ReceivedJob> job_;
    std::uint64_t serial_ = 0;
    bool failed_ = false;
    bool quitting_ = false;
};

}  // namespace

void serve(Channel& channel, const std::string& host, const EngineSource& open) {
    Worker(channel, host, open).serve();
}

}  // namespace rootsweep::cluster
