#include "api/result.hpp"

#include <algorithm>

using namespace rootsweep;

namespace {

static_assert(static_cast<int>(Status::certified) == ROOTSWEEP_CERTIFIED &&
              static_cast<int>(Status::singular) == ROOTSWEEP_SINGULAR &&
              static_cast<int>(Status::unverified) == ROOTSWEEP_UNVERIFIED);

/// The names are string literals, so they end in a zero.
const char* outcome_name(const OutcomeCounts& counts, bool has_root, bool non_isolated) {
    if (non_isolated) return "non_isolated";
    if (has_root) return name_of(Outcome::root).data();
    const auto commonest = std::max_element(counts.begin() + 1, counts.end());
    return name_of(*commonest == 0 ? Outcome::limit : static_cast<Outcome>(commonest - counts.begin()))
        .data();
}

void add_roots(rootsweep_result& result, const auto& roots, const OutcomeCounts& counts, bool non_isolated) {
    for (const auto& root : roots) {
        result.roots.insert(result.roots.end(), root.x.begin(), root.x.end());
        result.verdicts.push_back(static_cast<int>(root.status));
        result.residuals.push_back(root.residual);
    }
    result.offsets.push_back(result.verdicts.size());
    result.outcomes.push_back(outcome_name(counts, !roots.empty(), non_isolated));
}

}  // namespace

void rootsweep_result::add_set(const Summary& summary) {
    add_roots(*this, summary.roots, summary.tally.outcomes, summary.non_isolated());
    complete = summary.complete();
    add_lines(summary.notes);
    add_lines({summary.conclusion});
}

void rootsweep_result::add_set(const PointResult& point) {
    add_roots(*this, point.roots, point.outcomes, point.non_isolated);
}

void rootsweep_result::add_lines(const std::vector<std::string>& lines) {
    for (const std::string& line : lines) {
        if (!line.empty() && report.find(line + '\n') == std::string::npos) report += line + '\n';
    }
}
