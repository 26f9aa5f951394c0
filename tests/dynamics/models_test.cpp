// Initial values, events and reactions: seeded problems with known answers, in changed units and offsets, on
// the host and in each back end's kernels.

#include <fmt/core.h>

#include <QTest>

#include <cmath>
#include <random>

#include "dynamics/census.hpp"
#include "dynamics/trajectory.hpp"
#include "formats/json.hpp"
#include "model/print.hpp"
#include "support/backends.hpp"
#include "support/files.hpp"
#include "support/kernel_orbits.hpp"
#include "support/problems.hpp"
#include "task/flows.hpp"
#include "task/request.hpp"

using namespace rootsweep;
using namespace rootsweep::testing;

namespace {

class Draw {
public:
    explicit Draw(unsigned seed) : source_(seed) {}

    double between(double low, double high) {
        return std::lerp(low, high, static_cast<double>(source_()) / 0x1p32);
    }
    /// A unit of anything, from 1e-6 to 1e6.
    double unit() { return std::pow(10.0, std::round(between(-6, 6))); }

private:
    std::mt19937 source_;
};

/// A text whose first unknown has a known value at a time.
struct Planted {
    std::string text;
    double until = 0;
    double value = 0;
    double scale = 0;
};

/// A drug that is given at fixed times, and then every period from a later one on.
Planted doses(Draw& draw) {
    const double hour = draw.unit();
    const double dose = draw.unit();
    const double rate = draw.between(0.1, 1) / hour;
    const double first = draw.between(0.5, 2) * hour;
    const double period = draw.between(1, 2) * hour;
    Planted planted{fmt::format("time t\nA' = -{0}*A\nA(0) = {1}\nwhen t = {2}: A = A + 2*{1}\n"
                                "when mod(t, {3}) = 0 and t > 1.5*{3}: A = A + {1}",
                                rate, dose, first, period),
                    5.5 * period, 0, dose};
    planted.value = dose * (std::exp(-rate * planted.until) + 2 * std::exp(-rate * (planted.until - first)));
    for (int k = 2; k <= 5; ++k) planted.value += dose * std::exp(-rate * (planted.until - k * period));
    return planted;
}

/// A leaky neuron that is reset at its threshold.
Planted spikes(Draw& draw) {
    const double tau = draw.unit();
    const double gap = draw.unit();
    const double rest = gap * draw.between(-100, 100);
    const double drive = draw.between(1.1, 3);
    const double period = tau * std::log(drive / (drive - 1));
    const double phase = draw.between(0.2, 0.8) * period;
    return {fmt::format("var V in [{0}, {1}]\nV' = ({0} + {2} - V)/{3}\nV(0) = {0}\nwhen V > {1}: V = {0}",
                        rest, rest + gap, drive * gap, tau),
            7 * period + phase, rest + drive * gap * (1 - std::exp(-phase / tau)), gap};
}

/// A ball at the top of its fifth bounce.
Planted bounces(Draw& draw, const char* comparison) {
    const double height = draw.unit();
    const double fall = draw.unit() * draw.between(1, 2);
    const double kept = draw.between(0.5, 0.95);
    double until = fall * (1 + std::pow(kept, 5));
    for (int k = 1; k < 5; ++k) until += 2 * fall * std::pow(kept, k);
    return {fmt::format("y'' = -{0}\ny(0) = {1}\ny'(0) = 0\nwhen y {2} 0: y' = -{3}*y'",
                        2 * height / (fall * fall), height, comparison, kept),
            until, height * std::pow(kept, 10), height};
}

/// Two species turn into each other, in compartments of different sizes.
Planted exchange(Draw& draw) {
    const double amount = draw.unit();
    const double second = draw.unit();
    const double forward = draw.between(0.5, 2) / second;
    const double backward = draw.between(0.5, 2) / second;
    const double size = draw.between(2, 9);
    const double rest = backward / (forward + backward);
    return {fmt::format("param V = {3}\nA <-> 1/V*B at {0}*A - {1}*V*B\nA(0) = {2}\nB(0) = 0", forward,
                        backward, amount, size),
            second, amount * (rest + (1 - rest) * std::exp(-(forward + backward) * second)), amount};
}

std::vector<Planted> planted_with(unsigned seed) {
    Draw draw(seed);
    return {doses(draw), spikes(draw), bounces(draw, "<"), bounces(draw, "="), exchange(draw)};
}

std::vector<double> start_of(const Problem& problem) {
    return starting_point(problem, problem.parameter_values());
}

Trajectory traced(const std::string& text, double until) {
    const Problem problem = problem_from(text);
    return trace_orbit(problem, {.method = Method::flow, .until = until}, start_of(problem));
}

template <class Kind>
std::shared_ptr<const Kind> report_of(const Request& request, const std::string& text, Options options = {}) {
    const auto open = []() -> Engine& { return engine(); };
    return std::dynamic_pointer_cast<const Kind>(
        run(request, {open, problem_from(text), std::move(options)}));
}

bool is_near(double found, double wanted, double error) {
    return std::abs(found - wanted) <= error;
}

}  // namespace

class ModelsTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data() { add_backend_rows(); }
    void init() { skip_unless_backend_works(); }

    void a_trace_meets_the_closed_form_in_any_units() {
        for (unsigned seed = 0; seed < 40; ++seed) {
            for (const Planted& planted : planted_with(seed)) {
                const Trajectory found = traced(planted.text, planted.until);
                QVERIFY2(found.times.back() == planted.until &&
                             is_near(found.path.back()[0], planted.value, 1e-6 * planted.scale),
                         fmt::format("{}\n{} at {}, not {}", planted.text, found.path.back()[0],
                                     found.times.back(), planted.value)
                             .c_str());
            }
        }
    }

    // x' = (t - start)/hour^2, with a unit step at a time that is also asked for.
    void the_time_may_start_anywhere() {
        for (unsigned seed = 0; seed < 40; ++seed) {
            Draw draw(seed);
            const double hour = draw.unit();
            const double start = hour * draw.between(-1, 1) * std::pow(10.0, seed % 8);
            const double jump = start + hour * draw.between(1, 2);
            const double end = start + 3 * hour;
            const std::string text = fmt::format(
                "time t{4}\nx' = (t - ({0}))/{1}^2\nx({0}) = 2\nwhen t = {2}: x = x + 1\nshow now = t", start,
                hour, jump, end, seed % 2 == 0 ? fmt::format(" in [{}, {}]", start, end) : "");
            const auto wanted = [&](double time) { return 3 + std::pow((time - start) / hour, 2) / 2; };
            const TraceRequest request{.times = fmt::format("{},{},{}", start, jump, end)};
            const Trajectory found = report_of<TrajectoryReport>(request, text)->trajectory;
            QVERIFY2(found.times == (std::vector{start, jump, end}) && found.path[0][0] == 2 &&
                         is_near(found.path[1][0], wanted(jump), 1e-6) &&
                         is_near(found.path[2][0], wanted(end), 1e-6),
                     text.c_str());
            const Trajectory printed = traced(print_system(read_system(text)), end);
            QVERIFY2(printed.times.front() == start && is_near(printed.path.back()[0], wanted(end), 1e-6),
                     text.c_str());
        }
        VERIFY_CONTAINS(message_of<InputError>([] { traced("x' = -x\nx(5) = 1", 3); }), "starts at 5");
    }

    // Nothing but the short pulse says how large the states get.
    void a_tiny_pulse_sets_the_scale() {
        for (const double height : {1.0, 1e-12}) {
            const std::string text = fmt::format(
                "time t\nx' = (t > 400 and t < 400.5 ? {} : 0) - x\ny' = x - y\nx(0) = 0\ny(0) = 0", height);
            const double wanted = 3.5 * std::exp(-2.5) - 4 * std::exp(-3);
            QVERIFY(is_near(traced(text, 403).path.back()[1] / height, wanted, 1e-7));
        }
    }

    void a_dose_is_given_by_its_decimal_time() {
        const auto report = report_of<TrajectoryReport>(
            TraceRequest{.times = "0.1:1.2:12"}, "time t\nx' = 0\nx(0) = 0\nwhen mod(t, 0.1) = 0: x = x + 1");
        for (int row = 0; row < 12; ++row) QCOMPARE(report->trajectory.path.at(row)[0], row + 2.0);
    }

    void the_number_of_doses_does_not_depend_on_the_rows() {
        const std::tuple<const char*, const char*, const char*, double> schedules[] = {
            {"0", "mod(t, 24) = 0 and t <= 72", "24,48,72,", 4},
            {"0", "mod(t, 24) = 0 and t > 48", "48,", 2},
            {"0", "t = 5 and t <= 5", "5,", 1},
            {"0", "mod(10 - t, 8) = 0", "2,10,", 13},
            {"-100", "mod(t, 0.7) = 0", "0.7,1.4,2.1,2.8,", 285}};
        for (const auto& [start, condition, rows, doses] : schedules) {
            const std::string text =
                fmt::format("time t\nx' = 0\nx({}) = 0\nwhen {}: x = x + 1", start, condition);
            for (const std::string& times : {std::string("100"), rows + std::string("100")}) {
                const double given = report_of<TrajectoryReport>(TraceRequest{.times = times}, text)
                                         ->trajectory.path.back()[0];
                QVERIFY2(given == doses, fmt::format("{} at {}: {}", text, times, given).c_str());
            }
        }
    }

    void kernels_fire_the_same_events() {
        const std::unique_ptr<Engine> builtin = open_builtin_engine();
        for (unsigned seed = 0; seed < 12; ++seed) {
            for (const Planted& planted : planted_with(seed)) {
                const Problem problem = problem_from(planted.text);
                // Each generated kernel takes a compile.
                Engine& one = seed < 2 ? engine() : *builtin;
                const double end =
                    ends_in_kernel(one, problem, start_of(problem), planted.until, seed % 2 == 1).at(0);
                QVERIFY2(is_near(end, planted.value, 1e-5 * planted.scale),
                         fmt::format("{}\n{}, not {}", planted.text, end, planted.value).c_str());
            }
        }
    }

    void events_of_one_moment_keep_their_rules() {
        const std::string model = "time t\nvar a, b\na' = 0; b' = 0\na(0) = 1; b(0) = 2\n";
        const std::pair<const char*, std::vector<double>> cases[] = {
            {"when t > 1: a = b, b = a", {2, 1}},
            {"when t > 1: a = b\nwhen t > 1: b = a + 10", {2, 12}},
            {"when t > 1: a = b\nwhen t > 1, jointly: b = a + 10", {2, 11}},
            {"when t > 1: a = 5\nwhen t > 1 and a < 3: b = 7", {5, 7}},
            {"when t > 1: a = 5\nwhen t > 1 and a < 3, revocable: b = 7", {5, 2}},
            {"when a = 5: b = b + 1\nwhen t = 1: a = 5", {5, 3}},
            {"when a > 0: b = 7", {1, 2}},
            {"when a > 0, initially: b = b + 7", {1, 9}},
            {"when t = 0: b = b + 7", {1, 9}},
            {"when t = 1 or t = 2: b = b + 1", {1, 4}},
            {"when mod(t, 1) = 0.5: b = b + 1", {1, 5}},
            {"when t >= 3: a = 4\nwhen t > 3: b = 4", {4, 2}},
            {"when sin(10*t) > 0.99999: b = b + 1", {1, 7}},
            {"for k in 1..2: when t = k: a = a*(k + 1)", {6, 2}},
        };
        for (const auto& [lines, end] : cases) QVERIFY2(traced(model + lines, 3).path.back() == end, lines);
    }

    void algebraic_unknowns_follow_a_jump() {
        const Trajectory found = traced("time t\nx' = -x\ny^3 = x\nx(0) = 1\ny(0) = 1\nwhen t = 1: x = 8", 2);
        QVERIFY(is_near(found.path.back()[1], 2 * std::exp(-1.0 / 3), 1e-7));
    }

    void a_species_may_run_out_under_a_fractional_power() {
        const Trajectory drained = traced("A -> B at sqrt(A)\nA(0) = 1\nB(0) = 0", 3);
        QVERIFY(drained.times.back() == 3 && is_near(drained.path.back()[1], 1, 1e-7));
        // A stiff step must not take the infinite slope at zero for a fast decay.
        const Trajectory filled =
            traced("time t\nC -> at 1e6*(C - 1)\n-> A at t > 1\nA -> at (A/1e20)^0.5\nA(0) = 0\nC(0) = 0", 2);
        QVERIFY(filled.times.back() == 2 && is_near(filled.path.back()[1], 1, 1e-6));
    }

    /// h = H (1 - t/T)^(1/(1 - p)) until T, and g collects what has left.
    void a_tank_runs_dry_and_stays_so() {
        Draw draw(3);
        for (const char* level : {"h", "max(h, 0)", "h", "max(h, 0)", "(h > 0 ? h : 0)"}) {
            const double height = draw.unit();
            const double time = draw.unit();
            const double power = draw.between(0.3, 0.7);
            const std::string text =
                fmt::format("let q = {0}/{1}/(1 - {2})*({3}/{0})^{2}\nh' = -q\ng' = q\nh(0) = {0}\ng(0) = 0",
                            height, time, power, level);
            const Trajectory found = traced(text, 3 * time);
            QVERIFY2(found.times.back() == 3 * time && is_near(found.path.back()[0], 0, 1e-7 * height) &&
                         is_near(found.path.back()[1], height, 1e-6 * height),
                     text.c_str());
        }
        const Trajectory refilled = traced(
            "time t\nh' = (t > 6) - sqrt(max(h, 0))\ng' = 1e6*(cos(t) + h - g)\nh(0) = 4\ng(0) = 0", 60);
        QVERIFY(refilled.times.back() == 60 && is_near(refilled.path.back()[1], 1 + std::cos(60), 1e-5));
        // This one is as small, and falls as fast against the time that has passed, but in proportion.
        const Trajectory scarce = traced(
            "time t\nn' = k*n\nk' = 0\nn(0) = 1\nk(0) = 0\nwhen t = 1e13: k = -1\nwhen n < 1e-14: k = 1",
            1e13 + 60);
        QVERIFY(scarce.path.back()[0] > 1e-3);
        // This one is driven through zero, where its rate has no value.
        QVERIFY(traced("h' = -sqrt(h) - 1\nh(0) = 4", 3).times.back() < 1.81);
    }

    void events_without_end_stop_the_trace() {
        for (const double kept : {0.2, 0.5, 0.9}) {
            const Trajectory ball =
                traced(fmt::format("y'' = -2\ny(0) = 1\ny'(0) = 0\nwhen y < 0: y' = -{}*y'", kept), 100);
            QVERIFY(ball.have_events_failed && ball.outcome == Outcome::singular);
            QVERIFY(is_near(ball.times.back(), (1 + kept) / (1 - kept), 1e-4) && ball.path.back()[0] > -1e-6);
        }
        QVERIFY(traced("x' = 1\nx(0) = 0\nwhen x > 1: x = -2\nwhen x < -1: x = 2", 5).have_events_failed);
        QVERIFY(traced("x' = 1\nx(0) = 0\nwhen x > 1: x = log(-x)", 5).have_events_failed);
    }

    void flows_find_the_cycles_that_events_make() {
        const Options flow{.iteration = {.method = Method::flow}, .starts = 256};
        const Census neuron = report_of<SolveReport>(
                                  SolveRequest(), "var V in [0, 0.99]\nV' = 1.5 - V\nwhen V > 1: V = 0", flow)
                                  ->census.value();
        QVERIFY(neuron.attractors.size() == 1 && neuron.attractors[0].hits == 256);
        QVERIFY(is_near(neuron.attractors[0].period, std::log(3), 1e-6));
        for (const char* condition : {"mod(t, T) = 0", "sin(2*pi*t/T) > 0"}) {
            const Census drug =
                report_of<SolveReport>(
                    SolveRequest(),
                    fmt::format(
                        "time t period T\nparam T = 0.7\nvar A in [0, 5]\nA' = -A\nwhen {}: A = A + 1",
                        condition),
                    flow)
                    ->census.value();
            QVERIFY2(drug.attractors.size() == 1 && drug.attractors[0].hits == 256, condition);
            QVERIFY2(is_near(drug.attractors[0].x[0], 1 / (1 - std::exp(-0.7)), 1e-6), condition);
        }
    }

    void initial_values_pick_the_steady_state() {
        for (unsigned seed = 0; seed < 6; ++seed) {
            Draw draw(seed);
            const double unit = draw.unit();
            const double a = draw.between(1, 2);
            const double b = draw.between(1, 2);
            const double constant = draw.between(0.1, 1);
            const auto report = report_of<SolveReport>(
                SolveRequest(),
                fmt::format(
                    "param k = {}, a = {}, b = {}\nA + B <-> AB at k*A*B - AB\nA(0) = a\nB(0) = b\nAB(0) = 0",
                    1 / (constant * unit), a * unit, b * unit));
            // The other root of the quadratic has negative amounts.
            const double half = (a + b + constant) / 2;
            const Summary& summary = report->summary;
            QVERIFY(summary.roots.size() == 1 && summary.complete());
            QVERIFY(is_near(summary.roots[0].x[2] / unit, half - std::sqrt(half * half - a * b), 1e-12));
        }
    }

    void a_network_with_no_range_has_all_its_states() {
        // Schlögl's reactions, with the states 1, 2 and 30.
        const auto report = report_of<SolveReport>(
            SolveRequest(), "2 X <-> 3 X at 33*X^2 - X^3\n<-> X at 60 - 92*X\nX(0) = 0");
        QCOMPARE(report->summary.roots.size(), 3U);
        QVERIFY(is_near(report->summary.roots[2].x[0], 30, 1e-12));
    }

    void species_that_are_yet_to_be_made_start_at_zero() {
        const std::string text = "A <-> B at A - 3*B\nA(0) = 4";
        QVERIFY(is_near(traced(text, 0.5).path.back()[1], 1 - std::exp(-2), 1e-7));
        const auto report = report_of<SolveReport>(SolveRequest(), text);
        QVERIFY(report->summary.roots.size() == 1 && is_near(report->summary.roots[0].x[0], 3, 1e-12));
    }

    void a_trace_keeps_the_totals_of_its_own_start() {
        const std::string text = "time t\nA <-> B at A - B\nA(0) = 1\nB(0) = 0\n";
        const auto moved = report_of<TrajectoryReport>(TraceRequest{.at = {"A=4"}, .times = "30"}, text);
        QVERIFY(is_near(moved->trajectory.path.back()[1], 2, 1e-7));
        QVERIFY(is_near(traced(text + "when t = 1: A = A + 5", 30).path.back()[1], 3, 1e-7));
        const auto settled = report_of<TrajectoryReport>(TraceRequest(), text);
        QVERIFY(is_near(settled->trajectory.attractor.value().x[1], 0.5, 1e-12));
    }

    void a_trace_reports_the_chosen_times() {
        const std::string text =
            "time t in [0, T]\nparam T = 4\nx' = -x\nx(0) = 1\nwhen t = 0.3: x = 1\nshow s = x*t";
        const auto report = report_of<TrajectoryReport>(TraceRequest{.times = "2, 0:0.4:5"}, text);
        QCOMPARE(report->trajectory.times, (std::vector{0.0, 0.1, 0.2, 0.3, 0.4, 2.0}));
        QVERIFY(report->trajectory.path[3][0] == 1 &&
                is_near(report->trajectory.path[5][0], std::exp(-1.7), 1e-8));
        std::string printed;
        JsonWriter json([&](std::string_view part) { printed += part; });
        report->write_json(json);
        json.finish();
        QVERIFY(is_near(Json::parse(printed).at("show").at("s"), 2 * std::exp(-1.7), 1e-8));
        QCOMPARE(report_of<TrajectoryReport>(TraceRequest(), text)->trajectory.times.back(), 4.0);
        const auto map = report_of<TrajectoryReport>(TraceRequest{.times = "1, 3"}, "next x = 2*x\nx(0) = 1");
        QCOMPARE(map->trajectory.path, (std::vector<std::vector<double>>{{2}, {8}}));
        for (const char* times : {"1:2", "-1", "3:1:5", "0:1:1", "0:1:1e9", "0", "a"})
            QVERIFY_THROWS_EXCEPTION(InputError, report_of<Report>(TraceRequest{.times = times}, text));
    }

    void a_scarce_population_of_many_stages_keeps_its_digits() {
        // Each of the stages shrinks and then grows at the same rate, so the sum is known.
        const std::string text =
            "time t\nvar c[1..20]\nfor k in 1..20: c[k] -> c[mod(k, 20) + 1] at c[k]\n"
            "for k in 1..20: -> c[k] at (t < 50 ? -1 : 1)*c[k]\nfor k in 1..20: c[k](0) = k == 1";
        double total = 0;
        const Trajectory found = traced(text, 100);
        for (const double stage : found.path.back()) total += stage;
        QVERIFY(is_near(total, 1, 1e-5));
    }

    void a_large_model_is_traced() {
        const std::string text =
            "var c[1..200]\nfor k in 1..199: c[k] -> c[k + 1] at c[k]\nfor k in 1..200: c[k](0) = k == 1";
        QVERIFY(is_near(traced(text, 2).path.back()[3], std::exp(-2) * 8 / 6, 1e-6));
    }

    void the_statements_read_back_the_same() {
        for (const char* text :
             {"time t in [0, 5] period 2\nx'' = -x\nx(0) = 1; x'(0) = t\nwhen x = 0, jointly: x' = 1, x = 2",
              "complex z\nz' = i*z\nz(0) = 1 + i\nwhen re(z) < 0, initially: z = conj(z)",
              "var A, B in [0, 2]\nparam a = 1\nA ⇌ B at A - B\nA(0) = a\nB(0) = 0"}) {
            const std::string printed = print_system(read_system(text));
            QCOMPARE(print_system(read_system(printed)), printed);
        }
    }

    void names_keep_their_meaning() {
        QCOMPARE(read_system("param E = 2\nE + S -> E + P at E*S").unknowns.size(), 2U);
        QCOMPARE(read_system("AT + at -> 2 at at AT*at").unknowns.size(), 2U);
        QVERIFY(read_system("beta' = -beta\nbeta(0) = 1").unknowns[0].has_initial_value);
        QVERIFY(!read_system("let f(u) = u + x\nf(0) = 1").unknowns[0].has_initial_value);
        QVERIFY(is_near(traced("k = 2\na = 3\nS -> at k*E*S\nS(0) = a\nE(0) = 0.5", 1).path.back()[0],
                        3 / M_E, 1e-8));
    }

    void faults_are_explained() {
        const std::pair<const char*, const char*> faults[] = {
            {"A + B -> C", "needs its rate"},
            {"A B -> C at 1", "a species is needed"},
            {"A - B -> C at 1", "a species is needed"},
            {"A + -> C at 1", "missing after '+'"},
            {"-> at 1", "needs a species"},
            {"A -> B -> C at 1", "one arrow"},
            {"A <-> B at A, B", "one net rate"},
            {"A -> B at A\nB' = 1", "rate of its own"},
            {"x' = 1\nwhen x > 1", "needs ':'"},
            {"x' = 1\nwhen x: x = 0", "no comparison"},
            {"x' = 1\nwhen x > 1, x < 2: x = 0", "Join conditions"},
            {"x' = 1\nwhen x > 1: x = 0, x = 1", "twice"},
            {"param k = 1\nx' = k\nwhen x > 1: k = 0", "Declare 'k' with 'var'"},
            {"x' = 1\nwhen t = 1: x = 0", "time t"},
            {"next x = 2*x\nwhen x > 1: x = 0", "a map has no events"},
            {"x' = 1\nx(0) = 1\nx(0) = 2", "already has"},
            {"x' = 1\ny' = 1\nx(0) = y", "cannot use the state"},
            {"x' = 1\nx(0) = a", "no equation uses the unknown 'a'"},
            {"x(0) = 1", "no rate"},
            {"x' = -x(t - 2)", "delay equations"},
            {"time t in [1, 2]\nx' = 1\nx(0) = 1", "starts at 1 in line 1"},
            {"A -> B at A\nA(3) = 1\nB(4) = 0", "starts at 3 in line 2"},
            {"param a = 1\ntime t in [a, 2]\nx' = 1", "fixed number"},
            {"time n in [1, 20]\nnext x = x/2", "counted from 0"},
            {"A <-> B at A - B\nA + B = 1\nwhen A > 0.7: A = 0", "fixes for all time"},
        };
        for (const auto& fault : faults)
            VERIFY_CONTAINS(message_of<InputError>([&] { read_system(fault.first); }), fault.second);
    }
};

QTEST_GUILESS_MAIN(ModelsTest)
#include "models_test.moc"
