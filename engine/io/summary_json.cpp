#include "io/summary_json.hpp"

#include <limits>

#include "io/json_fields.hpp"

namespace rootsweep {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

Json stored_root(const Root& root) {
    return Json::Object{{"id", root.id},
                        {"x", Json::array_of(root.x)},
                        {"status", name_of(root.status)},
                        {"residual", root.residual},
                        {"condition", root.condition},
                        {"rank", root.rank},
                        {"multiplicity", root.multiplicity},
                        {"on_boundary", root.on_boundary},
                        {"enclosure", box_json(root.enclosure)},
                        {"hits", root.hits}};
}

Json stored_minimum(const Minimum& minimum) {
    return Json::Object{
        {"x", Json::array_of(minimum.x)}, {"residual", minimum.residual}, {"hits", minimum.hits}};
}

Json stored_set(const SolutionSet& set) {
    const auto point = [](const std::vector<double>& x) { return Json::array_of(x); };
    return Json::Object{
        {"dimension", set.dimension}, {"samples", Json::array_of(set.samples, point)}, {"hits", set.hits}};
}

Json stored_discovery(const Discovery& discovery) {
    return Json::Array{discovery.starts, std::uint64_t{discovery.roots}};
}

const Json::Array& as_pair(const Json& json) {
    if (json.as_array().size() != 2) throw InputError("expected a list of two numbers");
    return json.as_array();
}

Box read_box(const Json& json) {
    Box box;
    for (const Json& bounds : json.as_array()) {
        const Json::Array& ends = as_pair(bounds);
        box.push_back({ends[0].is_null() ? -infinity : ends[0].as_double(),
                       ends[1].is_null() ? infinity : ends[1].as_double()});
    }
    return box;
}

Root read_root(const Json& json) {
    Root root{.residual = infinity, .condition = infinity};
    read_field(json, "id", root.id);
    if (root.id < 0 || static_cast<std::size_t>(root.id) > 2 * RootTable::most_roots)
        throw InputError("a root's id is out of range");
    read_field(json, "x", root.x);
    read_field(json, "status", root.status);
    read_field(json, "residual", root.residual);
    read_field(json, "condition", root.condition);
    read_field(json, "rank", root.rank);
    read_field(json, "multiplicity", root.multiplicity);
    read_field(json, "on_boundary", root.on_boundary);
    with_field(json, "enclosure", [&](const Json& box) { root.enclosure = read_box(box); });
    read_field(json, "hits", root.hits);
    return root;
}

Minimum read_minimum(const Json& json) {
    Minimum minimum{.residual = infinity};
    read_field(json, "x", minimum.x);
    read_field(json, "residual", minimum.residual);
    read_field(json, "hits", minimum.hits);
    return minimum;
}

SolutionSet read_set(const Json& json) {
    SolutionSet set;
    read_field(json, "dimension", set.dimension);
    read_field(json, "samples", set.samples);
    read_field(json, "hits", set.hits);
    return set;
}

Discovery read_discovery(const Json& json) {
    return {as_pair(json)[0].as_count(), as_pair(json)[1].as_count()};
}

Proof read_proof(const Json& json) {
    Proof proof;
    read_field(json, "complete", proof.complete);
    read_field(json, "cleared_share", proof.cleared_share);
    read_items(json, "undecided", proof.undecided, read_box);
    read_field(json, "obstacle", proof.obstacle);
    read_field(json, "boxes", proof.boxes);
    read_field(json, "seconds", proof.seconds);
    return proof;
}

}  // namespace

template <>
std::span<const std::string_view> names_of<Ending>() {
    static constexpr std::string_view names[] = {"finished", "time_limit", "interrupted", "table_full"};
    return names;
}

Json unknowns_json(const System& system) {
    Json::Array names;
    for (const Unknown& unknown : system.unknowns) {
        if (unknown.part != Part::imaginary) names.emplace_back(unknown.name);
    }
    return names;
}

