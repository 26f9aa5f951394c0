// Sparse systems, boundary-value problems and cycles. The problems have closed forms, in random units and at
// random offsets.

#include <QTest>
#include <numbers>

#include "report/root_values.hpp"
#include "support/files.hpp"
#include "support/requests.hpp"
#include "task/flows.hpp"
#include "task/root_arrays.hpp"

using namespace rootsweep;
using namespace rootsweep::testing;

namespace {

using Values = std::vector<double>;
constexpr double pi = std::numbers::pi;

/// The first `show` value of each root, ascending.
Values shown_by(const SolveReport& report) {
    RootValues values(report.problem);
    Values shown;
    for (const Root& root : report.summary.roots) shown.push_back(values.shown.at(root).front());
    std::ranges::sort(shown);
    return shown;
}

/// An unknown is offset + size * v, where the closed form is in v.
struct Units {
    explicit Units(Random& random, double decades = 5)
        : size(unit(random, decades)),
          offset(random.below(2) == 0 ? 0 : size * unit(random, 2)),
          time(unit(random, 3)) {}

    std::string range(double low, double high) const {
        return fmt::format("[{}, {}]", offset + size * low, offset + size * high);
    }
    std::string plain(std::string_view name) const {
        return fmt::format("(({} - {})/{})", name, offset, size);
    }

    double size;
    double offset;
    double time;
};

/// The eigenvalue of minus the second difference on n points with fixed ends, for the k-th mode.
double mode_value(int k, int n) {
    return 4 * std::pow(std::sin(k * pi / (2 * (n + 1))), 2);
}

}  // namespace

class LargeTest : public QObject {
    Q_OBJECT

private slots:
    void long_sums_are_differentiated_term_by_term() {
        const Problem problem = problem_from(
            "var u[1..300]\nfor k in 1..299: u[k] = k\n"
            "sum(k in 1..300, k*u[k]^2) - (u[7] - sum(k in 1..9, u[k])) = 1");
        Linearization linearization(problem);
        linearization.evaluate(Values(300, 3));
        Values slopes(300);
        linearization.for_each_slope(
            [&](int row, int column, double slope) { slopes[column] += row == 299 ? slope : 0; });
        for (int k = 1; k <= 300; ++k) QCOMPARE(slopes[k - 1], 6.0 * k + (k <= 9 && k != 7 ? 1 : 0));
    }

    // Each v[k] is sin(k) w, with w^3 = w, and the equations come in another order than the unknowns.
    void planted_sparse_roots_are_certified() {
        Random random(1);
        for (const int n : {129, 300, 1000, 3000}) {
            const Units units(random);
            const std::string text = fmt::format(
                "let n = {}\nvar u[1..n] in {}\nvar w in [-2, 2]\nfor k in 1..n: let v[k] = {}\nlet v[0] = "
                "0, v[n + 1] = sin(n + 1)*w\n"
                "w^3 = w\nfor k in 1..n: 3*v[k] - v[k-1] - v[k+1] + v[k]^3 = (3 - 2*cos(1))*sin(k)*w + "
                "(sin(k)*w)^3\nshow s = v[2] + 5",
                n, units.range(-3, 3), units.plain("u[k]"));
            const auto report = answer<SolveReport>(SolveRequest(), text, {.starts = 24});
            VERIFY_NEAR(shown_by(*report), (Values{5 - std::sin(2), 5, 5 + std::sin(2)}), 1e-10, text);
            for (const Root& root : report->summary.roots) {
                QCOMPARE(root.status, Status::certified);
                const double w = std::round(root.x.back());
                for (int k = 1; k <= n; ++k) {
                    const double exact = units.offset + units.size * std::sin(k) * w;
                    const double rounding = 1e-15 * (units.offset + units.size);
                    QVERIFY(root.enclosure[k - 1].low <= exact + rounding &&
                            exact - rounding <= root.enclosure[k - 1].high);
                }
            }
        }
    }

