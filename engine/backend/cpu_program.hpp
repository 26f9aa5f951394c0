#pragma once

#include <functional>
#include <utility>

#include "backend/device.hpp"

namespace rootsweep {

/// A kernel for the CPU device. Wrapping a function of this program gives a kernel that needs no compiler.
class CpuProgram : public Program {
public:
    using Entry = void (*)(const void* arguments);

    explicit CpuProgram(std::function<void(const void*)> entry) : entry_(std::move(entry)) {}
    void run(const void* arguments) const { entry_(arguments); }

private:
    std::function<void(const void*)> entry_;
};

}  // namespace rootsweep
