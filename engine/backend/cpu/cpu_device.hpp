#pragma once

#include <memory>

#include "backend/device.hpp"

namespace rootsweep {

enum class HostCompiler { find, none };

/// `threads` of 0 takes all cores.
std::shared_ptr<Device> open_cpu_device(int threads, HostCompiler compiler = HostCompiler::find);

}  // namespace rootsweep