    // Zero, and a pair for each mode that grows.
    void every_pattern_of_a_bistable_line_is_found() {
        Random random(2);
        for (const int modes : {1, 3}) {
            const Units units(random);
            const int n = 150 + static_cast<int>(random.below(100));
            const std::string text = fmt::format(
                "let n = {}\nvar u[1..n] in {}\nfor k in 1..n: let v[k] = {}\nlet v[0] = 0, v[n + 1] = 0\n"
                "for k in 1..n: (v[k-1] - 2*v[k] + v[k+1])/{} + v[k] - v[k]^3 = 0",
                n, units.range(-1.2, 1.3), units.plain("u[k]"),
                (mode_value(modes, n) + mode_value(modes + 1, n)) / 2);
            QCOMPARE(std::ssize(answer<SolveReport>(SolveRequest(), text)->summary.roots), 2 * modes + 1);
        }
    }

    // The one fast oscillation lies behind hundreds of slower decays, and w folds at a = 4.
    void events_of_a_large_flow_are_those_of_its_rightmost_eigenvalues() {
        Random random(3);
        for (const double frequency : {0.5, 40.0}) {
            const Units units(random, 3);
            const double hopf = 1 + 2 * random.share();
            const std::string text = fmt::format(
                "param a = 0.5 in [0.5, 5]\nvar u[1..200] = {0} in {1}\nvar x, y = 0 in [-1, 1]\nvar w = 3 "
                "in [-1, 5]\n"
                "for k in 1..200: let v[k] = {2}\nlet v[0] = x, v[201] = 0\n"
                "for k in 1..200: u[k]' = {3}*{4}*(5*(v[k-1] - 2*v[k] + v[k+1]) - 0.1*v[k])\n"
                "x' = {4}*((a - {5})*x - {6}*y - x^3)\ny' = {4}*({6}*x + (a - {5})*y)\nw' = {4}*(4 - a - (w "
                "- 2)^2)",
                units.offset, units.range(-1, 1), units.plain("u[k]"), units.size, units.time, hopf,
                frequency);
            const Diagram diagram = answer<DiagramReport>(DiagramRequest{"a", 5, true}, text)->diagram;
            VERIFY_NEAR(values_of(diagram, EventType::hopf), (Values{hopf, hopf}), 1e-7, text);
            VERIFY_NEAR(values_of(diagram, EventType::fold), Values{4}, 1e-9, text);
            QCOMPARE(diagram.events.size(), std::size_t{3});
            QVERIFY(std::abs(diagram.events.front().frequency / (frequency * units.time) - 1) < 1e-7);
            QCOMPARE(diagram.points.front().stable_count(), 1);
            QCOMPARE(diagram.points[3].stable_count(), 0);
        }
    }

    void a_stopped_scan_gives_no_count_where_it_did_not_reach() {
        const auto report = std::const_pointer_cast<DiagramReport>(answer<DiagramReport>(
            DiagramRequest{"a", 5, true}, "param a = 1 in [1, 5]\nvar x = 1 in [0, 1.5]\nx^2 = a"));
        QVERIFY(!QString::fromStdString(report->text()).contains("not reached"));
        report->diagram.finished = false;
        VERIFY_CONTAINS(QString::fromStdString(report->text()).simplified(), "1 2 1 3 5 ? not reached");
    }

    void a_repeated_eigenvalue_is_counted_each_time() {
        const int n = 14;
        const double growth = (2 * mode_value(2, n) + mode_value(1, n) + mode_value(3, n)) / 2;
        const Problem problem = problem_from(fmt::format(
            "let n = {}\nvar u[1..n, 1..n] in [-1, 1]\nfor k in 1..n: let u[0,k] = 0, u[n+1,k] = 0, u[k,0] = "
            "0, u[k,n+1] = 0\n"
            "for i in 1..n, j in 1..n: u[i,j]' = u[i-1,j] + u[i+1,j] + u[i,j-1] + u[i,j+1] + ({} - 4)*u[i,j]",
            n, growth));
        const auto spectrum = StabilityAnalyser(problem)(Values(std::size_t{n} * n), {}, Status::certified);
        QVERIFY(spectrum);
        QCOMPARE(spectrum->unstable_count(), 4);
        QVERIFY(std::abs(spectrum->eigenvalues[2].real() - (growth - mode_value(1, n) - mode_value(2, n))) <
                1e-9);
    }

