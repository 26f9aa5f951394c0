#include "io/root_json.hpp"

#include "base/text.hpp"
#include "verdict/minima/estimate.hpp"

namespace rootsweep {
namespace {

using Level = RootDetail::Level;

template <class Value>
Json by_unknown(const System* system, std::span<const Value> values) {
    Json json = Json::array();
    for (std::size_t position = 0; position < values.size(); ++position) {
        const Part part = system != nullptr ? system->unknowns[position].part : Part::whole;
        if (part == Part::whole) json.push_back(values[position]);
        if (part == Part::real) json.push_back(Json::array({values[position], values[position + 1]}));
    }
    return json;
}

Json box_json(const Box& box) {
    return array_of(box, [](const Bounds& bounds) { return Json::array({bounds.low, bounds.high}); });
}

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

void add_estimate(Json& json, const System& system, const Minimum& minimum) {
    const Estimate& estimate = *minimum.estimate;
    json["status"] = name_of(estimate.status);
    json["value"] = estimate.value;
    if (estimate.on_boundary) json["on_boundary"] = true;
    if (estimate.twin_of >= 0) json["twin_of"] = estimate.twin_of + 1;
    if (!estimate.enclosure.empty()) json["enclosure"] = box_json(estimate.enclosure);
    for (const double* next = estimate.shown.data(); const Shown& shown : system.shown) {
        if (estimate.shown.empty()) break;
        const double real = *next++;
        json["show"][shown.name] = shown.imaginary == no_node ? Json(real) : Json::array({real, *next++});
    }
    if (estimate.errors.empty()) return;
    json.update(
        {{"rss", estimate.rss}, {"dof", estimate.dof}, {"errors", point_json(&system, estimate.errors)}});
    for (std::size_t n = minimum.x.size(), i = 0; i < n; ++i) {
        const double reach = estimate.quantile * estimate.errors[i];
        json["intervals"][i] = Json::array({minimum.x[i] - reach, minimum.x[i] + reach});
        for (std::size_t j = 0; j < n; ++j) {
            json["covariance"][i][j] = estimate.covariance[i * n + j];
            json["correlations"][i][j] = estimate.correlation(i, j);
        }
    }
    for (const int unknown : estimate.undetermined)
        json["undetermined"].push_back(system.unknowns[unknown].name);
}

}  // namespace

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

Json outcomes_json(const OutcomeCounts& outcomes) {
    Json json = roomy_object();
    for (int outcome = 0; outcome < outcome_count; ++outcome)
        json[names_of<Outcome>()[outcome]] = outcomes[outcome];
    return json;
}

RootJson::RootJson(const Problem& problem, const RootDetail& detail)
    : problem_(&problem),
      detail_(detail),
      no_dynamics_(why_no_dynamics(problem.system())),
      shown_(problem, detail.level == Level::full ? 0 : ShownValues::usual_tolerance) {}

Json RootJson::operator()(const Root& root) {
    const std::optional<Spectrum> spectrum = spectrum_of(*problem_, root);
    return described(root, spectrum, spectrum ? NoStability::none : why_no_stability(*problem_, root));
}

Json RootJson::described(const Root& root, const std::optional<Spectrum>& spectrum, NoStability reason) {
    const System& system = problem_->system();
    Json json = roomy_object();
    json["x"] = point_json(&system, root.x);
    if (detail_.digits > 0)
        json["digits"] = by_unknown<std::string>(&system, root_digits(*problem_, root, detail_.digits));
    for (const double* next = shown_.at(root).data(); const Shown& shown : system.shown) {
        const double real = *next++;
        json["show"][shown.name] = shown.imaginary == no_node ? Json(real) : Json::array({real, *next++});
    }
    add_verdict(json, root, detail_);
    if (spectrum) json["stability"] = name_of(spectrum->stability);
    if (reason != NoStability::none) json["no_stability"] = phrase_of(reason);
    if (!no_dynamics_.empty()) json["no_stability"] = no_dynamics_;
    if (!spectrum || detail_.level == Level::map) return json;
    json["shape"] = spectrum->shape();
    json["eigenvalues"] = array_of(spectrum->eigenvalues, [](std::complex<double> value) {
        return Json::array({value.real(), value.imag()});
    });
    return json;
}

void RootJson::add_point(Json& json, const ParameterSets& sets, std::size_t set, const PointResult& result) {
    if (!result.roots.empty()) shown_.set_parameters(sets.varied, sets[set], sets.as_decimals);
    json["values"] = point_json(nullptr, sets[set]);
    json["roots"] = array_of(result.roots, [this](const PointRoot& root) {
        Json item = described(root, root.spectrum, root.no_stability);
        if (root.branch >= 0) item["branch"] = root.branch + 1;
        if (root.sheet >= 0) item["sheet"] = root.sheet + 1;
        return item;
    });
    if (result.non_isolated) json["non_isolated"] = true;
    if (result.complete) json["complete"] = *result.complete;
    if (result.unjudged > 0) json["unjudged"] = result.unjudged;
    if (result.roots.empty()) json["outcomes"] = outcomes_json(result.outcomes);
}

Json summary_json(const System* system, const Summary& summary, double total_seconds) {
    const auto point = [system](const std::vector<double>& x) { return point_json(system, x); };
    const auto minimum = [&](const Minimum& found) {
        Json item{{"x", point(found.x)}, {"residual", found.residual}, {"hits", found.hits}};
        if (found.estimate && system != nullptr) add_estimate(item, *system, found);
        return item;
    };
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
        json["proof"] = {{"complete", proof->complete},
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
