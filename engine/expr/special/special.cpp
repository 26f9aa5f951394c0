#include "expr/special/special.hpp"

#include <stdexcept>

#include "base/errors.hpp"
#include "expr/special/airy.hpp"
#include "expr/special/bessel.hpp"
#include "expr/special/elliptic.hpp"
#include "expr/special/error.hpp"
#include "expr/special/expi.hpp"
#include "expr/special/gamma.hpp"
#include "expr/special/lambert.hpp"
#include "kernel/tape_format.hpp"

namespace rootsweep::special {
namespace {

struct Table {
    std::vector<const Row*> rows;
    std::vector<Function> functions;

    Table() {
#define RS_FAMILY(name) add("expr/special/" #name ".hpp", name##_rows)
        RS_FAMILY(airy), RS_FAMILY(bessel), RS_FAMILY(elliptic), RS_FAMILY(error);
        RS_FAMILY(expi), RS_FAMILY(gamma), RS_FAMILY(lambert);
#undef RS_FAMILY
    }

    void add(std::string_view header, std::span<const Row> family) {
        for (const Row& row : family) {
            if (!row.slope || !row.exact || !row.real != !row.range)
                throw std::logic_error("a special function lacks a column");
            rows.push_back(&row);
            functions.push_back({row.name, row.help, row.order, row.lowest_order, row.highest_order, header,
                                 row.real != nullptr, row.complex != nullptr});
        }
    }
};

const Table& table() {
    static const Table all;
    return all;
}

const Row& row_of(Call call) {
    return *table().rows[call.function];
}

struct Image {
    Grades grades;
    Extent range;
};

Image real_image(Call call, const Extent& n, const Extent& x, slong bits, bool is_point) {
    const Row& row = row_of(call);
    Query query{{}, row, n, x, call.by_order, bits, is_point};
    row.domain(query);
    if (query.empty || query.is_split) return {query};
    if (!query.is_on_edge) return {query, row.range(query)};
    const double value = call.by_order > 0 ? 0 : row.on_edge.value();
    return {query, {value, value}};
}

Image complex_image(Call call, const Extent& n, const Extent& x, const Extent& y, slong bits, bool is_point) {
    const Row& row = row_of(call);
    const Ball order = n.ball();
    Ball z = Ball::complex(x.ball(), y.ball()).with_bits(bits);
    if (call.by_order > 0 || !z.is_finite() || !order.is_finite()) return {{.defined = false}};
    Grades grades;
    Ball value;
    if (!row.is_holomorphic(order, z)) {
        if (is_point) arb_zero(z.im());  // Every cut and pole is on the real axis.
        value =
            acb_is_exact(z) != 0 ? at_middle(row, order, z) : row.exact(order, z.with_bits(2 * bits + 64));
        grades = {!value.is_finite() && (is_point || acb_is_exact(z) != 0), value.is_finite(), z.is_real(),
                  false};
    } else if (acb_is_exact(z) != 0) {
        value = at_middle(row, order, z);
    } else {
        value = row.over ? row.over(row, order, z) : row.exact(order, z.with_bits(bits + 20));
    }
    if (!value.is_finite()) return {grades};
    return {grades, Extent::of(call.is_imaginary ? value.imaginary_part() : value.real_part())};
}

/// Arb's series magnify the width of a ball, so one that is more than rounded goes to the row's own bound.
Ball value_over(const Row& row, const Ball& order, const Ball& z) {
    const bool is_wide = acb_rel_accuracy_bits(z) < z.bits / 2;
    return is_wide && row.over && row.is_holomorphic(order, z) ? row.over(row, order, z)
                                                               : row.exact(order, z);
}

Image image_of(int immediate, const Extent& n, const Extent& x, const Extent& y, slong bits, bool is_point) {
    free_arb_caches_at_thread_exit();
    const Call call = Call::of(immediate);
    Image image = call.is_complex ? complex_image(call, n, x, y, bits, is_point)
                                  : real_image(call, n, x, bits, is_point);
    image.grades.make_consistent();
    return image;
}

}  // namespace

std::span<const Function> functions() {
    return table().functions;
}

int position_of(std::string_view name) {
    const auto found = std::ranges::find(functions(), name, &Function::name);
    if (found == functions().end()) throw std::logic_error("no special function " + std::string(name));
    return static_cast<int>(found - functions().begin());
}

NodeId add_call(Graph& graph, Call call, NodeId order, NodeId x, NodeId y) {
    return graph.add({Op::special, call.immediate(), {order, x, y}});
}

Term chain_rule(const Chain& at) {
    const Call call = Call::of(at.immediate);
    const Row& row = row_of(call);
    At here{call, at.a, {at.b, at.c}, at.f};
    here.f = here.shifted(0);
    Formula slope = at.f.number(0);
    if (!at.db.is_zero() || !at.dc.is_zero()) slope = row.slope(here) * Formula(at.db, at.dc);
    if (!at.da.is_zero()) {
        if (++here.call.by_order > Call::most_by_order)
            throw InputError("'" + std::string(row.name) + "' has at most 15 derivatives by its order");
        slope = slope + here.shifted(0) * at.da;
    }
    return call.is_imaginary ? slope.im : slope.re;
}

bool has_edge(const Node& node, bool pole) {
    const Call call = Call::of(node.immediate);
    return !call.is_complex && row_of(call).gap && row_of(call).on_edge.has_value() != pole;
}

DomainEnd edge_of(Graph& graph, const Node& node) {
    const Row& row = row_of(Call::of(node.immediate));
    return DomainEnd{row.gap(Term(graph, node.args[1])).id(), row.on_edge};
}

Grades enclose(int immediate, mpfi_srcptr order, mpfi_srcptr x, mpfi_srcptr y, bool is_point,
               mpfi_ptr range) {
    const Image image =
        image_of(immediate, Extent::of(order), Extent::of(x), Extent::of(y), mpfi_get_prec(range), is_point);
    image.range.store(range);
    return image.grades;
}

Ball continued(int immediate, const Ball& order, const Ball& x, const Ball& y) {
    const Call call = Call::of(immediate);
    const Row& row = row_of(call);
    if (call.by_order > 0) return Ball::unknown();
    if (!call.is_complex) {
        // A real function's poles and cuts lie on the real axis, outside its domain.
        Query query{{}, row, Extent::of(order), Extent::of(x), 0, x.bits, false};
        row.domain(query);
        if (!query.defined || !query.smooth || (!order.is_real() && !(x > 0))) return Ball::unknown();
        if (!order.is_real()) return row.exact(order, x);
        if (x.is_real()) return value_over(row, order, x);
        // Arb may have a cut along the domain itself. The values below the axis mirror those above it.
        const Ball value = value_over(row, order, Ball::complex(x, Ball().widened(x.imaginary_part())));
        return Ball::complex(value, Ball().widened(value.imaginary_part()));
    }
    // The parts of f(x + iy) are (f(x + iy) +- g(x - iy))/2, where g is f with its coefficients conjugated.
    const auto conjugate = [](Ball z) {
        acb_conj(z, z);
        return z;
    };
    const auto value = [&](const Ball& z) {
        return order.is_real() && row.is_holomorphic(order, z) ? row.exact(order, z) : Ball::unknown();
    };
    const Ball first = value(x + times_i(y));
    if (x.is_real() && y.is_real())
        return !first.is_finite() ? first : call.is_imaginary ? first.imaginary_part() : first.real_part();
    const Ball second = conjugate(value(conjugate(x - times_i(y))));
    return call.is_imaginary ? times_i(second - first) / 2 : (first + second) / 2;
}

}  // namespace rootsweep::special