    void a_cascade_has_the_rates_of_its_stages() {
        const Problem problem = problem_from(
            "var c[1..300] in [-1, 1]\nc[1]' = -c[1] + 0.5*c[2]\nc[2]' = c[1] - c[2]\n"
            "for k in 3..300: c[k]' = 1.5*c[k-1] - c[k]");
        const auto spectrum = StabilityAnalyser(problem)(Values(300), {}, Status::certified);
        QVERIFY(spectrum && spectrum->stability == Stability::stable);
        QVERIFY(std::abs(spectrum->eigenvalues[0] - (std::sqrt(0.5) - 1)) < 1e-12);
    }

    void a_stiff_line_decays_by_its_mode() {
        Random random(4);
        for (const int n : {200, 1500}) {
            const Units units(random, 3);
            const std::string text = fmt::format(
                "let n = {0}\nvar u[1..n] in {1}\nlet u[0] = {2}, u[n + 1] = {2}\n"
                "for k in 1..n: u[k]' = {4}*(u[k-1] - 2*u[k] + u[k+1])\nfor k in 1..n: u[k](0) = {2} + "
                "{3}*sin(pi*k/(n + 1))",
                n, units.range(-1, 1), units.offset, units.size, units.time);
            const auto report = answer<TrajectoryReport>(
                TraceRequest(), text, {.iteration = {.until = 1 / (units.time * mode_value(1, n))}});
            const int k = n / 2;
            VERIFY_NEAR(Values{(report->trajectory.path.back()[k - 1] - units.offset) / units.size},
                        Values{std::sin(pi * k / (n + 1)) / std::numbers::e}, 1e-4, text);
        }
    }

    // The guess of 0 is singular, and starts of mixed signs leave the domain.
    void a_line_of_pipes_needs_no_range() {
        for (const std::uint64_t seed : {1, 2, 3, 4}) {
            const auto report = answer<SolveReport>(
                SolveRequest(),
                "let n = 150, h[0] = 100, q[n+1] = 0\nvar h[1..n], q[1..n]\nfor i in 1..n: h[i-1] - h[i] = "
                "20*q[i]*abs(q[i])^0.852\nfor i in 1..n: q[i] - q[i+1] = 0.002*sqrt(h[i])",
                {.seed = seed});
            QCOMPARE(report->summary.roots.size(), std::size_t{1});
        }
    }

    // A string that sags onto a floor, which it meets at x = sqrt(2*0.3/10).
    void a_contact_is_found_from_the_guess() {
        const auto report = answer<SolveReport>(SolveRequest{.from_guess = true},
                                                "let n = 399, u[0] = 0, u[n+1] = 0\nvar u[1..n] = 0\nfor i "
                                                "in 1..n: min((2*u[i] - u[i-1] - u[i+1])*(n+1)^2 + "
                                                "10, u[i] + 0.3) = 0\nshow side = u[40]");
        VERIFY_NEAR(shown_by(*report), Values{5 * std::pow(std::sqrt(0.06) - 0.1, 2) - 0.3}, 1e-4,
                    std::string("contact"));
    }

    void a_large_batch_solves_each_row() {
        const Values loads{1, 8, 27};
        const auto arrays = std::make_shared<RootArrays>();
        const Problem problem = problem_from(
            "param a = 1\nvar u[1..200] = 1\nlet u[0] = u[200]\nfor k in 1..200: 2*u[k]^3 - u[k-1]^3 = a");
        run(ArrayBatchRequest{.count = 3, .values = loads.data(), .from_guess = true},
            {builtin, problem, {}, {.arrays = arrays}});
        QCOMPARE(arrays->roots.size(), std::size_t{600});
        VERIFY_NEAR((Values{arrays->roots[7], arrays->roots[207], arrays->roots[599]}), (Values{1, 2, 3}),
                    1e-13, "");
    }

