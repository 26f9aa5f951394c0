#include "cluster/dealer.hpp"

#include <algorithm>
#include <deque>
#include <list>

#include "cluster/wire.hpp"

namespace rootsweep::cluster {
namespace {

constexpr double longest_range_seconds = 0.1;
constexpr double shortest_range_seconds = 0.002;
constexpr std::uint64_t trial_range = 256;
/// A rank has its next range in hand when it finishes one.
constexpr std::size_t ranges_in_hand = 2;
/// Beyond this, only the rank that holds up the others is listened to, and they wait.
constexpr std::size_t most_early_bytes = std::size_t{256} << 20;

/// A range that was dealt, and those of its launches that came before their turn.
struct Hand {
    std::size_t rank;
    IndexRange range;
    std::deque<Reader> launches;
    bool finished = false;
};

class Dealer {
public:
    Dealer(Crew& crew, const Problem& problem, const Job& job, IndexRange range)
        : crew_(crew), problem_(problem), job_(job), undealt_(range), unfinished_(crew.size()) {
        crew_.begin_job();
    }
    Dealer(const Dealer&) = delete;
    Dealer& operator=(const Dealer&) = delete;
    ~Dealer() {
        if (!hands_.empty()) crew_.cancel();
    }

    std::uint64_t run(const LaunchSink& sink, const Stop& stop) {
        for (Backoff backoff; (undealt_.count > 0 || !hands_.empty()) && !stop.due();) {
            bool heard = false;
            for (std::size_t rank = 0; rank < crew_.size(); ++rank) heard = listen_to(rank) || heard;
            deal_to_idle_ranks();
            if (deliver_next(sink) || heard) {
                backoff.reset();
            } else {
                backoff.pause();
            }
        }
        return delivered_;
    }

private:
    /// Ranges shrink towards the end, so that all ranks finish together.
    std::uint64_t next_size(std::size_t rank) const {
        const double speed = crew_[rank].speed;
        if (speed == 0) return std::min(trial_range, undealt_.count);
        double total_speed = 0;
        for (std::size_t other = 0; other < crew_.size(); ++other) total_speed += crew_[other].speed;
        const double seconds_left = static_cast<double>(undealt_.count) / total_speed;
        const double seconds = std::clamp(seconds_left / 4, shortest_range_seconds, longest_range_seconds);
        return std::min(static_cast<std::uint64_t>(speed * seconds) + trial_range, undealt_.count);
    }

    void deal_to_idle_ranks() {
        for (std::size_t held = 0; held < ranges_in_hand; ++held) {
            for (std::size_t rank = 0; rank < crew_.size() && undealt_.count > 0; ++rank) {
                if (unfinished_[rank].size() != held) continue;
                const IndexRange range{undealt_.first, next_size(rank)};
                undealt_ = {range.end(), undealt_.count - range.count};
                crew_.brief(rank, problem_, job_);
                crew_[rank].channel->send(Writer(Order::run, range).take());
                unfinished_[rank].push_back(&hands_.emplace_back(Hand{rank, range}));
            }
        }
    }

    bool listen_to(std::size_t rank) {
        if (unfinished_[rank].empty()) return false;
        Hand& hand = *unfinished_[rank].front();
        const bool is_awaited = &hand == &hands_.front() && hand.launches.empty();
        if (early_bytes_ > most_early_bytes && !is_awaited) return false;
        std::optional<Reply> reply = crew_.poll(rank);
        if (!reply) return false;
        if (reply->kind == Answer::launch) {
            early_bytes_ += reply->body.size();
            hand.launches.push_back(std::move(reply->body));
        } else {
            crew_[rank].speed = static_cast<double>(hand.range.count) / (reply->body.next<double>() + 1e-6);
            hand.finished = true;
            unfinished_[rank].pop_front();
        }
        return true;
    }

    bool deliver_next(const LaunchSink& sink) {
        if (hands_.empty()) return false;
        Hand& hand = hands_.front();
        if (hand.launches.empty()) {
            if (!hand.finished) return false;
            hands_.pop_front();
            return true;
        }
        ReceivedLaunch received(hand.launches.front());
        early_bytes_ -= hand.launches.front().size();
        hand.launches.pop_front();
        const LaunchResult launch = received.launch();
        sink(launch);
        delivered_ += launch.range.count;
        crew_[hand.rank].starts += launch.range.count;
        return true;
    }

    Crew& crew_;
    const Problem& problem_;
    const Job& job_;
    IndexRange undealt_;
    std::list<Hand> hands_;                      // In index order.
    std::vector<std::deque<Hand*>> unfinished_;  // By rank.
    std::size_t early_bytes_ = 0;
    std::uint64_t delivered_ = 0;
};

}  // namespace

std::uint64_t deal(Crew& crew, const Problem& problem, const Job& job, IndexRange range,
                   const LaunchSink& sink, const Stop& stop) {
    return Dealer(crew, problem, job, range).run(sink, stop);
}

}  // namespace rootsweep::cluster
