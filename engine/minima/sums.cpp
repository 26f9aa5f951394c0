#include "minima/sums.hpp"

#include <cmath>

#include "arithmetic/box_evaluator.hpp"
#include "arithmetic/double_double.hpp"
#include "arithmetic/interval_evaluator.hpp"
#include "base/interruption.hpp"
#include "base/parallel.hpp"
#include "model/data.hpp"
#include "sweep/simulator.hpp"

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

    /// Calls `take(row, inputs)` for each whole row, with `x` and then its cells.
    template <class Take>
    void each_row(std::span<const double> x, const Take& take) const {
        std::vector<double> inputs(x.begin(), x.end());
        for (std::size_t row = first; row < end; ++row) {
            if (!is_whole(row)) continue;
            inputs.resize(x.size());
            for (const Column& column : columns) inputs.push_back(column[row]);
            take(row, inputs);
        }
    }
};

std::vector<Block> blocks_of(const Problem& problem, Summation::Parts parts, Sum sum, std::size_t length) {
    std::vector<Block> blocks;
    for (const Summand& part : parts) {
        const DataTable* table = part.table == no_table ? nullptr : &problem.data()->tables[part.table];
        const std::size_t rows = table != nullptr ? table->rows : 1;
        for (std::size_t first = 0; first < rows; first += length) {
            blocks.push_back({&part[sum].tape,
                              table != nullptr ? std::span(table->columns) : std::span<const Column>(), first,
                              std::min(rows, first + length)});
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

/// Whether the tape reads beyond a row's own cells.
bool reads_states(const Problem& problem, int table, const Tape& tape) {
    if (table == no_table || !awaits_states(problem)) return false;
    const auto inputs = problem.unknown_count() + std::ssize(problem.data()->tables[table].columns);
    return std::ranges::any_of(
        tape.steps, [&](const Node& step) { return step.op == Op::unknown && step.immediate >= inputs; });
}

bool needs_simulation(const Problem& problem, Summation::Parts parts) {
    return awaits_states(problem) &&
           std::ranges::any_of(parts, [](const Summand& part) { return part.table != no_table; });
}

/// Few, since a sum of intervals widens with each term.
constexpr std::size_t rows_a_block_of_intervals = 128;

constexpr std::size_t rows_a_block = 8192;

/// A derivative's formula can overflow where its value is small, as that of 1/(1 + exp(x)) does. MPFR's
/// exponents have room for that.
void mend_overflow(const Problem& problem, Block row, std::span<const double> x, std::span<double> terms) {
    const RealVector point = to_reals({x.begin(), x.end()}, minimum_bits);
    const auto ranges = in_high_precision(problem, row, {point.begin(), point.end()}, EdgeRule::assume_equal);
    for (std::size_t k = 0; ranges && k < terms.size(); ++k) terms[k] = (*ranges)[k].middle().to_double();
}

}  // namespace

void for_each_row(const Problem& problem, int table, const Tape& tape, std::span<const double> x,
                  const std::function<void(std::size_t, std::span<const double>)>& take) {
    if (reads_states(problem, table, tape))
        return for_each_row(with_states(problem, x, Slopes::wanted), table, tape, x, take);
    Block all{&tape, {}, 0, 1};
    if (table != no_table)
        all = {&tape, problem.data()->tables[table].columns, 0, problem.data()->tables[table].rows};
    Evaluator evaluate(tape);
    all.each_row(x, [&](std::size_t row, std::span<const double> inputs) {
        if (row % rows_a_block == 0) checkpoint();
        take(row, evaluate(inputs, problem.parameter_values()));
    });
}

std::vector<double> Summation::in_doubles(Parts parts, Sum sum, std::span<const double> x) const {
    if (needs_simulation(problem_, parts)) {
        const Problem simulated = with_states(problem_, x, sum == Sum::value ? Slopes::none : Slopes::wanted);
        return Summation(simulated, threads_).in_doubles(parts, sum, x);
    }
    const std::vector<Block> blocks = blocks_of(problem_, parts, sum, rows_a_block);
    const std::size_t count = parts.front()[sum].nodes.size();
    std::vector<long double> totals(std::max<std::size_t>(blocks.size(), 1) * count);
    parallel_for(blocks.size(), blocks.size() > parts.size() ? threads_ : 1, [&](std::size_t at) {
        checkpoint();
        const Block& block = blocks[at];
        Evaluator evaluate(*block.tape);
        std::vector<long double> own(count);
        std::vector<double> mended;
        block.each_row(x, [&](std::size_t row, std::span<const double> inputs) {
            std::span<const double> terms = evaluate(inputs, problem_.parameter_values());
            const auto is_finite = [](auto term) { return std::isfinite(term); };
            if (!std::ranges::all_of(terms, is_finite) && is_finite(terms[0]) &&
                std::ranges::all_of(own, is_finite)) {
                mended.assign(terms.begin(), terms.end());
                mend_overflow(problem_, {block.tape, block.columns, row, row + 1}, x, mended);
                terms = mended;
            }
            for (auto total = own.begin(); const double term : terms) *total++ += term;
        });
        std::ranges::copy(own, &totals[at * count]);
    });
    for (std::size_t k = count; k < totals.size(); ++k) totals[k % count] += totals[k];
    return {totals.data(), totals.data() + count};
}

std::optional<RealVector> Summation::in_pairs(Parts parts, Sum sum, std::span<const double> x) const {
    const std::vector<Block> blocks = blocks_of(problem_, parts, sum, rows_a_block);
    std::vector<DoubleDoubleSum> sums;
    for (const Block& block : blocks) {
        if (!block.tape->loops.empty()) return std::nullopt;
        sums.emplace_back(*block.tape);
    }
    parallel_for(blocks.size(), blocks.size() > parts.size() ? threads_ : 1, [&](std::size_t at) {
        checkpoint();
        blocks[at].each_row(x, [&](std::size_t /*row*/, std::span<const double> inputs) {
            sums[at].add(inputs, problem_.parameter_values());
        });
    });
    RealVector totals(parts.front()[sum].nodes.size(), Real(0.0, minimum_bits));
    for (const DoubleDoubleSum& block : sums) {
        for (auto total = totals.begin(); const DoubleDoubleSum::Value& part : block.totals()) {
            if (!std::isfinite(part.high + part.low)) return std::nullopt;
            *total = *total + Real(part.high) + Real(part.low);
            ++total;
        }
    }
    return totals;
}

std::optional<RealVector> Summation::at(Parts parts, Sum sum, const RealVector& x,
                                        Arithmetic arithmetic) const {
    if (objective().simulation) arithmetic = Arithmetic::doubles;
    if (arithmetic == Arithmetic::pairs) return in_pairs(parts, sum, to_doubles(x));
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
    if (objective().simulation) return std::nullopt;
    return total_of(blocks_of(problem_, parts, sum, rows_a_block_of_intervals), threads_,
                    [&](const Block& block) {
                        return arithmetic != Arithmetic::high
                                   ? in_boxes(problem_, block, box)
                                   : in_high_precision(problem_, block, box, EdgeRule::enclose);
                    });
}

double Summation::value(std::span<const double> x) const {
    const double total = in_doubles(objective().summands, Sum::value, x).front();
    return std::isnan(total) ? HUGE_VAL : total;
}

}  // namespace rootsweep