    // Bratu's problem has the height 2 log(cosh(t)) for the load 8 t^2/cosh(t)^2.
    void both_solutions_and_the_fold_of_a_boundary_value_problem() {
        Random random(5);
        for (int count = 0; count < 4; ++count) {
            const Units units(random);
            const double left = count % 2 == 0 ? 0 : -units.time * unit(random, 1);
            const double low = 0.3 + 0.7 * random.share();
            const double load = 8 * std::pow(low / std::cosh(low), 2);
            double high = 3;
            for (int step = 0; step < 400; ++step) high = std::acosh(high * std::sqrt(8 / load));
            const std::string text = fmt::format(
                "param a = {0} in [0.5, 4]\nlet L = {1}, x0 = {2}\ntime x in [x0, x0 + L]\nvar u in {3}\nvar "
                "u' in [0, 30*{4}/L]\n"
                "u'' = -a*{4}/L^2*exp({5})\nu(x0) = {6}\nu(x0 + L) = {6}\nshow height = {7}",
                load, units.time, left, units.range(-1, 1), units.size, units.plain("u"), units.offset,
                units.plain("u(x0 + L/2)"));
            const auto report = answer<SolveReport>(SolveRequest(), text);
            VERIFY_NEAR(shown_by(*report),
                        (Values{2 * std::log(std::cosh(low)), 2 * std::log(std::cosh(high))}), 1e-8, text);
            QCOMPARE(report->summary.roots.front().status, Status::numerical);
            QVERIFY(report->summary.roots.front().profile->error < 1e-8);
            if (count >= 2) continue;
            const Diagram diagram = answer<DiagramReport>(DiagramRequest{"a", 8}, text)->diagram;
            VERIFY_NEAR(values_of(diagram, EventType::fold), Values{3.513830719125161}, 1e-9, text);
            QCOMPARE(diagram.branches.size(), std::size_t{1});
            for (std::size_t point = 0; point < 8; ++point)
                QCOMPARE(diagram.points[point].roots.size(), std::size_t{point < 7 ? 2U : 0U});
        }
    }

    void eigenvalues_joined_ends_and_free_ends() {
        Random random(6);
        for (int count = 0; count < 2; ++count) {
            const double length = unit(random, 3);
            const double size = unit(random, 4);
            const std::pair<std::string, Values> cases[] = {
                {"time x in [0, L]\nvar a in [0, 20*(pi/L)^2]\ny'' = -a*y\ny(0) = 0\ny'(0) = S\ny(L) = "
                 "0\nshow k = a*(L/pi)^2",
                 {1, 4, 9, 16}},
                {"time x in [0, L]\ny'' = (y - S*cos(2*pi*x/L))/L^2\ny(0) = y(L)\ny'(0) = y'(L)\nshow s = "
                 "y(L/2)/S",
                 {-1 / (1 + 4 * pi * pi)}},
                {"var b = L in [L/4, 4*L]\ntime x in [0, b]\ny'' = 2*S/L^2\ny(0) = 0\ny'(0) = 0\ny(b) = "
                 "4*S\nshow s = b/L",
                 {2}},
                {"time r in [0, L]\ny'' = -2/r*y' + y/L^2\ny'(0) = 0\ny(L) = S\nshow s = y(0)/S",
                 {1 / std::sinh(1)}},
                {"time x in [0, L]\ny'' = 1e8*y/L^2\ny(0) = S\ny(L) = 0\nshow s = y'(0)*L/S", {-1e4}}};
            for (const auto& [lines, wanted] : cases) {
                const std::string text = fmt::format("let L = {}, S = {}\n{}", length, size, lines);
                const Values found = shown_by(*answer<SolveReport>(SolveRequest(), text));
                VERIFY_NEAR(found, wanted, 1e-8, text);
            }
        }
    }

