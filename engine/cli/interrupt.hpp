#pragma once

#include <csignal>
#include <stop_token>
#include <thread>

namespace rootsweep::cli {

/// While it lives, Ctrl-C requests a stop, and Ctrl-C again a second later ends the program at once.
/// Only one may live at a time.
class InterruptGuard {
public:
    InterruptGuard();
    InterruptGuard(const InterruptGuard&) = delete;
    InterruptGuard& operator=(const InterruptGuard&) = delete;
    ~InterruptGuard();

    std::stop_token token() const { return source_.get_token(); }

private:
    void listen();

    std::stop_source source_;
    int pipe_[2] = {-1, -1};
    struct sigaction previous_ {};
    std::thread listener_;
};

}  // namespace rootsweep::cli
