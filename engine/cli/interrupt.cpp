#include "cli/interrupt.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>

#include "base/errors.hpp"
#include "base/stopwatch.hpp"
#include "cli/run.hpp"

namespace rootsweep::cli {
namespace {

// A signal handler takes no context and may do next to nothing, so it wakes a thread through this pipe.
std::atomic<int> signal_pipe = -1;

enum Message : char { pressed, finished };

void send(Message message) {
    const int saved = errno;
    [[maybe_unused]] const ssize_t ignored = write(signal_pipe, &message, 1);
    errno = saved;
}

}  // namespace

InterruptGuard::InterruptGuard() {
    if (pipe2(pipe_, O_CLOEXEC) != 0) throw MachineError("too many files are open");
    signal_pipe = pipe_[1];
    listener_ = std::thread([this] { listen(); });

    struct sigaction action {};
    action.sa_handler = [](int) { send(pressed); };
    action.sa_flags = SA_RESTART;
    for (std::size_t at = 0; at < stop_signals.size(); ++at) {
        sigaction(stop_signals[at], nullptr, &previous_[at]);
        // Under nohup, a run is meant to outlive its terminal.
        if (stop_signals[at] != SIGHUP || previous_[at].sa_handler != SIG_IGN)
            sigaction(stop_signals[at], &action, nullptr);
    }
}

InterruptGuard::~InterruptGuard() {
    for (std::size_t at = 0; at < stop_signals.size(); ++at)
        sigaction(stop_signals[at], &previous_[at], nullptr);
    send(finished);
    listener_.join();
    close(pipe_[0]);
    close(pipe_[1]);
}

void InterruptGuard::listen() {
    Stopwatch since_first;
    Message message = finished;
    while (read(pipe_[0], &message, 1) == 1 && message == pressed) {
        // The signal may also have ended the reader of our output, which must not cost the files.
        std::signal(SIGPIPE, SIG_IGN);
        if (source_.request_stop()) since_first = {};
        // Launchers such as timeout deliver one press twice.
        if (since_first.seconds() > 1) _exit(interrupted);
    }
}

}  // namespace rootsweep::cli
