#pragma once

#include "cluster/channel.hpp"
#include "cluster/placement.hpp"

namespace rootsweep::cluster {

/// This process's membership of the MPI job, and the only code that calls MPI. An error in MPI itself, such
/// as a rank that died, ends the whole job.
class MpiWorld {
public:
    MpiWorld(int& argc, char**& argv);
    MpiWorld(const MpiWorld&) = delete;
    MpiWorld& operator=(const MpiWorld&) = delete;
    ~MpiWorld();

    int rank() const { return rank_; }
    int size() const { return size_; }
    const Placement& placement() const { return placement_; }
    /// Whether every rank may have threads beside the one that calls MPI.
    bool allows_threads() const { return allows_threads_; }

    /// The launcher of Open MPI 5 holds back the unfinished line of each block that it reads from standard
    /// output, and puts that before whatever it next reads from either stream. So a message can cut a result.
    static bool launcher_mixes_streams();

    /// From rank 0 to another rank, or from that rank to rank 0. It must not outlive this.
    std::unique_ptr<Channel> channel_to(int peer) const;

private:
    int rank_ = 0;
    int size_ = 1;
    bool allows_threads_ = false;
    Placement placement_;
};

}  // namespace rootsweep::cluster