    // Chapman and Farrell (2017) count the solutions of Carrier's problem. Some differ by 1e-4 at the left
    // end.
    void solutions_that_no_shot_tells_apart_are_found() {
        Random random(7);
        for (const auto& [square, count] : {std::pair(0.05, 8), {0.01, 16}}) {
            const std::string text = fmt::format(
                "let L = {}, S = {}\n{}*L^2*u'' + 2*(1 - (x/L)^2)*u + u^2/S = S\ntime x in [-L, L]\nu(-L) = "
                "0\nu(L) = "
                "0\nvar u in [-2*S, 2*S]",
                unit(random, 3), unit(random, 3), square);
            QCOMPARE(std::ssize(answer<SolveReport>(SolveRequest(), text)->summary.roots), count);
        }
    }

    // Weisz and Hicks's pellet. In its hot state all reacts in a thin shell, and the centre has next to
    // nothing.
    void a_solution_beyond_two_folds_is_found() {
        const Values centres =
            shown_by(*answer<SolveReport>(SolveRequest(),
                                          "time r in [0, 1]\ny'' = 0.04*y*exp(24*(1 - y)/(1.6 - 0.6*y)) - "
                                          "2/r*y'\ny'(0) = 0\ny(1) = 1\nshow c = y(0)"));
        QCOMPARE(centres.size(), std::size_t{3});
        QVERIFY(std::abs(centres[0]) < 1e-12 && centres[1] > 0.01 && centres[2] > 0.99);
    }

    // Nothing but the source says how small the solution is.
    void a_tiny_solution_is_not_taken_for_zero() {
        for (const double source : {1e-9, 1e-18, 1e-30}) {
            const std::string gas =
                fmt::format("let S = {}\nc'' = c - S\nc(0) = 0\nc'(3) = 0\nshow s = c(3)/S", source);
            VERIFY_NEAR(shown_by(*answer<SolveReport>(SolveRequest(), gas, {.starts = 4})),
                        Values{1 - 1 / std::cosh(3)}, 1e-8, gas);
            const std::string beam = fmt::format(
                "let q = {}, L = 3e-4\ntime x in [0, L]\nw'''' = q\nw(0) = 0\nw'(0) = 0\nw(L) = 0\nw'(L) = "
                "0\nshow s = "
                "384*w(L/2)/(q*L^4)",
                source);
            const auto report = answer<SolveReport>(SolveRequest(), beam, {.starts = 4});
            VERIFY_NEAR(shown_by(*report), Values{1}, 1e-8, beam);
            QCOMPARE(report->summary.roots.front().status, Status::numerical);
        }
    }

    // The mesh that serves Falkner and Skan's reversed flows is too coarse for their variations.
    void a_coarse_mesh_makes_no_branch_point() {
        const std::string text =
            "param b = 0.6\ntime x in [0, 10]\nf''' = -f*f'' - b*(1 - f'^2)\nf(0) = 0\nf'(0) = 0\nf'(10) = 1";
        const Diagram diagram = answer<DiagramReport>(DiagramRequest{"b=0.4:0.8", 9}, text)->diagram;
        QVERIFY(diagram.points[4].roots.size() > 1);
        VERIFY_NEAR(values_of(diagram, EventType::branch), Values(), 0, text);
    }

    // These modes all but vanish at the ends, so the conditions there hardly feel them.
    void an_oscillator_branches_at_its_levels() {
        const std::string text = "param E = 1\ntime x in [-7, 7]\nu'' = (x^2 - E)*u\nu(-7) = 0\nu(7) = 0";
        const Diagram diagram = answer<DiagramReport>(DiagramRequest{"E=0.2:6", 5}, text)->diagram;
        VERIFY_NEAR(values_of(diagram, EventType::branch), (Values{1, 3, 5}), 1e-2, text);
    }

    // The prey falls to 1e-9 of its peak.
    void a_crashing_population_has_one_cycle_with_no_range() {
        const Diagram diagram =
            answer<DiagramReport>(DiagramRequest{.parameter = "K=1:20", .steps = 6, .cycles = true},
                                  "param K = 1\nN' = N*(1 - N/K) - N*P/(1 + N)\nP' = N*P/(1 + N) - P/2")
                ->diagram;
        QCOMPARE(diagram.cycle_branches.size(), std::size_t{1});
    }

