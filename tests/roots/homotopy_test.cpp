// The mixed volume, the path tracker, and when the two make a list complete.

#include <QTest>

#include <fmt/format.h>
#include <algorithm>
#include <numeric>

#include "roots/beyond.hpp"
#include "roots/homotopy/paths.hpp"
#include "roots/homotopy/start_system.hpp"
#include "roots/hunts/monodromy.hpp"
#include "roots/proof/root_bound.hpp"
#include "support/backends.hpp"
#include "support/problems.hpp"

using namespace rootsweep;
using namespace rootsweep::testing;

namespace {

const MixedCellLimits no_limits{.seconds = 1e3, .volume = 1e9};

std::uint64_t mixed_volume(const std::vector<Support>& supports, std::uint64_t seed = 0) {
    return mixed_subdivision(supports, seed, no_limits).value().volume;
}

std::vector<Polynomial> rows_of(const std::string& text, Reduction reduction = Reduction::none) {
    std::vector<Polynomial> rows = as_polynomials(problem_from(text), reduction).value().rows;
    for (Polynomial& row : rows) add_constant_term(row, rows.size());
    return rows;
}

std::vector<Support> supports_of(const std::vector<Polynomial>& rows) {
    std::vector<Support> supports(rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) {
        for (const PolynomialTerm& term : rows[i]) supports[i].push_back(term.exponents);
    }
    return supports;
}

std::string cyclic(int n) {
    return fmt::format(
        "complex x[0..{0}]\nfor k in 1..{0}: sum(i in 0..{0}, prod(j in 0..k - 1, x[mod(i + j, {1})])) = 0\n"
        "prod(j in 0..{0}, x[j]) = 1",
        n - 1, n);
}

/// Twice the area of the points' convex hull.
std::int64_t twice_the_area(Support points) {
    std::ranges::sort(points);
    std::int64_t area = 0;
    for (int side = 0; side < 2; ++side) {
        Support chain;
        for (const Exponents& p : points) {
            const auto turns_left = [&](const Exponents& a, const Exponents& b) {
                return (b[0] - a[0]) * (p[1] - a[1]) > (b[1] - a[1]) * (p[0] - a[0]);
            };
            while (chain.size() >= 2 && !turns_left(chain[chain.size() - 2], chain.back())) chain.pop_back();
            chain.push_back(p);
        }
        for (std::size_t k = 1; k < chain.size(); ++k)
            area += chain[k - 1][0] * chain[k][1] - chain[k - 1][1] * chain[k][0];
        std::ranges::reverse(points);
    }
    return area;
}

Support random_support(Random& random, int unknowns, int points, int highest) {
    Support support;
    while (std::ssize(support) < points) {
        Exponents point(unknowns);
        for (int& exponent : point) exponent = static_cast<int>(random.below(highest + 1));
        if (std::ranges::count(support, point) == 0) support.push_back(point);
    }
    return support;
}

Summary solved(const std::string& text, double time_limit = 600) {
    static const std::unique_ptr<Engine> builtin = open_builtin_engine(0);
    return solve_anywhere(*builtin, problem_from(text), {.time_limit = time_limit}).summary;
}

/// Whether counting alone proves the list, after all the paths' ends and these further points are judged.
bool is_counted(const std::string& text, const Points& further = {}) {
    const Problem problem = problem_from(text);
    RootTable table(problem);
    table.set_paths(track_paths(engine(), problem, {}, {}));
    table.examine(table.paths()->simple);
    table.examine(further);
    return RootBound(table).is_reached();
}

/// Equation k is a product of factors in u_k, and u_k is x_k plus a polynomial in the unknowns before it. So
/// each choice of one factor from each equation gives one root, which is real if they all are. The unknowns
/// come in units and with offsets of their own.
struct PlantedSystem {
    std::string text;
    std::size_t real_roots = 1;
    std::size_t complex_roots = 1;

    PlantedSystem(Random& random, bool is_complex) {
        const auto small = [&] { return (static_cast<int>(random.below(9)) - 4); };
        const int n = 2 + static_cast<int>(random.below(3));
        for (int k = 0; k < n; ++k) {
            text +=
                fmt::format("{} y{}\nlet x{} = y{}/1e{} - {}\nlet u{} = x{}", is_complex ? "complex" : "var",
                            k, k, k, 2 * small(), random.below(3) == 0 ? small() : 0, k, k);
            for (int j = 0; j < k; ++j)
                text += fmt::format(" + ({})/4*x{}^{}", small(), j, 1 + random.below(2));
            const std::size_t reals = random.below(8) == 0 ? 0 : 1 + random.below(3);
            const std::size_t pairs = reals == 0 ? 1 : random.below(2);
            text += "\n1";
            // One in two has a root at 0.
            for (std::size_t r = 0, first = random.below(2); r < reals; ++r)
                text += fmt::format("*(u{} - {}*({}))", k, first + r, r % 2 == 0 ? "0.75" : "-sqrt(2)");
            if (pairs > 0) text += fmt::format("*((u{} - ({})/4)^2 + 0.3)", k, small());
            text += " = 0\n";
            real_roots *= reals;
            complex_roots *= reals + 2 * pairs;
        }
    }
};

}  // namespace

class HomotopyTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data() { add_backend_rows(); }
    void init() { skip_unless_backend_works(); }

    void the_mixed_area_is_what_the_sum_adds() {
        Random random(1);
        for (int round = 0; round < 300; ++round) {
            const Support a = random_support(random, 2, 1 + round % 7, 9);
            const Support b = random_support(random, 2, 1 + round % 5, 9);
            Support sum;
            for (const Exponents& p : a) {
                for (const Exponents& q : b) sum.push_back({p[0] + q[0], p[1] + q[1]});
            }
            QCOMPARE(2 * static_cast<std::int64_t>(mixed_volume({a, b}, round)),
                     twice_the_area(sum) - twice_the_area(a) - twice_the_area(b));
        }
    }

    void the_mixed_volume_of_sheared_boxes_is_a_permanent() {
        Random random(2);
        for (int round = 0; round < 60; ++round) {
            const int n = 2 + round % 4;
            std::vector<Exponents> sides;
            std::vector<Support> supports;
            for (int i = 0; i < n; ++i) {
                sides.push_back(random_support(random, n, 1, 2).front());
                Support& corners = supports.emplace_back();
                for (int bits = 0; bits < 1 << n; ++bits) {
                    Exponents corner(n);
                    for (int j = 0; j < n; ++j) corner[j] = (bits >> j & 1) * sides[i][j];
                    // A shear changes no volume.
                    for (int j = 1; j < n; ++j) corner[j] += (round >> j & 1) * corner[j - 1];
                    if (std::ranges::count(corners, corner) == 0) corners.push_back(corner);
                }
            }
            std::vector<int> order(n);
            std::iota(order.begin(), order.end(), 0);
            std::uint64_t permanent = 0;
            do {
                std::uint64_t product = 1;
                for (int i = 0; i < n; ++i) product *= sides[i][order[i]];
                permanent += product;
            } while (std::ranges::next_permutation(order).found);
            QCOMPARE(mixed_volume(supports, round), permanent);
        }
    }

    void the_mixed_volume_does_not_depend_on_the_lifting_or_the_order() {
        Random random(3);
        for (int round = 0; round < 40; ++round) {
            std::vector<Support> supports;
            for (int i = 0, n = 3 + round % 4; i < n; ++i)
                supports.push_back(random_support(random, n, 5, 2));
            const std::uint64_t volume = mixed_volume(supports, round);
            std::ranges::reverse(supports);
            QCOMPARE(mixed_volume(supports, round + 1000), volume);
        }
        for (const auto& [n, volume] : {std::pair(5, 70U), {6, 156U}, {7, 924U}, {8, 2560U}})
            QCOMPARE(mixed_volume(supports_of(rows_of(cyclic(n)))), volume);
    }

    void cells_beyond_a_limit_give_no_volume_at_all() {
        const std::vector<Support> supports = supports_of(rows_of(cyclic(7)));
        QVERIFY(!mixed_subdivision(supports, 0, {.seconds = 1e-4, .volume = 1e9}));
        QVERIFY(!mixed_subdivision(supports, 0, {.seconds = 1e3, .volume = 923}));
        QVERIFY(!mixed_subdivision(supports, 0, {.seconds = 1e3, .volume = 1e9, .stop = Stop().within(0)}));
        const std::string huge = "var x[1..4]\nfor k in 1..4: x[k]^200 = x[mod(k, 4) + 1] + 1";
        QVERIFY(!mixed_subdivision(supports_of(rows_of(huge)), 0, {.seconds = 1e3, .volume = 1e18}));
    }

    void a_term_goes_only_if_it_is_exactly_zero_data() {
        QTest::addColumn<QString>("text");
        QTest::addColumn<int>("degree");
        QTest::newRow("decimals") << "(0.1 + 0.2)*x^3 - 0.3*x^3 + x = 1" << 1;
        QTest::newRow("below rounding") << "(1 + 1e-30)*x^3 - x^3 + x = 1" << 3;
        QTest::newRow("below the doubles") << "1e-400*x^3 + x = 1" << 3;
        QTest::newRow("a parameter") << "param a = 0\na*x^3 + x^2 = 1" << 2;
        QTest::newRow("a constant") << "(pi*x + 1)^2 - pi*(pi*x^2) = 0" << 1;
        QTest::newRow("nearly pi") << "(pi - 3.141592653589793)*x^2 + x = 1" << 2;
        QTest::newRow("complex") << "complex z\n(i*z)^4 - z^4 + z/(1 + 2*i) = exp(i)" << 1;
    }
    void a_term_goes_only_if_it_is_exactly_zero() {
        QFETCH(QString, text);
        QFETCH(int, degree);
        QCOMPARE(degree_of(rows_of(text.toStdString()).at(0)), degree);
    }

    void only_polynomials_are_multiplied_out() {
        for (const char* text : {"x*abs(x) = 1", "x + 1/x = 3", "x^2.5 = 3", "sin(x) = 0.5", "x + y = 1",
                                 "var x[1..9]\nfor k in 1..9: sum(j in 1..9, x[j] + k)^30 = k"})
            QVERIFY2(!as_polynomials(problem_from(text), Reduction::none), text);
        QVERIFY(!as_polynomials(problem_from("complex z\nz^2 = conj(z)"), Reduction::none)->is_complex);
        QVERIFY(
            !as_polynomials(problem_from("complex z\nz^2 = 1 + 1e-40*re(z)"), Reduction::none)->is_complex);
    }

    void both_start_systems_lead_to_every_root() {
        const Problem problem = problem_from(cyclic(5));
        const std::vector<Polynomial> rows = rows_of(cyclic(5));
        Random random(4);
        const MixedSubdivision cells = mixed_subdivision(supports_of(rows), 0, no_limits).value();
        for (StartSystem start : {total_degree_start(rows, random), polyhedral_start(rows, cells, random)}) {
            start.homotopy.rules.smallest_size = 1e-4;
            start.homotopy.rules.horizon = 1e8;
            const std::size_t paths = start.starts.size() / 10;
            // It may not stand in, so a GPU runs it.
            const Job job{
                .iteration = {.precision = Precision::double_, .tolerance = 0.005, .max_iterations = 1000},
                .starts = Starts::listed(start.starts),
                .homotopy = std::make_shared<const Homotopy>(start.homotopy)};
            const Ends ends = run_to_ends(engine(), problem, job, {0, paths});
            QCOMPARE(std::ranges::count(ends.fates, Outcome::root, &Fate::outcome), 70);
            QCOMPARE(std::ranges::count(ends.fates, Outcome::diverged, &Fate::outcome),
                     std::ssize(ends.fates) - 70);
            RootTable table(problem);
            for (std::size_t k = 0; k < paths; ++k) {
                if (ends.fates[k].outcome == Outcome::root)
                    table.absorb(std::span(ends.endpoints).subspan(10 * k, 10), {});
            }
            QCOMPARE(table.size(), std::size_t{70});
        }
    }

    void the_end_game_finds_a_multiple_root() {
        const auto paths =
            track_paths(engine(), problem_from("complex z, w\n(z - 2)^4*(z + 1) = 0\nw = z^2"), {}, {});
        QCOMPARE(paths->tally.regular, 1U);
        QCOMPARE(paths->tally.singular, 4U);
        for (std::size_t k = 0; k < paths->doubtful.size(); k += 4)
            QVERIFY(std::abs(paths->doubtful[k] - 2) < 2e-2);
        QVERIFY(!paths->is_settled);
    }

    void paths_to_a_double_root_at_zero_are_singular() {
        const auto paths =
            track_paths(engine(), problem_from("complex z, w\nz^2*(z - 3) = 0\nw^2 = 1"), {}, {});
        QCOMPARE(paths->tally.regular, 2U);
        QCOMPARE(paths->tally.singular, 4U);
    }

    void planted_roots_are_all_found_and_no_list_is_falsely_complete() {
        Random random(5);
        int complete = 0;
        constexpr int rounds = 40;
        for (int round = 0; round < rounds; ++round) {
            const bool is_complex = round % 2 == 0;
            const PlantedSystem planted(random, is_complex);
            const Summary summary = solved(planted.text);
            QVERIFY2(summary.root_bound >= planted.complex_roots, planted.text.c_str());
            QVERIFY2(summary.roots.size() == (is_complex ? planted.complex_roots : planted.real_roots),
                     planted.text.c_str());
            complete += summary.complete() ? 1 : 0;
        }
        QVERIFY2(complete >= rounds * 3 / 4, qPrintable(QString::number(complete)));
    }

    void random_sparse_systems_have_as_many_roots_as_the_bound() {
        Random random(6);
        for (int round = 0; round < 30; ++round) {
            const int n = 2 + round % 3;
            std::string text = fmt::format("complex x[1..{}]\n", n);
            for (int i = 0; i < n; ++i) {
                for (const Exponents& point : random_support(random, n, 4, 2)) {
                    text += fmt::format("({:.4f} + {:.4f}*i)", random.share() - 0.5, random.share());
                    for (int j = 0; j < n; ++j)
                        text += point[j] == 0 ? "" : fmt::format("*x[{}]^{}", j + 1, point[j]);
                    text += " + ";
                }
                text += fmt::format("0.1*x[{}] = {:.4f}\n", i + 1, 0.5 + random.share());
            }
            const Summary summary = solved(text);
            QVERIFY2(summary.complete() && summary.roots.size() == summary.root_bound, text.c_str());
        }
    }

    void counting_proves_only_what_is_so_data() {
        QTest::addColumn<QString>("text");
        QTest::addColumn<bool>("is_proved");
        QTest::newRow("zero coordinates") << "var x, y\nx*(1 - x - y/2) = 0\ny*(1 - y - x/3) = 0" << true;
        QTest::newRow("no real root") << "var x, y\nx^2 + y^2 = -1\nx*y = 3" << true;
        QTest::newRow("nearly real") << "var x, y\nx^2 + 1e-8 = 0\ny^3 = 2 + x" << true;
        QTest::newRow("spheres")
            << "var x, y, z\nx^2 + y^2 + z^2 = 9\n(x - 1)^2 + y^2 + z^2 = 8\nx^2 + (y - 2)^2 + z^2 = 7"
            << true;
        QTest::newRow("a conjugate") << "complex z\nz^2 = conj(z)" << true;
        QTest::newRow("an axis of solutions") << "var x, y\nx*(y - 1) = 0\nx*(x + y - 3) = 0" << false;
        QTest::newRow("a line beside two roots")
            << "var x, y\n(x - y)*(x^2 - 2) = 0\n(x - y)*(y - 5) = 0" << false;
        QTest::newRow("a real point of a complex curve")
            << "var x, y\n(x^2 + y^2)*(x - 1) = 0\n(x^2 + y^2)*(y - 2) = 0" << false;
        QTest::newRow("a double root") << "var x, y\n(x - 1)^2*(x + 2) = 0\ny = x" << false;
        QTest::newRow("a volume of 0") << "var x, y\nx*y = 1\n2*x*y = 2" << false;
        QTest::newRow("a root beyond the doubles") << "var x, y\n1e-400*x^2 + x = 1\ny = 2" << false;
    }
    void counting_proves_only_what_is_so() {
        QFETCH(QString, text);
        QFETCH(bool, is_proved);
        QCOMPARE(is_counted(text.toStdString()), is_proved);
    }

    void a_root_that_counts_twice_proves_nothing() {
        const Problem problem = problem_from("var x, y\n(x^2 + 1)*(x - 1)*(x - 2) = 0\ny = x");
        TrackedPaths paths = *track_paths(engine(), problem, {}, {});
        QCOMPARE(paths.not_real.size(), std::size_t{2});
        RootTable table(problem);
        table.examine(Points{1, 1});
        table.set_paths(std::make_shared<const TrackedPaths>(paths));
        QVERIFY(!RootBound(table).is_reached());
        paths.not_real.push_back(paths.not_real.front());
        table.set_paths(std::make_shared<const TrackedPaths>(paths));
        QVERIFY(!RootBound(table).is_reached());
    }

    void the_bound_is_for_the_parameters_in_hand() {
        const Problem linear = problem_from("param a = 0\nvar x, y\na*x*y + x = 1\ny = x + 1");
        QCOMPARE(track_paths(engine(), linear, {}, {})->bound, 1U);
        const Problem bent = linear.with_parameters({Number::from_decimal("1e-9")});
        const Summary summary = solve_anywhere(engine(), bent, {}).summary;
        QVERIFY(summary.complete());
        QCOMPARE(summary.roots.size(), std::size_t{2});
        QVERIFY(summary.roots.front().x[0] < -1e9);
    }

    void paths_that_diverge_leave_the_list_unproved() {
        // The leading terms share a factor, so some of the roots that the terms allow are at infinity.
        const Summary summary = solved("complex z, w\n(z - w)*(z^2 + w) = 1\n(z - w)*(w^2 + 3*z) = 2");
        QVERIFY(summary.paths.diverged > 0 && summary.paths.accounts_for_all());
        QCOMPARE(summary.roots.size(), summary.paths.regular);
        QVERIFY(!summary.complete());
    }

    void loops_serve_equations_that_are_no_polynomials() {
        RootTable table(
            problem_from("complex z, w in [-4, 4] x [-4, 4]\nz^3 + 1/w = 1.5\nw^2 + z/(z + 9) = 4.1"));
        table.absorb(Points{1, 0, 2, 0}, {});
        const Options options;
        Explorer explorer(engine(), table, options, {});
        hunt_by_monodromy(explorer, [] { return true; });
        QCOMPARE(table.size(), std::size_t{6});
    }
};

QTEST_GUILESS_MAIN(HomotopyTest)
#include "homotopy_test.moc"
