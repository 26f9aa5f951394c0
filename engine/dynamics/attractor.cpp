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

std::vector<Root> as_roots(const std::vector<Attractor>& attractors) {
    std::vector<Root> roots;
    for (const Attractor& attractor : attractors) {
        Root& root = roots.emplace_back(Root{.id = attractor.id, .x = attractor.x, .hits = attractor.hits});
        for (std::size_t i = 0; attractor.kind != Attractor::Kind::point && i < root.x.size(); ++i)
            root.x[i] = std::midpoint(attractor.range[i].low, attractor.range[i].high);
    }
    return roots;
}

}  // namespace rootsweep
