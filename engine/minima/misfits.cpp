#include "minima/misfits.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "model/data.hpp"
#include "sweep/job.hpp"

namespace rootsweep {
namespace {

constexpr std::size_t rows_a_stretch = 16;
/// Of the median loss of a stretch. Normal noise reaches this in one stretch of three million.
constexpr double far_worse = 4;
constexpr std::size_t most_rows_aimed_at = 8;
constexpr int starts_an_aim = 8;

struct Stretch {
    std::vector<std::size_t> rows;
    double loss = 0;
    std::size_t worst_row = 0;
    double worst_loss = -1;
};

/// Worst first.
std::vector<Stretch> bad_stretches(const Problem& problem, const Summand& part,
                                   const std::vector<std::size_t>& chosen, std::span<const double> x) {
    std::vector<Stretch> stretches;
    auto next = chosen.begin();
    for_each_row(problem, part.table, part[Sum::value].tape, x,
                 [&](std::size_t row, std::span<const double> outputs) {
                     if (next == chosen.end() || *next != row) return;
                     if ((next++ - chosen.begin()) % rows_a_stretch == 0) stretches.emplace_back();
                     Stretch& stretch = stretches.back();
                     const double loss = std::isnan(outputs[0]) ? HUGE_VAL : outputs[0];
                     stretch.rows.push_back(row);
                     stretch.loss += loss;
                     if (loss > stretch.worst_loss)
                         std::tie(stretch.worst_row, stretch.worst_loss) = std::pair(row, loss);
                 });
    std::ranges::stable_sort(stretches, std::greater(), &Stretch::loss);
    const double usual = stretches.empty() ? 0 : stretches[stretches.size() / 2].loss;
    const double unit = problem.system().objective->is_likelihood ? rows_a_stretch / 2.0 : std::abs(usual);
    std::erase_if(stretches,
                  [&](const Stretch& stretch) { return !(stretch.loss - usual > (far_worse - 1) * unit); });
    return stretches;
}

void aim_at(const Problem& problem, double cell, std::span<const double> x, Random& random, Points& starts) {
    const std::vector<Axis> box = search_box(problem);
    for (std::size_t i = 0; i < x.size(); ++i) {
        if (problem.system().objective->is_linear[i] != 0 || cell < box[i].low || cell > box[i].high)
            continue;
        for (int start = 0; start < starts_an_aim; ++start) {
            for (std::size_t j = 0; j < x.size(); ++j)
                starts.push_back(j == i                                   ? cell
                                 : start % 2 == 0 && random.below(2) == 0 ? x[j]
                                                                          : box[j].at(random.share()));
        }
    }
}

}  // namespace

RowChoice chosen_rows(const Problem& problem) {
    const System& system = problem.system();
    RowChoice chosen(problem.data()->tables.size());
    for (int table = 0; table < std::ssize(chosen); ++table) {
        const NodeId filter = system.objective->sources[table].filter;
        const Tape tape = make_tape(system.graph, {&filter, filter == no_node ? 0U : 1U});
        for_each_row(problem, table, tape, starting_guess(problem),
                     [&](std::size_t row, std::span<const double> truth) {
                         if (truth.empty() || truth[0] != 0) chosen[table].push_back(row);
                     });
    }
    return chosen;
}

RowChoice sample_of(const RowChoice& rows, std::size_t most) {
    // Every table keeps the same share of its rows, and so its weight in the sum.
    std::size_t longest = 1;
    for (const std::vector<std::size_t>& table : rows) longest = std::max(longest, table.size());
    const std::size_t stretch = (longest + most - 1) / most;
    // Evenly spaced rows would turn one frequency into another.
    std::minstd_rand random;  // NOLINT(cert-msc32-c,cert-msc51-cpp): every run must take the same rows
    RowChoice sample;
    for (const std::vector<std::size_t>& table : rows) {
        std::vector<std::size_t>& kept = sample.emplace_back();
        for (std::size_t first = 0; first < table.size(); first += stretch)
            kept.push_back(table[first + random() % std::min(stretch, table.size() - first)]);
    }
    return sample;
}

Problem with_rows(const Problem& problem, const RowChoice& rows) {
    Data some;
    for (auto chosen = rows.begin(); const DataTable& table : problem.data()->tables) {
        DataTable& kept = some.tables.emplace_back();
        for (const Column& column : table.columns) {
            Column& copy = kept.columns.emplace_back();
            for (const std::size_t row : *chosen) copy.append(column[row]);
            if (chosen->empty()) copy.append(NAN);  // A table of no rows would stand for many fits.
        }
        kept.rows = std::max<std::size_t>((chosen++)->size(), 1);
    }
    return problem.with_data(std::make_shared<const Data>(std::move(some)));
}

Misfits misfits_at(const Problem& problem, std::span<const double> x, std::size_t most_rows, Random& random) {
    const RowChoice chosen = chosen_rows(problem);
    Misfits misfits;
    for (const Summand& part : problem.system().objective->summands) {
        if (part.table == no_table) continue;
        std::vector<Stretch> stretches = bad_stretches(problem, part, chosen[part.table], x);
        stretches.resize(std::min(stretches.size(), most_rows / rows_a_stretch));
        for (std::size_t rank = 0; rank < stretches.size(); ++rank) {
            misfits.rows.resize(chosen.size());
            std::ranges::copy(stretches[rank].rows, back_inserter(misfits.rows[part.table]));
            if (rank >= most_rows_aimed_at) continue;
            for (const Column& column : problem.data()->tables[part.table].columns)
                aim_at(problem, column[stretches[rank].worst_row], x, random, misfits.starts);
        }
    }
    for (std::vector<std::size_t>& rows : misfits.rows) std::ranges::sort(rows);
    return misfits;
}

}  // namespace rootsweep