    // Along the Oregonator's canards the parameter stands still, and the sign of a huge multiplier is noise.
    void a_huge_multiplier_makes_no_fold() {
        const std::string text =
            "param f = 1\nlet A = 0.06, B = 0.02, k1 = 1.28, k2 = 2.4e6, k3 = 33.6, k4 = 2400, k5 = 1\n"
            "X' = k1*A*Y - k2*X*Y + k3*A*X - 2*k4*X^2\n"
            "Y' = -k1*A*Y - k2*X*Y + f/2*k5*B*Z\n"
            "Z' = 2*k3*A*X - k5*B*Z";
        const Diagram diagram =
            answer<DiagramReport>(DiagramRequest{.parameter = "f=2.33:5", .steps = 3, .cycles = true}, text)
                ->diagram;
        QVERIFY(!diagram.cycle_branches.empty());
        for (const Event& event : diagram.events)
            QVERIFY(event.type != EventType::cycle_fold || std::abs(event.cycle->multipliers[1]) < 10);
    }

    void tiny_unknowns_of_a_large_system_need_no_range() {
        const auto report = answer<SolveReport>(SolveRequest(),
                                                "let n = 150, u[0] = 0, u[n+1] = 0\nvar u[1..n]\nfor i in "
                                                "1..n: (n+1)^2*(u[i-1] - 2*u[i] + u[i+1]) + 20*u[i] = "
                                                "1e18*u[i]^3");
        QCOMPARE(report->summary.roots.size(), std::size_t{3});
    }

    void rates_may_be_written_as_quotients() {
        const std::string text = "dx/dt = v\ndv/dt = -x\nx(0) = 0\nx(1) = 1\nshow s = v(0)";
        VERIFY_NEAR(shown_by(*answer<SolveReport>(SolveRequest(), text, {.starts = 4})),
                    Values{1 / std::sin(1)}, 1e-8, text);
    }

    void a_problem_with_no_solution_gets_none() {
        for (const char* text : {"y'' = -y\ny(0) = 0\ny(pi) = 1", "y'' = -4*exp(y)\ny(0) = 0\ny(1) = 0"})
            QVERIFY2(answer<SolveReport>(SolveRequest(), text, {.starts = 16})->summary.roots.empty(), text);
    }

    void a_beam_buckles_at_eulers_loads() {
        const std::string text =
            "param a = 1 in [1, 50]\nvar y in [-3.1, 3.1]\ny'' = -a*sin(y)\ny'(0) = 0\ny'(1) = 0";
        const Diagram diagram = answer<DiagramReport>(DiagramRequest{"a", 8}, text)->diagram;
        VERIFY_NEAR(values_of(diagram, EventType::branch), (Values{pi * pi, 4 * pi * pi}), 1e-7, text);
        QCOMPARE(diagram.points.back().roots.size(), std::size_t{5});
    }

    // r' = r (a + b r^2 - r^4) at a constant angular speed: the cycles fold at a = -b^2/4.
    void cycles_pass_from_a_subcritical_hopf_point_over_a_fold() {
        Random random(7);
        for (int count = 0; count < 3; ++count) {
            const Units units(random, 4);
            const double b = 1 + random.share();
            const std::string text = fmt::format(
                "param a = 0 in [-1.3, 0.5]\nvar p, q in {0}\nlet x = {1}, y = {2}, s = x^2 + y^2, g = a + "
                "{3}*s - s^2\n"
                "p' = {4}*{5}*(g*x - 3*y)\nq' = {4}*{5}*(g*y + 3*x)",
                units.range(-2, 2), units.plain("p"), units.plain("q"), b, units.size, units.time);
            const Diagram diagram = answer<DiagramReport>(DiagramRequest{"a", 7, false, true}, text)->diagram;
            VERIFY_NEAR(values_of(diagram, EventType::cycle_fold), Values{-b * b / 4}, 1e-8, text);
            QCOMPARE(diagram.cycle_branches.size(), std::size_t{1});
            const double a = diagram.values[4];
            QCOMPARE(diagram.cycles[4].size(), std::size_t{2});
            for (const Cycle& cycle : diagram.cycles[4]) {
                const double s =
                    (b + (cycle.stability == Stability::stable ? 1 : -1) * std::sqrt(b * b + 4 * a)) / 2;
                const Values found{cycle.period * units.time,
                                   (cycle.range[0].high - units.offset) / units.size,
                                   std::log(cycle.multipliers[1].real())};
                VERIFY_NEAR(found, (Values{2 * pi / 3, std::sqrt(s), 2 * pi / 3 * 2 * s * (b - 2 * s)}), 1e-4,
                            text);
            }
        }
    }

