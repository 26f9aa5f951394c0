#pragma once

#include <set>
#include <string>
#include <vector>

#include "cluster/channel.hpp"
#include "model/problem.hpp"
#include "sweep/job.hpp"
#include "sweep/note_list.hpp"

namespace rootsweep::cluster {

/// Rank 0's record of one rank.
struct Member {
    std::unique_ptr<Channel> channel;
    std::string host;
    std::string device;
    std::shared_ptr<const void> system;  ///< The identity of the problem that it holds.
    std::shared_ptr<const Data> data;
    std::uint64_t serial = 0;    ///< Of the job that it holds.
    double starts_a_second = 0;  ///< On its last range; 0 when not known.
    double sets_a_second = 0;
    std::uint64_t starts = 0;  ///< In all.
    std::uint64_t sets = 0;    ///< Of parameter values, that it searched and judged.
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

    /// Has each rank open its device.
    void open(const DeviceChoice& choice);
    /// Reads the name of the rank's device and its notes, which change when a GPU fails.
    void hear_status(std::size_t rank, Reader& body);
    /// Those of all the ranks, each once.
    NoteList& notes() { return notes_; }

    /// Starts a new job. Answers about earlier ones are ignored from here on.
    void begin_job() { ++serial_; }
    /// Sends what the rank lacks of the current job. A search of sets has no `job`.
    void brief(std::size_t rank, const Problem& problem, const Job* job);
    void cancel();

    /// The rank's next answer about the current job, if one has come. Throws the error of a rank that failed.
    std::optional<Reply> poll(std::size_t rank);
    /// Waits for it. Throws Cancelled when `stop` falls due.
    Reply wait(std::size_t rank, const Stop& stop);

private:
    std::vector<Member> members_;
    std::uint64_t serial_ = 0;
    std::set<std::string> heard_;
    NoteList notes_;
};

}  // namespace rootsweep::cluster
