#include "minima/sums.hpp"

#include <cmath>

#include "arithmetic/box_evaluator.hpp"
#include "arithmetic/interval_evaluator.hpp"
#include "base/interruption.hpp"
#include "base/parallel.hpp"
#include "model/data.hpp"

namespace rootsweep {
namespace {

/// Some rows of one summand. Blocks do not depend on the threads, so neither does the rounding.
struct Block {
    const Tape* tape;
    std::span<const Column> columns;
    std::size_t first;
    std::size_t end;

    bool is_whole(std::size_t row) const {
        return std::ranges::none_of(columns, [row](const Column& column) { return std::isnan(column[row]); });
    }
};

std::vector<Block> blocks_of(const Problem& problem, Summation::Parts parts, Sum sum,
                             std::size_t rows_a_block) {
    std::vector<Block> blocks;
    for (const Summand& part : parts) {
        const DataTable* table = part.table == no_table ? nullptr : &problem.data()->tables[part.table];
        const std::size_t rows = table != nullptr ? table->rows : 1;
        for (std::size_t first = 0; first < rows; first += rows_a_block) {
            blocks.push_back({&part[sum].tape,
                              table != nullptr ? std::span(table->columns) : std::span<const Column>(), first,
                              std::min(rows, first + rows_a_block)});
        }
    }
    return blocks;
}

bool is_exact(const Column& column, std::size_t row) {
    constexpr double largest_whole = 1e15;
    const double value = column[row];
    return !column.is_decimal ||
           (column.long_cells.empty() && std::abs(value) < largest_whole && value == std::trunc(value)) ||
           (value == 0);
}

std::optional<IntervalVector> in_boxes(const Problem& problem, const Block& block,
                                       const IntervalVector& box) {
    BoxEvaluator evaluate(*block.tape);
    const std::vector<Bounds> parameters = bounds_of(problem.parameters());
    Box inputs;
    for (const Interval& side : box) inputs.push_back(side.bounds());
    std::vector<interval::Interval> totals(block.tape->outputs.size(), interval::point(0));
    for (std::size_t row = block.first; row < block.end; ++row) {
        if (!block.is_whole(row)) continue;
        inputs.resize(box.size());
        for (const Column& column : block.columns) {
            const double cell = column[row];
            inputs.push_back(is_exact(column, row)
                                 ? Bounds{cell, cell}
                                 : Bounds{std::nextafter(cell, -HUGE_VAL), std::nextafter(cell, HUGE_VAL)});
        }
        for (auto total = totals.begin(); const interval::Enclosure& term : evaluate(inputs, parameters)) {
            if (!is_finite(term) || !is_continuous(term)) return std::nullopt;
            *total = *total + term.range;
            ++total;
        }
    }
    IntervalVector sums;
    for (const interval::Interval& total : totals)
        sums.emplace_back(Bounds{total.low, total.high}, minimum_bits);
    return sums;
}

std::optional<IntervalVector> in_high_precision(const Problem& problem, const Block& block,
                                                IntervalVector inputs, EdgeRule rule) {
    IntervalEvaluator evaluator(*block.tape, problem.parameters(), minimum_bits, rule);
    const std::size_t unknowns = inputs.size();
    inputs.resize(unknowns + block.columns.size(), Interval(minimum_bits));
    IntervalVector sums(evaluator.size(), Interval(minimum_bits));
    for (std::size_t row = block.first; row < block.end; ++row) {
        if (!block.is_whole(row)) continue;
        for (std::size_t k = 0; k < block.columns.size(); ++k) {
            Interval& cell = inputs[unknowns + k];
            if (is_exact(block.columns[k], row)) {
                mpfi_set_d(cell, block.columns[k][row]);
                continue;
            }
            const std::string decimal = block.columns[k].decimal(row);
            mpfr_set_str(cell.low(), decimal.c_str(), 10, MPFR_RNDD);
            mpfr_set_str(cell.high(), decimal.c_str(), 10, MPFR_RNDU);
        }
        evaluator.evaluate(std::span<const Interval>(inputs));
        for (std::size_t k = 0; k < sums.size(); ++k) {
            const DecoratedInterval& term = evaluator[k];
            if (!is_finite(term) || (rule == EdgeRule::enclose && !term.continuous)) return std::nullopt;
            mpfi_add(sums[k], sums[k], term.range);
        }
    }
    return sums;
}

template <class Enclose>
std::optional<IntervalVector> total_of(const std::vector<Block>& blocks, int threads,
                                       const Enclose& enclose) {
    constexpr std::size_t blocks_at_once = 256;
    IntervalVector totals(blocks.front().tape->outputs.size(), Interval(minimum_bits));
    for (std::size_t done = 0; done < blocks.size(); done += blocks_at_once) {
        std::vector<std::optional<IntervalVector>> parts(std::min(blocks_at_once, blocks.size() - done));
        parallel_for(parts.size(), threads, [&](std::size_t at) {
            checkpoint();
            parts[at] = enclose(blocks[done + at]);
        });
        for (const std::optional<IntervalVector>& part : parts) {
            if (!part) return std::nullopt;
            for (std::size_t k = 0; k < totals.size(); ++k) mpfi_add(totals[k], totals[k], (*part)[k]);
        }
    }
    return totals;
}

/// Few, since a sum of intervals widens with each term.
constexpr std::size_t rows_a_block_of_intervals = 128;

}  // namespace

std::vector<double> Summation::in_doubles(Parts parts, Sum sum, std::span<const double> x) const {
    constexpr std::size_t rows_a_block = 8192;
    const std::vector<Block> blocks = blocks_of(problem_, parts, sum, rows_a_block);
    const std::size_t count = parts.front()[sum].nodes.size();
    std::vector<long double> totals(blocks.size() * count);
    parallel_for(blocks.size(), blocks.size() > parts.size() ? threads_ : 1, [&](std::size_t at) {
        checkpoint();
        const Block& block = blocks[at];
        Evaluator evaluate(*block.tape);
        std::vector<double> inputs(x.begin(), x.end());
        std::vector<long double> own(count);
        for (std::size_t row = block.first; row < block.end; ++row) {
            if (!block.is_whole(row)) continue;
            inputs.resize(x.size());
            for (const Column& column : block.columns) inputs.push_back(column[row]);
            for (auto total = own.begin(); const double term : evaluate(inputs, problem_.parameter_values()))
                *total++ += term;
        }
        std::ranges::copy(own, &totals[at * count]);
    });
    for (std::size_t k = count; k < totals.size(); ++k) totals[k % count] += totals[k];
    return {totals.data(), totals.data() + count};
}

std::optional<RealVector> Summation::at(Parts parts, Sum sum, const RealVector& x,
                                        Arithmetic arithmetic) const {
    if (arithmetic == Arithmetic::doubles) {
        const std::vector<double> sums = in_doubles(parts, sum, to_doubles(x));
        if (!std::ranges::all_of(sums, [](double total) { return std::isfinite(total); }))
            return std::nullopt;
        return to_reals(sums, minimum_bits);
    }
    const IntervalVector point(x.begin(), x.end());
    const auto ranges = total_of(blocks_of(problem_, parts, sum, rows_a_block_of_intervals), threads_,
                                 [&](const Block& block) {
                                     return in_high_precision(problem_, block, point, EdgeRule::assume_equal);
                                 });
    if (!ranges) return std::nullopt;
    RealVector sums;
    for (const Interval& range : *ranges)
        sums.push_back(range.contains(0) ? Real(0.0, minimum_bits) : range.middle());
    return sums;
}

std::optional<IntervalVector> Summation::over(Parts parts, Sum sum, const IntervalVector& box,
                                              Arithmetic arithmetic) const {
    return total_of(blocks_of(problem_, parts, sum, rows_a_block_of_intervals), threads_,
                    [&](const Block& block) {
                        return arithmetic == Arithmetic::doubles
                                   ? in_boxes(problem_, block, box)
                                   : in_high_precision(problem_, block, box, EdgeRule::enclose);
                    });
}

double Summation::value(std::span<const double> x) const {
    const double total = in_doubles(objective().summands, Sum::value, x).front();
    return std::isnan(total) ? HUGE_VAL : total;
}

}  // namespace rootsweep
