#include "report/summary_json.hpp"

#include <fmt/core.h>

namespace rootsweep {

ResultTable verdict_columns(std::size_t size, const Rows<Root>& roots, std::uint64_t uniform_starts) {
    const auto of = reader_of(roots);
    const auto reason = [](const Root& root) {
        return root.undecided_edge      ? as_cell(edge_reason)
               : root.rests_on_estimate ? as_cell(estimate_reason)
                                        : Cell();
    };
    const auto percent = [](double share) {
        return share > 0 && share < 1e-4 ? fmt::format("{:.2g}%", 100 * share)
                                         : fmt::format("{:.2f}%", 100 * share);
    };
    return {size,
            {{"status", of(&Root::status)},
             {"reason", of(reason)},
             {"on_boundary", of([](const Root& root) { return root.on_boundary ? Cell(true) : Cell(); })},
             {"residual", of(&Root::residual), significant(2)},
             {"hits", of(&Root::hits)},
             {"share", of([uniform_starts](const Root& root) { return share_of(root.hits, uniform_starts); }),
              percent},
             {"condition", of(&Root::condition), significant(3)},
             {"rank", of(&Root::rank)},
             {"multiplicity", of(&Root::multiplicity)}}};
}

Json unknowns_json(const System& system) {
    Json names = Json::array();
    for (const Unknown& unknown : system.listed()) {
        if (unknown.part != Part::imaginary) names.push_back(unknown.name);
    }
    return names;
}

Json outcomes_json(const OutcomeCounts& outcomes, std::span<const std::string_view> names) {
    Json json = roomy_object();
    for (int outcome = 0; outcome < outcome_count; ++outcome) json[names[outcome]] = outcomes[outcome];
    return json;
}

Json summary_json(const Summary& summary, const std::function<Json(const Cell&)>& place,
                  std::span<const ConservedQuantity> conserved, double total_seconds) {
    const auto placed = [&place](const auto& point_or_box) { return place(as_cell(point_or_box)); };
    const auto set = [&](const SolutionSet& found) {
        return Json{{"dimension", found.dimension},
                    {"samples", array_of(found.samples, placed)},
                    {"hits", found.hits}};
    };
    Json json{{"non_isolated", summary.non_isolated()},
              {"solution_sets", array_of(summary.solution_sets, set)},
              {"complete", summary.complete()}};
    if (!conserved.empty()) json["conserved"] = array_of(conserved, &ConservedQuantity::text);
    if (const std::optional<Proof>& proof = summary.proof) {
        json["proof"] = {{"complete", proof->covers_all()},
                         {"cleared_share", proof->cleared_share},
                         {"undecided", array_of(proof->undecided, placed)},
                         {"obstacle", proof->obstacle},
                         {"boxes", proof->boxes},
                         {"seconds", proof->seconds}};
    }
    if (const PathTally& paths = summary.paths; paths.count > 0) {
        json["homotopy"] = {{"start", paths.is_polyhedral ? "polyhedral" : "total_degree"},
                            {"root_bound", summary.root_bound},
                            {"paths", paths.count},
                            {"regular", paths.regular},
                            {"singular", paths.singular},
                            {"diverged", paths.diverged},
                            {"lost", paths.lost()}};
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
    const auto flat = [](const Cell& cell) { return ResultTable::Column().json(cell); };
    ResultTable verdicts =
        verdict_columns(summary.roots.size(), each_of(summary.roots), summary.uniform_starts);
    verdicts.add({{"enclosure", reader_of(summary.roots)(&Root::enclosure)}});
    Json json = roomy_object();
    json["roots"] = array_of(summary.roots, [&](const Root& root) {
        Json item{{"id", root.id}, {"x", root.x}};
        item.update({{"multiplicity", nullptr}, {"on_boundary", false}, {"enclosure", Json::array()}});
        verdicts.add_json(item, &root - summary.roots.data());
        return item;
    });
    json["proof"] = nullptr;
    json["minima"] = array_of(summary.minima, [](const Minimum& minimum) {
        Json stored{{"x", minimum.x}, {"residual", minimum.residual}, {"hits", minimum.hits}};
        if (const Goodness& goodness = minimum.goodness; goodness.sample != 0) {
            stored["fit"] = {{"value", minimum.value},
                             {"rss", minimum.rss},
                             {"points", minimum.points},
                             {"dof", std::max<std::int64_t>(minimum.dof, 0)},
                             {"r_squared", goodness.r_squared},
                             {"aic", goodness.aic},
                             {"aicc", goodness.aicc},
                             {"bic", goodness.bic},
                             {"least_squares", goodness.is_least_squares},
                             {"sample", goodness.sample}};
        }
        return stored;
    });
    json.update(summary_json(summary, flat, {}, summary.total_seconds));
    if (summary.proof && summary.proof->bound) json["bound"] = *summary.proof->bound;
    json["uniform_starts"] = summary.uniform_starts;
    json["discoveries"] = array_of(summary.discoveries, [](const Discovery& discovery) {
        return Json::array({discovery.starts, discovery.roots});
    });
    json["notes"] = summary.notes;
    return json;
}

}  // namespace rootsweep