namespace rootsweep {

double kernel::special_value(int immediate, double n, double x, double y) {
    using kernel::special::Complex;
    const auto call = rootsweep::special::Call::of(immediate);
    const auto& row = rootsweep::special::row_of(call);
    const auto value = [&](double order, Complex z) {
        return call.is_complex ? row.complex(order, z) : Complex(row.real(order, z.re));
    };
    double re = 0;
    double im = 0;
    special::on_lanes(n, x, call.is_complex ? y : 0.0, re, im, [&](double order, Complex z) {
        if (call.by_order == 0) return value(order, z);
        const double scale = row.order == rootsweep::special::Order::positive ? smaller(order, 1.0) : 1;
        return special::by_order(call.by_order, order, scale, [&](double near) { return value(near, z); });
    });
    return call.is_imaginary ? im : re;
}

interval::Enclosure interval::special_range(int immediate, Interval n, Interval x, Interval y) {
    constexpr slong bits = 56;
    const auto [grades, range] =
        special::image_of(immediate, {n.low, n.high}, {x.low, x.high}, {y.low, y.high}, bits, false);
    if (grades.empty) return undefined();
    return {{range.low.to_double(ARF_RND_FLOOR), range.high.to_double(ARF_RND_CEIL)},
            grades.continuous ? Grade::continuous
            : grades.defined  ? Grade::defined
                              : Grade::maybe_undefined};
}

}  // namespace rootsweep
