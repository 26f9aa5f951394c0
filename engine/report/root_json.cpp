#include "report/root_json.hpp"

#include "report/json_parts.hpp"

namespace rootsweep {

using Level = RootDetail::Level;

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
    if (problem_->system().objective)
        json["minima"] = array_of(
            result.minima, [this](const Minimum& found) { return minimum_json(&problem_->system(), found); });
    if (result.non_isolated) json["non_isolated"] = true;
    if (result.complete) json["complete"] = *result.complete;
    if (result.unjudged > 0) json["unjudged"] = result.unjudged;
    if (result.roots.empty() && result.minima.empty()) json["outcomes"] = outcomes_json(result.outcomes);
}

}  // namespace rootsweep
