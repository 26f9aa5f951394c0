#include "sweep/start_plan.hpp"

#include <algorithm>
#include <boost/random/detail/sobol_table.hpp>
#include <cmath>
#include <stdexcept>

#include "kernel/starts.hpp"

namespace rootsweep {
namespace {

using kernel::u32;
using kernel::u64;
using Kind = Starts::Kind;

constexpr double positions_of_a_word = 0x1p32;

kernel::Divisor divisor(u64 value) {
    value = std::max<u64>(value, 1);
    return {value, ~u64{0} / value};
}

/// The direction numbers of Joe and Kuo (2008) for one dimension, with their bits reversed.
std::array<u32, 32> sobol_directions(std::size_t dimension) {
    using Table = boost::random::detail::qrng_tables::sobol;
    std::array<u32, 32> odd{};
    odd.fill(1);
    if (dimension > 0) {
        const u32 polynomial = Table::polynomial(dimension - 1);
        const int degree = std::bit_width(polynomial >> 1);
        for (int bit = 0; bit < degree; ++bit) odd[bit] = Table::minit(dimension - 1, bit);
        for (int bit = degree; bit < 32; ++bit) {
            odd[bit] = odd[bit - degree];
            for (int back = 1; back <= degree; ++back)
                odd[bit] ^= (polynomial >> (degree - back) & 1) * (odd[bit - back] << back);
        }
    }
    for (int bit = 0; bit < 32; ++bit) odd[bit] = kernel::reverse_bits(odd[bit] << (31 - bit));
    return odd;
}

std::vector<u32> sobol_tables(std::size_t dimensions) {
    std::vector<u32> tables;
    for (std::size_t dimension = 0; dimension < dimensions; ++dimension) {
        const std::array<u32, 32> directions = sobol_directions(dimension);
        for (int byte = 0; byte < 4; ++byte) {
            const std::size_t first = tables.size();
            tables.push_back(0);
            for (u32 value = 1; value < 256; ++value) {
                tables.push_back(tables[first + (value & (value - 1))] ^
                                 directions[8 * byte + std::countr_zero(value)]);
            }
        }
    }
    return tables;
}

/// Points along each axis, as equal as can be, whose product just reaches `total`.
std::vector<u64> grid_shape(const std::vector<Axis>& box, u64 total) {
    auto free_axes =
        std::count_if(box.begin(), box.end(), [](const Axis& axis) { return axis.low != axis.high; });
    std::vector<u64> shape;
    u64 rest = std::max<u64>(total, 1);
    for (const Axis& axis : box) {
        const double side =
            axis.low == axis.high ? 1 : std::round(std::pow(rest, 1 / static_cast<double>(free_axes--)));
        shape.push_back(static_cast<u64>(std::clamp(side, 1.0, positions_of_a_word)));
        rest = (rest + shape.back() - 1) / shape.back();
    }
    return shape;
}

template <class Scalar>
std::vector<kernel::StartAxis<Scalar>> start_axes(const Starts& starts) {
    const std::vector<u64> shape = grid_shape(starts.box, starts.grid_points);
    std::vector<kernel::StartAxis<Scalar>> axes;
    for (int position = 0; position < std::ssize(starts.box); ++position) {
        const Axis& axis = starts.box[position];
        const bool log = axis.log && axis.low != axis.high;
        const double low = log ? std::log(std::abs(axis.low)) : axis.low;
        const double high = log ? std::log(std::abs(axis.high)) : axis.high;
        double cells = starts.kind == Kind::grid ? static_cast<double>(shape[position]) : positions_of_a_word;
        const bool is_vertical = starts.kind == Kind::plane && position == starts.y_axis;
        const bool is_fixed = starts.kind == Kind::plane && position != starts.x_axis && !is_vertical;
        if (starts.kind == Kind::plane) cells = is_vertical ? starts.height : is_fixed ? 1 : starts.width;
        const double cell = high / cells - low / cells;
        axes.push_back({.origin = static_cast<Scalar>(is_vertical ? high - cell / 2 : low + cell / 2),
                        .across = static_cast<Scalar>(is_vertical || is_fixed ? 0 : cell),
                        .down = static_cast<Scalar>(is_vertical ? -cell : 0),
                        .log_sign = static_cast<Scalar>(log ? std::copysign(1, axis.low) : 0),
                        .grid_points = divisor(shape[position]),
                        .scramble = kernel::philox({static_cast<u32>(position), 0, 0, 1}, starts.seed).a,
                        .by_formula = std::ranges::count(starts.by_formula, position) > 0});
    }
    return axes;
}

template <class Scalar>
std::vector<Scalar> given_starts(const Starts& starts, std::size_t unknowns, IndexRange range) {
    const std::size_t first = range.first * starts.stride * unknowns;
    const std::size_t end = ((range.end() - 1) * starts.stride + 1) * unknowns;
    if (end > starts.given.size()) throw std::logic_error("a sweep runs past its list of starts");
    return {starts.given.data() + first, starts.given.data() + end};
}

template <class Scalar>
std::vector<Scalar> uniform_values(const Tape& uniforms, std::span<const double> parameters,
                                   std::size_t points) {
    Evaluator evaluate(uniforms);
    const std::size_t per_point = parameters.size() / points;
    std::vector<Scalar> values;
    values.reserve(points * uniforms.outputs.size());
    for (std::size_t point = 0; point < points; ++point) {
        for (const double value : evaluate({}, parameters.subspan(point * per_point, per_point))) {
            values.push_back(static_cast<Scalar>(value));
        }
    }
    return values;
}

}  // namespace

template <class Scalar>
void describe_starts(kernel::StartPlan<Scalar>& plan, Tables& tables, const Problem& problem,
                     const Tape& uniforms, const Job& job, IndexRange range) {
    const Starts& starts = job.starts;
    const std::size_t unknowns = problem.unknown_count();
    static_assert(static_cast<int>(Kind::given) == static_cast<int>(kernel::Sequence::given));
    plan.sequence = static_cast<kernel::Sequence>(starts.kind);
    plan.is_parameter_plane = !starts.parameters.empty();
    plan.seed = starts.seed;
    plan.stride = starts.stride;
    plan.width = divisor(starts.width);
    if (starts.kind == Kind::given) {
        plan.first_given = range.first * starts.stride;
        tables.add(plan.given, given_starts<Scalar>(starts, unknowns, range));
    } else {
        if (starts.box.size() != unknowns + starts.parameters.size())
            throw std::logic_error("a sweep needs one axis for each unknown");
        plan.has_log =
            std::any_of(starts.box.begin(), starts.box.end(), [](const Axis& axis) { return axis.log; });
        tables.add(plan.axes, start_axes<Scalar>(starts));
    }
    if (starts.kind == Kind::sobol) tables.add(plan.sobol_tables, sobol_tables(unknowns));

    plan.has_points = !job.points.values.empty();
    const std::size_t points = plan.has_points ? job.points.values.size() / problem.parameters().size() : 1;
    plan.starts_per_point = divisor(job.points.starts_per_point);
    plan.points = divisor(points);
    plan.uniform_count = static_cast<int>(uniforms.outputs.size());
    tables.add(plan.uniforms,
               uniform_values<Scalar>(
                   uniforms, plan.has_points ? job.points.values : problem.parameter_values(), points));
}

template void describe_starts(kernel::StartPlan<float>&, Tables&, const Problem&, const Tape&, const Job&,
                              IndexRange);
template void describe_starts(kernel::StartPlan<double>&, Tables&, const Problem&, const Tape&, const Job&,
                              IndexRange);

}  // namespace rootsweep
