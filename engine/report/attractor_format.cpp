#include "report/attractor_format.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/file.hpp"
#include "formats/numbers.hpp"
#include "formats/text_table.hpp"
#include "report/attractor_json.hpp"
#include "report/summary_json.hpp"

namespace rootsweep {
namespace {

using Kind = Attractor::Kind;

std::string percent(double share) {
    // Rounding must not make a few starts look like none, or like all.
    const double nearest = std::min(share, 1 - share);
    return nearest > 0 && nearest < 5e-5 ? fmt::format("{:.5f}%", 100 * share)
                                         : fmt::format("{:.2f}%", 100 * share);
}

std::string multipliers_text(const Attractor& attractor) {
    constexpr int digits = 4;
    constexpr std::size_t most = 4;
    std::vector<std::string> texts;
    for (const std::complex<double> value : attractor.multipliers) {
        if (value.imag() < 0) continue;
        texts.push_back(rounded_text(value.real(), digits) +
                        (value.imag() > 0 ? " ± " + rounded_text(value.imag(), digits) + "i" : ""));
    }
    if (texts.size() > most) {
        texts.resize(most);
        texts.emplace_back("...");
    }
    return fmt::to_string(fmt::join(texts, ", "));
}

std::string remark_on(const Attractor& attractor) {
    std::string remark = attractor.status ? std::string(name_of(*attractor.status)) : "numerical";
    if (attractor.is_in_box) return remark;
    return remark + (attractor.kind == Kind::point ? ", outside the box" : ", leaves the box");
}

/// Each listed coordinate and then the ends of its range.
ResultTable::Column exact_extents(const SharedValues& values, const Census& census) {
    std::vector<ListPart> parts;
    for (const std::string& name : listed_names(values->problem.system()))
        parts.insert(parts.end(), {{name}, {"min " + name}, {"max " + name}});
    const auto read = [values](const Attractor& attractor) {
        const Cell point = values->listed(as_cell(attractor.x));
        const Cell box = values->listed(as_cell(attractor.range));
        Numbers all;
        for (const double* ends = numbers_in(box).data(); const double x : numbers_in(point))
            all.values.insert(all.values.end(), {x, *ends++, *ends++});
        return all;
    };
    return {.name = "extents", .read = reader_of(census.attractors)(read), .parts = parts};
}

std::vector<std::string> ranges_text(const Attractor& attractor) {
    std::vector<std::string> texts;
    for (const auto [low, high] : attractor.range) {
        // A range far from 0 needs more digits to show its width.
        const int digits =
            3 + static_cast<int>(std::fmax(2, std::fmin(std::log10(std::abs(low) / (high - low)), 7)));
        texts.push_back(attractor.kind == Kind::point
                            ? rounded_text(low)
                            : rounded_text(low, digits) + " to " + rounded_text(high, digits));
    }
    return texts;
}

std::string kinds_text(const Census& census) {
    std::vector<std::string> parts;
    for (const Kind kind : {Kind::point, Kind::cycle, Kind::other}) {
        if (const auto count = std::ranges::count(census.attractors, kind, &Attractor::kind))
            parts.push_back(counted(count, name_of(kind)));
    }
    return parts.empty() ? "none" : fmt::to_string(fmt::join(parts, ", "));
}

}  // namespace

std::string describe(const Attractor& attractor, DynamicalSystem::Kind kind, int digits) {
    if (attractor.kind == Kind::point)
        return kind == DynamicalSystem::Kind::map ? "fixed point" : "steady state";
    if (attractor.kind == Kind::cycle) return "cycle of period " + rounded_text(attractor.period, digits);
    return "irregular, exponent " + rounded_text(attractor.lyapunov, 2);
}

std::string_view orbit_phrase(Outcome outcome) {
    constexpr std::string_view phrases[outcome_count] = {
        "reached an attractor",
        "broke a condition, or lay outside the box once the totals were met",
        "came to rest on a saddle or a marginal state",
        "escaped",
        "could not be followed",
        "left the domain of the equations",
        "stayed undecided"};
    return phrases[static_cast<std::size_t>(outcome)];
}

ResultTable attractor_columns(const SharedValues& values, const Census& census) {
    ResultTable table = attractor_members(census);
    for (ResultTable::Column& column : table.columns) {
        if (column.name == "x" || column.name == "range")
            column = listed_column(values, column.name, column.read);
        if (column.name == "share") column.format = percent;
    }
    return table;
}

TextRows attractor_rows(const SharedValues& values, const Census& census, bool exact) {
    // A solver's cycles count down, as in its pictures.
    const int sign = census.kind == DynamicalSystem::Kind::solver ? -1 : 1;
    constexpr std::size_t most_coordinates = 6;
    const auto of = reader_of(census.attractors);
    const auto exponent = [](const Attractor& one) {
        return rounded_text(one.lyapunov, one.kind == Kind::other ? 3 : 4);
    };
    ResultTable table = attractor_columns(values, census);
    table.add({{"#", [sign](std::size_t row) { return sign * static_cast<std::int64_t>(row + 1); }},
               exact_extents(values, census),
               {.name = "range/words",
                .read = of(ranges_text),
                .parts = parts_of(values->problem.system().unknowns)},
               {"lyapunov/words", of(exponent)},
               {"multipliers/words", of(multipliers_text)},
               {"status/words", of(remark_on)}});
    if (exact)
        return table.pick("#, kind, share, hits, period, lyapunov, extents").rows(ResultTable::Style::exact);
    return without_blank_columns(
        table.pick("#, kind, share, range/words, period, lyapunov/words, multipliers/words, status/words")
            .narrowed(most_coordinates)
            .rows());
}

Json census_json(const SharedValues& values, const Census& census) {
    Json json{{"attractors", attractor_columns(values, census).json()}};
    if (census.kind == DynamicalSystem::Kind::solver) return json;
    Json& orbits = json["orbits"] = {{"starts", census.starts()}};
    orbits.update(outcomes_json(census.tally.outcomes, orbit_outcomes));
    if (!counts_steps(census)) orbits["stiff"] = census.is_stiff;
    return json;
}

std::string census_conclusion(const Census& census) {
    const auto count = [&](Outcome outcome) {
        return census.tally.outcomes[static_cast<std::size_t>(outcome)];
    };
    if (census.kind == DynamicalSystem::Kind::solver)
        return fmt::format("The cycles and their shares of {} are numerical, not proved.",
                           counted(census.starts(), "start"));
    std::vector<std::string> parts;
    for (int code = 0; code < outcome_count; ++code) {
        const auto outcome = static_cast<Outcome>(code);
        if (count(outcome) > 0 && outcome != Outcome::outside)
            parts.push_back(fmt::format("{} {}", percent(share_of(count(outcome), census.starts())),
                                        orbit_phrase(outcome)));
    }
    std::string text = parts.empty() ? "No start was followed."
                                     : fmt::format("Of {}{}, {}.", counted(census.starts(), "start"),
                                                   census.is_stiff ? ", followed by the stiff method" : "",
                                                   fmt::join(parts, ", "));
    if (count(Outcome::outside) > 0)
        text += fmt::format(" {} more points {}.", with_commas(count(Outcome::outside)),
                            orbit_phrase(Outcome::outside));
    if (census.has_families) {
        text +=
            " The rates conserve a sum, so each start keeps to a level of its own. Give the total to find "
            "the attractors there.";
    } else if (census.is_full) {
        text += fmt::format(" No more than {} attractors are told apart.", AttractorTable::most_attractors);
    } else if (count(Outcome::limit) > 0) {
        text +=
            " An undecided start may be on a slow transient, or on an orbit that attracts nothing, as in a "
            "conservative system. A large --until follows it for longer.";
    }
    return text +
           " Cycles, exponents and shares are numerical, not proved, and an attractor with a small basin "
           "could have gone unseen.";
}

std::string census_text(const SharedValues& values, const Census& census) {
    const bool is_solver = census.kind == DynamicalSystem::Kind::solver;
    if (census.attractors.empty() && is_solver) return "No cycle of the method was found.\n\n";
    if (census.attractors.empty()) return "No attractor was found.\n" + census_conclusion(census) + "\n\n";
    return fmt::format("{}{}\n\n{}{}\n\n", counted(census.attractors.size(), "attractor"),
                       is_solver ? " of the method, besides the roots" : "",
                       shortened_table(attractor_rows(values, census, false)), census_conclusion(census));
}

std::string census_along_text(const std::string& parameter, std::span<const CensusAt> along) {
    if (along.empty()) return {};
    TextRows rows{{parameter + " from", "to", "attractors", "shares, first to last", "periods"}};
    for (std::size_t first = 0, last = 0; first < along.size(); first = ++last) {
        const Census& begin = along[first].census;
        while (last + 1 < along.size() && kinds_text(along[last + 1].census) == kinds_text(begin)) ++last;
        const Census& end = along[last].census;
        const auto change = [](const std::string& from, const std::string& to) {
            return from == to ? from : fmt::format("{} to {}", from, to);
        };
        std::vector<std::string> shares;
        std::vector<std::string> periods;
        for (std::size_t k = 0; k < std::min<std::size_t>(begin.attractors.size(), 4); ++k) {
            const Attractor& from = begin.attractors[k];
            const Attractor& to = end.attractors[k];
            shares.push_back(change(fmt::format("{:.0f}%", 100 * begin.share(from)),
                                    fmt::format("{:.0f}%", 100 * end.share(to))));
            if (from.kind == Kind::cycle)
                periods.push_back(change(rounded_text(from.period, 5), rounded_text(to.period, 5)));
        }
        rows.push_back({rounded_text(along[first].value, 6), rounded_text(along[last].value, 6),
                        kinds_text(begin), fmt::to_string(fmt::join(shares, ", ")),
                        fmt::to_string(fmt::join(periods, ", "))});
    }
    return shortened_table(std::move(rows));
}

void write_census_csv(const std::string& path, const Problem& problem, int parameter,
                      std::span<const CensusAt> along) {
    const auto values = std::make_shared<RootValues>(problem);
    TextRows rows = attractor_rows(values, {}, true);
    rows.front().front() = "track";
    rows.front().insert(rows.front().begin(), problem.system().parameters[parameter].name);
    for (const CensusAt& at : along) {
        values->set_parameters({&parameter, 1}, {&at.value, 1});
        TextRows own = attractor_rows(values, at.census, true);
        for (std::size_t k = 1; k < own.size(); ++k) {
            own[k].front() = std::to_string(at.tracks[k - 1] + 1);
            own[k].insert(own[k].begin(), exact_text(at.value));
            rows.push_back(std::move(own[k]));
        }
    }
    write_file(path, separated_table(rows));
}

}  // namespace rootsweep
