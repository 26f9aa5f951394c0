#include "report/summary_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "formats/numbers.hpp"
#include "report/root_columns.hpp"
#include "report/view.hpp"

namespace rootsweep {
namespace {

std::string solution_set_text(const Problem& problem, const SolutionSet& set) {
    constexpr std::size_t most_samples = 5;
    const ResultTable samples = point_table(problem, std::min(set.samples.size(), most_samples),
                                            reader_of(set.samples)(std::identity()));
    const std::string shape = set.dimension == 1   ? "a curve"
                              : set.dimension == 2 ? "a surface"
                                                   : fmt::format("a set of dimension {}", set.dimension);
    return fmt::format("Solutions that are not isolated: {}, through points such as\n\n{}\n", shape,
                       format_table(samples.pick("x").rows()));
}

std::string undecided_text(const System& system, const Proof& proof) {
    constexpr std::size_t most_boxes = 5;
    TextRows rows{coordinate_names(system)};
    for (std::size_t box = 0; box < std::min(proof.undecided.size(), most_boxes); ++box) {
        std::vector<std::string>& row = rows.emplace_back();
        for (const Bounds& bounds : proof.undecided[box])
            row.push_back(fmt::format("[{}, {}]", rounded_text(bounds.low), rounded_text(bounds.high)));
    }
    return fmt::format("The proof left {} undecided{}:\n\n{}\n", counted(proof.undecided.size(), "region"),
                       proof.undecided.size() > most_boxes ? " (--json lists all), among them" : "",
                       format_table(rows));
}

/// A table; or one root under another, when they have too many coordinates for a line.
std::string roots_text(ResultTable roots) {
    constexpr std::size_t widest_line = 160;
    roots.columns.insert(roots.columns.begin(), {"#", ordinal()});
    const TextRows rows = roots.rows();
    const std::string table = format_table(rows);
    if (table.find('\n') <= widest_line) return table + '\n';

    std::string text;
    for (std::size_t number = 1; number < rows.size(); ++number) {
        TextRows lines{{"root " + rows[number].front(), ""}};
        for (std::size_t column = 1; column < rows.front().size(); ++column)
            lines.push_back({"  " + rows.front()[column], rows[number][column]});
        text += format_table(lines) + '\n';
    }
    return text;
}

}  // namespace

std::string speed_text(const Tally& tally) {
    return short_count(static_cast<double>(tally.starts) / std::max(tally.sweep_seconds, 1e-9)) + " a second";
}

std::string counts_text(std::span<const std::uint64_t> counts, std::span<const std::string_view> names) {
    std::string text;
    for (std::size_t at = 0; at < counts.size(); ++at) {
        if (counts[at] > 0)
            text += fmt::format("{} {} {}", text.empty() ? ':' : ',', with_commas(counts[at]), names[at]);
    }
    return text;
}

std::string findings_text(const Problem& problem, const Summary& summary, int digits,
                          const std::string& minima) {
    std::string text;
    if (const std::vector<Root>& roots = summary.roots; !roots.empty()) {
        text = counted(roots.size(), "root") + verdicts_text(roots) + "\n\n" +
               roots_text(root_table(problem, roots, ResultTable::Style::reading,
                                     {summary.uniform_starts, digits, telling_apart(roots)}));
        if (problem.system().is_large) text += "--csv and --json give every unknown.\n";
    }
    for (const SolutionSet& set : summary.solution_sets) text += solution_set_text(problem, set);
    text += minima;
    if (summary.proof && !summary.proof->undecided.empty())
        text += undecided_text(problem.system(), *summary.proof);
    if (!summary.conclusion.empty()) text += summary.conclusion + '\n';
    return text;
}

std::string tally_text(const Summary& summary, std::string_view success, double seconds) {
    const Tally& tally = summary.tally;
    std::string text = fmt::format("{} on the {}", counted(tally.starts, "start"),
                                   summary.backend == Backend::cuda ? "GPU" : "CPU");
    if (tally.starts > 0) text += " at " + speed_text(tally);
    const char* separator = ": ";
    for (int outcome = 0; outcome < outcome_count; ++outcome) {
        if (tally.outcomes[outcome] == 0) continue;
        text += fmt::format("{}{:.3g}% {}", std::exchange(separator, ", "),
                            100 * share_of(tally.outcomes[outcome], tally.starts),
                            outcome == 0 ? success : names_of<Outcome>()[outcome]);
    }
    if (summary.aimed_starts > 0)
        text += fmt::format(". {} more were aimed at likely places", with_commas(summary.aimed_starts));
    if (const PathTally& paths = summary.paths; paths.count > 0) {
        constexpr std::array<std::string_view, 4> fates{"regular", "singular", "diverged", "lost"};
        text += fmt::format(
            ". {} of a homotopy{}", counted(paths.count, "path"),
            counts_text(std::array{paths.regular, paths.singular, paths.diverged, paths.lost()}, fates));
    }
    return text + fmt::format(". {:.2f} s in all.\n", seconds);
}

}  // namespace rootsweep
