// A summary as JSON, which needs no evaluation of the equations.

#include "base/text.hpp"
#include "minima/minimum.hpp"
#include "report/json_parts.hpp"

namespace rootsweep {
namespace {

using Level = RootDetail::Level;

Json box_json(const Box& box) {
    return array_of(box, [](const Bounds& bounds) { return Json::array({bounds.low, bounds.high}); });
}

void add_estimate(Json& json, const System& system, const Minimum& minimum) {
    json["status"] = name_of(minimum.status);
    json["value"] = minimum.value;
    if (minimum.on_boundary) json["on_boundary"] = true;
    if (minimum.twin_of >= 0) json["twin_of"] = minimum.twin_of + 1;
    if (!minimum.enclosure.empty()) json["enclosure"] = box_json(minimum.enclosure);
    for (const double* next = minimum.shown.data(); const Shown& shown : system.shown) {
        if (minimum.shown.empty()) break;
        const double real = *next++;
        json["show"][shown.name] = shown.imaginary == no_node ? Json(real) : Json::array({real, *next++});
    }
    if (minimum.errors.empty()) return;
    json.update(
        {{"rss", minimum.rss}, {"dof", minimum.dof}, {"errors", point_json(&system, minimum.errors)}});
    for (std::size_t n = minimum.x.size(), i = 0; i < n; ++i) {
        const double reach = minimum.quantile * minimum.errors[i];
        json["intervals"][i] = Json::array({minimum.x[i] - reach, minimum.x[i] + reach});
        for (std::size_t j = 0; j < n; ++j) {
            json["covariance"][i][j] = minimum.covariance[i * n + j];
            json["correlations"][i][j] = minimum.correlation(i, j);
        }
    }
    for (const int unknown : minimum.undetermined)
        json["undetermined"].push_back(system.unknowns[unknown].name);
}

}  // namespace

void add_verdict(Json& json, const Root& root, const RootDetail& detail) {
    json["status"] = name_of(root.status);
    if (root.rests_on_estimate) json["reason"] = "an integral could be estimated but not enclosed";
    if (root.on_boundary) json["on_boundary"] = true;
    if (root.undecided_edge) json["reason"] = "it cannot be told from an edge of the box or of a condition";
    if (detail.level != Level::map) json["residual"] = root.residual;
    if (detail.level != Level::full) return;
    json["hits"] = root.hits;
    json["share"] = share_of(root.hits, detail.uniform_starts);
    json["condition"] = root.condition;
    json["rank"] = root.rank;
    if (root.multiplicity) json["multiplicity"] = *root.multiplicity;
    if (!root.enclosure.empty()) json["enclosure"] = box_json(root.enclosure);
}

Json unknowns_json(const System& system) {
    Json names = Json::array();
    for (const Unknown& unknown : system.unknowns) {
        if (unknown.part != Part::imaginary) names.push_back(unknown.name);
    }
    return names;
}

Json point_json(const System* system, std::span<const double> x) {
    return by_unknown(system, x);
}

Json outcomes_json(const OutcomeCounts& outcomes, std::span<const std::string_view> names) {
    Json json = roomy_object();
    for (int outcome = 0; outcome < outcome_count; ++outcome) json[names[outcome]] = outcomes[outcome];
    return json;
}

Json minimum_json(const System* system, const Minimum& minimum) {
    Json json{{"x", point_json(system, minimum.x)}, {"residual", minimum.residual}, {"hits", minimum.hits}};
    if (system != nullptr) add_estimate(json, *system, minimum);
    return json;
}

Json summary_json(const System* system, const Summary& summary, double total_seconds) {
    const auto point = [system](const std::vector<double>& x) { return point_json(system, x); };
    const auto minimum = [system](const Minimum& found) { return minimum_json(system, found); };
    const auto set = [&](const SolutionSet& found) {
        return Json{{"dimension", found.dimension},
                    {"samples", array_of(found.samples, point)},
                    {"hits", found.hits}};
    };
    Json json{{"minima", array_of(summary.minima, minimum)},
              {"non_isolated", summary.non_isolated()},
              {"solution_sets", array_of(summary.solution_sets, set)},
              {"complete", summary.complete()}};
    if (system != nullptr && !system->conserved.empty())
        json["conserved"] = array_of(system->conserved, &ConservedQuantity::text);
    if (const std::optional<Proof>& proof = summary.proof) {
        json["proof"] = {{"complete", proof->covers_all()},
                         {"cleared_share", proof->cleared_share},
                         {"undecided", array_of(proof->undecided, box_json)},
                         {"obstacle", proof->obstacle},
                         {"boxes", proof->boxes},
                         {"seconds", proof->seconds}};
    }
    const Tally& tally = summary.tally;
    json.update({{"conclusion", summary.conclusion},
                 {"ending", name_of(summary.ending)},
                 {"starts", tally.starts},
                 {"outcomes", outcomes_json(tally.outcomes)},
                 {"aimed_starts", summary.aimed_starts},
                 {"backend", name_of(summary.backend)}});
    json["seconds"] = {
        {"compile", tally.compile_seconds}, {"sweep", tally.sweep_seconds}, {"total", total_seconds}};
    return json;
}

Json stored_summary(const Summary& summary) {
    Json json = roomy_object();
    json["roots"] = array_of(summary.roots, [&summary](const Root& root) {
        Json item{{"id", root.id}, {"x", root.x}};
        item.update({{"multiplicity", nullptr}, {"on_boundary", false}, {"enclosure", Json::array()}});
        add_verdict(item, root, {.uniform_starts = summary.uniform_starts});
        return item;
    });
    json["proof"] = nullptr;
    json.update(summary_json(nullptr, summary, summary.total_seconds));
    json["uniform_starts"] = summary.uniform_starts;
    json["discoveries"] = array_of(summary.discoveries, [](const Discovery& discovery) {
        return Json::array({discovery.starts, discovery.roots});
    });
    json["notes"] = summary.notes;
    return json;
}

}  // namespace rootsweep
