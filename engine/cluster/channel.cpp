#include "cluster/channel.hpp"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <limits>
#include <mutex>
#include <thread>

namespace rootsweep::cluster {
namespace {

class Mailbox {
public:
    explicit Mailbox(std::size_t most_bytes) : most_bytes_(most_bytes) {}

    void put(Bytes message) {
        std::unique_lock lock(mutex_);
        emptied_.wait(lock, [this] { return bytes_ <= most_bytes_; });
        bytes_ += message.size();
        messages_.push_back(std::move(message));
    }

    std::optional<Bytes> take() {
        const std::scoped_lock lock(mutex_);
        if (messages_.empty()) return std::nullopt;
        Bytes message = std::move(messages_.front());
        messages_.pop_front();
        bytes_ -= message.size();
        emptied_.notify_one();
        return message;
    }

private:
    std::mutex mutex_;
    std::condition_variable emptied_;
    std::deque<Bytes> messages_;
    std::size_t bytes_ = 0;
    std::size_t most_bytes_;
};

class ThreadChannel final : public Channel {
public:
    ThreadChannel(std::shared_ptr<Mailbox> out, std::shared_ptr<Mailbox> in)
        : out_(std::move(out)), in_(std::move(in)) {}

    void send(Bytes message) override { out_->put(std::move(message)); }
    std::optional<Bytes> try_receive() override { return in_->take(); }

private:
    std::shared_ptr<Mailbox> out_;
    std::shared_ptr<Mailbox> in_;
};

}  // namespace

std::pair<std::unique_ptr<Channel>, std::unique_ptr<Channel>> make_thread_channel() {
    const auto orders = std::make_shared<Mailbox>(std::numeric_limits<std::size_t>::max());
    const auto answers = std::make_shared<Mailbox>(std::size_t{16} << 20);
    return {std::make_unique<ThreadChannel>(orders, answers),
            std::make_unique<ThreadChannel>(answers, orders)};
}

void Backoff::pause() {
    constexpr int longest = 1000;
    std::this_thread::sleep_for(std::chrono::microseconds(microseconds_));
    microseconds_ = std::min(longest, microseconds_ + microseconds_ / 4);
}

}  // namespace rootsweep::cluster
