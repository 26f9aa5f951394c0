#include "report/attractor_json.hpp"

#include <cmath>

#include "report/summary_json.hpp"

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

ResultTable attractor_members(const Census& census) {
    const auto of = reader_of(census.attractors);
    const auto period = [is_whole = counts_steps(census)](const Attractor& attractor) {
        if (attractor.kind != Attractor::Kind::cycle) return Cell();
        return is_whole ? as_cell(std::llround(attractor.period)) : attractor.period;
    };
    return {census.attractors.size(),
            {{"kind", of(&Attractor::kind)},
             {"x", of(&Attractor::x)},
             {"range", of(&Attractor::range)},
             {"lyapunov", of(&Attractor::lyapunov)},
             {"in_box", of(&Attractor::is_in_box)},
             {"status", of(&Attractor::status)},
             {"period", of(period), significant(9)},
             {"multipliers", of(&Attractor::multipliers)},
             {"hits", of(&Attractor::hits)},
             {"share", of([&census](const Attractor& attractor) { return census.share(attractor); })}}};
}

Json stored_census(const Census& census) {
    return {{"dynamics", motion_names[static_cast<std::size_t>(census.kind)]},
            {"attractors", attractor_members(census).json()},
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
