#pragma once

#include "kernel/lanes.hpp"
#include "kernel/minima/sweep.hpp"

namespace rootsweep::kernel {

/// The model of a `Descent` from generated code (codegen/objective_text.hpp).
template <class Objective, class Number>
struct GeneratedModel : Objective {
    using Scalar = Number;
    static constexpr int capacity = Objective::unknowns;
    static constexpr int most_constraints = Objective::constraints();
    static constexpr bool may_mix_errors = Objective::mixes_errors();

    const Arguments<Scalar>& arguments;
    u32 fit = 0;

    RS_INLINE explicit GeneratedModel(const Arguments<Scalar>& given) : arguments(given) {}

#if RS_GPU
    static RS_INLINE auto count() {
        return bookkeeping_count<capacity>();
    }
    static RS_INLINE auto expansion_count() {
        return Fixed<expansion_size(capacity)>{};
    }
#else
    // Unrolled, the linear algebra would double the compile, and the rows take most of a step's time.
    static RS_INLINE auto count() {
        return Rolled{capacity};
    }
    static RS_INLINE auto expansion_count() {
        return Rolled{expansion_size(capacity)};
    }
#endif

    RS_INLINE void expand(const Scalar* x, Scalar* sums) const {
        each(Fixed<expansion_size(capacity)>{}, [&](int k) RS_LAMBDA { sums[k] = -0.0; });
        Objective::each_descent([&](auto terms) RS_LAMBDA { add(terms, x, sums); });
    }
    RS_INLINE void statistics(const Scalar* x, Scalar* sums) const {
        each(Fixed<Statistic::count(capacity, Objective::mixes_errors())>{},
             [&](int k) RS_LAMBDA { sums[k] = 0; });
        Objective::each_statistics([&](auto terms) RS_LAMBDA { add(terms, x, sums); });
    }
    RS_NOINLINE void constraint(int wanted, const Scalar* x, Scalar* sums) const {
        int k = 0;
        Objective::each_constraint([&](auto terms) RS_LAMBDA {
            if (k++ == wanted) terms.evaluate(x, arguments.starts.uniforms, sums);
        });
    }

private:
    template <class Terms>
    RS_INLINE void add(Terms terms, const Scalar* x, Scalar* sums) const {
        constexpr Fixed<Terms::outputs> outputs{};
        if constexpr (Terms::table < 0) {
            Scalar values[Terms::outputs];
            terms.evaluate(x, arguments.starts.uniforms, values);
            each(outputs, [&](int k) RS_LAMBDA { sums[k] += values[k]; });
        } else {
            const Rows<Scalar> rows(arguments.data.tables[Terms::table], fit);
#if RS_GPU
            using Real = Scalar;
            const bool shares_rows = arguments.data.shares_rows;
            const u32 first = shares_rows ? warp_lane() : 0;
            const u32 step = shares_rows ? warp_size : 1;
#else
            using Real = Lanes<Scalar, 1>;
            static constexpr Scalar lanes[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
            constexpr u32 first = 0;
            constexpr u32 step = Real::count;
#endif
            Real inputs[capacity + Terms::columns];
            Array<Real, Objective::uniforms> uniforms;
            Real totals[Terms::outputs];
            const Scalar* columns[Terms::columns];
            each(Fixed<capacity>{}, [&](int i) RS_LAMBDA { inputs[i] = Real(x[i]); });
            each(Fixed<Objective::uniforms>{},
                 [&](int k) RS_LAMBDA { uniforms[k] = Real(arguments.starts.uniforms[k]); });
            each(Fixed<Terms::columns>{}, [&](int k) RS_LAMBDA { columns[k] = rows.column(k); });
            each(outputs, [&](int k) RS_LAMBDA { totals[k] = Real(0); });
            RS_ROLLED
            for (u32 row = first; row < rows.count; row += step) {
#if RS_GPU
                bool counts = true;
                each(Fixed<Terms::columns>{},
                     [&](int k) RS_LAMBDA { inputs[capacity + k] = columns[k][row]; });
#else
                auto counts = Real::load(lanes) < Real(rows.count - row);
                // Lanes beyond the end repeat a row, since the maths library is slow on what lies there.
                each(Fixed<Terms::columns>{}, [&](int k) RS_LAMBDA {
                    inputs[capacity + k] =
                        select(counts, Real::load(columns[k] + row), Real(columns[k][row]));
                });
#endif
                each(Fixed<Terms::columns>{},
                     [&](int k) RS_LAMBDA { counts = counts && is_defined(inputs[capacity + k]); });
                if (!any(counts)) continue;
                Real values[Terms::outputs];
                terms.evaluate(inputs, uniforms.at, values);
                each(outputs, [&](int k) RS_LAMBDA {
                    totals[k] =
                        RS_GPU ? totals[k] + values[k] : select(counts, totals[k] + values[k], totals[k]);
                });
            }
#if RS_GPU
            if (shares_rows) {
                each(outputs, [&](int k) RS_LAMBDA {
                    totals[k] = agree(Shared{0}, totals[k], [](Real a, Real b) RS_LAMBDA { return a + b; });
                });
            }
            each(outputs, [&](int k) RS_LAMBDA { sums[k] += totals[k]; });
#else
            each(outputs, [&](int k) RS_LAMBDA { sums[k] += total_of_lanes(totals[k]); });
#endif
        }
    }
};

}  // namespace rootsweep::kernel
