#pragma once

#include "backend/device.hpp"

namespace rootsweep {

/// A kernel for the CPU device. Wrapping a function of this program gives a kernel that needs no compiler.
class CpuProgram : public Program {
public:
    using Entry = void (*)(const void* arguments);

    explicit CpuProgram(Entry entry) : entry_(entry) {}
    void run(const void* arguments) const { entry_(arguments); }

private:
    Entry entry_;
};

}  // namespace rootsweep
