#pragma once

// A start is a pure function of its index, so results do not depend on threads, launches or ranks.

#include "kernel/arguments.hpp"
#include "kernel/loops.hpp"

namespace rootsweep::kernel {

struct Division {
    u64 quotient;
    u64 remainder;
};

RS_INLINE Division divide(u64 number, const Divisor& divisor) {
#if RS_GPU
    const u64 quotient = __umul64hi(number, divisor.inverse);
#else
    const u64 quotient = u64((static_cast<__uint128_t>(number) * divisor.inverse) >> 64);
#endif
    const u64 remainder = number - quotient * divisor.value;
    return remainder < divisor.value ? Division{quotient, remainder}
                                     : Division{quotient + 1, remainder - divisor.value};
}

struct Words {
    u32 a, b, c, d;
};

/// Philox4x32-10 (Salmon, Moraes, Dror and Shaw 2011).
RS_INLINE Words philox(Words counter, u64 key) {
    u32 key_low = u32(key);
    u32 key_high = u32(key >> 32);
    RS_UNROLL
    for (int round = 0; round < 10; ++round) {
        const u64 first = u64(0xD2511F53U) * counter.a;
        const u64 second = u64(0xCD9E8D57U) * counter.c;
        counter = {u32(second >> 32) ^ counter.b ^ key_low, u32(second),
                   u32(first >> 32) ^ counter.d ^ key_high, u32(first)};
        key_low += 0x9E3779B9U;
        key_high += 0xBB67AE85U;
    }
    return counter;
}

RS_INLINE u32 reverse_bits(u32 bits) {
#if RS_GPU
    return __brev(bits);
#else
    bits = __builtin_bswap32(bits);
    bits = (bits & 0x0F0F0F0FU) << 4 | (bits >> 4 & 0x0F0F0F0FU);
    bits = (bits & 0x33333333U) << 2 | (bits >> 2 & 0x33333333U);
    return (bits & 0x55555555U) << 1 | (bits >> 1 & 0x55555555U);
#endif
}

/// One coordinate of a Sobol point, with a nested scramble in the manner of Laine and Karras (2011):
/// on the reversed bits, each step below changes a bit only by those beneath it.
RS_INLINE u32 scrambled_sobol(const u32* table, u64 index, u32 scramble) {
    u32 bits = table[index & 255] ^ table[256 + (index >> 8 & 255)] ^ table[512 + (index >> 16 & 255)] ^
               table[768 + (index >> 24 & 255)];
    const u32 key = scramble + u32(index >> 32) * 0x9E3779B9U;
    bits += key;
    bits ^= bits * 0x8F1BBCDCU;
    bits *= key >> 15 | 1U;
    bits ^= bits * 0xCA62C1D6U;
    bits ^= bits * 0x5A82799AU;
    return reverse_bits(bits);
}

template <class Scalar>
RS_NOINLINE Scalar from_logarithm(Scalar logarithm, Scalar sign) {
    return sign == 0 ? logarithm : sign * library::exp(logarithm);
}

template <class Count>
RS_INLINE Count quarter(Count count) {
    return Count{(count + 3) / 4};
}

template <int Count>
RS_INLINE Fixed<(Count + 3) / 4> quarter(Fixed<Count> /*count*/) {
    return {};
}

/// Writes start `index` to x, and returns the uniforms of its parameter point.
template <class Scalar, class Count, class Point>
RS_INLINE const Scalar* make_start(const StartPlan<Scalar>& plan, Count n, u64 index, Point& x) {
    index *= plan.stride;
    u64 sample = index;
    const Scalar* uniforms = plan.uniforms;
    if (plan.has_points) {
        const Division place = divide(index, plan.starts_per_point);
        sample = place.remainder;
        uniforms += divide(place.quotient, plan.points).remainder * plan.uniform_count;
    }
    const auto place_at = [&](int i, u32 position) RS_LAMBDA {
        x[i] = plan.axes[i].origin + plan.axes[i].across * Scalar(position);
    };

    if (plan.sequence == Sequence::grid) {
        each(serial(n), [&](int i) RS_LAMBDA {
            const Division place = i + 1 < n ? divide(sample, plan.axes[i].grid_points) : Division{0, sample};
            place_at(i, u32(place.remainder));
            sample = place.quotient;
        });
    } else if (plan.sequence == Sequence::random) {
        each(quarter(n), [&](int group) RS_LAMBDA {
            const Words words = philox({u32(sample), u32(sample >> 32), u32(group), 0}, plan.seed);
            const int i = 4 * group;
            place_at(i, words.a);
            if (i + 1 < n) place_at(i + 1, words.b);
            if (i + 2 < n) place_at(i + 2, words.c);
            if (i + 3 < n) place_at(i + 3, words.d);
        });
    } else if (plan.sequence == Sequence::sobol) {
        each(n, [&](int i) RS_LAMBDA {
            place_at(i, scrambled_sobol(plan.sobol_tables + i * plan.sobol_table_size, sample,
                                        plan.axes[i].scramble));
        });
    } else if (plan.sequence == Sequence::plane) {
        const Division pixel = divide(index, plan.width);
        each(n, [&](int i) RS_LAMBDA {
            const StartAxis<Scalar>& axis = plan.axes[i];
            x[i] = axis.origin + axis.across * Scalar(u32(pixel.remainder)) +
                   axis.down * Scalar(u32(pixel.quotient));
        });
    } else {
        each(n, [&](int i) RS_LAMBDA { x[i] = plan.given[(index - plan.first_given) * int(n) + i]; });
    }
    if (plan.has_log) each(n, [&](int i) RS_LAMBDA { x[i] = from_logarithm(x[i], plan.axes[i].log_sign); });
    return uniforms;
}

}  // namespace rootsweep::kernel
