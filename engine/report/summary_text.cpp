#include "report/summary_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "report/minima_tables.hpp"
#include "report/root_columns.hpp"
#include "report/view.hpp"

namespace rootsweep {
namespace {

std::string heading(const std::vector<Root>& roots) {
    std::string text = counted(roots.size(), "root");
    const char* separator = ": ";
    for (const Status status : {Status::certified, Status::singular, Status::unverified}) {
        const auto count = std::count_if(roots.begin(), roots.end(),
                                         [status](const Root& root) { return root.status == status; });
        if (count > 0)
            text +=
                fmt::format("{}{} {}", std::exchange(separator, ", "), with_commas(count), name_of(status));
    }
    return text;
}

std::vector<std::string> rounded(const std::vector<double>& x) {
    std::vector<std::string> cells;
    cells.reserve(x.size());
    for (const double coordinate : x) cells.push_back(rounded_text(coordinate));
    return cells;
}

std::string minima_text(const System& system, const std::vector<Minimum>& minima) {
    TextRows rows{coordinate_names(system)};
    rows.front().emplace_back("residual");
    for (const Minimum& minimum : minima)
        rows.emplace_back(rounded(minimum.x)).push_back(rounded_text(minimum.residual, 6));
    return fmt::format("{}:\n\n{}\n",
                       counted(minima.size(), "least-squares minimum, which is no root",
                               "least-squares minima, which are no roots"),
                       format_table(rows));
}

std::string solution_set_text(const System& system, const SolutionSet& set) {
    constexpr std::size_t most_samples = 5;
    TextRows rows{coordinate_names(system)};
    for (std::size_t sample = 0; sample < std::min(set.samples.size(), most_samples); ++sample)
        rows.push_back(rounded(set.samples[sample]));
    const std::string shape = set.dimension == 1   ? "a curve"
                              : set.dimension == 2 ? "a surface"
                                                   : fmt::format("a set of dimension {}", set.dimension);
    return fmt::format("Solutions that are not isolated: {}, through points such as\n\n{}\n", shape,
                       format_table(rows));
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

std::string tally_text(const Summary& summary, bool seeks_minima, double seconds) {
    const Tally& tally = summary.tally;
    std::string text = fmt::format("{} on the {}", counted(tally.starts, "start"),
                                   summary.backend == Backend::cuda ? "GPU" : "CPU");
    if (tally.starts > 0) text += " at " + speed_text(tally);
    const char* separator = ": ";
    for (int outcome = 0; outcome < outcome_count; ++outcome) {
        if (tally.outcomes[outcome] == 0) continue;
        text += fmt::format("{}{:.3g}% {}", std::exchange(separator, ", "),
                            100 * share_of(tally.outcomes[outcome], tally.starts),
                            seeks_minima && outcome == 0 ? "converged" : names_of<Outcome>()[outcome]);
    }
    if (summary.aimed_starts > 0)
        text += fmt::format(". {} more were aimed at likely places", with_commas(summary.aimed_starts));
    return text + fmt::format(". {:.2f} s in all.\n", seconds);
}

/// A table; or one root under another, when they have too many coordinates for a line.
std::string roots_text(const RootColumns& columns, std::span<const Root> roots) {
    constexpr std::size_t widest_line = 160;
    const std::vector<std::string> titles = columns.titles();
    TextRows rows{titles};
    rows.front().insert(rows.front().begin(), "#");
    for (const Root& root : roots) {
        std::vector<std::string> row = columns.row(root);
        row.insert(row.begin(), std::to_string(rows.size()));
        rows.push_back(std::move(row));
    }
    const std::string table = format_table(rows);
    if (table.find('\n') <= widest_line) return table + '\n';

    std::string text;
    for (std::size_t number = 1; number < rows.size(); ++number) {
        TextRows lines{{"root " + rows[number].front(), ""}};
        for (std::size_t column = 0; column < titles.size(); ++column)
            lines.push_back({"  " + titles[column], rows[number][column + 1]});
        text += format_table(lines) + '\n';
    }
    return text;
}

}  // namespace

std::string speed_text(const Tally& tally) {
    return short_count(static_cast<double>(tally.starts) / std::max(tally.sweep_seconds, 1e-9)) + " a second";
}

std::string findings_text(const Problem& problem, const Summary& summary, int digits) {
    std::string text;
    if (!summary.roots.empty()) {
        RootColumns columns(problem, summary.uniform_starts, RootColumns::Style::reading, digits);
        columns.tell_apart(summary.roots);
        text = heading(summary.roots) + "\n\n" + roots_text(columns, summary.roots);
    }
    for (const SolutionSet& set : summary.solution_sets) text += solution_set_text(problem.system(), set);
    if (problem.system().objective) {
        text += objective_text(problem.system(), summary);
    } else if (!summary.minima.empty())
        text += minima_text(problem.system(), summary.minima);
    if (summary.proof && !summary.proof->undecided.empty())
        text += undecided_text(problem.system(), *summary.proof);
    if (!summary.conclusion.empty()) text += summary.conclusion + '\n';
    return text;
}

std::string summary_text(const Problem& problem, const Summary& summary, int digits, double seconds) {
    return findings_text(problem, summary, digits) +
           tally_text(summary, problem.system().objective && summary.roots.empty(), seconds);
}

}  // namespace rootsweep
