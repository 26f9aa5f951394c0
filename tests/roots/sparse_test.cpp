// The kernel of large systems, and the batches and searches that use it. The problems have known roots, in
// random units and at random offsets.

#include <QTest>

#include "kernel/sparse/layout.hpp"
#include "kernel/sparse/mid_radius.hpp"
#include "roots/sparse/sparse_newton.hpp"
#include "roots/sparse/sparse_search.hpp"
#include "roots/sparse/sparse_sweep.hpp"
#include "study/batch.hpp"
#include "study/point_search.hpp"
#include "support/backends.hpp"
#include "support/requests.hpp"

using namespace rootsweep;
using namespace rootsweep::testing;

namespace {

using Values = std::vector<double>;
/// It has eleven more bits than the enclosures that it checks.
using Exact = long double;

constexpr int size = 132;

/// Each unknown u[k] is offset + unit * v[k], where the equations are in v.
struct Units {
    Units(Random& random, double decades) {
        for (int k = 0; k < size; ++k) {
            const double own = unit(random, decades);
            units.push_back(fmt::format("{}", own));
            offsets.push_back(random.below(2) == 0 ? "0" : fmt::format("{:.2e}", own * unit(random, 1)));
        }
    }

    /// The lines that declare them, with a guess and a range for v.
    std::string text(double guess, double low, double high) const {
        std::string lines = "param a = 1\n";
        for (int k = 0; k < size; ++k)
            lines += fmt::format(
                "var u{0} = {2} + {1}*({3}) in [{2} + {1}*({4}), {2} + {1}*({5})]\nlet v{0} = (u{0} - "
                "{2})/{1}\n",
                k, units[k], offsets[k], guess, low, high);
        return lines;
    }
    Exact unknown(int k, Exact v) const { return std::stold(offsets[k]) + std::stold(units[k]) * v; }

    std::vector<std::string> units;
    std::vector<std::string> offsets;
};

/// Makes v[k] equal to v0 from `first` on.
std::string chain(int first) {
    std::string lines;
    for (int k = first; k < size; ++k)
        lines += fmt::format("3*v{} = v0 + 2*v{}\n", k, k == first ? 0 : k - 1);
    return lines;
}

bool holds(const Bounds& bounds, Exact value) {
    return bounds.low <= value && value <= bounds.high;
}

ParameterSets sets_of(const Values& values) {
    return {{0}, values, values.size()};
}

Values evenly(double first, double last, int count) {
    Values values;
    for (int k = 0; k < count; ++k) values.push_back(first + (last - first) * k / (count - 1));
    return values;
}

/// What the kernel makes of the guess at each value of the one parameter, with no host to help it.
std::vector<Fate> fates_in_kernel(const Problem& problem, const Values& values) {
    if (engine_for_sparse(engine(), problem, values.size()) == nullptr) return {};
    const Values guess = starting_guess(problem);
    Job job = sparse_job({}, Starts::listed(guess), {.certifies = true, .varied = {0}});
    job.starts.stride = 0;
    job.points = {values};
    std::vector<Fate> fates;
    engine().run(problem, job, {0, values.size()},
                 [&](const LaunchResult& launch) {
                     fates.insert(fates.end(), launch.fates.begin(), launch.fates.end());
                 },
                 {});
    return fates;
}

/// What a batch does, but within the box, where the roots keep their enclosures.
std::vector<PointResult> from_the_guess(const Problem& problem, const Values& values,
                                        Engine& chosen = engine()) {
    const Values guess = starting_guess(problem);
    PointSearch::Pass pass{.starts = Starts::listed(guess)};
    pass.starts.stride = 0;
    std::vector<PointResult> results(values.size());
    results.resize(PointSearch(chosen, problem, {}, sets_of(values), results, {})
                       .run(pass, consecutive(0, values.size())));
    return results;
}

std::ptrdiff_t certified_among(const std::vector<Fate>& fates) {
    return std::ranges::count(fates, kernel::certified_root, &Fate::root);
}

}  // namespace

class SparseTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data() { add_backend_rows(); }
    void init() { skip_unless_backend_works(); }

    void a_middle_and_a_radius_hold_every_value() {
        using Number = kernel::MidRad<double>;
        using kernel::Opcode;
        Random random(1);
        const auto draw = [&](double decades) {
            const double middle = std::pow(10.0, decades * (2 * random.share() - 1)) * (random.share() - 0.5);
            return Number(middle,
                          random.below(2) == 0 ? 0 : std::abs(middle) * std::pow(1e-18, random.share()));
        };
        int checked = 0;
        for (int count = 0; count < 20'000; ++count) {
            const Number a = draw(count % 2 == 0 ? 1 : 200);
            const Number b = draw(count % 2 == 0 ? 1 : 200);
            const Exact x = Exact(a.middle) + (random.below(2) == 0 ? a.radius : -a.radius) * 0.999L;
            const Exact y = Exact(b.middle) + (random.below(2) == 0 ? b.radius : -b.radius) * 0.999L;
            const auto of = [&](Opcode opcode) { return apply_function(opcode, a, b, Number(0)); };
            const std::pair<Number, Exact> cases[] = {{a + b, x + y},
                                                      {a * b, x * y},
                                                      {of(Opcode::divide), x / y},
                                                      {of(Opcode::sin), std::sin(x)},
                                                      {of(Opcode::cos), std::cos(x)},
                                                      {of(Opcode::exp), std::exp(x)},
                                                      {of(Opcode::log), std::log(x)},
                                                      {of(Opcode::pow), std::pow(x, y)},
                                                      {of(Opcode::max), std::max(x, y)}};
            for (const auto& [found, wanted] : cases) {
                if (!found.is_bounded()) continue;
                // The reference has its own rounding.
                QVERIFY(std::abs(found.middle - wanted) <= found.radius + 0x1p-62L * std::abs(wanted));
                ++checked;
            }
        }
        QVERIFY(checked > 120'000);
        const Number about_zero(1e-9, 2e-9);
        for (const Opcode opcode :
             {Opcode::divide, Opcode::sign, Opcode::floor, Opcode::sqrt, Opcode::select})
            QVERIFY(!apply_function(opcode, about_zero, about_zero, Number(1)).is_bounded());
    }

    // Each v[k] is a r[k]. The graph is random, and the equations are not in the order of the unknowns.
    void planted_roots_are_certified_in_the_kernel() {
        constexpr const char* rising[] = {
            "{0}^3",         "exp({0})",        "atan({0})",           "sqrt(2 + {0})", "(-1/(2 + {0}))",
            "(2 + {0})^0.7", "(-(2 + {0})^-2)", "({0} > 3 ? 0 : {0})", "sin({0})"};
        Random random(2);
        for (const double decades : {0.0, 4.0, 12.0}) {
            const Units units(random, decades);
            std::vector<std::string> shares(size);
            for (std::string& share : shares) share = fmt::format("{:.3f}", 0.1 + random.share());
            std::string text = units.text(0.5, -1, 2);
            for (int row = 0; row < size; ++row) {
                const int k = row * 7 % size;
                const std::size_t i = random.below(size);
                const std::size_t j = random.below(size);
                const auto term = [&, form = rising[row % std::size(rising)]](const std::string& argument) {
                    return fmt::format(fmt::runtime(form), argument);
                };
                text += fmt::format(
                    "{}*(2*(v{} - a*{}) + {} - {} + 0.4*(sin(v{} - v{}) + sin(a*{} - a*{}))) = 0\n",
                    unit(random, decades), k, shares[k], term(fmt::format("v{}", k)),
                    term("(a*" + shares[k] + ")"), i, j, shares[j], shares[i]);
            }
            const Problem problem = problem_from(text);
            const Values values = evenly(0.2, 1.3, 37);
            QCOMPARE(certified_among(fates_in_kernel(problem, values)), std::ssize(values));
            const auto results = from_the_guess(problem, values);
            for (std::size_t row = 0; row < values.size(); ++row) {
                const Root& root = results.at(row).roots.at(0);
                QCOMPARE(root.status, Status::certified);
                for (int k = 0; k < size; ++k) {
                    const Exact exact = units.unknown(k, values[row] * std::stold(shares[k]));
                    QVERIFY(holds(root.enclosure[k], exact) && holds(root.unique_in[k], exact));
                    QVERIFY(std::abs(root.x[k] - exact) < 1e-14 * units.unknown(k, 1));
                }
            }
        }
    }

    // With no range its scale is 1, against which every step is negligible from the start.
    void a_tiny_root_has_all_its_digits() {
        const Problem problem = problem_from(
            "param a = 1\nvar u[1..140] = 2e-13\nlet u[0] = u[140]\n"
            "for k in 1..140: 3*u[k] - u[k-1] + 1e-13*(1e13*u[k])^3 = 1e-13*(2*a + a^3)");
        const Values values = evenly(0.5, 1.5, 30);
        const auto results = solve_batch_from_guesses(engine(), problem, {}, sets_of(values), {});
        for (std::size_t row = 0; row < values.size(); ++row)
            VERIFY_NEAR(results.at(row).roots.at(0).x, Values(140, 1e-13 * values[row]), 1e-13, "");
    }

    // Whole steps would leap between the many roots.
    void a_guess_leads_to_the_root_that_it_does_on_the_host() {
        Random random(3);
        const Problem problem =
            problem_from(Units(random, 3).text(1.2, -30, 30) + "sin(v0) + v0/20 = a/10\n" + chain(1));
        const Values values = evenly(-9, 9, 48);
        QVERIFY(certified_among(fates_in_kernel(problem, values)) > 40);
        const auto results = from_the_guess(problem, values);
        for (std::size_t row = 0; row < values.size(); ++row) {
            const auto alone = from_the_guess(problem, {values[row]});
            QCOMPARE(results.at(row).roots.size(), alone.at(0).roots.size());
            if (!alone[0].roots.empty())
                QVERIFY(same_root(problem, results[row].roots[0], alone[0].roots[0]));
        }
    }

    // The pivots are chosen at a = 1, and two of them vanish with a.
    void the_host_takes_the_rows_that_the_pivots_do_not_suit() {
        Random random(4);
        const Units units(random, 0);
        const Problem problem =
            problem_from(units.text(0, -9, 9) + "4*a*(v0 - 2) + v1 = 2\nv0 + 4*a*(v1 - 2) = 2\n" + chain(2));
        Values values = evenly(1, 2, 30);
        values[3] = 0;
        values[17] = 1e-12;
        const std::vector<Fate> fates = fates_in_kernel(problem, values);
        QCOMPARE(certified_among(fates), 28);
        QVERIFY(fates[3].outcome == Outcome::singular && fates[17].outcome == Outcome::singular);
        for (const PointResult& result : from_the_guess(problem, values)) {
            QCOMPARE(result.roots.at(0).status, Status::certified);
            QVERIFY(holds(result.roots[0].enclosure.back(), units.unknown(size - 1, 2)));
        }
    }

    // The roots are 1 ± sqrt(a). Multiplied out, rounding hides whether there are any for a tiny a.
    void nothing_false_is_certified_near_a_fold() {
        Random random(5);
        for (const char* fold : {"v0*v0 - 2*v0 + 1 = a\n", "(v0 - 1)^2 = a\n"}) {
            const Units units(random, 4);
            const Problem problem = problem_from(units.text(2, -1, 3) + fold + chain(1));
            Values values{0, -1, -1e-8, -1e-15, -1e-17, -1e-40};
            for (int digits = 0; digits < 36; ++digits) values.push_back(std::pow(10.0, -digits));
            const std::vector<Fate> fates = fates_in_kernel(problem, values);
            const auto results = from_the_guess(problem, values);
            for (std::size_t row = 0; row < values.size(); ++row) {
                const double a = values[row];
                if (a <= 0) QVERIFY(fates.at(row).root != kernel::certified_root);
                if (a >= 1e-6) QCOMPARE(fates.at(row).root, kernel::certified_root);
                if (a <= -1e-8) QVERIFY(results.at(row).roots.empty());
                for (const Root& root : results.at(row).roots) {
                    if (root.status != Status::certified) continue;
                    QVERIFY(a > 0);
                    const Exact gap = std::copysign(std::sqrt(Exact(a)), root.x[0] - units.unknown(0, 1));
                    QVERIFY(holds(root.enclosure[0], units.unknown(0, 1 + gap)));
                    QVERIFY(!holds(root.unique_in[0], units.unknown(0, 1 - gap)));
                }
            }
        }
    }

    // Whole steps would run away. From a = 0.5 on, doubles see a root at 1, but the function jumps across
    // zero.
    void the_kernel_damps_its_steps_and_sees_a_jump() {
        Random random(6);
        std::string text =
            Units(random, 2).text(4, -9, 9) + "atan(v0 - 1) + (a < 0.5 ? 0 : v0 < 1 ? -1e-20 : 1e-20) = 0\n";
        for (int k = 1; k < size; ++k) text += fmt::format("2*v{} = v0 + v{}\n", k, k / 8);
        const std::vector<Fate> fates = fates_in_kernel(problem_from(text), evenly(0, 1, 24));
        QCOMPARE(std::ranges::count(fates, Outcome::root, &Fate::outcome), 24);
        for (int row = 0; row < 24; ++row) QCOMPARE(fates[row].root == kernel::certified_root, row < 12);
    }

    void each_row_may_have_its_own_guess() {
        const Problem problem = problem_from("param a = 1\nvar u[1..130] = 1\nfor k in 1..130: u[k]^2 = a*k");
        const Values values = evenly(1, 4, 31);
        Values guesses;
        for (int place = 0; place < 31 * 130; ++place) guesses.push_back(place % 7 < 3 ? -2 : 3);
        const auto results = solve_batch_from_guesses(engine(), problem, {}, sets_of(values), guesses);
        for (std::size_t row = 0; row < values.size(); ++row) {
            Values wanted;
            for (int k = 0; k < 130; ++k)
                wanted.push_back(std::copysign(std::sqrt(values[row] * (k + 1)), guesses[row * 130 + k]));
            VERIFY_NEAR(results.at(row).roots.at(0).x, wanted, 1e-15, "");
        }
    }

    void a_row_depends_on_neither_its_neighbours_nor_the_threads() {
        Random random(7);
        const Problem problem =
            problem_from(Units(random, 3).text(1.2, -30, 30) + "atan(5*v0) + v0/50 = a\n" + chain(1));
        const Values values = evenly(-1.5, 1.5, 61);
        const Values reversed(values.rbegin(), values.rend());
        const auto alone = open_engine({.backend = current_backend(), .threads = 1});
        const auto first = from_the_guess(problem, values);
        const auto second = from_the_guess(problem, reversed, *alone);
        for (std::size_t row = 0; row < values.size(); ++row) {
            const Root& one = first.at(row).roots.at(0);
            const Root& other = second.at(values.size() - 1 - row).roots.at(0);
            QVERIFY(one.x == other.x && one.enclosure.back().low == other.enclosure.back().low);
        }
    }

    // The roots are 0 and ± sqrt(a). The box ends at 1.5, and a condition rules out the negative one.
    void starts_find_the_roots_in_the_box() {
        Random random(8);
        const Units units(random, 3);
        const Problem problem =
            problem_from(units.text(1, -1.5, 1.5) + "v0^3 = a*v0\nv0 > -0.1\n" + chain(1));
        const Values values{-1, 0.5, 1, 4};
        const auto results = solve_batch(engine(), problem, {}, sets_of(values));
        for (std::size_t row = 0; row < values.size(); ++row) {
            const std::vector<PointRoot>& roots = results.at(row).roots;
            const bool has_two = values[row] > 0 && values[row] < 2.25;
            QCOMPARE(std::ssize(roots), has_two ? 2 : 1);
            QVERIFY(holds(roots[0].enclosure[9], units.unknown(9, 0)));
            if (has_two)
                QVERIFY(holds(roots[1].enclosure[9], units.unknown(9, std::sqrt(Exact(values[row])))));
            QCOMPARE(std::reduce(results[row].outcomes.begin(), results[row].outcomes.end()), 32U);
        }
        const Summary summary = solve_sparse(engine(), problem, {.starts = 40}, {}, {});
        QCOMPARE(summary.roots.size(), 2U);
        QCOMPARE(summary.tally.starts, 40U);
        QCOMPARE(summary.backend, current_backend());
    }

    void the_host_keeps_few_solves_and_what_the_kernel_cannot_run() {
        const std::string start = "param a = 1\nvar u[1..200] = 1\nfor k in 1..200: ";
        const Problem plain = problem_from(start + "u[k]^3 = a");
        QVERIFY(engine_for_sparse(engine(), plain, 1000) != nullptr);
        QVERIFY(engine_for_sparse(engine(), plain, 3) == nullptr);
        QVERIFY(engine_for_sparse(engine(), problem_from(start + "gamma(u[k] + 2) = a"), 1000) == nullptr);
        const Problem cube = problem_from(
            "var u[0..1999] = 0\nfor k in 0..1999: 9*u[k] + u[mod(k + 1, 2000)] + u[mod(7*k + 3, 2000)] + "
            "u[mod(131*k + 5, 2000)] = 1");
        QVERIFY(engine_for_sparse(engine(), cube, 1000) == nullptr);
    }
};

QTEST_GUILESS_MAIN(SparseTest)
#include "sparse_test.moc"
