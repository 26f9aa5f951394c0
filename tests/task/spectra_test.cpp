// Stability where the Jacobian is far from normal. The spectra have closed forms, and each unknown has its
// own random unit.

#include <QTest>
#include <numbers>

#include "support/requests.hpp"

using namespace rootsweep;
using namespace rootsweep::testing;

namespace {

using Values = std::vector<double>;
constexpr double pi = std::numbers::pi;

/// The unknowns u[k] in units s[k] that differ by up to twelve decades. v[k] is the plain value, and T a
/// rate.
std::string unknowns_in_units(int n, Random& random) {
    return fmt::format(
        "let n = {}, T = {}\nvar u[1..n] = 0 in [-1, 1]\nfor k in 1..n: let s[k] = 10^({}*sin({}*k^2))\n"
        "for k in 1..n: let v[k] = u[k]/s[k]\n",
        n, unit(random, 3), 6 * random.below(2), 1 + random.share());
}

/// Of the tridiagonal Toeplitz matrix with these neighbours of a zero diagonal, for the k-th mode.
double tube_value(double behind, double ahead, int k, int n) {
    return 2 * std::sqrt(behind * ahead) * std::cos(k * pi / (n + 1));
}

/// At the origin, in units of the rate T, which the text shows.
std::optional<Spectrum> spectrum_of(const std::string& text) {
    const Problem problem = problem_from(text);
    std::optional<Spectrum> spectrum = StabilityAnalyser(problem)(
        Values(problem.unknown_count()), problem.parameter_values(), Status::certified);
    const double rate = std::stod(text.substr(text.find("T = ") + 4));
    for (std::size_t k = 0; spectrum && k < spectrum->eigenvalues.size(); ++k)
        spectrum->eigenvalues[k] /= rate;
    return spectrum;
}

}  // namespace

/// The count of those that grow, and the real part of the first.
#define VERIFY_SPECTRUM(text, count, first)                                                      \
    do {                                                                                         \
        const std::optional<Spectrum> spectrum = spectrum_of(text);                              \
        QVERIFY2(spectrum, (text).c_str());                                                      \
        VERIFY_NEAR((Values{1.0 * spectrum->unstable_count(), spectrum->eigenvalues[0].real()}), \
                    (Values{1.0 * (count), first}), 1e-7, text);                                 \
    } while (false)

class SpectraTest : public QObject {
    Q_OBJECT

private slots:
    void fast_advection_with_diffusion() {
        Random random(1);
        for (const int n : {30, 100, 300, 1500}) {
            for (const int growing : {0, 3}) {
                const double behind = 1 + random.share();
                const double ahead = std::pow(10.0, -0.5 - 2 * random.share());
                const double decay =
                    (tube_value(behind, ahead, growing, n) + tube_value(behind, ahead, growing + 1, n)) / 2;
                const std::string text = fmt::format(
                    "{}let v[0] = 0, v[n + 1] = 0\nfor k in 1..n: u[k]' = T*s[k]*({}*v[k-1] - {}*v[k] + "
                    "{}*v[k+1])",
                    unknowns_in_units(n, random), behind, decay, ahead);
                VERIFY_SPECTRUM(text, growing, tube_value(behind, ahead, 1, n) - decay);
            }
        }
    }

    // Central differences on a coarse grid put all eigenvalues on one upright line.
    void advection_that_the_grid_does_not_resolve() {
        Random random(2);
        for (const int n : {60, 400}) {
            const std::string text = unknowns_in_units(n, random) +
                                     "let v[0] = 0, v[n + 1] = 0\nfor k in 1..n: u[k]' = T*s[k]*(3*v[k-1] - "
                                     "0.5*v[k] - 0.2*v[k+1])";
            VERIFY_SPECTRUM(text, 0, -0.5);
        }
    }

    void advection_across_a_plane() {
        Random random(3);
        for (const auto& [rows, columns] : {std::pair(4, 30), std::pair(25, 50)}) {
            const double ahead = 0.01 + 0.05 * random.share();
            const double first = tube_value(2, ahead, 1, columns) + tube_value(0.1, 3, 1, rows);
            const double decay =
                first - (tube_value(2, ahead, 1, columns) - tube_value(2, ahead, 2, columns)) / 2;
            const std::string text = fmt::format(
                "{}let m = {}\nfor k in 1..n: u[k]' = T*s[k]*((mod(k, m) != 1 ? 2*v[k-1] : 0) + (mod(k, m) "
                "!= 0 ? {}*v[k+1] : 0)"
                " + (k > m ? 0.1*v[k-m] : 0) + (k <= n - m ? 3*v[k+m] : 0) - {}*v[k])",
                unknowns_in_units(rows * columns, random), columns, ahead, decay);
            VERIFY_SPECTRUM(text, 1, first - decay);
        }
    }

    // The fluxes are unknowns of their own, and their equations come in the other order.
    void advection_with_algebraic_equations() {
        Random random(4);
        for (const int n : {60, 1200}) {
            const std::string text = fmt::format(
                "{}var f[0..n] = 0 in [-1, 1]\nlet v[0] = 0, v[n + 1] = 0\nfor k in 1..n: u[k]' = "
                "T*s[k]*(f[k-1] - f[k] + v[k])\n"
                "for k in 0..n: {}*(f[n-k] - 2*v[n-k] + 0.1*v[n-k+1]) = 0",
                unknowns_in_units(n, random), unit(random, 5));
            VERIFY_SPECTRUM(text, 0, tube_value(2, 0.1, 1, n) - 1.1);
        }
    }

