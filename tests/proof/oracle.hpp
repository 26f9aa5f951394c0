#pragma once

#include <mpfi.h>

#include <map>
#include <optional>
#include <set>
#include <stdexcept>

#include "expr/op.hpp"
#include "kernel/interval/arithmetic.hpp"

namespace rootsweep::testing {

/// An MPFI interval, whose exponent range is too wide for anything that doubles hold to overflow it.
class Exact {
public:
    explicit Exact(interval::Interval x = {0, 0}) {
        mpfi_init2(value_, 192);
        mpfi_interv_d(value_, x.low, x.high);
    }
    Exact(const Exact& other) : Exact() { mpfi_set(value_, other.value_); }
    Exact& operator=(const Exact&) = delete;
    ~Exact() { mpfi_clear(value_); }

    mpfi_ptr get() { return value_; }
    mpfi_srcptr get() const { return value_; }
    bool is_number() const { return mpfi_nan_p(value_) == 0; }

    interval::Interval in_doubles() const {
        return {mpfr_get_d(&value_->left, MPFR_RNDD), mpfr_get_d(&value_->right, MPFR_RNDU)};
    }
    bool meets(interval::Interval x) const {
        return mpfr_cmp_d(&value_->right, x.low) >= 0 && mpfr_cmp_d(&value_->left, x.high) <= 0;
    }
    void subtract_product(double a, double b) {
        Exact product({a, a});
        mpfi_mul_d(product.value_, product.value_, b);
        mpfi_sub(value_, value_, product.value_);
    }

private:
    mpfi_t value_;
};

/// MPFI's range over a box, for the operations that it has. It is no number where the box leaves the domain.
inline std::optional<Exact> range_by_mpfi(Op op, interval::Interval a, interval::Interval b) {
    static const std::map<Op, int (*)(mpfi_ptr, mpfi_srcptr)> unary{
        {Op::negate, mpfi_neg},  {Op::exp, mpfi_exp},     {Op::log, mpfi_log},     {Op::log2, mpfi_log2},
        {Op::log10, mpfi_log10}, {Op::expm1, mpfi_expm1}, {Op::log1p, mpfi_log1p}, {Op::sqrt, mpfi_sqrt},
        {Op::cbrt, mpfi_cbrt},   {Op::abs, mpfi_abs},     {Op::sin, mpfi_sin},     {Op::cos, mpfi_cos},
        {Op::tan, mpfi_tan},     {Op::asin, mpfi_asin},   {Op::acos, mpfi_acos},   {Op::atan, mpfi_atan},
        {Op::sinh, mpfi_sinh},   {Op::cosh, mpfi_cosh},   {Op::tanh, mpfi_tanh},   {Op::asinh, mpfi_asinh},
        {Op::acosh, mpfi_acosh}, {Op::atanh, mpfi_atanh}};
    static const std::map<Op, int (*)(mpfi_ptr, mpfi_srcptr, mpfi_srcptr)> binary{
        {Op::add, mpfi_add}, {Op::subtract, mpfi_sub}, {Op::multiply, mpfi_mul}, {Op::divide, mpfi_div}};
    Exact result;
    if (unary.contains(op)) {
        unary.at(op)(result.get(), Exact(a).get());
    } else if (binary.contains(op)) {
        binary.at(op)(result.get(), Exact(a).get(), Exact(b).get());
    } else {
        return std::nullopt;
    }
    return result;
}

/// The value at a point where the operation is defined, from MPFR where MPFI lacks it.
/// `rounded` is its value in doubles, which is trusted only for the operations that never round.
inline Exact value_by_mpfi(Op op, double a, double b, double rounded) {
#define RS_ROW(name, ...) \
    {Op::name,            \
     [](mpfr_ptr to, mpfr_srcptr x, mpfr_srcptr, mpfr_rnd_t way) { return mpfr_##name(to, x, way); }},
    static const std::map<Op, int (*)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t)> by_mpfr{
        {Op::integer_power, mpfr_pow},
        {Op::pow, mpfr_pow},
        {Op::hypot, mpfr_hypot},
        {Op::atan2, mpfr_atan2},
        RS_FUNCTIONS(RS_ROW)};
#undef RS_ROW
    if (const std::optional<Exact> range = range_by_mpfi(op, {a, a}, {b, b})) return *range;
    static const std::set<Op> exact{Op::sign, Op::floor,      Op::min,   Op::max,
                                    Op::less, Op::less_equal, Op::equal, Op::where_defined};
    if (exact.contains(op)) return Exact({rounded, rounded});
    if (!by_mpfr.contains(op)) throw std::logic_error("the oracle does not know this operation");
    Exact result;
    const Exact first({a + 0.0, a + 0.0});  // The left end of MPFI's zero is +0.
    const Exact second({b + 0.0, b + 0.0});
    by_mpfr.at(op)(&result.get()->left, &first.get()->left, &second.get()->left, MPFR_RNDD);
    by_mpfr.at(op)(&result.get()->right, &first.get()->left, &second.get()->left, MPFR_RNDU);
    return result;
}

}  // namespace rootsweep::testing
