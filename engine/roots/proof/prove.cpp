#include "roots/proof/prove.hpp"

#include "base/pacer.hpp"
#include "model/assumed_ranges.hpp"
#include "roots/proof/infinity.hpp"
#include "roots/proof/known_roots.hpp"
#include "roots/proof/root_bound.hpp"

namespace rootsweep {

Proof proof_by_count(const RootTable& table) {
    const Problem& problem = table.problem();
    const auto is_wanted = [&](const Root& root) { return is_wanted_beyond(problem, root.x); };
    return {.complete = true,
            .cleared_share = 1,
            .by_count = true,
            .leaves_far_values = std::ranges::any_of(table.outside_roots(), is_wanted)};
}

Proof prove(Engine& engine, RootTable& table, const std::function<void(const Proof&)>& progress,
            const Stop& stop) {
    RootBound bound(table);
    if (table.paths() && bound.is_reached()) return proof_by_count(table);
    const System& system = table.problem().system();
    const Constraints constraints = make_constraints(table.problem());
    KnownRoots known(table);
    Prover prover(engine, system, constraints, outer_box(system), known, stop);
    for (Pacer pacer(Prover::seconds_between_reports, Prover::seconds_between_reports); prover.step();) {
        bool has_them_all = false;
        pacer.when_due([&] {
            has_them_all = bound.is_reached();
            if (progress) progress(prover.progress());
        });
        if (has_them_all) return proof_by_count(table);
    }
    Proof proof = prover.conclusion();
    proof.leaves_far_values = proof.complete && !is_confined(table.problem());
    return !proof.covers_all() && bound.is_reached() ? proof_by_count(table) : proof;
}

}  // namespace rootsweep
