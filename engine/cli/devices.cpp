#include "cli/devices.hpp"

#include <fmt/core.h>

#include "backend/device.hpp"
#include "formats/json.hpp"

namespace rootsweep::cli {
namespace {

Json device_json(const DeviceInfo& device) {
    return {{"backend", name_of(device.backend)},
            {"device", device.ordinal},
            {"name", device.name},
            {"detail", device.detail},
            {"usable", device.usable},
            {"slow_doubles", device.slow_doubles},
            {"advice", device.advice},
            {"watchdog", device.has_watchdog},
            {"wanted_nvrtc", device.wanted_nvrtc},
            {"passed_over", device.passed_over}};
}

std::string device_text(const DeviceInfo& device) {
    const bool is_numbered = device.backend == Backend::cuda && device.usable;
    const std::string label =
        is_numbered ? fmt::format("cuda {}", device.ordinal) : std::string(name_of(device.backend));
    std::string text = fmt::format("{:8}{}{}{}\n", label, device.usable ? "works" : "does not work",
                                   device.name.empty() ? "" : ": ", device.name);
    std::vector<std::string> lines{device.detail, device.advice};
    lines.insert(lines.end(), device.passed_over.begin(), device.passed_over.end());
    for (const std::string& line : lines) {
        if (!line.empty()) text += fmt::format("{:8}{}\n", "", line);
    }
    return text;
}

}  // namespace

std::string devices_report(bool as_json) {
    const std::vector<DeviceInfo> devices = list_devices();
    if (as_json)
        return Json{{"devices", array_of(devices, device_json)}}.dump(2, ' ', false,
                                                                      Json::error_handler_t::replace) +
               '\n';
    std::string text;
    for (const DeviceInfo& device : devices) text += device_text(device);
    return text;
}

}  // namespace rootsweep::cli
