#pragma once

// A number with its neighbours: the leading lane holds a value, and each other lane what that becomes when
// one unknown is nudged. Every comparison is the leading lane's, so all lanes take the same steps and
// branches, and their differences are derivatives of one smooth formula. That is internal numerical
// differentiation (Bock 1981). The lanes are SIMD lanes on the CPU, and a team of threads on a GPU.
//
// A kernel puts this before kernel/math.hpp.

#include "kernel/lanes.hpp"

namespace rootsweep::kernel {

/// `Width` lanes are wanted. The CPU has one or two vectors, whatever they hold.
template <int Width>
struct Bundle {
#if RS_GPU
    using Values = double;
    static constexpr int team_size = Width;
    static constexpr int directions = Width - 1;

    static RS_INLINE int member() {
        return int(threadIdx.x % Width);
    }
    static RS_INLINE u32 team() {
        return ~0U >> (32 - Width) << (threadIdx.x % 32 - member());
    }
    static RS_INLINE void meet() {
        __syncwarp(team());
    }
    template <class Value>
    static RS_INLINE Value agreed(Value own) {
        return Value(__shfl_sync(team(), +own, 0, Width));
    }
    static RS_INLINE double total(double own) {
        RS_UNROLL
        for (int distance = Width / 2; distance > 0; distance /= 2)
            own += __shfl_xor_sync(team(), own, distance);
        return own;
    }
#else
    using Values = Lanes<double, (Width * sizeof(double) > RS_VECTOR_BYTES && RS_VECTOR_BYTES < 64 ? 2 : 1)>;
    static constexpr int team_size = 1;
    static constexpr int directions = Values::count - 1;

    static RS_INLINE int member() {
        return 0;
    }
    static RS_INLINE void meet() {}
    template <class Value>
    static RS_INLINE Value agreed(Value own) {
        return own;
    }
    static RS_INLINE double total(double own) {
        return own;
    }
#endif

    Values lanes;

    Bundle() = default;
    RS_INLINE Bundle(double value) : lanes(value) {}

    static RS_INLINE Bundle of(const Values& lanes) {
        Bundle bundle;
        bundle.lanes = lanes;
        return bundle;
    }

    /// An unknown, which is nudged if it is one of the `directions`.
    static RS_INLINE Bundle unknown(double value, int direction, double nudge) {
        Bundle bundle(value);
        if (direction < 0 || direction >= directions) return bundle;
#if RS_GPU
        if (member() == direction + 1) bundle.lanes += nudge;
#else
        LaneTraits<Values>::set(bundle.lanes, direction + 1, value + nudge);
#endif
        return bundle;
    }

    /// Writes the value, and the slopes in the first `count` directions.
    RS_INLINE void write(double& value, double* slopes, int count, const double* inverse_nudges) const {
        const double lead = agreed(leading(*this));
#if RS_GPU
        const int k = member() - 1;
        if (k < 0) value = lead;
        if (k >= 0 && k < count) slopes[k] = (lanes - lead) * inverse_nudges[k];
#else
        double all[Values::count];
        lanes.store(all);
        value = lead;
        for (int k = 0; k < count; ++k) slopes[k] = (all[k + 1] - lead) * inverse_nudges[k];
#endif
    }

    /// The value. On a GPU it is the thread's own, so what follows from it must pass through `agreed`.
    friend RS_INLINE double leading(const Bundle& a) {
        return LaneTraits<Values>::get(a.lanes, 0);
    }

    friend RS_INLINE Bundle operator+(const Bundle& a, const Bundle& b) {
        return of(a.lanes + b.lanes);
    }
    friend RS_INLINE Bundle operator-(const Bundle& a, const Bundle& b) {
        return of(a.lanes - b.lanes);
    }
    friend RS_INLINE Bundle operator*(const Bundle& a, const Bundle& b) {
        return of(a.lanes * b.lanes);
    }
    friend RS_INLINE Bundle operator/(const Bundle& a, const Bundle& b) {
        return RS_GPU ? a * reciprocal(b) : of(a.lanes / b.lanes);
    }
    friend RS_INLINE Bundle operator-(const Bundle& a) {
        return of(-a.lanes);
    }
    friend RS_INLINE Bundle reciprocal(const Bundle& a) {
        return of(reciprocal(a.lanes));
    }
    friend RS_INLINE Bundle magnitude(const Bundle& a) {
        return a < Bundle(0) ? -a : a;
    }
    friend RS_INLINE Bundle select(bool holds, const Bundle& yes, const Bundle& no) {
        return holds ? yes : no;
    }
    friend RS_INLINE Bundle finite_or_zero(const Bundle& a) {
        return of(select(library::fabs(a.lanes) <= Values(Limits<double>::largest), a.lanes, Values(0)));
    }

    // NOLINTBEGIN(bugprone-macro-parentheses): the argument is an operator
#define RS_COMPARISON(symbol)                                                 \
    friend RS_INLINE bool operator symbol(const Bundle& a, const Bundle& b) { \
        return agreed(leading(a) symbol leading(b));                          \
    }
    // NOLINTEND(bugprone-macro-parentheses)
    RS_COMPARISON(<)
    RS_COMPARISON(<=)
    RS_COMPARISON(>)
    RS_COMPARISON(>=)
    RS_COMPARISON(==)
    RS_COMPARISON(!=)
#undef RS_COMPARISON
};

template <int Width>
struct LaneTraits<Bundle<Width>> {
    using Scalar = double;
    using Mask = bool;
    using Inner = LaneTraits<typename Bundle<Width>::Values>;
    static constexpr int count = Inner::count;

    static RS_INLINE double get(const Bundle<Width>& value, int lane) {
        return Inner::get(value.lanes, lane);
    }
    static RS_INLINE void set(Bundle<Width>& value, int lane, double scalar) {
        Inner::set(value.lanes, lane, scalar);
    }
};

namespace library {

#define RS_UNARY(name, ...)                                \
    template <int Width>                                   \
    RS_INLINE Bundle<Width> name(const Bundle<Width>& a) { \
        return Bundle<Width>::of(name(a.lanes));           \
    }
#define RS_BINARY(name)                                                            \
    template <int Width>                                                           \
    RS_INLINE Bundle<Width> name(const Bundle<Width>& a, const Bundle<Width>& b) { \
        return Bundle<Width>::of(name(a.lanes, b.lanes));                          \
    }
RS_FUNCTIONS(RS_UNARY)
RS_LIBRARY_PAIRS(RS_BINARY)
#undef RS_UNARY
#undef RS_BINARY

template <int Width>
RS_INLINE Bundle<Width> fabs(const Bundle<Width>& a) {
    return magnitude(a);
}

template <int Width>
RS_INLINE Bundle<Width> floor(const Bundle<Width>& a) {
    return floor(Bundle<Width>::agreed(leading(a)));
}

}  // namespace library

// The usual forms test for a pole, which would take a comparison. An infinity fails a step as well as NaN.
namespace math {

template <int Width>
RS_INLINE Bundle<Width> divide(const Bundle<Width>& a, const Bundle<Width>& b) {
    return a / b;
}

template <int Width>
RS_INLINE Bundle<Width> pow(const Bundle<Width>& a, const Bundle<Width>& b) {
    return library::pow(a, b);
}

#if RS_GPU
template <int Width>
RS_INLINE void sincos(const Bundle<Width>& a, Bundle<Width>& sine, Bundle<Width>& cosine) {
    ::sincos(a.lanes, &sine.lanes, &cosine.lanes);
}
#endif

}  // namespace math

}  // namespace rootsweep::kernel