    // The unit circle, with two more unknowns that grow from a = c on: as they are, turning, or on a Moebius
    // band.
    void cycles_double_branch_and_shed_tori() {
        Random random(8);
        const std::pair<EventType, const char*> families[] = {
            {EventType::cycle_branch, "z' = T*((a - c)*z - z^3)\nw' = -T*w"},
            {EventType::torus, "z' = T*((a - c)*z - 0.3*w - z*m)\nw' = T*((a - c)*w + 0.3*z - w*m)"},
            {EventType::period_doubling,
             "let h = (a - c + 1)/2\nz' = T*((h - 1)*z + h*(x*z + y*w) - w/2 - z*m)\nw' = T*((h - 1)*w + "
             "h*(y*z - x*w) + z/2 - w*m)"}};
        for (const auto& [type, lines] : families) {
            const Units units(random, 3);
            const double c = 0.4 + 0.2 * random.share();
            const std::string text = fmt::format(
                "param a = 0 in [0, 0.9]\nvar p, q in {0}\nvar z, w in [-1, 1.5]\nlet x = {1}, y = {2}, s = "
                "x^2 + y^2, m = z^2 + w^2, c = {3}, T = {5}\n"
                "p' = {4}*T*((1 - s)*x - y)\nq' = {4}*T*((1 - s)*y + x)\n{6}",
                units.range(-2, 2), units.plain("p"), units.plain("q"), c, units.size, units.time, lines);
            const Diagram diagram = answer<DiagramReport>(DiagramRequest{"a", 4, false, true}, text)->diagram;
            VERIFY_NEAR(values_of(diagram, type), Values{c}, 1e-6, text);
            Values turns;
            for (const Cycle& cycle : diagram.cycles.back()) {
                if (cycle.stability == Stability::stable)
                    turns.push_back(cycle.period * units.time / (2 * pi));
            }
            VERIFY_NEAR(turns,
                        (type == EventType::torus          ? Values{}
                         : type == EventType::cycle_branch ? Values{1, 1}
                                                           : Values{2}),
                        1e-7, text);
        }
    }

    // The unit circle is a cycle throughout, and two more leave it at a = c. One of the values lies just
    // beside.
    void no_cycle_is_missing_beside_a_branch_point() {
        Random random(10);
        for (const double gap : {1e-4, 3e-6, -3e-6, -1e-5}) {
            const Units units(random, 3);
            const std::string text = fmt::format(
                "param a = 0 in [0, 1]\nvar p, q in {0}\nvar z in [-1, 1.5]\nlet x = {1}, y = {2}, s = x^2 + "
                "y^2, T = {5}\n"
                "p' = {4}*T*((1 - s)*x - y)\nq' = {4}*T*((1 - s)*y + x)\nz' = T*((a - {3})*z - z^3)",
                units.range(-2, 2), units.plain("p"), units.plain("q"), 0.5 + gap, units.size, units.time);
            const Diagram diagram = answer<DiagramReport>(DiagramRequest{"a", 5, false, true}, text)->diagram;
            Values counts;
            for (const std::vector<Cycle>& cycles : diagram.cycles) counts.push_back(double(cycles.size()));
            VERIFY_NEAR(counts, (Values{1, 1, gap < 0 ? 3.0 : 1.0, 3, 3}), 0, text);
            QVERIFY(diagram.missed_values.empty());
        }
    }

