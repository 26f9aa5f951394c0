#include <fmt/core.h>

#include "cli/command.hpp"
#include "cli/invocation.hpp"

namespace rootsweep::cli {
namespace {

Json device_json(const DeviceInfo& device) {
    return Json::Object{{"backend", name_of(device.backend)},
                        {"device", device.ordinal},
                        {"name", device.name},
                        {"detail", device.detail},
                        {"usable", device.usable},
                        {"slow_doubles", device.slow_doubles},
                        {"advice", device.advice}};
}

std::string device_text(const DeviceInfo& device) {
    const bool is_numbered = device.backend == Backend::cuda && device.usable;
    const std::string label =
        is_numbered ? fmt::format("cuda {}", device.ordinal) : std::string(name_of(device.backend));
    std::string text = fmt::format("{:8}{}{}{}\n", label, device.usable ? "works" : "does not work",
                                   device.name.empty() ? "" : ": ", device.name);
    for (const std::string& line : {device.detail, device.advice}) {
        if (!line.empty()) text += fmt::format("{:8}{}\n", "", line);
    }
    return text;
}

void run_devices(Invocation& invocation) {
    const std::vector<DeviceInfo> devices = list_devices();
    if (invocation.wants_json()) {
        invocation.console().print_json(Json::Object{{"devices", Json::array_of(devices, device_json)}});
        return;
    }
    for (const DeviceInfo& device : devices) invocation.console().print(device_text(device));
}

}  // namespace

Command devices_command() {
    return {.name = "devices",
            .summary = "Say which back ends work here, and what the others need",
            .run = run_devices,
            .flags = {{"--json", "", "Print JSON"}},
            .reads_system = false};
}

}  // namespace rootsweep::cli
