// The integrators' orders, and trajectories against closed forms, on the host and in each back end's kernels.

#include <QTest>

#include <cmath>
#include <numbers>

#include "dynamics/integrator.hpp"
#include "dynamics/trajectory.hpp"
#include "support/backends.hpp"
#include "support/kernel_orbits.hpp"
#include "support/problems.hpp"

using namespace rootsweep;
using namespace rootsweep::testing;

namespace {

/// Each is solved by x = `exact(t)` in its first unknown.
struct Solved {
    const char* name;
    const char* text;
    std::vector<double> start;
    double (*exact)(double);
};

const Solved solved[] = {
    {"logistic",
     "var x in [0, 2]\nx' = x*(1 - x)",
     {0.1},
     [](double t) { return 1 / (1 + 9 * std::exp(-t)); }},
    {"second order",
     "var x, x' in [-2, 2]\n2x''/8 + x = 0",
     {1, 0},
     [](double t) { return std::cos(2 * t); }},
    {"time", "time t\nvar x in [0, 4]\nx' = x*cos(t)", {1}, [](double t) { return std::exp(std::sin(t)); }},
    {"kepler",
     "var x, y, x', y' in [-2, 2]\nlet r3 = (x^2 + y^2)^(3/2)\nx'' = -x/r3\ny'' = -y/r3",
     {1, 0, 0, 1},
     [](double t) { return std::cos(t); }},
    {"algebraic",
     "var x, y in [0, 2]\nx' = -y^2\ny^3 + y = x^3 + x",
     {1, 1},
     [](double t) { return 1 / (1 + t); }},
    {"total",
     "var a, b in [0, 1]\na' = b - 2*a\nb' = 2*a - b\na + b = 1",
     {1, 0},
     [](double t) { return (1 + 2 * std::exp(-3 * t)) / 3; }},
    {"a long sum",
     "var x[1..5] in [0, 2]\nfor k in 1..5: x[k]' = -sum(j in 1..5, (j + k)*x[j])/(15 + 5*k)",
     {1, 1, 1, 1, 1},
     [](double t) { return std::exp(-t); }},
    {"stiff",
     "time t\nvar x in [-2, 2]\nx' = -1e7*(x - cos(t)) - sin(t)",
     {1},
     [](double t) { return std::cos(t); }},
};

double error_in_steps(const Solved& system, bool is_stiff, int steps) {
    constexpr double end = 1.5;
    const DynamicalSystem dynamics(problem_from(system.text), {.method = Method::flow});
    Integrator integrator(dynamics, 1e-6);
    integrator.fix_stiffness(is_stiff);
    State x = dynamics.state_at(system.start);
    for (int step = 0; step < steps; ++step) x = integrator.step_from(x, end / steps);
    return std::abs(x.front() - system.exact(end));
}

}  // namespace

class IntegratorsTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data() { add_backend_rows(); }
    void init() { skip_unless_backend_works(); }

    void halving_the_step_shows_the_order() {
        for (const Solved& system : std::span(solved).first(5)) {
            for (const bool is_stiff : {false, true}) {
                if (!is_stiff && system.name == std::string("algebraic")) continue;
                const double order =
                    std::log2(error_in_steps(system, is_stiff, 32) / error_in_steps(system, is_stiff, 64));
                const double wanted = is_stiff ? 4 : 5;
                QVERIFY2(order > wanted - 0.35 && order < wanted + 1.3,
                         qPrintable(QString("%1: order %2").arg(system.name).arg(order)));
            }
        }
    }

    void a_trace_follows_the_closed_form() {
        for (const Solved& system : solved) {
            const Trajectory found =
                trace_orbit(problem_from(system.text), {.method = Method::flow, .until = 7}, system.start);
            QCOMPARE(found.times.back(), 7.0);
            QVERIFY2(found.times.size() < 20'000, system.name);
            for (std::size_t point = 0; point < found.times.size(); ++point)
                QVERIFY2(std::abs(found.path[point][0] - system.exact(found.times[point])) < 2e-7,
                         system.name);
        }
    }

    void the_error_follows_the_tolerance() {
        const Solved& system = solved[3];
        for (const double tolerance : {1e-4, 1e-7, 1e-10}) {
            const Trajectory found =
                trace_orbit(problem_from(system.text),
                            {.method = Method::flow, .tolerance = tolerance, .until = 3}, system.start);
            const double error = std::abs(found.path.back()[0] - system.exact(3));
            QVERIFY(error < 100 * tolerance && error > tolerance / 1000);
        }
    }

    void kernels_follow_the_closed_form() {
        const std::unique_ptr<Engine> builtin = open_builtin_engine();
        for (const auto& [position, is_stiff] :
             {std::pair(2, false), {3, false}, {3, true}, {4, true}, {6, true}}) {
            const Solved& system = solved[position];
            for (Engine* const one : {&engine(), builtin.get()}) {
                const std::vector<double> end =
                    ends_in_kernel(*one, problem_from(system.text), system.start, 3, is_stiff);
                QVERIFY2(std::abs(end.at(0) - system.exact(3)) < 2e-7, system.name);
            }
        }
    }

    void a_large_system_decays_at_the_rate_of_its_mode() {
        constexpr int n = 40;
        const Problem heat = problem_from(
            "var u[1..40] in [-1, 1]\nlet u[0] = 0, u[41] = 0\nfor k in 1..40: u[k]' = 100*(u[k-1] - 2*u[k] "
            "+ u[k+1])");
        const double angle = std::numbers::pi / (n + 1);
        std::vector<double> mode;
        for (int k = 1; k <= n; ++k) mode.push_back(std::sin(k * angle));
        const std::vector<double> end = ends_in_kernel(engine(), heat, mode, 2, true);
        for (int k = 0; k < n; ++k)
            QVERIFY(std::abs(end.at(k) - mode[k] * std::exp(-400 * (1 - std::cos(angle)))) < 1e-7);
    }
};

QTEST_GUILESS_MAIN(IntegratorsTest)
#include "integrators_test.moc"
