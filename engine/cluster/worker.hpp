#pragma once

#include <functional>

#include "cluster/channel.hpp"
#include "sweep/engine.hpp"

namespace rootsweep::cluster {

/// Gives a rank its engine, which must outlive the serving.
using EngineSource = std::function<Engine&(const DeviceChoice&)>;

/// Carries out rank 0's orders until it says to quit. A failure is sent back, and is not thrown.
void serve(Channel& channel, const std::string& host, const EngineSource& open);

}  // namespace rootsweep::cluster
