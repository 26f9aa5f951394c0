#include "sweep/sweep.hpp"
#include "roots/root_table.hpp"

#include <fmt/core.h>

#include <QTest>

#include <cmath>
#include <complex>
#include <numeric>

#include "numeric/linearization.hpp"
#include "roots/trace.hpp"
#include "search/random.hpp"
#include "support/backends.hpp"
#include "support/problems.hpp"
#include "sweep/mixed.hpp"

using namespace rootsweep;
using namespace rootsweep::testing;

namespace {

struct Found {
    std::vector<Root> roots;
    Tally tally;

    std::uint64_t count(Outcome outcome) const { return tally.outcomes[static_cast<std::size_t>(outcome)]; }
    std::vector<std::uint64_t> hits() const {
        std::vector<std::uint64_t> counts(roots.size());
        std::transform(roots.begin(), roots.end(), counts.begin(),
                       [](const Root& root) { return root.hits; });
        return counts;
    }
};

Found sweep_box(Engine& on, const Problem& problem, const Iteration& iteration, std::uint64_t count,
                Sampler sampler = Sampler::sobol) {
    RootTable table(problem, on.threads());
    const Tally tally =
        sweep(on, table, {iteration, Starts::sampled(sampler, search_box(problem), 3, count), {0, count}});
    return {table.roots(), tally};
}

Problem bench(const std::string& name) {
    return problem_in("tests/bench/systems/" + name + ".eqs");
}

bool same_roots(const Found& a, const Found& b) {
    return std::equal(a.roots.begin(), a.roots.end(), b.roots.begin(), b.roots.end(),
                      [](const Root& p, const Root& q) {
                          return std::equal(p.x.begin(), p.x.end(), q.x.begin(),
                                            [](double u, double v) { return std::abs(u - v) < 1e-12; });
                      });
}

Outcome outcome_from(std::string_view text, double start, Iteration iteration = {}) {
    iteration.precision = Precision::double_;
    return run_to_ends(engine(), problem_from(text), {iteration, Starts::listed({&start, 1})}, {0, 1})
        .fates.front()
        .outcome;
}

}  // namespace

class SweepTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data() { add_backend_rows(); }
    void init() { skip_unless_backend_works(); }

    void every_method_finds_the_cube_roots_of_one_data() {
        QTest::addColumn<QString>("method");
        QTest::addColumn<QString>("precision");
        for (const char* method : {"newton", "damped", "hybrid", "lm", "halley", "custom"})
            QTest::newRow(method) << method << "double";
        QTest::newRow("newton in floats") << "newton"
                                          << "single";
        QTest::newRow("hybrid in floats") << "hybrid"
                                          << "single";
        QTest::newRow("newton, mixed") << "newton"
                                       << "mixed";
    }
    void every_method_finds_the_cube_roots_of_one() {
        QFETCH(QString, method);
        QFETCH(QString, precision);
        const Problem problem =
            problem_from("complex z in [-2, 2] x [-2, 2]\nz^3 = 1\nnext z = z - (z^3 - 1)/(3*z^2)");
        const Iteration iteration{named<Method>(method.toStdString()),
                                  named<Precision>(precision.toStdString())};
        QCOMPARE(engine().prepare(problem, {.iteration = iteration, .labels = true}, {}).iteration,
                 iteration);
        const Found found = sweep_box(engine(), problem, iteration, 5000);
        QCOMPARE(found.tally.starts, 5000U);
        QCOMPARE(found.roots.size(), 3U);
        QVERIFY(found.count(Outcome::root) > 4900);
        // The built-in kernel runs the same method in the other layout.
        const Found builtin = sweep_box(*open_builtin_engine(), problem, iteration, 5000);
        QVERIFY(same_roots(found, builtin));
        for (std::size_t root = 0; root < 3; ++root) {
            QVERIFY(std::abs(std::pow(std::complex(found.roots[root].x[0], found.roots[root].x[1]), 3) -
                             1.0) < 1e-15);
            QVERIFY(std::abs(static_cast<double>(found.roots[root].hits) -
                             static_cast<double>(builtin.roots[root].hits)) <= 25);
        }
    }

    void each_pixel_goes_where_a_plain_scalar_newton_goes() {
        const Problem problem = bench("cubic");
        constexpr int width = 300;
        constexpr int height = 200;
        const Starts plane{.kind = Starts::Kind::plane,
                           .box = search_box(problem),
                           .width = width,
                           .height = height,
                           .x_axis = 0,
                           .y_axis = 1};
        RootTable table(problem);
        std::vector<Fate> fates;
        const auto keep = [&](std::uint64_t first, std::span<const Fate> more) {
            QCOMPARE(first, fates.size());
            fates.insert(fates.end(), more.begin(), more.end());
        };
        sweep(engine(), table, {{Method::newton, Precision::double_}, plane, {0, width * height}},
              {.fates = keep});
        QCOMPARE(fates.size(), std::size_t{width * height});

        const std::vector<Root> roots = table.roots();
        int different = 0;
        for (int pixel = 0; pixel < width * height; ++pixel) {
            const int row = pixel / width;
            std::complex z(-2 + 4 * (pixel % width + 0.5) / width, 2 - 4 * (row + 0.5) / height);
            for (int step = 0; step < 100 && std::abs(z * z * z - 1.0) > 1e-12; ++step)
                z -= (z * z * z - 1.0) / (3.0 * z * z);
            const auto root = std::find_if(roots.begin(), roots.end(),
                                           [&](const Root& known) { return known.id == fates[pixel].root; });
            if (root == roots.end() || std::abs(z - std::complex(root->x[0], root->x[1])) > 1e-9) ++different;
        }
        QVERIFY2(different <= 3, std::to_string(different).c_str());
    }

    void the_benchmarks_give_the_roots_and_shares_of_partial_pivoting_data() {
        QTest::addColumn<QString>("name");
        QTest::addColumn<double>("converging");
        QTest::newRow("katsura3") << "katsura3" << 0.771;
        QTest::newRow("kuramoto6") << "kuramoto6" << 1.0;
        QTest::newRow("katsura7") << "katsura7" << 0.535;
    }
    void the_benchmarks_give_the_roots_and_shares_of_partial_pivoting() {
        QFETCH(QString, name);
        QFETCH(double, converging);
        constexpr double count = 20'000;
        const Problem problem = bench(name.toStdString());
        const Iteration iteration{
            .method = Method::newton, .precision = Precision::double_, .max_iterations = 64};
        const Found found = sweep_box(engine(), problem, iteration, count, Sampler::random);
        const Found plain = sweep_box(*open_builtin_engine(), problem, iteration, count, Sampler::random);
        QVERIFY(
            std::abs(static_cast<double>(found.count(Outcome::root) + found.count(Outcome::outside)) / count -
                     converging) < 0.02);
        QVERIFY(same_roots(found, plain));
        for (std::size_t root = 0; root < found.roots.size(); ++root) {
            const auto hits = static_cast<double>(plain.roots[root].hits);
            QVERIFY(std::abs(static_cast<double>(found.roots[root].hits) - hits) <=
                    5 * std::sqrt(2 * hits) + 5);
        }
    }

    void threads_change_no_count() {
        const Problem problem = bench("katsura3");
        for (const Method method : {Method::newton, Method::hybrid}) {
            const Found one = sweep_box(*open_engine({.backend = current_backend(), .threads = 1}), problem,
                                        {method}, 100'000);
            const Found five = sweep_box(*open_engine({.backend = current_backend(), .threads = 5}), problem,
                                         {method}, 100'000);
            QCOMPARE(one.hits(), five.hits());
            QCOMPARE(one.tally.outcomes, five.tally.outcomes);
        }
    }

    void a_lane_of_the_built_in_kernel_steps_as_a_lone_start_does() {
        // Which rows must be exchanged differs from start to start, and the last equation lacks its own
        // unknown.
        const Problem problem = problem_from(
            "var x[1..7] in [-2, 2]\n"
            "for k in 1..6: x[k]^9/1000 + sin(x[k + 1]) + k*x[1]*x[7] = 0.3\n"
            "exp(x[1]) + abs(x[3]) = 2");
        constexpr std::uint64_t count = 21;
        const std::size_t n = problem.unknown_count();
        const Points starts = Random(5).points_in(search_box(problem), count);
        const auto builtin = open_builtin_engine();
        for (const Method method : {Method::newton, Method::damped, Method::hybrid, Method::lm}) {
            Job job{{.method = method, .precision = Precision::double_}, Starts::listed(starts)};
            const Ends together = run_to_ends(*builtin, problem, job, {0, count});
            for (std::uint64_t k = 0; k < count; ++k) {
                const Ends alone = run_to_ends(*builtin, problem, job, {k, 1});
                QVERIFY(std::ranges::equal(alone.endpoints, std::span(together.endpoints).subspan(k * n, n)));
                QCOMPARE(alone.fates[0].iterations, together.fates[k].iterations);
            }
            job.iteration.max_iterations = 1;
            const Ends stepped = run_to_ends(*builtin, problem, job, {0, count});
            for (std::uint64_t k = 0; k < count; ++k) {
                const auto path = trace_path(problem, job.iteration, std::span(starts).subspan(k * n, n));
                const double allowed = 1e-9 * largest_magnitude(path.back().x);
                for (std::size_t i = 0; i < n; ++i)
                    QVERIFY(std::abs(stepped.endpoints[k * n + i] - path.back().x[i]) <= allowed);
            }
        }
    }

    void each_way_to_fail_has_its_outcome() {
        QCOMPARE(outcome_from("x^2 + 1", 0), Outcome::singular);
        QCOMPARE(outcome_from("x^2 + 1", 0.3), Outcome::limit);
        QCOMPARE(outcome_from("x^2 + 1", 0.3, {Method::damped}), Outcome::stalled);
        QCOMPARE(outcome_from("atan(x)", 3), Outcome::diverged);
        QCOMPARE(outcome_from("log(x)", 5), Outcome::domain);
        const Found beyond =
            sweep_box(engine(), problem_from("var x in [2, 3]\nlog(x)"), {Method::damped}, 100);
        QCOMPARE(beyond.count(Outcome::outside), 100U);
    }

    void safeguarded_methods_back_off_and_can_stay_in_the_box() {
        const Problem problem = problem_from("var x in [2, 3]\nlog(x)");
        for (const Method method : {Method::damped, Method::hybrid, Method::lm}) {
            QCOMPARE(outcome_from("log(x)", 50, {method}), Outcome::root);
            const Job job{{.method = method, .keep_in_box = true},
                          Starts::sampled(Sampler::sobol, search_box(problem), 0, 0)};
            QCOMPARE(run_to_ends(engine(), problem, job, {0, 20}).endpoints, std::vector<double>(20, 2.0));
        }
    }

    void relaxation_restores_quick_convergence_at_a_triple_root() {
        QCOMPARE(outcome_from("(x - 1)^3", 3, {.max_iterations = 10}), Outcome::limit);
        QCOMPARE(outcome_from("(x - 1)^3", 3, {.max_iterations = 10, .relaxation = 3}), Outcome::root);
        QCOMPARE(outcome_from("(x - 1)^3", 3, {.tolerance = 0.1, .max_iterations = 10}), Outcome::root);
    }

    void a_method_that_does_not_suit_is_refused() {
        QVERIFY_THROWS_EXCEPTION(InputError, sweep_box(engine(), bench("cubic"), {Method::halley}, 1));
        QVERIFY_THROWS_EXCEPTION(InputError, sweep_box(engine(), bench("cubic"), {Method::custom}, 1));
        QVERIFY_THROWS_EXCEPTION(InputError,
                                 sweep_box(engine(), problem_from("x = 1\nx^2 = 1"), {Method::newton}, 1));
    }

    void more_candidates_than_the_buffer_holds_all_come_back_in_order() {
        const Problem problem = problem_from("x = 1\ny = 2");
        constexpr std::uint64_t count = 1'500'000;
        const Job job{.starts = Starts::sampled(Sampler::random, search_box(problem), 0, count),
                      .labels = true};
        std::uint64_t next = 0;
        bool in_order = true;
        const auto follow = [&](const LaunchResult& launch) {
            for (const std::uint64_t index : launch.candidates) in_order = in_order && index == next++;
        };
        QCOMPARE(engine().run(problem, job, {0, count}, follow, {}), count);
        QVERIFY(in_order);
        QCOMPARE(next, count);
    }

    void a_stop_keeps_what_was_counted() {
        const Problem problem = bench("cubic");
        RootTable table(problem);
        std::stop_source source;
        const auto stop_soon = [&](const Tally& tally) {
            if (tally.starts > 10'000) source.request_stop();
        };
        const Sweep endless{{Method::newton, Precision::double_},
                            Starts::sampled(Sampler::random, search_box(problem), 0, 0),
                            {0, 1ULL << 49}};
        const Found found{.tally = sweep(engine(), table, endless, {stop_soon}, Stop(source.get_token()))};
        const std::vector<std::uint64_t> hits = Found{table.roots()}.hits();
        QVERIFY(found.tally.starts > 10'000);
        QCOMPARE(std::accumulate(hits.begin(), hits.end(), std::uint64_t{0}), found.count(Outcome::root));
    }

    void parameter_values_are_a_dimension_of_the_launch() {
        const Problem problem = problem_from("param a = 1\nparam b = 1\nvar x in [1, 9]\nx^2 = a*b");
        const std::vector<double> values{2, 2, 1, 9, 4, 4};
        const Job job{.starts = Starts::sampled(Sampler::sobol, search_box(problem), 0, 0),
                      .points = {values, 5}};
        for (const std::vector<double>& ends :
             {run_to_ends(engine(), problem, job, {0, 15}).endpoints,
              run_to_ends(*open_builtin_engine(), problem, job, {0, 15}).endpoints}) {
            for (int start = 0; start < 15; ++start)
                QCOMPARE(std::lround(1e9 * ends[start]), 1'000'000'000L * (2 + start / 5));
        }
    }

    void periodic_unknowns_are_wrapped_before_labelling() {
        const Found found =
            sweep_box(engine(), problem_from("var a in [-pi, pi] periodic\nsin(a) = 0"), {}, 1000);
        QCOMPARE(found.roots.size(), 2U);
        QCOMPARE(found.count(Outcome::outside), 0U);
    }

    void mixed_precision_goes_back_to_double_and_says_so_data() {
        QTest::addColumn<QString>("text");
        QTest::newRow("overflow") << "var x in [0, 5]\nx = 5 - 7e-12*exp(x/0.025)";
        QTest::newRow("underflow") << "1e-60*(x^2 - 2) = 0";
        QTest::newRow("a box far from zero") << "var x in [1e7, 1e7 + 1]\nsin(x) = 0.9";
    }
    void mixed_precision_goes_back_to_double_and_says_so() {
        QFETCH(QString, text);
        const Job job{.iteration = {.precision = Precision::mixed}, .labels = true};
        const Preparation preparation =
            open_builtin_engine()->prepare(problem_from(text.toStdString()), job, {});
        QCOMPARE(preparation.iteration.precision, Precision::double_);
        QVERIFY(preparation.notes.at(0).find("does not fit a float") != std::string::npos);
    }

    void mixed_precision_tells_apart_roots_that_floats_cannot() {
        const Problem problem = problem_from("var x in [0, 3]\n(x - 1)*(x - 1.00000001)*(x - 2) = 0");
        QCOMPARE(sweep_box(engine(), problem, {.precision = Precision::mixed}, 1000).roots.size(), 3U);
    }

    void large_systems_work_with_every_method_data() {
        QTest::addColumn<int>("n");
        QTest::addColumn<int>("method");
        for (const Method method :
             {Method::newton, Method::damped, Method::hybrid, Method::lm, Method::custom}) {
            for (const int n : {30, 40, 128})
                QTest::addRow("%s, %d", name_of(method).data(), n) << n << static_cast<int>(method);
        }
    }
    void large_systems_work_with_every_method() {
        QFETCH(int, n);
        QFETCH(int, method);
        const Problem problem =
            problem_from(fmt::format("let n = {}\nvar t[1..n] in [-0.3, 0.3]\nfor k in 1..n: let f[k] = "
                                     "sin(t[k]) + sum(j in 1..n, sin(t[k] - t[j]))/n - sin(k)/9\n"
                                     "for k in 1..n: f[k] = 0\nfor k in 1..n: next t[k] = t[k] - 0.7*f[k]",
                                     n));
        const Job job{{static_cast<Method>(method), Precision::double_},
                      Starts::sampled(Sampler::sobol, search_box(problem), 0, 0)};
        const Ends ends = run_to_ends(engine(), problem, job, {0, 3});
        Evaluator residuals(problem.residuals());
        for (int start = 0; start < 3; ++start) {
            QCOMPARE(ends.fates[start].outcome, Outcome::root);
            for (const double f : residuals(std::span(ends.endpoints).subspan(start * n, n), {}))
                QVERIFY(std::abs(f) < 1e-8);
        }
    }

    void a_real_system_has_its_complex_roots() {
        const Problem problem = problem_in("tests/cases/literature/cyclic5.eqs", {.complex = true});
        QCOMPARE(sweep_box(engine(), problem, {}, 20'000).roots.size(), 70U);
    }
};

QTEST_GUILESS_MAIN(SweepTest)
#include "sweep_test.moc"
