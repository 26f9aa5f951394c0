#include <cstdio>
#include <cstdlib>

#include "base/cores.hpp"
#include "base/interruption.hpp"
#include "cli/run.hpp"

int main(int argc, char** argv) {
    rootsweep::platform::undo_openmp_binding();
    const int status = rootsweep::cli::run({argv + 1, argv + argc});
    if (!rootsweep::has_abandoned_work()) return status;
    std::fflush(nullptr);
    std::_Exit(status);  // NVRTC may need seconds more.
}
