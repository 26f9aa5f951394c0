#include "report/root_columns.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "model/families.hpp"
#include "report/summary_json.hpp"

namespace rootsweep {
namespace {

/// "certified", "singular (multiplicity 2)", "unverified, on the boundary".
std::string status_text(const Root& root) {
    std::string text(name_of(root.status));
    if (root.status == Status::singular) {
        text += root.multiplicity ? fmt::format(" (multiplicity {})", *root.multiplicity)
                                  : fmt::format(" (rank {})", root.rank);
    }
    if (root.rests_on_estimate) text += " (an integral is only estimated)";
    return root.on_boundary ? text + ", on the boundary" : text;
}

std::string stability_text(const PointRoot& root) {
    return root.spectrum ? root.spectrum->description()
                         : fmt::format("none: {}", phrase_of(root.no_stability));
}

/// "[-1+2i -1-2i -3]", with digits that read back exactly. The brackets keep a spreadsheet from running it.
std::string exact_eigenvalues(const Spectrum& spectrum) {
    std::string text;
    for (const std::complex<double> value : spectrum.eigenvalues) {
        append_number(text += text.empty() ? "[" : " ", value.real());
        if (value.imag() == 0) continue;
        append_number(text += value.imag() > 0 ? "+" : "", value.imag());
        text += 'i';
    }
    return text + ']';
}

/// In place of thousands of coordinates: the least and the greatest member of the first families.
std::vector<ResultTable::Column> family_columns(const System& system, std::span<const Root> roots) {
    std::vector<Family> families = families_of(system);
    families.resize(std::min(families.size(), 2 * most_columns_when_large));
    std::vector<ResultTable::Column> columns;
    for (const Family& family : families) {
        const bool is_alone = family.positions.size() == 1;
        for (const double sign : {-1.0, 1.0}) {
            const auto extreme = [roots, sign, positions = family.positions](std::size_t row) {
                const std::vector<double>& x = roots[row].x;
                return Cell(x[std::ranges::max(positions, {}, [&](int i) { return sign * x[i]; })]);
            };
            const std::string title =
                is_alone ? family.name : fmt::format("{}({})", sign < 0 ? "min" : "max", family.name);
            if (sign > 0 || !is_alone) columns.push_back({.name = "x", .read = extreme, .title = title});
        }
    }
    return columns;
}

/// In "profile" each row is a place, and then the unknowns there.
std::vector<ResultTable::Column> profile_columns(const Rows<Root>& roots) {
    const auto of = reader_of(Rows<BoundaryProfile>([roots](std::size_t row) {
        const Root* const root = roots(row);
        return root != nullptr ? root->profile.get() : nullptr;
    }));
    const auto rows = [](const BoundaryProfile& profile) {
        const std::size_t size = profile.values.size() / profile.places.size();
        Numbers all{{}, size + 1};
        for (std::size_t k = 0; k < profile.places.size(); ++k) {
            all.values.push_back(profile.places[k]);
            std::copy_n(&profile.values[k * size], size, std::back_inserter(all.values));
        }
        return all;
    };
    return {{"estimated_error", of(&BoundaryProfile::error), significant(2)}, {"profile", of(rows)}};
}

std::vector<ResultTable::Column> stability_columns(const Rows<PointRoot>& roots) {
    const auto of_root = reader_of(roots);
    const auto of = reader_of(Rows<Spectrum>([roots](std::size_t row) {
        const PointRoot* const root = roots(row);
        return root != nullptr && root->spectrum ? &*root->spectrum : nullptr;
    }));
    const auto reason = [](const PointRoot& root) {
        return root.no_stability == NoStability::none ? Cell() : as_cell(phrase_of(root.no_stability));
    };
    return {{"stability", of(&Spectrum::stability)},
            {"stability/words", of_root(stability_text)},
            {"no_stability", of_root(reason)},
            {"shape", of(&Spectrum::shape)},
            {"eigenvalues", of(&Spectrum::eigenvalues)},
            {"eigenvalues/exact", of(exact_eigenvalues)},
            {"eigenvalues/words", of([](const Spectrum& spectrum) { return spectrum.eigenvalue_text(4); })}};
}

}  // namespace

std::string explain_status(const Root& root) {
    if (root.undecided_edge)
        return "Exactly one root is here, but it is too close to an edge of the box, or of a condition, to "
               "tell on which side it lies.";
    std::string text;
    switch (root.status) {
        case Status::certified:
            text = "Proved: an interval test in rigorous arithmetic shows that exactly one root is here.";
            break;
        case Status::singular:
            text =
                "A multiple root, as far as high precision can tell. Its Jacobian is singular, so no test "
                "can "
                "prove it, and a small change to the equations may split or remove it.";
            break;
        case Status::numerical:
            text = root.profile ? fmt::format(
                                      "Found by collocation on {} intervals, with an estimated error of "
                                      "{:.1g}. No proof is claimed.",
                                      root.profile->intervals, root.profile->error)
                                : "Newton's method converged here in double precision. No proof is claimed.";
            break;
        case Status::unverified:
            if (root.rests_on_estimate) {
                text =
                    "The equations hold here to working precision, but an integral could only be estimated: "
                    "it has an infinite end, or an end where its integrand or a derivative has no bound.";
                break;
            }
            text =
                "The equations hold here to working precision, but no interval test applies, as on a kink or "
                "at the edge of the domain.";
            break;
    }
    return root.on_boundary ? text + " It touches the edge of the search box." : text;
}

Format telling_apart(std::span<const Root> roots) {
    int digits = 10;
    const auto read_alike = [&digits](double one, double other) {
        return one == other || (std::abs(one - other) < 1e-8 * std::abs(one) &&
                                rounded_text(one, digits) == rounded_text(other, digits));
    };
    for (std::size_t position = 1; position < roots.size(); ++position) {
        while (digits < std::numeric_limits<double>::max_digits10 &&
               std::ranges::equal(roots[position - 1].x, roots[position].x, read_alike))
            ++digits;
    }
    return significant(digits);
}

ResultTable root_columns(const SharedValues& values, std::size_t size, const Rows<Root>& roots,
                         const Rows<PointRoot>& steady, const RootDetail& detail) {
    const System& system = values->problem.system();
    const auto of = reader_of(roots);
    const auto shown = [values](const Root& root) { return values->shown.at(root); };
    const auto digits = [values, count = detail.digits](const Root& root) {
        return root_digits(values->problem, root, count);
    };
    ResultTable table = verdict_columns(size, roots, detail.uniform_starts);
    table.add({listed_column(values, "x", of(&Root::x), detail.format),
               listed_column(values, "enclosure", of(&Root::enclosure)),
               shown_column(system, of(shown), detail.format),
               {"status/words", of(status_text)}});
    if (detail.digits > 0) table.add({listed_column(values, "digits", of(digits))});
    if (system.boundary) table.add(profile_columns(roots));
    if (has_dynamics(system)) table.add(stability_columns(steady));
    if (const std::string reason = why_no_dynamics(system); !reason.empty())
        table.add({{"no_stability", of([reason](const Root&) { return std::string_view(reason); })}});
    return table;
}

ResultTable root_columns(const Problem& problem, std::span<const Root> roots, const RootDetail& detail) {
    const auto values = std::make_shared<RootValues>(problem, 0);
    const auto latest = std::make_shared<std::pair<std::size_t, PointRoot>>(SIZE_MAX, PointRoot());
    const auto analyser = std::make_shared<StabilityAnalyser>(values->problem);
    const auto steady = [values, analyser, latest, roots](std::size_t row) {
        PointRoot& root = latest->second;
        if (std::exchange(latest->first, row) == row) return &root;
        root.spectrum = (*analyser)(roots[row].x, values->problem.parameter_values(), roots[row].status);
        root.no_stability = analyser->reason();
        return &root;
    };
    ResultTable table = root_columns(
        values, roots.size(), [roots](std::size_t row) { return &roots[row]; }, steady, detail);
    table.add({{"number", ordinal()}});
    return table;
}

ResultTable root_table(const Problem& problem, std::span<const Root> roots, ResultTable::Style style,
                       const RootDetail& detail) {
    const bool is_exact = style == ResultTable::Style::exact;
    if (problem.system().is_large && !is_exact) {
        ResultTable table =
            root_columns(problem, roots, detail).pick("show").narrowed(2 * most_columns_when_large);
        table.add(family_columns(problem.system(), roots));
        table.add(root_columns(problem, roots, detail)
                      .pick("stability/words, status/words, residual, condition, share, eigenvalues/words")
                      .columns);
        return table.split(true);
    }
    return root_columns(problem, roots, detail)
        .pick(fmt::format(
            "{}, show, {}", detail.digits > 0 ? "digits" : "x",
            is_exact
                ? "stability, status, estimated_error, residual, condition, share, shape, eigenvalues/exact"
                : "stability/words, status/words, estimated_error=error, residual, condition, share, "
                  "eigenvalues/words"))
        .split(!is_exact);
}

void write_profiles_csv(const std::string& path, const Problem& problem, std::span<const Root> roots) {
    const System& system = problem.system();
    std::vector<std::pair<std::size_t, std::size_t>> lines;
    for (std::size_t root = 0; root < roots.size(); ++root) {
        for (std::size_t k = 0; roots[root].profile && k < roots[root].profile->places.size(); ++k)
            lines.emplace_back(root, k);
    }
    const auto of = reader_of(lines);
    const std::size_t size = system.unknowns.size();
    const auto point = [&](const auto& line) {
        return std::span(roots[line.first].profile->values).subspan(line.second * size, size);
    };
    ResultTable{
        lines.size(),
        {{"root", of([](const auto& line) { return line.first + 1; })},
         {.read = of([&](const auto& line) { return roots[line.first].profile->places[line.second]; }),
          .title = place_name(system)},
         {.name = "x", .read = of(point), .parts = parts_of(system.unknowns)}}}
        .write_csv(path);
}

std::string place_name(const System& system) {
    return system.time ? system.parameters[system.time->parameter].name : "t";
}

ResultTable root_json(const Problem& problem, std::span<const Root> roots, const RootDetail& detail) {
    return root_columns(problem, roots, detail)
        .pick(
            "x, digits, show, status, reason, on_boundary, residual, hits, share, condition, rank, "
            "multiplicity, enclosure, stability, no_stability, shape, eigenvalues, estimated_error, profile");
}

}  // namespace rootsweep
