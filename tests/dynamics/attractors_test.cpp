// What is an attractor and what is not, through each back end's sweep.

#include <QTest>

#include <fmt/core.h>
#include <cmath>
#include <numbers>
#include <random>

#include "base/file.hpp"
#include "dynamics/census.hpp"
#include "dynamics/trajectory.hpp"
#include "formats/json.hpp"
#include "roots/stability.hpp"
#include "support/backends.hpp"
#include "support/problems.hpp"

using namespace rootsweep;
using namespace rootsweep::testing;

namespace {

using Kind = Attractor::Kind;
constexpr double pi = std::numbers::pi;

/// The built-in kernel spares the CPU a compile for each of many small systems.
Engine& quick_engine() {
    static const std::unique_ptr<Engine> builtin = open_builtin_engine();
    return current_backend() == Backend::cuda ? engine() : *builtin;
}

Census census_of(const char* text, std::uint64_t starts = 64,
                 Iteration iteration = {.method = Method::flow}) {
    return take_census(quick_engine(), problem_from(text),
                       {.iteration = std::move(iteration), .starts = starts}, {});
}

std::uint64_t count(const Census& census, Outcome outcome) {
    return census.tally.outcomes[static_cast<std::size_t>(outcome)];
}

bool is_close(double found, double wanted, double tolerance) {
    return std::abs(found - wanted) <= tolerance * std::max(std::abs(wanted), 1.0);
}

bool fits(const Census& census, const Attractor& found, const Json& wanted) {
    for (std::size_t i = 0; wanted.contains("x") && i < found.x.size(); ++i) {
        if (!is_close(found.x[i], wanted["x"][i], 1e-9)) return false;
    }
    return name_of(found.kind) == wanted["kind"].get<std::string>() &&
           is_close(found.period, wanted.value("period", 0.0), 1e-8) &&
           (!wanted.contains("lyapunov") || is_close(found.lyapunov, wanted["lyapunov"], 0.02)) &&
           is_close(census.share(found), wanted["share"], 0.01);
}

double between(std::mt19937& random, double low, double high) {
    return low + (high - low) * static_cast<double>(random() % 1000) / 1000;
}

/// The unknown x is `offset` plus `size` times u, and time runs at `pace`.
struct Units {
    double size;
    double offset;
    double pace;

    double x(double u) const { return offset + size * u; }
    /// For u from -2 to 2.
    std::string declarations() const {
        return fmt::format("var x in [{}, {}]\nparam s = {}, o = {}, w = {}\nlet u = (x - o)/s\n", x(-2),
                           x(2), size, offset, pace);
    }
};

constexpr Units all_units[] = {{1, 0, 1}, {1e-9, 0, 1e6}, {1e7, 0, 1e-8}, {1e-2, 101325, 1}};

std::string refusal_of(const char* text) {
    try {
        census_of(text);
    } catch (const InputError& error) {
        return error.what();
    }
    return "none";
}

}  // namespace

class AttractorsTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data() { add_backend_rows(); }
    void init() { skip_unless_backend_works(); }

    void the_cases_are_right() {
        const Json cases = Json::parse(read_file("tests/dynamics/cases/expected.json"));
        for (const auto& [name, expected] : cases.items()) {
            const Method method = expected["options"].empty()
                                      ? Method::automatic
                                      : named<Method>(expected["options"][1].get<std::string>());
            const Census census = take_census(engine(), problem_in("tests/dynamics/cases/" + name + ".eqs"),
                                              {.iteration = {method}, .starts = 8192}, {});
            QVERIFY2(census.attractors.size() == expected["attractors"].size(), name.c_str());
            for (const Json& wanted : expected["attractors"])
                QVERIFY2(
                    std::ranges::any_of(census.attractors,
                                        [&](const Attractor& found) { return fits(census, found, wanted); }),
                    name.c_str());
        }
    }

    void two_close_cycles_keep_their_own_basins() {
        const Census census = census_of(
            "var x, y in [-2, 2]\nlet q = hypot(x, y), f = -tanh(1e4*(q - 0.81)*(q - 0.811)*(q - 0.812))\n"
            "x' = f*x - y\ny' = f*y + x");
        QCOMPARE(census.attractors.size(), 2U);
        // The inner one draws the disc within 0.811, which is 13% of the box.
        QVERIFY(census.attractors[1].hits >= 4 && census.attractors[1].hits <= 12);
    }

    void a_cycle_has_its_period_range_and_multipliers() {
        // r' = r (1 - r^2) / 10, and the angle turns at 2.
        const Census census =
            census_of("var x, y in [-0.5, 0.5]\nlet g = (1 - x^2 - y^2)/10\nx' = g*x - 2*y\ny' = g*y + 2*x");
        QCOMPARE(census.attractors.size(), 1U);
        const Attractor& cycle = census.attractors[0];
        QVERIFY(cycle.kind == Kind::cycle && !cycle.is_in_box && cycle.hits == 64 && cycle.lyapunov == 0);
        QVERIFY(is_close(cycle.period, pi, 1e-9) && is_close(cycle.range[0].low, -1, 1e-7) &&
                is_close(cycle.range[1].high, 1, 1e-7));
        QVERIFY(cycle.multipliers.size() == 2 && cycle.multipliers[0] == 1.0);
        QVERIFY(is_close(cycle.multipliers[1].real(), std::exp(-pi / 5), 1e-5));
    }

    void an_unstable_cycle_parts_a_point_from_a_cycle() {
        const Census census = census_of(
            "var x, y in [-2, 2]\nlet s = x^2 + y^2\nlet g = -(s - 1)*(s - 2)/4\nx' = g*x - y\ny' = g*y + x",
            4096);
        QCOMPARE(census.attractors.size(), 2U);
        QVERIFY(census.attractors[0].status == Status::certified && census.attractors[1].kind == Kind::cycle);
        QVERIFY(is_close(census.share(census.attractors[0]), pi / 16, 0.005));
        QCOMPARE(count(census, Outcome::root), 4096U);
    }

    void periods_are_the_least() {
        const Census doubled = census_of(
            "var x, y in [-4, 4]\nvar z in [0, 1]\nx' = -y - z\ny' = x + 0.2*y\nz' = 0.2 + z*(x - 3.5)", 16);
        QVERIFY(doubled.attractors.size() == 1 && is_close(doubled.attractors[0].period, 11.545, 1e-3));
        const Census forced = census_of("time t period 4*pi\nvar x in [-1, 1]\nx' = cos(t) - x");
        QVERIFY(forced.attractors.size() == 1 && is_close(forced.attractors[0].period, 2 * pi, 1e-12));
        QVERIFY(is_close(forced.attractors[0].x[0], 0.5, 1e-8) &&
                is_close(forced.attractors[0].lyapunov, -1, 1e-3));
        const Census window = census_of("var x in [0, 1]\nnext x = 3.835*x*(1 - x)");
        QVERIFY(window.attractors.size() == 1 && window.attractors[0].period == 3 &&
                window.attractors[0].hits == 64);
        const Census alternating = census_of("var x in [0, 1]\nnext x = 2.99*x*(1 - x)");
        QVERIFY(alternating.attractors.size() == 1 && alternating.attractors[0].kind == Kind::point);
        QVERIFY(is_close(alternating.attractors[0].multipliers.at(0).real(), -0.99, 1e-7));
    }

    void an_angle_may_go_round() {
        const Census census = census_of("var a in [-pi, pi] periodic\na' = 2 - sin(a)");
        QVERIFY(census.attractors.size() == 1 && census.attractors[0].hits == 64);
        QVERIFY(is_close(census.attractors[0].period, 2 * pi / std::sqrt(3), 1e-9));
    }

    void an_even_rotation_is_a_cycle() {
        const Census census =
            census_of("var r in [0.1, 2]\nvar a in [0, 2*pi] periodic\nr' = r*(1 - r)\na' = 2");
        QVERIFY(census.attractors.size() == 1 && census.attractors[0].hits == 64 &&
                is_close(census.attractors[0].period, pi, 1e-9));
    }

    void a_torus_and_a_chaotic_map_have_their_exponents() {
        const Census logistic = census_of("var x in [0, 1]\nnext x = 3.9*x*(1 - x)");
        QVERIFY(logistic.attractors.size() == 1 && is_close(logistic.attractors[0].lyapunov, 0.495, 0.01));
        const Census torus = census_of(
            "time t period 2*pi/sqrt(7)\nvar x, x' in [-2, 2]\nx'' = (1 - x^2)*x' - x + 0.3*cos(sqrt(7)*t)",
            8);
        QVERIFY(torus.attractors.size() == 1 && torus.attractors[0].kind == Kind::other &&
                std::abs(torus.attractors[0].lyapunov) < 0.005);
    }

    void conservative_systems_have_none() {
        for (const char* text :
             {"var x, x' in [-2, 2]\nx'' = -x - x^3", "var x, y in [0.5, 2]\nx' = x - x*y\ny' = x*y - y",
              "var x, y, z in [-1, 1]\nx' = y\ny' = -x\nz' = -z",
              "var x, y, x', y' in [-0.25, 0.25]\nx'' = -x - 2*x*y\ny'' = -y - x^2 + y^2",
              "var a, p in [0, 2*pi] periodic\nnext p = p + 1.5*sin(a)\nnext a = a + p + 1.5*sin(a)"}) {
            const Census census = census_of(text, 8);
            QVERIFY2(census.attractors.empty() && count(census, Outcome::limit) > 4, text);
        }
    }

    void a_slow_transient_is_none() {
        // The ghost of a cycle holds the starts for a hundred turns.
        const Census ghost = census_of(
            "var x, y in [-2, 2]\nlet s = x^2 + y^2\nlet g = -(s - 1)^2 - 1e-5\nx' = g*x - y\ny' = g*y + x",
            16);
        QVERIFY(ghost.attractors.size() == 1 && ghost.attractors[0].kind == Kind::point &&
                ghost.attractors[0].hits == 16);
        const Census chaos = census_of(
            "var x, y in [-20, 20]\nvar z in [0, 40]\nx' = 10*(y - x)\ny' = x*(21 - z) - y\nz' = x*y - 8/3*z",
            32);
        QVERIFY(chaos.attractors.size() == 2 && chaos.attractors[1].kind == Kind::point &&
                count(chaos, Outcome::root) == 32);
    }

    void starts_that_reach_none_are_counted_apart() {
        const Census escape = census_of("var x in [-2, 2]\nx' = x^2 - 1", 256);
        QVERIFY(escape.attractors.size() == 1 && escape.attractors[0].hits == 192 &&
                count(escape, Outcome::diverged) == 64);
        const Census edge = census_of("var x in [0, 4]\nx' = (sqrt(x) - 1)*(3 - x)", 256);
        QVERIFY(edge.attractors.size() == 1 && edge.attractors[0].hits == 192 &&
                count(edge, Outcome::domain) == 64);
        const Census brief =
            census_of("var x in [10, 20]\nx' = -x", 64, {.method = Method::flow, .until = 1});
        QVERIFY(brief.attractors.empty() && count(brief, Outcome::limit) == 64);
        const Census family = census_of("var a, b in [0, 1]\na' = b - 2*a\nb' = 2*a - b");
        // Rounding keeps a few drifting along their line of steady states.
        QVERIFY(family.attractors.empty() && family.has_families && count(family, Outcome::stalled) > 32);
        QCOMPARE(count(family, Outcome::stalled) + count(family, Outcome::limit), 64U);
    }

    void a_start_on_a_saddles_curve_belongs_to_neither_basin() {
        AttractorTable table(problem_from("var x, y in [-2, 2]\nx' = x - x^3\ny' = -y"),
                             {.method = Method::flow});
        const Starts line{
            .kind = Starts::Kind::plane, .box = {{-1.5, 1.5}, {1, 1}}, .width = 3, .height = 1, .x_axis = 0};
        const Tally tally = sweep(quick_engine(), table, {.starts = line, .range = {0, 3}});
        QVERIFY(table.size() == 2 && table[0].hits == 1 && table[1].hits == 1 && tally.starts == 3);
    }

    void totals_and_algebraic_equations_hold() {
        const Census sirs = census_of(
            "var s, i, r in [0, 1]\ns' = r/2 - 4*s*i\ni' = 4*s*i - i\nr' = i - r/2\ns + i + r = 1", 256);
        QVERIFY(sirs.attractors.size() == 1 && is_close(sirs.attractors[0].x[1], 0.25, 1e-12) &&
                sirs.share(sirs.attractors[0]) == 1);
        QVERIFY(sirs.starts() > 100 && sirs.starts() < 156);
        const Census cycle =
            census_of("var x, y in [-3, 3]\nvar f in [-9, 9]\nx' = y\ny' = f - x\nf = (1 - x^2)*y", 16);
        QVERIFY(cycle.attractors.size() == 1 &&
                is_close(cycle.attractors[0].period, 6.663286859323094, 1e-8));
        QCOMPARE(cycle.attractors[0].multipliers.size(), 2U);
    }

    void a_pulse_is_followed_to_its_end() {
        const char* const text = "time t\nvar x in [-1.5, -0.5]\nx' = x - x^3 + 2*exp(-(t - 30)^2)";
        const Census census = census_of(text, 16, {.method = Method::flow, .until = 60});
        QVERIFY(census.attractors.size() == 2 && census.attractors[0].hits == 0 &&
                census.attractors[1].hits == 16);
    }

    void what_cannot_be_followed_is_refused_by_name() {
        const std::pair<const char*, const char*> refused[] = {
            {"x^2 = 2", "no rate"},
            {"x' = y", "1 equation for 2 unknowns"},
            {"var x, v, f in [-1, 1]\nx' = v\nv' = f\nx = 1/2", "line 4 cannot be solved for f"},
            {"time t\nx' = cos(t) - x", "Give a forcing its period"},
            {"time t period 6\nx' = cos(t) - x", "do not repeat after the period in line 1"},
            {"var a, b in [0, 9]\na' = b - 2*a\nb' = 2*a - b\nb = 1", "does not stay true along the flow"},
            {"var a, b in [0, 9]\na' = b - 2*a\nb' = 2*a - b\na = 1", "does not stay true along the flow"}};
        for (const auto& [text, cause] : refused)
            QVERIFY2(refusal_of(text).find(cause) != std::string::npos, refusal_of(text).c_str());
    }

    void a_switch_has_its_shares_in_any_units() {
        std::mt19937 random(1);
        for (const Units& units : all_units) {
            const double split = between(random, -0.7, 0.7);
            const std::string text =
                units.declarations() + fmt::format("x' = w*s*(1 - u^2)*(u - ({}))", split);
            const Census census = census_of(text.c_str(), 256);
            QVERIFY2(census.attractors.size() == 2 && count(census, Outcome::root) == 256 &&
                         is_close(census.share(census.attractors[0]), (2 + split) / 4, 0.01),
                     text.c_str());
        }
        // This range is ten decades too wide.
        const Census tiny = census_of("var x in [-10, 10]\nlet u = 1e9*x\nx' = 1e-9*(2*tanh(u) - u)");
        QVERIFY(tiny.attractors.size() == 2 && tiny.attractors[0].hits == 32 &&
                tiny.attractors[1].hits == 32);
    }

    void close_cycles_are_told_apart_in_any_units() {
        std::mt19937 random(2);
        for (const Units& units : all_units) {
            const double middle = between(random, 0.9, 1.5);
            const double gap = std::pow(10, -between(random, 2, 3));
            const std::string text =
                units.declarations() +
                fmt::format(
                    "var y in [-2, 2]\nlet d = (hypot(u, y) - {})/{}, g = {}*tanh(d - d^3)/4\n"
                    "x' = w*s*(g*u + y)\ny' = w*(g*y - u)",
                    middle, gap, std::sqrt(gap));
            const Census census = census_of(text.c_str(), 16);
            QVERIFY2(census.attractors.size() == 2, text.c_str());
            for (double side = 1; const Attractor& cycle : census.attractors) {
                QVERIFY2(is_close(cycle.range[1].high, middle + side * gap, 1e-5) &&
                             is_close(cycle.period * units.pace, 2 * pi, 1e-6),
                         text.c_str());
                side = -side;
            }
        }
    }

    void no_pulse_is_stepped_over_in_any_units() {
        std::mt19937 random(3);
        const char* const pulses[] = {
            "abs(mod(w*t, 1) - 0.4) < d/2 ? 1/d : 0", "cos(2*pi*w*t) > cos(pi*d) ? 1/d : 0",
            "exp(-((mod(w*t, 1) - 0.7)/d)^2)/(d*sqrt(pi))", "max(0, 1 - abs(mod(w*t, 1) - 0.2)/d)/d"};
        for (std::size_t k = 0; k < std::size(pulses); ++k) {
            const Units& units = all_units[k];
            const double decay = between(random, 0.5, 2);
            const std::string text =
                units.declarations() + fmt::format("time t period 1/w\nparam d = {}\nx' = w*s*(({}) - {}*u)",
                                                   std::pow(10, -between(random, 3.5, 5)), pulses[k], decay);
            const Census census = census_of(text.c_str(), 8);
            QVERIFY2(census.attractors.size() == 1 && census.attractors[0].hits == 8, text.c_str());
            const Attractor& cycle = census.attractors[0];
            QVERIFY2(
                is_close((cycle.range[0].high - units.offset) / units.size, -1 / std::expm1(-decay), 2e-3) &&
                    is_close(cycle.lyapunov / units.pace, -decay, 1e-3),
                text.c_str());
        }
    }

    void compiled_kernels_locate_switches_and_apply_conditions() {
        const Problem problem = problem_from(
            "var x in [-2, 2]\ntime t period 9\nx < 0.5\nx' = x - x^3 + (abs(mod(t, 9) - 8) < 0.001 ? 1000 : "
            "0)");
        const Census census = take_census(engine(), problem, {.iteration = {Method::flow}, .starts = 64}, {});
        QVERIFY(census.attractors.size() == 1 && census.attractors[0].hits == 40 && census.starts() == 40 &&
                !census.attractors[0].is_in_box);
    }

    void conditions_choose_the_starts() {
        for (const char* text :
             {"var x in [-2, 2]\nx > 0\nx' = x - x^3", "var x in [-2, 2]\nx > 0\nnext x = 2*tanh(x)"}) {
            const Census census = census_of(text);
            QVERIFY2(census.attractors.size() == 1 && census.starts() == 32 &&
                         census.share(census.attractors[0]) == 1,
                     text);
        }
    }

    void a_strongly_damped_cycle_has_its_exponent() {
        for (const double decay : {3.0, 40.0, 1e5}) {
            const std::string text = fmt::format(
                "var x, y in [-1, 1]\ntime t period 2*pi\nx' = sin(t) + y - {0}*(1 + cos(t)/2)*x\ny' = "
                "-2*{0}*y",
                decay);
            const Census census = census_of(text.c_str(), 4);
            QVERIFY2(census.attractors.size() == 1 && is_close(census.attractors[0].lyapunov, -decay, 0.01),
                     text.c_str());
        }
    }

    void a_population_comes_back_from_next_to_nothing() {
        const Census census = census_of(
            "var N, P in [0, 18]\nN' = 0.8*N*(1 - N/15) - 2.5*N*P/(N + 1)\nP' = 1.25*N*P/(N + 1) - 0.4*P", 8);
        QVERIFY(census.attractors.size() == 1 && census.attractors[0].hits == 8 &&
                is_close(census.attractors[0].period, 83.58265994621195, 1e-7));
    }

    void a_trace_keeps_its_digits_at_any_size() {
        for (const double size : {1e-15, 1e-9, 1.0, 1e6}) {
            const Trajectory found =
                trace_orbit(problem_from("x' = v\nv' = -x"), {.method = Method::flow, .until = 20},
                            std::vector{size, 0.0});
            QVERIFY(is_close(found.path.back()[0] / size, std::cos(20), 1e-7));
        }
    }

    void a_long_period_is_found() {
        for (const auto& [rate, period] : {std::pair("3.5699", 128), {"3.569944", 512}}) {
            const Census census =
                census_of(fmt::format("var x in [0, 1]\nnext x = {}*x*(1 - x)", rate).c_str(), 8);
            QVERIFY2(census.attractors.size() == 1 && census.attractors[0].period == period, rate);
        }
    }

    void the_ghost_of_a_cycle_is_no_attractor() {
        const Census census = census_of(
            "var x, y in [0.8, 1.5]\nvar z in [-1, 1]\nlet g = -0.01*((x^2 + y^2 - 1)^2 + 1e-6)\nx' = g*x - "
            "y\ny' = g*y + x\nz' = x - z",
            1);
        QVERIFY(census.attractors.empty() && count(census, Outcome::limit) == 1);
    }

    void a_jump_attracts_only_if_both_sides_run_into_it() {
        const auto attractors_of = [](const char* text) {
            const Problem problem = problem_from(text);
            const Root origin{.x = {0}};
            StabilityAnalyser analyse(problem);
            if (analyse(origin.x, {}, Status::certified) || analyse.reason() != NoStability::jump)
                return std::size_t{0};
            return take_census(quick_engine(), problem, {.iteration = {Method::flow}, .starts = 16},
                               {&origin, 1})
                .attractors.size();
        };
        QCOMPARE(attractors_of("var x in [-2, 2]\nx' = sign(x) - x"), 2U);
        QCOMPARE(attractors_of("var x in [-2, 2]\nx' = -sign(x) - x"), 1U);
    }

    void results_do_not_depend_on_threads() {
        const Problem problem = problem_in("tests/dynamics/cases/forced-spring.eqs");
        std::vector<std::vector<std::uint64_t>> hits;
        for (const int threads : {1, 3}) {
            const auto own = open_engine({.backend = current_backend(), .threads = threads});
            hits.emplace_back();
            for (const Attractor& found :
                 take_census(*own, problem, {.iteration = {Method::flow}, .starts = 5000}, {}).attractors)
                hits.back().push_back(found.hits);
        }
        QVERIFY(hits[0].size() == 2 && hits[0] == hits[1]);
    }
};

QTEST_GUILESS_MAIN(AttractorsTest)
#include "attractors_test.moc"
