#include "report/cycle_tables.hpp"

#include <fmt/core.h>

#include "formats/numbers.hpp"
#include "report/root_values.hpp"
#include "report/rounding.hpp"

namespace rootsweep {

ResultTable cycle_columns(const Problem& problem, int parameter, std::size_t size,
                          const Rows<Cycle>& cycles) {
    const auto values = std::make_shared<RootValues>(problem);
    // A listed constant may follow the parameter.
    const auto of = reader_of(Rows<Cycle>([=](std::size_t row) {
        const Cycle* const cycle = cycles(row);
        if (cycle != nullptr) values->set_parameters({&parameter, 1}, {&cycle->value, 1});
        return cycle;
    }));
    const auto ends = [&](double Bounds::*end, const char* name, const char* title) {
        ResultTable::Column column = listed_column(values, name, of([end](const Cycle& cycle) {
                                                       Numbers numbers;
                                                       for (const Bounds& bounds : cycle.range)
                                                           numbers.values.push_back(bounds.*end);
                                                       return numbers;
                                                   }));
        column.title = title;
        return column;
    };
    const auto orbit = [values](const Cycle& cycle) {
        const std::size_t width = cycle.range.size() + 1;
        Numbers rows{{}, values->sources.size() + 1};
        for (std::span<const double> rest = cycle.orbit; !rest.empty(); rest = rest.subspan(width)) {
            rows.values.push_back(rest.front());
            std::ranges::copy(numbers_in(values->listed(rest.subspan(1, width - 1))),
                              std::back_inserter(rows.values));
        }
        return rows;
    };
    const auto largest = [](const Cycle& cycle) {
        return cycle.multipliers.size() < 2 ? Cell() : std::abs(cycle.multipliers[1]);
    };
    return {size,
            {parameters_column(problem.system(), {&parameter, 1},
                               of([](const Cycle& cycle) { return std::span(&cycle.value, 1); })),
             {"period", of(&Cycle::period)},
             {"stability", of(&Cycle::stability)},
             {"branch", of([](const Cycle& cycle) { return from_one(cycle.branch); })},
             {"multipliers", of(&Cycle::multipliers)},
             {"largest_multiplier", of(largest)},
             listed_column(values, "x", of(&Cycle::x)),
             listed_column(values, "range", of(&Cycle::range)),
             ends(&Bounds::low, "least", "min()"),
             ends(&Bounds::high, "greatest", "max()"),
             {"orbit", of(orbit)}}};
}

std::string cycle_branches_text(const Problem& problem, const Diagram& diagram) {
    if (diagram.cycle_branches.empty()) return {};
    const std::string& name = problem.system().parameters[diagram.axis.parameter].name;
    TextRows rows{{"cycles", name + " from", "to", "period from", "to", "stability"}};
    for (std::size_t number = 1; const CycleBranch& branch : diagram.cycle_branches) {
        // A line for each stretch of one stability, between the marginal cycles at its ends.
        const std::vector<Cycle>& vertices = branch.vertices;
        const auto is_marginal = [](const Cycle& cycle) { return cycle.stability == Stability::marginal; };
        const bool is_neutral = std::ranges::all_of(vertices, is_marginal);
        for (auto first = vertices.begin(); first != vertices.end();) {
            const auto telling = is_neutral ? first : std::find_if_not(first, vertices.end(), is_marginal);
            if (telling == vertices.end()) break;
            const auto next = std::find_if(telling, vertices.end(), [&](const Cycle& cycle) {
                return !is_marginal(cycle) && cycle.stability != telling->stability;
            });
            const Cycle& last = next[-1];
            rows.push_back({std::to_string(number), rounded_text(first->value, 7),
                            rounded_text(last.value, 7), rounded_text(first->period, 6),
                            rounded_text(last.period, 6), std::string(name_of(telling->stability))});
            first = next != vertices.end() && is_marginal(last) ? next - 1 : next;
        }
        ++number;
    }
    return shortened_table(std::move(rows));
}

void write_cycles_csv(const std::string& path, const Problem& problem, const Diagram& diagram) {
    std::vector<const Cycle*> all;
    for (const std::vector<Cycle>& cycles : diagram.cycles) {
        for (const Cycle& cycle : cycles) all.push_back(&cycle);
    }
    cycle_columns(problem, diagram.axis.parameter, all.size(), [&all](std::size_t row) { return all[row]; })
        .pick("values, branch, period, stability, largest_multiplier, x, least, greatest")
        .write_csv(path);
}

}  // namespace rootsweep
