#pragma once

#include <array>
#include <csignal>
#include <stop_token>
#include <thread>

namespace rootsweep::cli {

/// Ctrl-C, the request of a scheduler or of `kill`, and the closing of the terminal.
inline constexpr std::array stop_signals{SIGINT, SIGTERM, SIGHUP};

/// While it lives, any of those requests a stop, and another a second later ends the program at once.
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
    std::array<struct sigaction, stop_signals.size()> previous_{};
    std::thread listener_;
};

}  // namespace rootsweep::cli