    // The eigenvalues lie on a circle around -1, whose radius is the geometric mean of the gains.
    void a_cascade_that_is_closed_in_a_loop() {
        Random random(5);
        for (const int n : {20, 100, 400}) {
            for (const bool grows : {false, true}) {
                const double radius = grows ? 1 / std::cos(2 * pi / n) : 0.9;
                const double gain = radius * std::pow(10.0, (30 + 20 * random.share()) / n);
                const std::string text =
                    fmt::format("{}let v[0] = -{}*v[n]\nfor k in 1..n: u[k]' = T*s[k]*({}*v[k-1] - v[k])",
                                unknowns_in_units(n, random), std::pow(radius / gain, n), gain);
                VERIFY_SPECTRUM(text, grows ? 2 : 0, radius * std::cos(pi / n) - 1);
            }
        }
    }

    // An oscillator at each place is carried along, so a Hopf point is where it outgrows a mode's decay.
    void hopf_points_in_a_fast_stream() {
        Random random(6);
        for (const int n : {24, 150}) {
            const double first = -tube_value(3, 0.02, 1, n);
            const double second = -tube_value(3, 0.02, 2, n);
            const std::string text = fmt::format(
                "param a = {1} in [{1}, {2}]\n{0}var w[1..n] = 0 in [-1, 1]\nlet v[0] = 0, v[n + 1] = 0, "
                "w[0] = 0, w[n + 1] = 0\n"
                "for k in 1..n: u[k]' = T*s[k]*(3*v[k-1] + 0.02*v[k+1] + a*v[k] - 4*w[k] - v[k]^3)\n"
                "for k in 1..n: w[k]' = T*(3*w[k-1] + 0.02*w[k+1] + a*w[k] + v[k])",
                unknowns_in_units(n, random), first - 0.1, (first + second) / 2);
            const Diagram diagram = answer<DiagramReport>(DiagramRequest{"a", 3, true}, text)->diagram;
            VERIFY_NEAR(values_of(diagram, EventType::hopf), Values{first}, 1e-8, text);
            QCOMPARE(diagram.events.size(), std::size_t{1});
            QVERIFY2(diagram.events.front().lyapunov_coefficient.value_or(0) < 0, text.c_str());
        }
    }

    // A reflection hides a cascade, whose eigenvalues are all a. Rounding the entries scatters them on a
    // circle, and no units help.
    void signs_that_rounding_hides_are_left_blank() {
        Random random(7);
        for (const int n : {24, 140}) {
            const auto text = [n, unknowns = unknowns_in_units(n, random)](double a) {
                return fmt::format(
                    "param a = {} in [-3, -0.1]\n{}let p = 2/n*sum(k in 1..n, v[k]), y[0] = 0\nfor k in "
                    "1..n: let y[k] = v[k] - p\n"
                    "for k in 1..n: let g[k] = 1.5*y[k-1] + a*y[k]\nlet q = 2/n*sum(k in 1..n, g[k])\n"
                    "for k in 1..n: u[k]' = T*s[k]*(g[k] - q)",
                    a, unknowns);
            };
            QVERIFY(!spectrum_of(text(-0.2)));
            QCOMPARE(stability_of(spectrum_of(text(-3))), Stability::stable);
            if (n > 100) continue;
            const Diagram diagram = answer<DiagramReport>(DiagramRequest{"a", 9, true}, text(-3))->diagram;
            QVERIFY(values_of(diagram, EventType::hopf).empty());
            QCOMPARE(diagram.points.back().roots.front().no_stability, NoStability::no_eigenvalues);
        }
    }

    // The closed ends conserve a sum, so one eigenvalue is zero.
    void a_stream_in_a_closed_tube_is_marginal() {
        Random random(8);
        for (const int n : {50, 1200}) {
            const std::string text = unknowns_in_units(n, random) +
                                     "for k in 1..n-1: let f[k] = 2*v[k] - v[k+1]\nlet f[0] = 0, f[n] = 0\n"
                                     "for k in 1..n: u[k]' = T*s[k]*(f[k-1] - f[k])";
            QCOMPARE(stability_of(spectrum_of(text)), Stability::marginal);
        }
    }

    // Their first-order errors are infinite, which must not hide their signs.
    void repeated_eigenvalues_keep_their_signs() {
        const std::pair<const char*, Stability> rows[] = {{"z' = -x - 3*y - 3*z", Stability::stable},
                                                          {"z' = x - 3*y + 3*z", Stability::unstable},
                                                          {"z' = -y - 2*z", Stability::marginal},
                                                          {"z' = -z", Stability::marginal}};
        for (const auto& [line, wanted] : rows)
            QCOMPARE(stability_of(spectrum_of(fmt::format("let T = 1\nx' = y\ny' = z\n{}", line))), wanted);
    }
};

QTEST_GUILESS_MAIN(SpectraTest)
#include "spectra_test.moc"
