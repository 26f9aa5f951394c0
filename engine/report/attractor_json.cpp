#include "report/attractor_json.hpp"

#include <cmath>

#include "report/root_json.hpp"

namespace rootsweep {
namespace {

constexpr std::string_view motion_names[] = {"flow", "forced", "map", "solver"};
constexpr std::string_view kind_names[] = {"point", "cycle", "other"};

Attractor read_attractor(const Json& json) {
    Attractor attractor{.lyapunov = -HUGE_VAL};
    const auto pair_of = [](const Json& item) { return item.get<std::pair<double, double>>(); };
    with_member(json, "kind", [&](const Json& name) {
        attractor.kind = Attractor::Kind(position_among(kind_names, name.get<std::string>()));
    });
    with_member(json, "status",
                [&](const Json& name) { attractor.status = named<Status>(name.get<std::string>()); });
    read_member(json, "x", attractor.x);
    read_member(json, "hits", attractor.hits);
    read_member(json, "lyapunov", attractor.lyapunov);
    read_member(json, "period", attractor.period);
    read_member(json, "in_box", attractor.is_in_box);
    read_items(json, "range", attractor.range, [&](const Json& item) {
        return Bounds{pair_of(item).first, pair_of(item).second};
    });
    read_items(json, "multipliers", attractor.multipliers,
               [&](const Json& item) { return std::complex(pair_of(item).first, pair_of(item).second); });
    if (attractor.range.size() != attractor.x.size())
        throw InputError("an attractor needs a range for each coordinate");
    return attractor;
}

}  // namespace

Json attractor_json(const System* system, const Attractor& attractor) {
    Json json{{"kind", name_of(attractor.kind)},
              {"x", point_json(system, attractor.x)},
              {"range", array_of(attractor.range,
                                 [](const Bounds& range) {
                                     return Json::array({range.low, range.high});
                                 })},
              {"lyapunov", attractor.lyapunov},
              {"in_box", attractor.is_in_box}};
    if (attractor.status) json["status"] = name_of(*attractor.status);
    if (attractor.kind == Attractor::Kind::cycle) json["period"] = attractor.period;
    if (!attractor.multipliers.empty()) {
        json["multipliers"] = array_of(attractor.multipliers, [](std::complex<double> value) {
            return Json::array({value.real(), value.imag()});
        });
    }
    return json;
}

Json census_json(const System* system, const Census& census) {
    const bool counts_steps =
        census.kind == DynamicalSystem::Kind::map || census.kind == DynamicalSystem::Kind::solver;
    const auto with_share = [&](const Attractor& attractor) {
        Json item = attractor_json(system, attractor);
        if (counts_steps && item.contains("period")) item["period"] = std::llround(attractor.period);
        item["hits"] = attractor.hits;
        item["share"] = census.share(attractor);
        return item;
    };
    Json json{{"attractors", array_of(census.attractors, with_share)}};
    if (census.kind == DynamicalSystem::Kind::solver) return json;
    Json& orbits = json["orbits"] = {{"starts", census.starts()}};
    for (int outcome = 0; outcome < outcome_count; ++outcome)
        orbits[orbit_outcomes[outcome]] = census.tally.outcomes[outcome];
    if (!counts_steps) orbits["stiff"] = census.is_stiff;
    return json;
}

Json stored_census(const Census& census) {
    return {{"dynamics", motion_names[static_cast<std::size_t>(census.kind)]},
            {"attractors", census_json(nullptr, census)["attractors"]},
            {"outcomes", outcomes_json(census.tally.outcomes)},
            {"stiff", census.is_stiff}};
}

Census read_stored_census(const Json& json) {
    Census census;
    with_member(json, "dynamics", [&](const Json& name) {
        census.kind = DynamicalSystem::Kind(position_among(motion_names, name.get<std::string>()));
    });
    read_items(json, "attractors", census.attractors, read_attractor);
    read_member(json, "stiff", census.is_stiff);
    with_member(json, "outcomes", [&](const Json& outcomes) {
        for (int outcome = 0; outcome < outcome_count; ++outcome) {
            read_member(outcomes, names_of<Outcome>()[outcome], census.tally.outcomes[outcome]);
            census.tally.starts += census.tally.outcomes[outcome];
        }
    });
    return census;
}

}  // namespace rootsweep
