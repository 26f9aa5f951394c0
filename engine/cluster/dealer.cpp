#include "cluster/dealer.hpp"

#include <algorithm>
#include <deque>
#include <list>
#include <numeric>

#include "cluster/share.hpp"
#include "cluster/wire.hpp"
#include "sweep/data_plan.hpp"

namespace rootsweep::cluster {
namespace {

constexpr double longest_range_seconds = 0.1;
constexpr double shortest_range_seconds = 0.002;
constexpr std::uint64_t fewest_starts = 256;
constexpr std::uint64_t fewest_sets = 2;
/// A rank has its next range in hand when it finishes one.
constexpr std::size_t ranges_in_hand = 2;
/// Beyond this, only the rank that holds up the others is listened to, and they wait.
constexpr std::size_t most_early_bytes = std::size_t{256} << 20;

/// What is dealt: starts, or sets of parameter values.
struct Errand {
    std::uint64_t smallest_range;
    std::uint64_t largest_range;
    double Member::*speed;
    std::function<void(std::size_t rank, IndexRange range)> send;
    /// Takes the next part of the results, and returns how many indices it covers.
    std::function<std::uint64_t(Member& from, Reader& part)> deliver;
};

/// A range that was dealt, and those of its parts that came before their turn.
struct Hand {
    std::size_t rank;
    IndexRange range;
    std::deque<Reader> parts;
    bool finished = false;
};

class Dealer {
public:
    Dealer(Crew& crew, Errand errand, IndexRange range)
        : crew_(crew), errand_(std::move(errand)), undealt_(range), unfinished_(crew.size()) {
        crew_.begin_job();
    }
    Dealer(const Dealer&) = delete;
    Dealer& operator=(const Dealer&) = delete;
    ~Dealer() {
        if (!hands_.empty()) crew_.cancel();
    }

    std::uint64_t run(const Stop& stop) {
        for (Backoff backoff; (undealt_.count > 0 || !hands_.empty()) && !stop.due();) {
            bool heard = false;
            for (std::size_t rank = 0; rank < crew_.size(); ++rank) heard = listen_to(rank) || heard;
            deal_to_idle_ranks();
            if (deliver_next() || heard) {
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
        const double speed = crew_[rank].*errand_.speed;
        if (speed == 0) return std::min(errand_.smallest_range, undealt_.count);
        double total_speed = 0;
        for (std::size_t other = 0; other < crew_.size(); ++other) total_speed += crew_[other].*errand_.speed;
        const double seconds_left = static_cast<double>(undealt_.count) / total_speed;
        const double seconds = std::clamp(seconds_left / 4, shortest_range_seconds, longest_range_seconds);
        return std::min({static_cast<std::uint64_t>(speed * seconds) + errand_.smallest_range,
                         errand_.largest_range, undealt_.count});
    }

    void deal_to_idle_ranks() {
        for (std::size_t held = 0; held < ranges_in_hand; ++held) {
            for (std::size_t rank = 0; rank < crew_.size() && undealt_.count > 0; ++rank) {
                if (unfinished_[rank].size() != held) continue;
                const IndexRange range{undealt_.first, next_size(rank)};
                undealt_ = {range.end(), undealt_.count - range.count};
                errand_.send(rank, range);
                unfinished_[rank].push_back(&hands_.emplace_back(Hand{rank, range}));
            }
        }
    }

    bool listen_to(std::size_t rank) {
        if (unfinished_[rank].empty()) return false;
        Hand& hand = *unfinished_[rank].front();
        const bool is_awaited = &hand == &hands_.front() && hand.parts.empty();
        if (early_bytes_ > most_early_bytes && !is_awaited) return false;
        std::optional<Reply> reply = crew_.poll(rank);
        if (!reply) return false;
        if (reply->kind == Answer::part) {
            early_bytes_ += reply->body.size();
            hand.parts.push_back(std::move(reply->body));
        } else {
            crew_[rank].*errand_.speed =
                static_cast<double>(hand.range.count) / (reply->body.next<double>() + 1e-6);
            crew_.hear_status(rank, reply->body);
            hand.finished = true;
            unfinished_[rank].pop_front();
        }
        return true;
    }

    bool deliver_next() {
        if (hands_.empty()) return false;
        Hand& hand = hands_.front();
        if (hand.parts.empty()) {
            if (!hand.finished) return false;
            hands_.pop_front();
            return true;
        }
        Reader part = std::move(hand.parts.front());
        early_bytes_ -= part.size();
        hand.parts.pop_front();
        delivered_ += errand_.deliver(crew_[hand.rank], part);
        return true;
    }

    Crew& crew_;
    Errand errand_;
    IndexRange undealt_;
    std::list<Hand> hands_;                      // In index order.
    std::vector<std::deque<Hand*>> unfinished_;  // By rank.
    std::size_t early_bytes_ = 0;
    std::uint64_t delivered_ = 0;
};

}  // namespace

std::uint64_t deal_starts(Crew& crew, const Problem& problem, const Job& job, IndexRange range,
                          const LaunchSink& sink, const Stop& stop) {
    const auto send = [&](std::size_t rank, IndexRange starts) {
        crew.brief(rank, problem, &job);
        crew[rank].channel->send(Writer(Order::run, share_for(problem, job, starts)).take());
    };
    const auto deliver = [&](Member& from, Reader& part) {
        const auto launch = part.next<LaunchResult>();
        sink(launch);
        from.starts += launch.range.count;
        return launch.range.count;
    };
    const std::uint64_t fewest = has_dear_starts(problem) ? fewest_sets : fewest_starts;
    return Dealer(crew, {fewest, most_starts_by_data(problem, job), &Member::starts_a_second, send, deliver},
                  range)
        .run(stop);
}

std::size_t deal_sets(Crew& crew, const Problem& problem, const SetWork& work, std::span<PointResult> results,
                      const std::function<void(std::size_t)>& progress, const Stop& stop) {
    const auto send = [&](std::size_t rank, IndexRange sets) {
        const auto part_of = [&](std::span<const double> all) {
            const std::size_t width = all.size() / work.sets.count;
            return all.subspan(sets.first * width, sets.count * width);
        };
        SetWork piece = work;
        piece.sets.values = part_of(work.sets.values.first(work.sets.count * work.sets.varied.size()));
        piece.sets.count = sets.count;
        piece.guesses = part_of(work.guesses);
        crew.brief(rank, problem, nullptr);
        crew[rank].channel->send(Writer(Order::search, piece).take());
    };
    std::size_t done = 0;
    const auto deliver = [&](Member& from, Reader& part) {
        auto found = part.next<std::vector<PointResult>>();
        for (PointResult& result : found) {
            from.starts += std::reduce(result.outcomes.begin(), result.outcomes.end());
            results[done++] = std::move(result);
        }
        from.sets += found.size();
        if (progress) progress(done);
        return found.size();
    };
    return Dealer(crew, {fewest_sets, work.sets.count, &Member::sets_a_second, send, deliver},
                  {0, work.sets.count})
        .run(stop);
}

}  // namespace rootsweep::cluster
