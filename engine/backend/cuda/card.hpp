#pragma once

#include <memory>

#include "backend/cuda/driver.hpp"
#include "backend/cuda/nvrtc.hpp"
#include "backend/device.hpp"

namespace rootsweep::cuda {

/// One GPU with the compiler that suits it. Looking at a card makes no context on it.
struct Card {
    std::shared_ptr<const Driver> driver;
    int handle = 0;
    DeviceInfo info;
    std::shared_ptr<const Nvrtc> compiler;  ///< Null when the card is unusable.
    Target target;

    static int count(const Driver& driver);
    /// Throws MachineError when there is no such card.
    static Card inspect(const std::shared_ptr<const Driver>& driver, int ordinal);
};

/// Throws MachineError when the card is unusable.
std::shared_ptr<Device> open_card(Card card);

}  // namespace rootsweep::cuda