Json point_json(const System& system, std::span<const double> x) {
    Json::Array coordinates;
    for (std::size_t position = 0; position < x.size(); ++position) {
        const Part part = system.unknowns[position].part;
        if (part == Part::whole) coordinates.emplace_back(x[position]);
        if (part == Part::real) coordinates.push_back(Json::array_of(x.subspan(position, 2)));
    }
    return coordinates;
}

Json outcomes_json(const OutcomeCounts& outcomes) {
    Json json;
    for (int outcome = 0; outcome < outcome_count; ++outcome)
        json.set(names_of<Outcome>()[outcome], outcomes[outcome]);
    return json;
}

Json seconds_json(const Tally& tally, double total) {
    return Json::Object{{"compile", tally.compile_seconds}, {"sweep", tally.sweep_seconds}, {"total", total}};
}

Json box_json(const Box& box) {
    return Json::array_of(box, [](const Bounds& bounds) { return Json::Array{bounds.low, bounds.high}; });
}

Json proof_json(const Proof& proof) {
    return Json::Object{{"complete", proof.complete},
                        {"cleared_share", proof.cleared_share},
                        {"undecided", Json::array_of(proof.undecided, box_json)},
                        {"obstacle", proof.obstacle},
                        {"boxes", proof.boxes},
                        {"seconds", proof.seconds}};
}

Json stored_summary(const Summary& summary) {
    Json json;
    json.set("roots", Json::array_of(summary.roots, stored_root));
    json.set("minima", Json::array_of(summary.minima, stored_minimum));
    json.set("solution_sets", Json::array_of(summary.solution_sets, stored_set));
    json.set("starts", summary.tally.starts).set("uniform_starts", summary.uniform_starts);
    json.set("aimed_starts", summary.aimed_starts).set("outcomes", outcomes_json(summary.tally.outcomes));
    json.set("discoveries", Json::array_of(summary.discoveries, stored_discovery));
    json.set("proof", summary.proof ? proof_json(*summary.proof) : Json());
    json.set("ending", name_of(summary.ending)).set("conclusion", summary.conclusion);
    json.set("notes", Json::array_of(summary.notes)).set("backend", name_of(summary.backend));
    json.set("seconds", seconds_json(summary.tally, summary.total_seconds));
    return json;
}

Summary read_stored_summary(const Json& json) {
    Summary summary;
    read_items(json, "roots", summary.roots, read_root);
    read_items(json, "minima", summary.minima, read_minimum);
    read_items(json, "solution_sets", summary.solution_sets, read_set);
    read_field(json, "starts", summary.tally.starts);
    read_field(json, "aimed_starts", summary.aimed_starts);
    read_field(json, "uniform_starts", summary.uniform_starts);
    with_field(json, "outcomes", [&](const Json& outcomes) {
        for (int outcome = 0; outcome < outcome_count; ++outcome)
            read_field(outcomes, names_of<Outcome>()[outcome], summary.tally.outcomes[outcome]);
    });
    read_items(json, "discoveries", summary.discoveries, read_discovery);
    with_field(json, "proof", [&](const Json& proof) { summary.proof = read_proof(proof); });
    read_field(json, "ending", summary.ending);
    read_field(json, "conclusion", summary.conclusion);
    read_field(json, "notes", summary.notes);
    read_field(json, "backend", summary.backend);
    with_field(json, "seconds", [&](const Json& seconds) {
        read_field(seconds, "compile", summary.tally.compile_seconds);
        read_field(seconds, "sweep", summary.tally.sweep_seconds);
        read_field(seconds, "total", summary.total_seconds);
    });

    for (const Root& root : summary.roots) {
        if (root.x.empty() || root.x.size() != summary.roots.front().x.size())
            throw InputError("the roots differ in their number of coordinates");
    }
    return summary;
}

}  // namespace rootsweep
