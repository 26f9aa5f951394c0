#include <Random123/philox.h>

#include <QTest>

#include <boost/random/sobol.hpp>
#include <cmath>
#include <set>

#include "kernel/starts.hpp"
#include "support/backends.hpp"
#include "support/problems.hpp"
#include "sweep/mixed.hpp"

using namespace rootsweep;
using namespace rootsweep::testing;

namespace {

constexpr int dimensions = 5;

/// An iteration that stays where it starts shows the starts themselves.
std::vector<double> points_of(const Starts& starts, IndexRange range) {
    static const Problem resting =
        problem_from("var u[1..5]\nfor k in 1..5: u[k] = 0\nfor k in 1..5: next u[k] = u[k]");
    const Iteration iteration{.method = Method::custom, .precision = Precision::double_};
    return run_to_ends(engine(), resting, {iteration, starts}, range).endpoints;
}

Starts in_unit_box(Sampler sampler, std::uint64_t seed, std::uint64_t count = 0) {
    return Starts::sampled(sampler, std::vector<Axis>(dimensions, {0, 1}), seed, count);
}

}  // namespace

class StartsTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data() { add_backend_rows(); }
    void init() { skip_unless_backend_works(); }

    void philox_gives_the_known_answers() {
        const kernel::Words zeros = kernel::philox({0, 0, 0, 0}, 0);
        QCOMPARE((std::array{zeros.a, zeros.b, zeros.c, zeros.d}),
                 (std::array{0x6627e8d5U, 0xe169c58dU, 0xbc57ac4cU, 0x9b00dbd8U}));
        const kernel::Words ones = kernel::philox({~0U, ~0U, ~0U, ~0U}, ~0ULL);
        QCOMPARE((std::array{ones.a, ones.b, ones.c, ones.d}),
                 (std::array{0x408f276dU, 0x41c83b0eU, 0xa20bc7c6U, 0x6d5451fdU}));
    }

    void random_starts_are_those_of_random123() {
        const IndexRange range{(std::uint64_t{3} << 32) - 50, 100};
        const std::vector<double> points = points_of(in_unit_box(Sampler::random, 0x500000007), range);
        for (std::uint32_t position = 0; position < points.size(); ++position) {
            const std::uint64_t index = range.first + position / dimensions;
            const std::uint32_t axis = position % dimensions;
            const philox4x32_ctr_t counter{
                {static_cast<std::uint32_t>(index), static_cast<std::uint32_t>(index >> 32), axis / 4, 0}};
            QVERIFY(points[position] == (philox4x32_R(10, counter, {{7, 5}}).v[axis % 4] + 0.5) * 0x1p-32);
        }
    }

    /// Scrambling permutes the cells of each axis, so points share a cell exactly when they did before it.
    void sobol_starts_are_a_scramble_of_boosts() {
        constexpr std::size_t count = 1024;
        const std::vector<double> points = points_of(in_unit_box(Sampler::sobol, 1), {0, count});
        boost::random::sobol plain(dimensions);
        std::set<std::tuple<int, std::uint64_t, int>> cells;
        std::set<std::pair<int, int>> finest_cells;
        for (std::size_t step = 0; step < count; ++step) {
            const std::size_t index =
                step ^ (step >> 1);  // Boost goes in Gray code order, and leaves out the origin.
            for (int axis = 0; axis < dimensions; ++axis) {
                const double coordinate = points[index * dimensions + axis];
                cells.insert({axis, step == 0 ? 0 : plain() >> 58, static_cast<int>(coordinate * 64)});
                finest_cells.insert({axis, static_cast<int>(coordinate * count)});
            }
        }
        QCOMPARE(cells.size(), std::size_t{64} * dimensions);
        QCOMPARE(finest_cells.size(), count * dimensions);
        QVERIFY(points != points_of(in_unit_box(Sampler::sobol, 2), {0, count}));
    }

    void a_grid_takes_the_middle_of_every_cell_once() {
        const std::vector<double> points = points_of(in_unit_box(Sampler::grid, 0, 1024), {0, 1024});
        std::set<std::vector<double>> distinct;
        for (auto point = points.begin(); point != points.end(); point += dimensions)
            distinct.emplace(point, point + dimensions);
        QCOMPARE(distinct.size(), std::size_t{1024});
        QCOMPARE(std::set(points.begin(), points.end()), (std::set{0.125, 0.375, 0.625, 0.875}));
    }

    void a_log_range_fills_every_decade_alike() {
        Starts starts = in_unit_box(Sampler::sobol, 0);
        starts.box[1] = {1e-14, 100, true};
        const std::vector<double> points = points_of(starts, {0, 256});
        std::vector<int> decades(16);
        for (std::size_t position = 1; position < points.size(); position += dimensions) {
            ++decades.at(static_cast<std::size_t>(std::log10(points[position]) + 14));
        }
        QCOMPARE(decades, std::vector<int>(16, 16));
    }

    void a_plane_takes_pixel_centres_from_the_top() {
        const Starts plane{.kind = Starts::Kind::plane,
                           .box = {{0, 2}, {7, 7}, {1, 3}, {0, 4}, {-1, -1}},
                           .width = 4,
                           .height = 2,
                           .x_axis = 3,
                           .y_axis = 0};
        QCOMPARE(points_of(plane, {3, 2}), (std::vector<double>{1.5, 7, 2, 3.5, -1, 0.5, 7, 2, 0.5, -1}));
    }
};

QTEST_GUILESS_MAIN(StartsTest)
#include "starts_test.moc"
