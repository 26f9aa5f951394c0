#include "backend/device.hpp"

#include "backend/cpu/cpu_device.hpp"
#include "backend/cuda/card.hpp"
#include "base/errors.hpp"

namespace rootsweep {

bool Device::economise() {
    constexpr int halvings_a_cut = 2;
    constexpr int most_halvings = 6;
    int before = halvings_;
    if (before >= most_halvings) return false;
    halvings_.compare_exchange_strong(before, before + halvings_a_cut);
    return true;
}

std::shared_ptr<Device> open_device(const DeviceChoice& choice, std::vector<std::string>& notes) {
    std::shared_ptr<Device> device;
    try {
        if (choice.backend != Backend::cpu) {
            device =
                cuda::open_card(cuda::Card::inspect(std::make_shared<const cuda::Driver>(), choice.ordinal));
        }
    } catch (const MachineError& error) {
        if (choice.backend == Backend::cuda) throw;
        if (cuda::Driver::is_expected()) notes.push_back(std::string("using the CPU: ") + error.what());
    }
    if (!device) device = open_cpu_device(choice.threads);
    if (!device->info().advice.empty()) notes.push_back(device->info().advice);
    return device;
}

std::vector<DeviceInfo> list_devices() {
    std::vector<DeviceInfo> devices;
    try {
        const auto driver = std::make_shared<const cuda::Driver>();
        for (int ordinal = 0; ordinal < cuda::Card::count(*driver); ++ordinal) {
            devices.push_back(cuda::Card::inspect(driver, ordinal).info);
        }
    } catch (const MachineError& error) {
        devices.push_back({.backend = Backend::cuda, .name = "no GPU", .advice = error.what()});
    }
    devices.push_back(open_cpu_device(0)->info());
    return devices;
}

}  // namespace rootsweep
