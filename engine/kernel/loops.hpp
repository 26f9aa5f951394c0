#pragma once

// Loops over the elements of a vector. The type of the count says how they run, so one method serves both
// layouts: `Fixed` unrolls, `int` is a plain loop, and `Shared` deals the elements to the threads of a block.

#include "kernel/math.hpp"

namespace rootsweep::kernel {

template <int Count>
struct Fixed {
    RS_INLINE constexpr operator int() const { return Count; }
};

template <int Count, class Body>
RS_INLINE void each(int from, Fixed<Count> /*count*/, const Body& body) {
    RS_UNROLL
    for (int i = 0; i < Count; ++i) {
        if (i >= from) body(i);
    }
}

template <class Body>
RS_INLINE void each(int from, int count, const Body& body) {
#if RS_GPU
#pragma unroll 2
#endif
    for (int i = from; i < count; ++i) body(i);
}

/// A loop that stays one even though its count is known, to keep the code short.
struct Rolled {
    int count;

    RS_INLINE operator int() const { return count; }
};

template <class Body>
RS_INLINE void each(int from, Rolled rolled, const Body& body) {
    RS_ROLLED
    for (int i = from; i < rolled.count; ++i) body(i);
}

/// The count for a loop that one thread runs whole.
template <class Count>
RS_INLINE Count serial(Count count) {
    return count;
}

/// True for just one of the threads that share a loop.
template <class Count>
RS_INLINE bool leads(Count /*count*/) {
    return true;
}

/// Makes the threads that share a loop agree on the combination of their values.
template <class Count, class Value, class Combine>
RS_INLINE Value agree(Count /*count*/, const Value& value, const Combine& /*combine*/) {
    return value;
}

#if RS_GPU
inline constexpr int warp_size = 32;
inline constexpr u32 whole_warp = 0xffffffffU;

RS_INLINE int warp_lane() {
    return int(threadIdx.x % warp_size);
}

// A block shares one system. It is one warp, unless the kernel defines RS_WIDE_GROUPS.
struct Shared {
    int count;

    RS_INLINE operator int() const { return count; }
};

#if defined(RS_WIDE_GROUPS)
RS_INLINE int group_size() {
    return int(blockDim.x);
}
RS_INLINE void wait_for_group() {
    __syncthreads();
}
RS_INLINE bool all_in_group(bool holds) {
    return __syncthreads_and(holds);
}

template <class Value>
RS_INLINE Value* values_of_warps() {
    __shared__ Value values[warp_size];
    return values;
}

template <class Value, class Combine>
RS_INLINE Value agree_between_warps(Value value, const Combine& combine) {
    Value* of_warp = values_of_warps<Value>();
    __syncthreads();
    if (warp_lane() == 0) of_warp[threadIdx.x / warp_size] = value;
    __syncthreads();
    value = of_warp[0];
    RS_ROLLED
    for (int warp = 1; warp < group_size() / warp_size; ++warp) value = combine(value, of_warp[warp]);
    return value;
}
#else
RS_INLINE int group_size() {
    return warp_size;
}
RS_INLINE void wait_for_group() {
    __syncwarp();
}
RS_INLINE bool all_in_group(bool holds) {
    __syncwarp();
    return __all_sync(whole_warp, holds);
}

template <class Value, class Combine>
RS_INLINE Value agree_between_warps(Value value, const Combine& /*combine*/) {
    return value;
}
#endif

template <class Body>
RS_INLINE void each(int from, Shared shared, const Body& body) {
    wait_for_group();
    RS_ROLLED
    for (int i = from + int(threadIdx.x); i < shared.count; i += group_size()) body(i);
    wait_for_group();
}

RS_INLINE int serial(Shared shared) {
    return shared.count;
}

RS_INLINE bool leads(Shared /*count*/) {
    return threadIdx.x == 0;
}

template <class Value, class Combine>
RS_INLINE Value agree_in_warp(Value value, const Combine& combine) {
    RS_UNROLL
    for (int distance = warp_size / 2; distance > 0; distance /= 2) {
        value = combine(value, Value(__shfl_xor_sync(whole_warp, +value, distance)));
    }
    return value;
}

template <class Value, class Combine>
RS_INLINE Value agree(Shared /*count*/, Value value, const Combine& combine) {
    return agree_between_warps(agree_in_warp(value, combine), combine);
}

template <class Test>
RS_INLINE bool all(Shared count, const Test& test) {
    bool holds = true;
    each(0, count, [&](int i) { holds = holds && test(i); });
    return all_in_group(holds);
}
#endif

template <class Count, class Body>
RS_INLINE void each(Count count, const Body& body) {
    each(0, count, body);
}

template <class Count, class Value, class Term, class Combine>
RS_INLINE Value fold(Count count, Value value, const Term& term, const Combine& combine) {
    each(count, [&](int i) RS_LAMBDA { value = combine(value, term(i)); });
    return agree(count, value, combine);
}

template <class Count, class Term>
RS_INLINE auto sum(Count count, const Term& term) {
    using Real = decltype(term(0));
    // Adding to -0 changes nothing, so the compiler drops the first addition.
    return fold(count, Real(-0.0), term, [](const Real& a, const Real& b) RS_LAMBDA { return a + b; });
}

/// For terms that are not negative. NaN if any is.
template <class Count, class Term>
RS_INLINE auto largest(Count count, const Term& term) {
    using Real = decltype(term(0));
    return fold(count, Real(0), term, [](const Real& a, const Real& b) RS_LAMBDA { return math::max(a, b); });
}

template <class Count, class Test>
RS_INLINE auto all(Count count, const Test& test) {
    using Mask = decltype(test(0));
    return fold(count, Mask(true), test, [](const Mask& a, const Mask& b) RS_LAMBDA { return a && b; });
}

template <class Count, class Vector>
RS_INLINE auto squared_norm(Count count, const Vector& vector) {
    return sum(count, [&](int i) RS_LAMBDA { return square(vector[i]); });
}

template <class Count, class Vector>
RS_INLINE auto all_finite(Count count, const Vector& vector) {
    return all(count, [&](int i) RS_LAMBDA { return is_finite(vector[i]); });
}

/// Adds to a counter once for all the threads that share loops of this count, and returns what it was.
template <class Count>
RS_INLINE u32 claim(Count count, u32* counter, u32 amount) {
    const u32 before = leads(count) ? atomic_add(counter, amount) : 0;
    return agree(count, before, [](u32 a, u32 b) { return a | b; });
}

/// A dense matrix in memory. Threads of a warp take neighbouring rows; a CPU runs along one.
template <class Real>
struct MatrixView {
    Real* data;
    int stride;

    RS_INLINE int column_step() const { return RS_GPU ? stride : 1; }
    RS_INLINE Real& operator()(int row, int column) const {
        return data[row * (RS_GPU ? 1 : stride) + column * column_step()];
    }
};

}  // namespace rootsweep::kernel
