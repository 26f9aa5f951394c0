#include "api/engines.hpp"

#include <algorithm>

namespace rootsweep {
namespace {

constexpr std::size_t engines_kept = 4;
constexpr double seconds_between_tries = 60;

}  // namespace

std::shared_ptr<Engine> Engines::get(const DeviceChoice& choice) {
    const std::scoped_lock lock(mutex_);
    opened_.remove_if([](const Opened& one) {
        return one.engine->has_left_gpu() && one.age.seconds() > seconds_between_tries;
    });
    if (const auto known = std::ranges::find(opened_, choice, &Opened::choice); known != opened_.end())
        return known->engine;
    std::shared_ptr<Engine> engine = open_engine(choice);
    opened_.push_front({choice, engine});
    if (opened_.size() > engines_kept) opened_.pop_back();
    return engine;
}

void Engines::discard(const DeviceChoice& choice) {
    const std::scoped_lock lock(mutex_);
    opened_.remove_if([&choice](const Opened& one) { return one.choice == choice; });
}

void Engines::clear() {
    const std::scoped_lock lock(mutex_);
    opened_.clear();
}

}  // namespace rootsweep
