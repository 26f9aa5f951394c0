#pragma once

#include <string>
#include <vector>

#include "cluster/channel.hpp"
#include "model/problem.hpp"
#include "sweep/job.hpp"

namespace rootsweep::cluster {

/// Rank 0's record of one rank.
struct Member {
    std::unique_ptr<Channel> channel;
    std::string host;
    std::string device;
    std::shared_ptr<const void> system;  ///< The identity of the problem that it holds.
    std::uint64_t serial = 0;            ///< Of the job that it holds.
    double speed = 0;                    ///< Starts a second on its last range; 0 when not known.
    std::uint64_t starts = 0;            ///< In all.
};

struct Reply {
    Answer kind;
    Reader body;
};

/// All the ranks, rank 0's own working thread first. It tells them to quit when it is destroyed, and waits.
class Crew {
public:
    explicit Crew(std::vector<std::unique_ptr<Channel>> channels);
    Crew(const Crew&) = delete;
    Crew& operator=(const Crew&) = delete;
    ~Crew();

    std::size_t size() const { return members_.size(); }
    Member& operator[](std::size_t rank) { return members_[rank]; }
    const Member& operator[](std::size_t rank) const { return members_[rank]; }

    /// Has each rank open its device, and returns their notes, each once.
    std::vector<std::string> open(const DeviceChoice& choice);

    /// Starts a new job. Answers about earlier ones are ignored from here on.
    void begin_job() { ++serial_; }
    /// Sends what the rank lacks of the current job.
    void brief(std::size_t rank, const Problem& problem, const Job& job);
    void cancel();

    /// The rank's next answer about the current job, if one has come. Throws the error of a rank that failed.
    std::optional<Reply> poll(std::size_t rank);
    /// Waits for it. Throws Cancelled when `stop` falls due.
    Reply wait(std::size_t rank, const Stop& stop);

private:
    std::vector<Member> members_;
    std::uint64_t serial_ = 0;
};

}  // namespace rootsweep::cluster
