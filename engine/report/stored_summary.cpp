// Reads back what `stored_summary` wrote, in this release or an earlier one.

#include "report/summary_json.hpp"

namespace rootsweep {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

const Json& as_pair(const Json& json) {
    if (!json.is_array() || json.size() != 2) throw InputError("expected a list of two numbers");
    return json;
}

Bounds read_bounds(const Json& json) {
    const Json& ends = as_pair(json);
    return {ends[0].is_null() ? -infinity : ends[0].get<double>(),
            ends[1].is_null() ? infinity : ends[1].get<double>()};
}

Box read_box(const Json& json) {
    Box box;
    for (const Json& bounds : json) box.push_back(read_bounds(bounds));
    return box;
}

Root read_root(const Json& json) {
    Root root{.residual = infinity, .condition = infinity};
    read_member(json, "id", root.id);
    if (static_cast<std::size_t>(root.id) > 2 * RootTable::most_roots)
        throw InputError("a root's id is out of range");
    read_member(json, "x", root.x);
    read_member(json, "status", root.status);
    read_member(json, "residual", root.residual);
    read_member(json, "condition", root.condition);
    read_member(json, "rank", root.rank);
    with_member(json, "multiplicity",
                [&](const Json&) { read_member(json, "multiplicity", root.multiplicity.emplace()); });
    std::string reason;
    read_member(json, "reason", reason);
    root.rests_on_estimate = reason == estimate_reason;
    root.undecided_edge = !reason.empty() && !root.rests_on_estimate;
    read_member(json, "on_boundary", root.on_boundary);
    read_items(json, "enclosure", root.enclosure, read_bounds);
    read_member(json, "hits", root.hits);
    return root;
}

Minimum read_minimum(const Json& json) {
    Minimum minimum{.residual = infinity};
    read_member(json, "x", minimum.x);
    read_member(json, "residual", minimum.residual);
    read_member(json, "hits", minimum.hits);
    with_member(json, "fit", [&minimum](const Json& fit) {
        read_member(fit, "value", minimum.value);
        read_member(fit, "rss", minimum.rss);
        read_member(fit, "points", minimum.points);
        read_member(fit, "dof", minimum.dof);
        read_member(fit, "r_squared", minimum.goodness.r_squared);
        read_member(fit, "aic", minimum.goodness.aic);
        read_member(fit, "aicc", minimum.goodness.aicc);
        read_member(fit, "bic", minimum.goodness.bic);
        read_member(fit, "least_squares", minimum.goodness.is_least_squares);
        read_member(fit, "sample", minimum.goodness.sample);
    });
    return minimum;
}

SolutionSet read_set(const Json& json) {
    SolutionSet set;
    read_member(json, "dimension", set.dimension);
    read_member(json, "samples", set.samples);
    read_member(json, "hits", set.hits);
    return set;
}

Discovery read_discovery(const Json& json) {
    return {parse_count(scalar_text(as_pair(json)[0])), parse_count(scalar_text(json[1]))};
}

Proof read_proof(const Json& json) {
    Proof proof;
    read_member(json, "complete", proof.complete);
    read_member(json, "cleared_share", proof.cleared_share);
    read_items(json, "undecided", proof.undecided, read_box);
    read_member(json, "obstacle", proof.obstacle);
    read_member(json, "boxes", proof.boxes);
    read_member(json, "seconds", proof.seconds);
    return proof;
}

}  // namespace

Summary read_stored_summary(const Json& json) {
    Summary summary;
    read_items(json, "roots", summary.roots, read_root);
    read_items(json, "minima", summary.minima, read_minimum);
    read_items(json, "solution_sets", summary.solution_sets, read_set);
    read_member(json, "starts", summary.tally.starts);
    read_member(json, "aimed_starts", summary.aimed_starts);
    read_member(json, "uniform_starts", summary.uniform_starts);
    with_member(json, "outcomes", [&](const Json& outcomes) {
        for (int outcome = 0; outcome < outcome_count; ++outcome)
            read_member(outcomes, names_of<Outcome>()[outcome], summary.tally.outcomes[outcome]);
    });
    read_items(json, "discoveries", summary.discoveries, read_discovery);
    with_member(json, "proof", [&](const Json& proof) { summary.proof = read_proof(proof); });
    with_member(json, "bound", [&](const Json&) {
        if (summary.proof) read_member(json, "bound", summary.proof->bound.emplace());
    });
    read_member(json, "ending", summary.ending);
    read_member(json, "conclusion", summary.conclusion);
    read_member(json, "notes", summary.notes);
    read_member(json, "backend", summary.backend);
    with_member(json, "seconds", [&](const Json& seconds) {
        read_member(seconds, "compile", summary.tally.compile_seconds);
        read_member(seconds, "sweep", summary.tally.sweep_seconds);
        read_member(seconds, "total", summary.total_seconds);
    });
    for (const Root& root : summary.roots) {
        if (root.x.empty() || root.x.size() != summary.roots.front().x.size())
            throw InputError("the roots differ in their number of coordinates");
    }
    return summary;
}

}  // namespace rootsweep
