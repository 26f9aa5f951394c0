#include "cli/report.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "io/comparison.hpp"
#include "io/study_formats.hpp"
#include "io/summary_json.hpp"
#include "verdict/digits.hpp"

namespace rootsweep::cli {
namespace {

double ratio(std::uint64_t part, std::uint64_t whole) {
    return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

std::string speed_text(const Tally& tally) {
    return short_count(static_cast<double>(tally.starts) / std::max(tally.sweep_seconds, 1e-9)) + " a second";
}

Json shown_json(const Problem& problem, const Root& root) {
    const std::vector<std::complex<double>> values = shown_values(problem, root);
    Json::Object json;
    for (std::size_t position = 0; position < values.size(); ++position) {
        const Shown& shown = problem.system().shown[position];
        const std::complex<double> value = values[position];
        json.emplace_back(shown.name, shown.imaginary == no_node
                                          ? Json(value.real())
                                          : Json(Json::Array{value.real(), value.imag()}));
    }
    return json;
}

Json digits_json(const Problem& problem, const Root& root, int digits) {
    const std::vector<std::string> texts = root_digits(problem, root, digits);
    Json::Array json;
    for (std::size_t position = 0; position < texts.size(); ++position) {
        const Part part = problem.system().unknowns[position].part;
        if (part == Part::whole) json.emplace_back(texts[position]);
        if (part == Part::real) json.emplace_back(Json::Array{texts[position], texts[position + 1]});
    }
    return json;
}

std::string heading(const std::vector<Root>& roots) {
    std::string text = counted(roots.size(), "root", "roots");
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
    return fmt::format(
        "The proof left {} undecided{}:\n\n{}\n", counted(proof.undecided.size(), "region", "regions"),
        proof.undecided.size() > most_boxes ? " (--json lists all), among them" : "", format_table(rows));
}

std::string tally_text(const Summary& summary, double seconds) {
    const Tally& tally = summary.tally;
    std::string text = fmt::format("{} on the {}", counted(tally.starts, "start", "starts"),
                                   summary.backend == Backend::cuda ? "GPU" : "CPU");
    if (tally.starts > 0) text += " at " + speed_text(tally);
    const char* separator = ": ";
    for (int outcome = 0; outcome < outcome_count; ++outcome) {
        if (tally.outcomes[outcome] == 0) continue;
        text += fmt::format("{}{:.3g}% {}", std::exchange(separator, ", "),
                            100 * ratio(tally.outcomes[outcome], tally.starts), names_of<Outcome>()[outcome]);
    }
    if (summary.aimed_starts > 0)
        text += fmt::format(". {} more were aimed at likely places", with_commas(summary.aimed_starts));
    return text + fmt::format(". {:.2f} s in all.\n", seconds);
}

Json json_after_roots(Invocation& invocation, const Summary& summary) {
    const Problem& problem = invocation.problem();
    const auto point = [&](const std::vector<double>& x) { return point_json(problem.system(), x); };
    const auto minimum = [&](const Minimum& found) {
        return Json::Object{{"x", point(found.x)}, {"residual", found.residual}, {"hits", found.hits}};
    };
    const auto set = [&](const SolutionSet& found) {
        return Json::Object{{"dimension", found.dimension},
                            {"samples", Json::array_of(found.samples, point)},
                            {"hits", found.hits}};
    };

    Json json;
    json.set("minima", Json::array_of(summary.minima, minimum));
    json.set("non_isolated", summary.non_isolated())
        .set("solution_sets", Json::array_of(summary.solution_sets, set));
    json.set("complete", summary.complete());
    if (summary.proof) json.set("proof", proof_json(*summary.proof));
    json.set("conclusion", summary.conclusion).set("ending", name_of(summary.ending));
    json.set("starts", summary.tally.starts).set("outcomes", outcomes_json(summary.tally.outcomes));
    json.set("aimed_starts", summary.aimed_starts).set("backend", name_of(summary.backend));
    json.set("seconds", seconds_json(summary.tally, invocation.seconds()));
    return json;
}

}  // namespace

Flag digits_flag() {
    return {"--digits", "N", fmt::format("Print N correct digits of each root, up to {}", most_digits)};
}

int wanted_digits(const Invocation& invocation) {
    int digits = 0;
    invocation.arguments().each("--digits", [&digits](const std::string& value) {
        digits = parse_int(value);
        if (digits < 1 || digits > most_digits)
            throw InputError(fmt::format("it must be from 1 to {}", most_digits));
    });
    return digits;
}

std::string progress_text(const Tally& tally, std::size_t roots) {
    return fmt::format("{} starts, {}, {}", short_count(static_cast<double>(tally.starts)), speed_text(tally),
                       counted(roots, "root", "roots"));
}

Json root_json(const Problem& problem, const Root& root, std::uint64_t uniform_starts, int digits) {
    Json json;
    json.set("x", point_json(problem.system(), root.x));
    if (digits > 0) json.set("digits", digits_json(problem, root, digits));
    if (!problem.system().shown.empty()) json.set("show", shown_json(problem, root));
    json.set("status", name_of(root.status)).set("residual", root.residual).set("hits", root.hits);
    json.set("share", ratio(root.hits, uniform_starts))
        .set("condition", root.condition)
        .set("rank", root.rank);
    if (root.multiplicity) json.set("multiplicity", *root.multiplicity);
    if (root.on_boundary) json.set("on_boundary", true);
    if (const std::optional<Spectrum> spectrum = spectrum_of(problem, root)) add_spectrum(json, *spectrum);
    if (!root.enclosure.empty()) json.set("enclosure", box_json(root.enclosure));
    return json;
}

// The roots are printed as they are converted: a million of them would take gigabytes as one Json.
void print_summary_json(Invocation& invocation, const Summary& summary, const Json& more) {
    constexpr std::size_t block_size = 1 << 16;
    const Problem& problem = invocation.problem();
    const int digits = wanted_digits(invocation);
    const std::string rest = json_after_roots(invocation, summary).restore(more).dump();

    std::string text = fmt::format("{{\n  \"unknowns\": {},\n  \"roots\": [",
                                   unknowns_json(problem.system()).dump_on_one_line());
    for (const Root& root : summary.roots) {
        text += "\n    ";
        text += root_json(problem, root, summary.uniform_starts, digits).dump_on_one_line();
        text += &root == &summary.roots.back() ? "\n  " : ",";
        if (text.size() >= block_size) invocation.console().print(std::exchange(text, {}));
    }
    invocation.console().print(fmt::format("{}],{}\n", text, rest.substr(1)));
}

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

std::string summary_text(Invocation& invocation, const Summary& summary) {
    const Problem& problem = invocation.problem();
    std::string text;
    if (!summary.roots.empty()) {
        RootColumns columns(problem, summary.uniform_starts, RootColumns::Style::reading,
                            wanted_digits(invocation));
        columns.tell_apart(summary.roots);
        text = heading(summary.roots) + "\n\n" + roots_text(columns, summary.roots);
    }
    for (const SolutionSet& set : summary.solution_sets) text += solution_set_text(problem.system(), set);
    if (!summary.minima.empty()) text += minima_text(problem.system(), summary.minima);
    if (summary.proof && !summary.proof->undecided.empty())
        text += undecided_text(problem.system(), *summary.proof);
    if (!summary.conclusion.empty()) text += summary.conclusion + '\n';
    return text + tally_text(summary, invocation.seconds());
}

}  // namespace rootsweep::cli
