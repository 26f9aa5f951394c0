#include "backend/cuda/card.hpp"

#include <fmt/core.h>

#include <array>

#include "base/errors.hpp"

namespace rootsweep::cuda {
namespace {

/// Data-centre cards run doubles at half the speed of floats, consumer cards at a 32nd or less.
constexpr int slow_doubles_ratio = 8;

/// Left for the shared memory that a kernel declares itself.
constexpr int static_shared_bytes = 2048;

/// Takes the first NVRTC that makes a CUBIN for the card, or else the first that makes PTX.
void choose_compiler(Card& card, int architecture, int driver_version) {
    for (const std::string& path : Nvrtc::candidate_paths()) {
        const auto compiler = Nvrtc::open(path);
        if (!compiler) continue;
        const auto target = target_for(compiler->traits(), architecture, driver_version);
        if (!target || (card.compiler && target->is_ptx)) continue;
        card.compiler = compiler;
        card.target = *target;
        if (!target->is_ptx) return;
    }
}

std::string dotted(int version) {
    return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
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
    choose_compiler(card, architecture, driver_version);

    card.info = {.backend = Backend::cuda,
                 .ordinal = ordinal,
                 .name = name.data(),
                 .detail = fmt::format("sm_{}, driver for CUDA {}", architecture, dotted(driver_version)),
                 .usable = card.compiler != nullptr,
                 .slow_doubles = attribute(Driver::single_to_double_speed_ratio) >= slow_doubles_ratio,
                 .processors = attribute(Driver::multiprocessor_count),
                 .shared_bytes = static_cast<std::size_t>(attribute(Driver::most_shared_bytes_per_block) -
                                                          static_shared_bytes)};
    if (card.compiler) {
        card.info.detail += ", NVRTC " + dotted(card.compiler->traits().version);
    } else {
        card.info.advice = installation_advice(architecture, driver_version);
    }
    return card;
}

}  // namespace rootsweep::cuda
