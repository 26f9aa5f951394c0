#include "backend/cuda/card.hpp"

#include <fmt/core.h>

#include <array>
#include <filesystem>
#include <set>

#include "base/errors.hpp"

namespace rootsweep::cuda {
namespace {

/// Data-centre cards run doubles at half the speed of floats, consumer cards at a 32nd or less.
constexpr int slow_doubles_ratio = 8;

/// Left for the shared memory that a kernel declares itself.
constexpr int static_shared_bytes = 4096;

std::string real_path(const std::string& path) {
    std::error_code error;
    const std::string resolved = std::filesystem::canonical(path, error);
    return error || path.find('/') == std::string::npos ? path : resolved;
}

/// Takes the first NVRTC that makes a CUBIN for the card, or else the first that makes PTX. It says why the
/// others before it are not used.
void choose_compiler(Card& card, int architecture, int driver_version) {
    std::set<std::string> seen;
    const auto pass_over = [&card](const std::string& path, const std::string& reason) {
        card.info.passed_over.push_back(fmt::format("{} is not used: {}", real_path(path), reason));
    };
    const auto pass_over_ptx = [&](const Nvrtc& compiler) {
        pass_over(compiler.path(),
                  fmt::format("NVRTC {} is older than this card", dotted(compiler.traits().version)));
    };
    for (const std::string& path : Nvrtc::candidate_paths()) {
        if (seen.contains(real_path(path))) continue;
        std::shared_ptr<const Nvrtc> compiler;
        try {
            compiler = Nvrtc::open(path);
        } catch (const MachineError& error) {
            pass_over(path, error.what());
        }
        if (!seen.insert(real_path(compiler ? compiler->path() : path)).second || !compiler) continue;
        const auto target = target_for(compiler->traits(), architecture, driver_version);
        if (!target) {
            pass_over(compiler->path(), why_no_target(compiler->traits(), architecture, driver_version));
        } else if (card.compiler && target->is_ptx) {
            pass_over_ptx(*compiler);
        } else {
            if (card.compiler) pass_over_ptx(*card.compiler);
            card.compiler = compiler;
            card.target = *target;
            if (!target->is_ptx) return;
        }
    }
}

}  // namespace

int Card::count(const Driver& driver) {
    int cards = 0;
    driver.check(driver.device_count(&cards), "be counted");
    return cards;
}

Card Card::inspect(const std::shared_ptr<const Driver>& driver, int ordinal) {
    if (const int cards = count(*driver); ordinal >= cards) {
        throw MachineError(
            fmt::format("there is no GPU {}: this machine has {}, numbered from 0", ordinal, cards));
    }
    Card card{.driver = driver};
    driver->check(driver->device_get(&card.handle, ordinal), "open");
    const auto attribute = [&](Driver::Attribute which) {
        int value = 0;
        driver->check(driver->device_attribute(&value, which, card.handle), "describe itself");
        return value;
    };
    std::array<char, 256> name{};
    driver->check(driver->device_name(name.data(), name.size(), card.handle), "describe itself");
    int driver_version = 0;
    driver->check(driver->driver_version(&driver_version), "describe itself");
    const int architecture =
        attribute(Driver::compute_capability_major) * 10 + attribute(Driver::compute_capability_minor);

    card.info = {.backend = Backend::cuda,
                 .ordinal = ordinal,
                 .name = name.data(),
                 .detail = fmt::format("sm_{}, driver for CUDA {}", architecture, dotted(driver_version)),
                 .slow_doubles = attribute(Driver::single_to_double_speed_ratio) >= slow_doubles_ratio,
                 .processors = attribute(Driver::multiprocessor_count),
                 .shared_bytes = static_cast<std::size_t>(attribute(Driver::most_shared_bytes_per_block) -
                                                          static_shared_bytes),
                 .has_watchdog = attribute(Driver::has_kernel_timeout) != 0};
    choose_compiler(card, architecture, driver_version);
    card.info.usable = card.compiler != nullptr;
    if (card.compiler) {
        card.info.detail += ", NVRTC " + dotted(card.compiler->traits().version);
        if (card.info.has_watchdog) card.info.detail += ", drives a display";
    } else {
        card.info.wanted_nvrtc = wanted_version(architecture, driver_version);
        card.info.advice = installation_advice(architecture, driver_version);
    }
    return card;
}

}  // namespace rootsweep::cuda
