#include "report/study_lines.hpp"

#include <algorithm>
#include <utility>

#include "report/minima_tables.hpp"
#include "report/root_columns.hpp"

namespace rootsweep {
namespace {

/// `columns_of(values, size, rows)` gives the columns of the results' `items`.
template <class Item>
StudyLines lines_of(std::vector<Item> PointResult::*items, const auto& columns_of, const Problem& problem,
                    const ParameterSets& sets, std::span<const PointResult> results, std::size_t first,
                    std::size_t last) {
    struct Line {
        std::size_t set;
        int place;  // In its set; -1 if that has no item.
    };
    const auto lines = std::make_shared<std::vector<Line>>();
    for (std::size_t set = first; set < last; ++set) {
        const int count = static_cast<int>((results[set].*items).size());
        for (int place = count == 0 ? -1 : 0; place < count; ++place) lines->push_back({set, place});
    }
    const auto values = std::make_shared<RootValues>(problem);
    const auto present_set = std::make_shared<std::size_t>(SIZE_MAX);
    const Rows<Item> rows = [=](std::size_t line) -> const Item* {
        const auto [set, place] = (*lines)[line];
        if (place < 0) return nullptr;
        if (std::exchange(*present_set, set) != set)
            values->set_parameters(sets.varied, sets[set], sets.as_decimals);
        return &(results[set].*items)[place];
    };
    StudyLines table{columns_of(values, lines->size(), rows),
                     [lines](std::size_t line) { return (*lines)[line].set; }};
    const auto of = reader_of<Line>([lines](std::size_t line) { return &(*lines)[line]; });
    table.add(
        {parameters_column(problem.system(), sets.varied, of([sets](Line line) { return sets[line.set]; })),
         {"outcome", of([results](Line line) { return name_of(results[line.set].outcome()); })},
         {"complete", of([results](Line line) { return results[line.set].complete == true; })},
         {"number", of([](Line line) { return from_one(line.place); })}});
    table.blanks_nan = true;
    return table;
}

}  // namespace

StudyLines root_lines(const Problem& problem, const ParameterSets& sets, std::span<const PointResult> results,
                      std::size_t first, std::size_t last) {
    const auto columns_of = [](const SharedValues& values, std::size_t size, const Rows<PointRoot>& roots) {
        ResultTable table = root_columns(values, size, roots, roots);
        table.add({{"branch", reader_of(roots)([](const PointRoot& root) { return from_one(root.branch); })},
                   {"sheet", reader_of(roots)([](const PointRoot& root) { return from_one(root.sheet); })}});
        return table;
    };
    return lines_of(&PointResult::roots, columns_of, problem, sets, results, first, last);
}

StudyLines minimum_lines(const Problem& problem, const ParameterSets& sets,
                         std::span<const PointResult> results, std::size_t first, std::size_t last) {
    const auto columns_of = [](const auto&... arguments) { return minimum_columns(arguments..., 0); };
    return lines_of(&PointResult::minima, columns_of, problem, sets, results, first, last);
}

}  // namespace rootsweep
