#include "cluster/held_output.hpp"

#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <thread>

#include "base/errors.hpp"

namespace rootsweep::cluster {
namespace {

bool is_unread(int pipe) {
    struct stat status {};
    int bytes = 0;
    return fstat(pipe, &status) == 0 && S_ISFIFO(status.st_mode) && ioctl(pipe, FIONREAD, &bytes) == 0 &&
           bytes > 0;
}

}  // namespace

HeldOutput::HeldOutput() : output_(dup(STDOUT_FILENO)) {
    if (!file_ || output_ < 0 || dup2(fileno(file_.get()), STDOUT_FILENO) < 0)
        throw MachineError("no temporary file could be made for the output");
}

HeldOutput::~HeldOutput() {
    dup2(output_, STDOUT_FILENO);
    close(output_);
}

void HeldOutput::send() {
    constexpr int most_milliseconds = 5000;  // The pipe may lead to a pager instead of the launcher.
    std::fflush(stdout);
    dup2(output_, STDOUT_FILENO);
    for (int waited = 0; waited < most_milliseconds && is_unread(STDERR_FILENO); ++waited)
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    std::rewind(file_.get());
    std::array<char, 1 << 16> block{};
    while (const std::size_t size = std::fread(block.data(), 1, block.size(), file_.get()))
        std::fwrite(block.data(), 1, size, stdout);
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0 || std::ferror(file_.get()) != 0)
        throw MachineError("the output could not be written");
}

}  // namespace rootsweep::cluster
