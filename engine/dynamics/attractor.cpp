#include "dynamics/attractor.hpp"

#include <numeric>

#include "dynamics/census.hpp"

namespace rootsweep {

std::string_view name_of(Attractor::Kind kind) {
    constexpr std::string_view names[] = {"point", "cycle", "other"};
    return names[static_cast<std::size_t>(kind)];
}

std::uint64_t Census::starts() const {
    return tally.starts - (kind == DynamicalSystem::Kind::solver
                               ? 0
                               : tally.outcomes[static_cast<std::size_t>(Outcome::outside)]);
}

std::vector<Basin> basins_of(const std::vector<Attractor>& attractors) {
    std::vector<Basin> basins;
    for (const Attractor& attractor : attractors) {
        Basin& basin = basins.emplace_back(Basin{attractor.id, attractor.x, attractor.hits});
        if (attractor.kind == Attractor::Kind::point)
            basin.status = attractor.status.value_or(Status::unverified);
        for (std::size_t i = 0; !basin.status && i < basin.x.size(); ++i)
            basin.x[i] = std::midpoint(attractor.range[i].low, attractor.range[i].high);
    }
    return basins;
}

}  // namespace rootsweep
