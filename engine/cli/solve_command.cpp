#include <fmt/core.h>

#include "cli/report.hpp"

namespace rootsweep::cli {
namespace {

std::string progress_of(const Summary& summary) {
    if (!summary.proof) return progress_text(summary.tally, summary.roots.size());
    return fmt::format("proving, {:.4f}% of the box cleared, {}", 100 * summary.proof->cleared_share,
                       counted(summary.roots.size(), "root", "roots"));
}

void run_solve(Invocation& invocation) {
    const int digits = wanted_digits(invocation);
    const Problem& problem = invocation.problem();
    Console& console = invocation.console();

    const auto progress = [&console](const Summary& so_far) { console.progress(progress_of(so_far)); };
    const Summary summary =
        solve(invocation.engine(), problem, invocation.options(), progress, invocation.stop());
    console.notes(summary.notes);

    if (invocation.wants_json()) {
        print_summary_json(invocation, summary);
    } else {
        console.print(summary_text(invocation, summary));
    }
    if (invocation.arguments().has("--csv")) {
        RootColumns(problem, summary.uniform_starts, RootColumns::Style::exact, digits)
            .write_csv(invocation.arguments().text("--csv"), summary.roots);
    }
}

}  // namespace

Command solve_command() {
    return {
        .name = "solve", .summary = "List every root in the box", .run = run_solve, .flags = {digits_flag()}};
}

}  // namespace rootsweep::cli
