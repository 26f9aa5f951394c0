#pragma once

#include <memory>
#include <optional>
#include <utility>

#include "cluster/message.hpp"

namespace rootsweep::cluster {

/// One end of an ordered stream of messages between rank 0 and a rank. Use it from one thread at a time.
class Channel {
public:
    virtual ~Channel() = default;

    /// At rank 0's end this never waits. At the other it may, while rank 0 takes nothing.
    virtual void send(Bytes message) = 0;
    virtual std::optional<Bytes> try_receive() = 0;
};

/// Rank 0's end, and the end for the thread that does rank 0's own share.
std::pair<std::unique_ptr<Channel>, std::unique_ptr<Channel>> make_thread_channel();

/// Sleeps between polls, longer the longer nothing happens. MPI's own waits spin, and would take a core from
/// the ranks that have work.
class Backoff {
public:
    void pause();
    void reset() { *this = {}; }

private:
    int microseconds_ = 20;
};

}  // namespace rootsweep::cluster
