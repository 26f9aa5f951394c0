#pragma once

#include <cstdio>
#include <memory>

namespace rootsweep::cluster {

/// Keeps what this process writes to standard output in a temporary file, to be sent after all its messages.
/// Throws MachineError if it cannot.
class HeldOutput {
public:
    HeldOutput();
    HeldOutput(const HeldOutput&) = delete;
    HeldOutput& operator=(const HeldOutput&) = delete;
    ~HeldOutput();

    /// Waits until standard error has been read, and then sends the output. Write nothing afterwards.
    void send();

private:
    struct Close {
        void operator()(std::FILE* file) const { std::fclose(file); }
    };

    std::unique_ptr<std::FILE, Close> file_{std::tmpfile()};
    int output_;  // The real one.
};

}  // namespace rootsweep::cluster
