#pragma once

#include <cstddef>
#include <tuple>
#include <utility>

// The members of a plain struct, found by the compiler. So a member that is added to a System or a Job
// reaches the other ranks with no further code, or else stops the build.

namespace rootsweep::cluster {

struct AnyMember {
    template <class Member>
    operator Member() const;
};

/// The most initialisers that it takes.
template <class Struct, class... Given>
constexpr std::size_t member_count() {
    if constexpr (requires { Struct{Given{}..., AnyMember{}}; }) {
        return member_count<Struct, Given..., AnyMember>();
    } else {
        return sizeof...(Given);
    }
}

/// A tuple of references.
template <class Struct>
auto members_of(Struct& whole) {
    constexpr std::size_t count = member_count<std::remove_const_t<Struct>>();
    static_assert(count >= 1 && count <= 24, "add a line below");
#define ROOTSWEEP_TIE(number, ...)     \
    if constexpr (count == (number)) { \
        auto& [__VA_ARGS__] = whole;   \
        return std::tie(__VA_ARGS__);  \
    }
    ROOTSWEEP_TIE(1, a)
    ROOTSWEEP_TIE(2, a, b)
    ROOTSWEEP_TIE(3, a, b, c)
    ROOTSWEEP_TIE(4, a, b, c, d)
    ROOTSWEEP_TIE(5, a, b, c, d, e)
    ROOTSWEEP_TIE(6, a, b, c, d, e, f)
    ROOTSWEEP_TIE(7, a, b, c, d, e, f, g)
    ROOTSWEEP_TIE(8, a, b, c, d, e, f, g, h)
    ROOTSWEEP_TIE(9, a, b, c, d, e, f, g, h, i)
    ROOTSWEEP_TIE(10, a, b, c, d, e, f, g, h, i, j)
    ROOTSWEEP_TIE(11, a, b, c, d, e, f, g, h, i, j, k)
    ROOTSWEEP_TIE(12, a, b, c, d, e, f, g, h, i, j, k, l)
    ROOTSWEEP_TIE(13, a, b, c, d, e, f, g, h, i, j, k, l, m)
    ROOTSWEEP_TIE(14, a, b, c, d, e, f, g, h, i, j, k, l, m, n)
    ROOTSWEEP_TIE(15, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o)
    ROOTSWEEP_TIE(16, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p)
    ROOTSWEEP_TIE(17, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q)
    ROOTSWEEP_TIE(18, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r)
    ROOTSWEEP_TIE(19, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s)
    ROOTSWEEP_TIE(20, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t)
    ROOTSWEEP_TIE(21, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u)
    ROOTSWEEP_TIE(22, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v)
    ROOTSWEEP_TIE(23, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w)
    ROOTSWEEP_TIE(24, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x)
#undef ROOTSWEEP_TIE
}

}  // namespace rootsweep::cluster