    void cycles_are_shown_before_the_attractors() {
        std::vector<std::size_t> branches;
        const auto preview = [&](const std::shared_ptr<const Report>& report) {
            const auto& so_far = static_cast<const DiagramReport&>(*report);
            if (so_far.attractors.empty()) branches.push_back(so_far.diagram.cycle_branches.size());
        };
        const Problem problem = problem_from(
            "param a = 1 in [1, 2]\nvar x, y in [-2, 2]\nlet g = a - x^2 - y^2\nx' = g*x - y\ny' = g*y + x");
        const auto report = std::static_pointer_cast<const DiagramReport>(run(
            DiagramRequest{"a", 9, false, true},
            {builtin, problem, {.iteration = {.method = Method::flow}, .starts = 32}, {.preview = preview}}));
        QVERIFY(!branches.empty() && branches.back() == 1);
        QCOMPARE(report->attractors.size(), std::size_t{9});
        QCOMPARE(report->diagram.cycle_branches.size(), std::size_t{1});
    }

    // Each level h = -a of an energy attracts. At a = 0 that is the loop of the saddle.
    void cycles_end_in_a_homoclinic_orbit() {
        Random random(9);
        const Units units(random, 3);
        const double c = 1 + random.share();
        const std::string text = fmt::format(
            "param a = {3} in [{3} - 0.2, {3} + 0.1]\nvar p, q in {0}\nlet x = {1}, y = {2}, h = y^2/2 - "
            "x^2/2 + x^3/3\n"
            "p' = {4}*{5}*y\nq' = {4}*{5}*(x - x^2 - y*(h - a + {3}))",
            units.range(-1, 2), units.plain("p"), units.plain("q"), c, units.size, units.time);
        const Diagram diagram = answer<DiagramReport>(DiagramRequest{"a", 8, false, true}, text)->diagram;
        VERIFY_NEAR(values_of(diagram, EventType::hopf), Values{c - 1.0 / 6}, 1e-8, text);
        VERIFY_NEAR(values_of(diagram, EventType::homoclinic), Values{c}, 1e-6, text);
    }

    void what_cannot_be_done_is_refused_by_name() {
        const std::string large =
            "param a = 1 in [0, 1]\nvar u[1..200] in [0, 1]\nfor k in 1..200: u[k]' = a - u[k]";
        const std::string ends = "param a = 1 in [0, 1]\ny'' = a\ny(0) = 0\n";
        const DiagramRequest cycles{"a", 4, false, true};
        const std::pair<QString, const char*> rows[] = {
            {refusal(BasinsRequest(), large),
             "a picture of basins takes at most 128 unknowns, and this system has 200"},
            {refusal(SolveRequest(), large, {.prove = true}), "a proof"},
            {refusal(SolveRequest{.digits = 20}, large), "--digits"},
            {refusal(SolveRequest(), large, {.iteration = {.method = Method::flow}}),
             "a search for attractors"},
            {refusal(SolveRequest(), large + "\nu[1] = u[2]^2"), "as many equations as unknowns"},
            {refusal(cycles, large), "cycles take at most 64"},
            {refusal(cycles, "param a = 1 in [0, 1]\ntime t period 1\nx' = a*sin(2*pi*t) - x"),
             "use the time"},
            {refusal(TraceRequest(), ends + "y(1) = 0"), "trace is not offered for a boundary-value problem"},
            {refusal(SolveRequest(), ends + "y(1) = 0\ny(2) = 1"), "3 conditions for 2 states"},
            {refusal(SolveRequest(), ends + "y(2) = 0\ntime x in [0, 1]"), "y(2) lies outside the interval"},
            {refusal(SolveRequest(), ends + "y(1) = 0\ny = a + z^2"), "each state needs its place"}};
        for (const auto& [message, wanted] : rows)
            QVERIFY2(message.contains(wanted), qPrintable(wanted + (": " + message)));
    }
};

QTEST_GUILESS_MAIN(LargeTest)
#include "large_test.moc"
