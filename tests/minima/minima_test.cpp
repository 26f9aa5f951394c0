#include <fmt/format.h>
#include <cmath>
#include <numbers>
#include <numeric>
#include <random>

#include "base/file.hpp"
#include "formats/json.hpp"
#include "minima/judge.hpp"
#include "minima/minimum_table.hpp"
#include "minima/strict_minimum.hpp"
#include "model/data.hpp"
#include "search/random.hpp"
#include "support/backends.hpp"
#include "support/problems.hpp"
#include "sweep/mixed.hpp"
#include "task/data.hpp"
#include "task/fits.hpp"
#include "task/request.hpp"

using namespace rootsweep;
using namespace rootsweep::testing;

namespace {

using Values = std::vector<double>;

Summary summary_of(const Problem& problem, const std::function<Engine&()>& open = engine) {
    return static_cast<const SolveReport&>(*run(SolveRequest(), {open, problem, {.time_limit = 600}}))
        .summary;
}

/// Most tests are of the host's work, and the built-in kernel spares them a compile each.
Engine& builtin() {
    static const std::unique_ptr<Engine> engine = open_builtin_engine();
    return *engine;
}

Summary quickly(const Problem& problem, const Options& options = {.starts = 200}) {
    return static_cast<const SolveReport&>(
               *run(SolveRequest(), {current_backend() == Backend::cpu ? builtin : engine, problem, options}))
        .summary;
}

Problem fit_of(const std::string& text, const std::string& table) {
    return with_tables(problem_from(text), {.carried = {{"t", std::make_shared<const std::string>(table)}}});
}

bool is_near(const Values& found, const Values& wanted, double tolerance = 1e-12) {
    return std::ranges::equal(found, wanted,
                              [=](double a, double b) { return std::abs(a - b) <= tolerance * std::abs(b); });
}

#define VERIFY_NEAR(found, ...) QVERIFY2(is_near(found, __VA_ARGS__), one_line(Json(Values(found))).c_str())

constexpr auto line_table = "x,y\n0,1\n1,3\n2,4\n3,8\n4,9\n";

/// With no starts but a few long ones, so that the proof has to find what they miss.
Summary proved(const Problem& problem) {
    return quickly(problem, {.starts = 0, .time_limit = 600, .prove = true});
}

Summary proved(const std::string& text) {
    return proved(problem_from(text));
}

/// Draws problems whose answers are known, in units and with offsets of its own.
class Generator : public Random {
public:
    using Random::Random;

    /// With three decimals, so that a text says it exactly.
    double between(double low, double high) {
        return std::round(std::lerp(low, high, share()) * 1000) / 1000;
    }
    template <class T>
    T one_of(std::initializer_list<T> choices) {
        return choices.begin()[below(choices.size())];
    }
    double normal() {
        return std::sqrt(-2 * std::log(1 - share())) * std::cos(2 * std::numbers::pi * share());
    }

    /// Declares the unknown `name_`, of which `name` is the part that runs from -reach to reach.
    std::string declare(const std::string& name, double reach) {
        const double unit = one_of({1.0, 1.0, 1e-6, 1e4});
        const double centre = unit * one_of({0.0, 0.0, 300.0});
        return fmt::format(
            "var {0}_ in [{1} - {3}*{2}, {1} + {3}*{2}]\nlet {0} = ({0}_ - {1})/{2}\nshow {0}_shown = {0}\n",
            name, centre, unit, reach);
    }
};

/// Whether the text has one minimum, whose `show` values are these.
bool has_only(const Summary& found, const Values& place, double tolerance) {
    return found.minima.size() == 1 &&
           std::ranges::equal(found.minima[0].shown, place,
                              [=](double a, double b) { return std::abs(a - b) <= tolerance; });
}

Problem with_columns(const std::string& text, const Values& t, const Values& y, std::size_t fits = 0) {
    const NamedArray arrays[] = {{"t", t.data(), false, 0, t.size()}, {"y", y.data(), false, fits, t.size()}};
    return with_arrays(problem_from("data t, y; " + text), arrays);
}

struct ManyFits {
    Values x;
    Values errors;
    FitCounts counts;

    explicit ManyFits(const Problem& problem) : x(problem.data()->fits * problem.unknown_count()), errors(x) {
        const FitArrays results{.x = x.data(), .errors = errors.data()};
        const auto report =
            run(SolveRequest(),
                {current_backend() == Backend::cpu ? builtin : engine, problem, {}, {.fits = &results}});
        counts = static_cast<const FitsReport&>(*report).counts;
    }
};

}  // namespace

class MinimaTest : public QObject {
    Q_OBJECT

private slots:
    void the_built_in_descent_counts_each_whole_row_once() {
        for (int rows = 2; rows <= 35; ++rows) {
            std::string table = "x,y\n";
            double products = 0;
            double squares = 0;
            for (int x = 1; x <= rows; ++x) {
                const bool is_missing = x % 7 == 3;
                table += fmt::format("{},{}\n", x, is_missing ? "" : std::to_string(x * x));
                products += is_missing ? 0 : x * x * x;
                squares += is_missing ? 0 : x * x;
            }
            const Problem problem = fit_of("data x, y from \"t\"\nvar a in [0, 50]\nfit y = a*x", table);
            const Values start{40};
            Job job = descent_job(problem, {});
            job.starts = Starts::listed(start);
            VERIFY_NEAR(run_to_ends(builtin(), problem, job, {0, 1}).endpoints, {products / squares});
        }
    }

    void equations_that_cannot_all_hold_have_the_minima_of_their_fit() {
        const std::string box = "var a, b in [0.1, 9]; ";
        const Summary equations = quickly(Problem(read_system(box + "a*b = 1; 2*a*b = 3; 3*a*b = 2")));
        const Summary fit = quickly(Problem(read_system(box + "fit a*b = 1; fit 2*a*b = 3; fit 3*a*b = 2")));
        for (const Summary* found : {&equations, &fit}) {
            QCOMPARE(found->minima.size(), std::size_t{1});
            const Minimum& valley = found->minima[0];
            VERIFY_NEAR((Values{valley.x[0] * valley.x[1], valley.rss}), {13.0 / 14, 27.0 / 14}, 1e-8);
            QCOMPARE(valley.status, Status::singular);
        }
    }

    void minima_of_one_depth_stay_apart_where_only_the_residuals_curve() {
        for (const char* text :
             {"var x in [-4, 4]; fit cos(x) + 2 = 0", "var x in [-4, 4]; cos(x) = -2; 2*cos(x) = -5"}) {
            const std::vector<Minimum> minima = quickly(Problem(read_system(text))).minima;
            QCOMPARE(minima.size(), std::size_t{2});
            VERIFY_NEAR((Values{minima[0].x[0], minima[1].x[0]}), {std::numbers::pi, -std::numbers::pi},
                        1e-10);
        }
    }

    void a_multiple_root_is_no_valley_of_minima() {
        const Summary found =
            quickly(Problem(read_system("var x, y in [-2, 2]; x + y = 1; (x - y)^5 = 0; 2*x + 2*y = 2")));
        QVERIFY(found.roots.size() == 1 && found.minima.empty());
    }

    void initTestCase_data() { add_backend_rows(); }
    void init() { skip_unless_backend_works(); }

    void finds_the_cases_best_minima() {
        const Json cases = parse_json(read_file("tests/cases/fits/expected.json"));
        for (const auto& item : cases.items()) {
            const Json& wanted = item.value();
            const Problem problem =
                with_tables(problem_in("tests/cases/fits/" + item.key() + ".eqs"), {"tests/cases/fits"});
            const std::vector<Minimum> minima = summary_of(problem).minima;
            QVERIFY2(!minima.empty() && minima[0].status == Status::certified, item.key().c_str());
            VERIFY_NEAR(Values{minima[0].value}, {wanted[wanted.contains("rss") ? "rss" : "value"]}, 1e-11);
            if (wanted.contains("minima")) QCOMPARE(minima.size(), wanted["minima"].get<std::size_t>());
            if (wanted["best"].is_null()) continue;
            const auto best = std::ranges::find_if(
                minima, [&](const Minimum& one) { return is_near(one.x, wanted["best"], 1e-9); });
            QVERIFY2(best == minima.begin() || (best != minima.end() && best->twin_of == 0),
                     item.key().c_str());
            if (wanted.contains("errors")) VERIFY_NEAR(best->errors, wanted["errors"], 1e-6);
        }
    }

    void gives_the_textbook_errors_of_a_line() {
        const Summary found =
            quickly(fit_of("data x, y from \"t\"; var a, b in [-9, 9]; fit y = a + b*x", line_table));
        QCOMPARE(found.minima.size(), std::size_t{1});
        const Minimum& fit = found.minima[0];
        VERIFY_NEAR(found.minima[0].x, {0.8, 2.1});
        VERIFY_NEAR(fit.errors, {std::sqrt(1.9 / 3 * 0.6), std::sqrt(1.9 / 3 / 10)});
        VERIFY_NEAR((Values{fit.rss, fit.correlation(0, 1), fit.quantile}),
                    {1.9, -2 / std::sqrt(6), 3.182446305284}, 1e-11);
        QCOMPARE(fit.dof, 3);
        QVERIFY(found.conclusion.find("proved to be the best") != std::string::npos);

        const Summary weighted =
            quickly(fit_of("data x, y from \"t\"; var a, b in [-9, 9]; fit y = a + b*x sigma 2", line_table));
        VERIFY_NEAR(weighted.minima[0].errors, {2 * std::sqrt(0.6), 2 / std::sqrt(10)});
        QCOMPARE(weighted.minima[0].rss, 1.9 / 4);
    }

    void takes_cells_for_their_exact_decimals() {
        const std::string text = "data x, y from \"t\"; var a in [0, 9]; fit y = a*x";
        const Minimum exact = quickly(fit_of(text, "x,y\n0.1,0.3\n0.7,2.1\n1.1,3.3\n")).minima.at(0);
        QVERIFY(exact.rss == 0 && exact.status == Status::certified);
        // As doubles the two cells are equal.
        const Minimum close =
            quickly(fit_of(text, "x,y\n1,1.00000000000000000001\n1,1.00000000000000000003\n")).minima.at(0);
        VERIFY_NEAR((Values{close.rss * 1e40, close.errors[0] * 1e20}), {2, 1});
    }

    void fits_counts_and_outliers() {
        const Minimum counts =
            quickly(fit_of("data n from \"t\"; var m in [0.1, 50]; fit n = m poisson", "n\n0\n2\n7\n"))
                .minima.at(0);
        VERIFY_NEAR((Values{counts.x[0], counts.errors[0], counts.rss, counts.value}),
                    {3, 1, 26, 2 * (2 * std::log(2.0 / 3) + 7 * std::log(7.0 / 3))});
        // The outlier pulls with a force of 1, against three residuals that sum to 3 m - 3.
        const Minimum robust = quickly(fit_of("data y from \"t\"; var m in [-9, 99]; fit y = m robust 1",
                                              "y\n0.8\n1\n1.2\n50\n"))
                                   .minima.at(0);
        VERIFY_NEAR((Values{robust.x[0], robust.value}),
                    {4.0 / 3, (0.08 + 1.0 / 3) / 2 + 50 - 4.0 / 3 - 0.5});
        QCOMPARE(robust.status, Status::certified);
    }

    void shares_unknowns_between_lines_and_chooses_rows() {
        const Minimum found = quickly(fit_of("data x, y from \"t\"; var a, b in [-9, 9]; fit y = a; fit x = "
                                             "a + b; fit b = 0 sigma 1e-9; x > 0.5",
                                             line_table))
                                  .minima.at(0);
        VERIFY_NEAR(Values{found.x[0]}, {(24 + 10) / 8.0});
        QCOMPARE(found.dof, 7);
    }

    void names_the_unknowns_that_trade_off() {
        const Summary found =
            quickly(fit_of("data x, y from \"t\"; var a, b, c in [0.1, 9]; fit y = a*b*x + c", line_table));
        const Minimum& best = found.minima.at(0);
        QCOMPARE(best.undetermined, (std::vector{0, 1}));
        QVERIFY(best.status == Status::singular && std::isnan(best.errors[0]) && best.dof == 3);
        VERIFY_NEAR((Values{best.x[0] * best.x[1], best.x[2], best.errors[2]}),
                    {2.1, 0.8, std::sqrt(1.9 / 3 * 0.6)});
        QVERIFY(found.conclusion.find("cannot tell a and b apart") != std::string::npos);
    }

    void finds_a_step_and_claims_no_proof() {
        const Summary found = quickly(
            fit_of("data x, y from \"t\"; var h in [0, 20]; var x0 in [0, 4]; fit y = h*heaviside(x - x0)",
                   line_table));
        const Minimum& best = found.minima.at(0);
        QVERIFY(best.x[1] > 1 && best.x[1] < 2 && std::abs(best.x[0] - 7) < 1e-9 &&
                best.undetermined == std::vector{1});
        const Summary stairs =
            quickly(fit_of("data x, y from \"t\"; var a in [0, 9]; fit y = a*x + floor(a)", line_table));
        QVERIFY(!stairs.minima.empty() && stairs.conclusion.find("proved") == std::string::npos);
    }

    void takes_a_dose_of_zero() {
        const Minimum best =
            quickly(
                fit_of("data x, y from \"t\"; var K in [0.1, 9]; var n in [0.2, 3]; fit y = 1/(1 + (x/K)^n)",
                       "x,y\n0,1\n1,0.8\n4,0.5\n16,0.2\n"))
                .minima.at(0);
        VERIFY_NEAR(best.x, {4, 1});
    }

    void lists_minima_on_edges() {
        const std::vector<Minimum> ends = quickly(problem_from("var x in [-1, 2]; minimize (-x^2)")).minima;
        QVERIFY(ends.size() == 2 && ends[0].x[0] == 2 && ends[1].x[0] == -1);
        QVERIFY(ends[1].on_boundary && ends[1].status == Status::certified);
        for (const char* circle : {"x^2 + y^2 <= 1", "x^2 + y^2 = 1"}) {
            const std::vector<Minimum> found =
                quickly(problem_from(std::string("var x, y in [-2, 2]; maximize 3*x + 4*y; ") + circle))
                    .minima;
            QCOMPARE(found.size(), std::size_t{1});
            VERIFY_NEAR((Values{found[0].x[0], found[0].x[1], found[0].value}), {0.6, 0.8, 5});
            QCOMPARE(found[0].status, Status::certified);
        }
        const Minimum bound =
            quickly(fit_of("data x, y from \"t\"; var a, b in [-9, 9]; fit y = a + b*x; a >= b", line_table))
                .minima.at(0);
        VERIFY_NEAR(bound.x, {96.0 / 55, 96.0 / 55});
        QVERIFY(bound.on_boundary);
    }

    void lists_no_point_where_the_slope_only_underflows() {
        for (const char* formula : {"exp(-1/x^2)", "exp(-1e6/(x - 1)^2)"}) {
            const Summary found =
                quickly(problem_from(std::string("var x in [-10, 10]; minimize ") + formula));
            QVERIFY2(found.minima.empty() && !(found.proof && found.proof->complete), formula);
        }
    }

    void certifies_only_strict_minima() {
        for (const char* formula :
             {"x^4 + y^2", "(x^2 + y^2 - 1)^2", "abs(x - 0.3) + y^2", "abs(x - y) + 0.1*abs(x - 1)"}) {
            const std::vector<Minimum> found =
                quickly(problem_from(std::string("var x, y in [-2, 2]; minimize ") + formula)).minima;
            QVERIFY2(found.size() == 1 && found[0].status != Status::certified && found[0].value < 1e-9,
                     formula);
        }
        const std::vector<Minimum> ledge = quickly(problem_from("var x in [-1, 1]; minimize x^3")).minima;
        QVERIFY(ledge.size() == 1 && ledge[0].x[0] == -1);
        QCOMPARE(quickly(problem_from("var x, y in [-2, 2]; minimize x^3 + y^2")).minima.size(),
                 std::size_t{1});
        QCOMPARE(quickly(problem_from("var x, y in [-2, 2]; minimize (x^2 - 1)^4 + y^2")).minima.size(),
                 std::size_t{2});
        QVERIFY(quickly(problem_from("var x in [-1, 1]; minimize 1/(x - 0.3)")).conclusion.find("pole") !=
                std::string::npos);

        // The test itself, on stationary points that are no minima.
        const auto passes = [](const char* formula, const Values& x,
                               const std::vector<ActiveConstraint>& edges, const Values& multipliers) {
            const Problem problem = problem_from(std::string("var x, y in [-1, 1]; minimize ") + formula);
            const Stationary point{to_reals(x, minimum_bits), edges, to_reals(multipliers, minimum_bits)};
            return enclose_strict_minimum(Summation(problem, 1), point, Arithmetic::high).has_value();
        };
        QVERIFY(passes("x^2 + y^2 + x*y", {0, 0}, {}, {}) && !passes("x^2 + y^2 + 3*x*y", {0, 0}, {}, {}));
        QVERIFY(passes("x + y^2", {-1, 0}, {{ActiveConstraint::Kind::low, 0}}, {1}) &&
                !passes("y^2 - x", {-1, 0}, {{ActiveConstraint::Kind::low, 0}}, {-1}));
        QVERIFY(!passes("(x - 1 - 1e-30)^2 + y^2", {1, 0}, {}, {}));
    }

    void a_terrace_is_no_minimum() {
        Generator random(1);
        for (int trial = 0; trial < 8; ++trial) {
            const double slant = trial % 2 == 0 ? 0 : 0.25;
            std::string text = random.declare("x", 1);
            text += random.declare("y", 1);
            text += fmt::format("minimize {} + (x - {})^{} + (y - {}*x)^2", trial % 3 * 5000,
                                random.between(-0.5, 0.5), 3 + trial / 2 % 3 * 2, slant);
            QVERIFY2(has_only(quickly(problem_from(text), {.starts = 32}), {-1, -slant}, 1e-6), text.c_str());
        }
    }

    void a_tail_that_rounds_to_a_constant_has_no_minima() {
        Generator random(2);
        for (const char* well : {"0 - exp(-u^2 - y^2)", "1 - exp(-u^2 - y^2)", "tanh(u^2 + y^2)",
                                 "(1 - exp(-u))^2 + y^2", "1e4 + u^8 + y^2"}) {
            const double centre = random.between(-1, 1);
            std::string text = random.declare("x", 40);
            text += random.declare("y", 40);
            text += fmt::format("let u = x - {}\nminimize {}", centre, well);
            QVERIFY2(has_only(quickly(problem_from(text), {.starts = 32}), {centre, 0}, 1e-3), text.c_str());
        }
        const std::vector<Minimum> end = quickly(problem_from("var x in [0, 2000]; minimize exp(-x)")).minima;
        QVERIFY(end.size() == 1 && end[0].x[0] == 2000);
    }

    /// A sum of absolute values that all vanish at one point, which also lies on the condition.
    void a_crease_that_slopes_is_no_minimum() {
        Generator random(3);
        for (int trial = 0; trial < 6; ++trial) {
            const int n = 2 + trial / 2;
            Values place;
            std::string text;
            for (int i = 0; i < n; ++i) {
                place.push_back(random.between(-1, 1));
                text += random.declare(fmt::format("x{}", i), 3);
            }
            const auto plane = [&] {
                std::string sum = "0";
                for (int i = 0; i < n; ++i)
                    sum += fmt::format(" + ({})*(x{} - ({}))", random.between(-2, 2), i, place[i]);
                return sum;
            };
            const std::string edge = plane();
            text += fmt::format("{} {} 0\nminimize 1 + 9*({})", edge, trial % 2 == 0 ? "=" : ">=", edge);
            for (int term = 0; term <= n; ++term) text += " + abs(" + plane() + ")";
            QVERIFY2(has_only(quickly(problem_from(text), {.starts = 16}), place, 1e-6), text.c_str());
        }
        QCOMPARE(
            quickly(problem_from("var x, y in [-2, 2]; minimize abs(x) + abs(y); x + y = 1")).minima.size(),
            std::size_t{1});
    }

    void an_edge_on_a_ridge_and_the_top_of_a_jump_are_no_minima() {
        for (const char* text :
             {"var x, y in [-3, 3]; x >= 0; y >= 1", "var x in [2*pi, 9]; var y in [1, 3]"})
            QCOMPARE(quickly(problem_from(text + std::string("; minimize cos(x) + y^2"))).minima.size(),
                     std::size_t{1});
        const std::vector<Minimum> steps =
            quickly(problem_from("var x in [-2, 2]; minimize floor(x) + x^2")).minima;
        VERIFY_NEAR((Values{steps.at(0).value, steps.back().value}), {-1, -1}, 1e-8);
        const Summary jump =
            quickly(fit_of("data x, y from \"t\"; var a in [-3, 3]; fit y = a*x + atan2(0, a - 1.2)",
                           "x,y\n1,1.1\n2,1.9\n3,3.2\n"));
        VERIFY_NEAR(jump.minima.at(0).x, {1.2}, 1e-8);
    }

    void a_wall_that_slopes_and_a_pole_are_no_minima() {
        Generator random(10);
        for (const char* formula : {"sqrt(u)", "u + 9*(u < 0)", "u; u >= 0 || u > 9"}) {
            const double place = random.between(-1, 1);
            std::string text = random.declare("x", 2);
            text += random.declare("y", 2);
            text += fmt::format("let u = y - x/3; minimize 1 + (x - ({}))^2/100 + {}", place, formula);
            const Summary found = quickly(problem_from(text), {.starts = 8});
            for (const Minimum& minimum : found.minima)
                QVERIFY2(minimum.value > 2 || std::abs(minimum.shown[0] - place) < 1e-2, text.c_str());
            QVERIFY2(!found.minima.empty(), text.c_str());
        }
        QVERIFY(quickly(problem_from("var x, y in [-1, 1]; minimize log(x + y/3) + y^2"), {.starts = 8})
                    .minima.empty());
    }

    /// The same rows against a small abscissa give the leading coefficient and its error.
    void fits_polynomials_far_from_the_origin() {
        Generator random(4);
        for (const auto& [origin, step, model] : {std::tuple(1.7e9, 1.0, "a*t + b"),
                                                  {1.7e9, 64.0, "a*t + b"},
                                                  {2000.0, 0.0625, "a*t^2 + b*t + c"},
                                                  {2.46e6, 8.0, "a*t^2 + b*t + c"}}) {
            const double unit = random.one_of({1.0, 1e-9, 1e3});
            Values near;
            Values far;
            Values y;
            for (int row = 0; row < 20; ++row) {
                far.push_back(origin + near.emplace_back(row * step));
                y.push_back(unit * (20 + 0.1 * row + 0.01 * row * row + 0.1 * random.normal()));
            }
            const std::string text = fmt::format("var a, b{} in [-1e15, 1e15]; fit y = {}",
                                                 std::string_view(model).ends_with('c') ? ", c" : "", model);
            const Minimum wanted = quickly(with_columns(text, near, y)).minima.at(0);
            const Summary found = quickly(with_columns(text, far, y));
            QVERIFY2(found.minima.size() == 1 && found.complete(), text.c_str());
            const ManyFits many(with_columns(text, far, y, 1));
            VERIFY_NEAR((Values{found.minima[0].x[0], found.minima[0].errors[0], many.x[0], many.errors[0]}),
                        {wanted.x[0], wanted.errors[0], wanted.x[0], wanted.errors[0]}, 1e-6);
        }
    }

    void takes_the_limit_at_a_dose_of_zero() {
        for (const char* share : {"1/(1 + (K/x)^n)", "1/(1 + K^n*x^(-n))", "1 - 1/(1 + (K/x)^(-n))",
                                  "1/(1 + 10^(n*(log10(K) - log10(x))))", "(1 + tanh(n*log(x/K)/2))/2"}) {
            const Summary found = quickly(fit_of(fmt::format("data x, y from \"t\"; var K in [0.1, 9]; var n "
                                                             "in [0.2, 3]; var c in [-1, 1]; fit y = c + {}",
                                                             share),
                                                 "x,y\n0,0.1\n1,0.3\n4,0.6\n16,0.9\n"),
                                          {.starts = 16});
            QVERIFY2(
                !found.minima.empty() && is_near(found.minima[0].x, {4, 1, 0.1}) && found.minima[0].dof == 1,
                share);
        }
        QVERIFY(quickly(fit_of("data x, y from \"t\"; var K in [1, 9]; fit y = exp(K/x)", line_table))
                    .minima.empty());
    }

    void keeps_the_errors_where_a_derivative_overflows() {
        // The last row is the same in both tables, to far more digits than a double has.
        for (const char* line :
             {"fit y + 0*i = tanh(k*x*(1 + i))", "fit y = tanh(k*x)", "fit y = 1 - 1/(1 + exp(k*x))"}) {
            const auto best = [&](const std::string& last) {
                return quickly(fit_of(fmt::format("data x, y from \"t\"; var k in [0.5, 2]; {}", line),
                                      "x,y\n0.5,0.6\n1,0.8\n" + last + ",1\n"),
                               {.starts = 16})
                    .minima.at(0);
            };
            const Minimum far = best("5000");
            const Minimum near = best("80");
            VERIFY_NEAR((Values{far.x[0], far.errors[0]}), {near.x[0], near.errors[0]}, 1e-9);
        }
    }

    void scales_only_the_errors_that_no_line_states() {
        const Values t{0, 1, 2, 3, 4};
        for (const double unit : {1.0, 1e3}) {
            const Values y{unit, 3 * unit, 4 * unit, 8 * unit, 9 * unit};
            const std::string text = "var a, b, c in [-1e4, 1e4]; fit y = a + b*t; fit c = 3 sigma 0.5";
            const Values wanted{unit * std::sqrt(1.9 / 3 * 0.6), unit * std::sqrt(1.9 / 3 / 10), 0.5};
            VERIFY_NEAR(quickly(with_columns(text, t, y)).minima.at(0).errors, wanted);
            VERIFY_NEAR(ManyFits(with_columns(text, t, y, 1)).errors, wanted, 1e-9);
        }
    }

    void robust_errors_match_the_scatter_of_the_estimates() {
        // Six inliers of eight: Huber's factor is 1 + (1/8)(1/4)/(3/4), on the residuals 8/15, 1/3, 2/15 and
        // 1, twice.
        const Minimum eight = quickly(fit_of("data y from \"t\"; var m in [-9, 99]; fit y = m robust 1",
                                             "y\n0.8\n1\n1.2\n50\n0.8\n1\n1.2\n50\n"))
                                  .minima.at(0);
        VERIFY_NEAR(eight.errors, {(1 + 1.0 / 24) / 0.75 * std::sqrt(2 * (93.0 / 225 + 1) / 7 / 8)});

        constexpr std::size_t fits = 200;
        Generator random(5);
        Values t(30);
        std::iota(t.begin(), t.end(), 0);
        for (const auto& [threshold, unit] : {std::pair(0.02, 1.0), {0.5, 1e-6}}) {
            Values y;
            while (y.size() < fits * t.size()) y.push_back(unit * random.normal());
            const ManyFits many(
                with_columns(fmt::format("var m = 0 in [-{0}, {0}]; fit y = m + 0*t robust {1}", 9 * unit,
                                         threshold * unit),
                             t, y, fits));
            std::size_t covered = 0;
            for (std::size_t fit = 0; fit < fits; ++fit)
                covered += std::abs(many.x[fit]) < 2.1 * many.errors[fit] ? 1 : 0;
            QVERIFY2(covered > fits * 88 / 100 && covered < fits, std::to_string(covered).c_str());
        }
    }

    void finds_a_narrow_line_in_long_data() {
        Generator random(6);
        for (const bool is_chosen : {false, true}) {
            const double origin = is_chosen ? 0 : 1e6;
            const double centre = origin + random.between(1000, 49'000);
            Values t(50'000);
            std::iota(t.begin(), t.end(), origin);
            Values y;
            for (const double place : t)
                y.push_back(10 * std::exp(-std::pow((place - centre) / 2, 2)) + random.normal());
            const std::string text = fmt::format(
                "var a in [0, 50]; var c in [{}, {}]; var w in [1, 200] log; fit y = a*exp(-((t - c)/w)^2); "
                "{} < t < {}",
                t.front(), t.back(), is_chosen ? centre - 50 : 0, is_chosen ? centre + 30 : 1e9);
            const Summary found = quickly(with_columns(text, t, y), {.time_limit = 600});
            QVERIFY2(std::abs(found.minima.at(0).x[1] - centre) < 1, text.c_str());
        }
    }

    void gives_each_of_many_fits_its_best_minimum() {
        Generator random(7);
        // All but a few of the second lot lie in the guess's basin.
        for (const auto& [fits, one_in, unit] : {std::tuple(12UL, 1UL, 1.0), {1000UL, 250UL, 1e-3}}) {
            Values t;
            while (t.size() < 16) t.push_back(random.between(0, 8) / unit);
            Values wanted;
            Values y;
            for (std::size_t fit = 0; fit < fits; ++fit) {
                wanted.push_back(unit *
                                 (fit % one_in == 0 ? random.between(2, 9) : random.between(0.95, 1.05)));
                for (const double time : t)
                    y.push_back(std::sin(wanted.back() * time) + 0.01 * random.normal());
            }
            const ManyFits many(with_columns(
                fmt::format("var w = {} in [0, {}]; fit y = sin(w*t)", unit, 10 * unit), t, y, fits));
            VERIFY_NEAR(many.x, wanted, 0.01);
            QVERIFY(one_in == 1 || many.counts.searched < fits / 4);
        }
    }

    void searched_twins_follow_each_fit_s_own_guess() {
        const Values t{1, 2, 3};
        const Values y{4.1, 7.9, 12, 4.1, 7.9, 12, 4.1, 7.9, 12};
        const Values guesses{1, -1, NAN};
        const NamedArray arrays[] = {
            {"t", t.data(), false, 0, 3}, {"y", y.data(), false, 3, 3}, {"a", guesses.data(), false, 3, 1}};
        const ManyFits many(
            with_arrays(problem_from("data t, y; var a = -3 in [-5, 5]; fit y = a^2*t"), arrays));
        QCOMPARE(many.counts.searched, 3U);
        VERIFY_NEAR(many.x, (Values{2, -2, -2}), 0.01);
    }

    void proves_the_cases_global_minima() {
        const Json cases = parse_json(read_file("tests/cases/optima/expected.json"));
        for (const auto& item : cases.items()) {
            const Summary found = proved(problem_in("tests/cases/optima/" + item.key() + ".eqs"));
            QVERIFY2(found.complete(), item.key().c_str());
            VERIFY_NEAR((Values{found.minima.at(0).value, *found.proof->bound}),
                        Values(2, item.value()["value"]), 1e-9);
            QVERIFY(*found.proof->bound < found.minima[0].value);
        }
    }

    /// A narrow well is planted where no slope vanishes: on a kink, an end of a range, a condition or an
    /// equation.
    void a_proof_finds_a_planted_well() {
        Generator random(8);
        const std::pair<const char*, const char*> wells[] = {
            {"u^2 + v^2", ""},           {"(abs(u) + max(v, -2*v))/1e3", ""},
            {"(u + v^2)/1e3", "u >= 0"}, {"(u + u^2 + v^2)/1e3", "u = v^2"},
            {"(sqrt(u) + v^2)/1e3", ""}, {"(u^2 + v^2 + abs(u - v))/1e3", "u + v >= 0 || u > 9"}};
        for (const auto& [distance, condition] : wells) {
            std::string text = random.declare("x", 2);
            text += random.declare("y", 2);
            const Values place{random.between(-1, 1), random.between(-1, 1)};
            text += fmt::format(
                "let u = x - ({}), v = y - ({})\n{}\nminimize 1 + min(0, ({})*1e6 - 3)/(1 + u^2) + u^2*(u - "
                "1)^2*0.1",
                place[0], place[1], condition, distance);
            const Summary found = proved(text);
            QVERIFY2(found.proof && *found.proof->bound <= -2, text.c_str());
            if (found.complete()) VERIFY_NEAR(Values{found.minima.at(0).value}, {-2}, 1e-8);
            QVERIFY2(found.complete() || std::string_view(distance).starts_with("(sqrt"), text.c_str());
        }
        const Summary end =
            proved("var x in [0, 1]; var y in [-1, 1]; maximize 2*exp(1e7*(x - 1)) - x - y^2");
        QVERIFY(end.complete() && end.minima.at(0).x[0] == 1 && *end.proof->bound > 1);
    }

    void proves_nothing_beside_a_pole_or_beyond_an_assumed_range() {
        for (const char* text :
             {"var x in [-1, 1]; minimize x^2 + 1e-9/(x - 0.7)",
              "var x in [0, 2]; minimize (x - 1)^2 + 1e-2*log(x)", "minimize x^2 + 1 - 1e-30*x^4"}) {
            const Summary found = proved(text);
            QVERIFY2(!found.complete() && *found.proof->bound < -1, text);
        }
        QVERIFY(proved("minimize x^2 - cos(9*x) + 5").complete());
        const Summary none = proved("var x in [0, 1]; minimize x; x^2 >= 2");
        QVERIFY(none.complete() && none.minima.empty());
    }

    void proves_a_fit_and_a_best_value_of_zero() {
        Generator random(9);
        Values t;
        Values y;
        while (t.size() < 40)
            y.push_back(2 * std::sin(7 * t.emplace_back(random.between(0, 5))) + 0.1 * random.normal());
        const Summary wave =
            proved(with_columns("var a in [0, 9]; var w in [0, 30]; fit y = a*sin(w*t)", t, y));
        QVERIFY(wave.complete());
        VERIFY_NEAR(wave.minima.at(0).x, {2, 7}, 0.05);
        VERIFY_NEAR(Values{*wave.proof->bound}, {wave.minima[0].rss}, 1e-9);
        for (const char* formula :
             {"100*(y - x^2)^2 + (1 - x)^2", "20 + x^2 + y^2 - 10*cos(2*pi*x) - 10*cos(2*pi*y)"})
            QVERIFY2(proved(std::string("var x, y in [-5, 4]; minimize ") + formula).complete(), formula);
    }

    void fits_long_data_from_a_sample() {
        constexpr std::size_t rows = 40'000;
        Values t(rows);
        Values y(rows);
        for (std::size_t row = 0; row < rows; ++row) {
            t[row] = std::floor(static_cast<double>(row) / 2) * 1e-3;
            y[row] = 2 * std::sin(3 * t[row]) + (row % 2 == 0 ? 0.5 : -0.5);
        }
        const NamedArray arrays[] = {{"t", t.data(), false, 0, rows}, {"y", y.data(), false, 0, rows}};
        const Minimum best =
            summary_of(
                with_arrays(problem_from("data t, y; var a in [0, 5]; var w in [1, 5]; fit y = a*sin(w*t)"),
                            arrays))
                .minima.at(0);
        VERIFY_NEAR((Values{best.x[0], best.x[1], best.rss}), {2, 3, rows / 4.0}, 1e-10);
        QCOMPARE(best.status, Status::certified);
    }

    void fits_many_as_it_fits_one() {
        constexpr std::size_t rows = 21;
        constexpr std::size_t fits = 3000;
        std::mt19937 random;  // NOLINT(cert-msc32-c,cert-msc51-cpp)
        std::normal_distribution<double> noise(0, 0.02);
        Values t(rows);
        Values y(rows * fits);
        for (std::size_t at = 0; at < y.size(); ++at) {
            t[at % rows] = 0.2 * static_cast<double>(at % rows);
            y[at] =
                3 * std::exp(-(0.5 + std::floor(static_cast<double>(at) / static_cast<double>(rows)) / fits) *
                             t[at % rows]) +
                noise(random);
        }
        y[rows + 4] = NAN;
        std::fill_n(&y[2 * rows], rows, NAN);
        const std::vector<float> floats(y.begin(), y.end());
        Values guesses(fits, 1);
        guesses[3] = 1e4;  // Nothing of the model is left there.
        const Problem problem =
            problem_from("data t, y; var a = 1 in [0, 9]; var k in [0.01, 1e4] log; fit y = a*exp(-k*t)");
        for (const bool is_float : {false, true}) {
            Values x(2 * fits);
            Values errors(2 * fits);
            std::vector<int> outcomes(fits);
            const FitArrays results{.x = x.data(), .errors = errors.data(), .outcomes = outcomes.data()};
            const NamedArray arrays[] = {
                {"t", t.data(), false, 0, rows},
                {"y", is_float ? static_cast<const void*>(floats.data()) : y.data(), is_float, fits, rows},
                {"k", guesses.data(), false, fits, 1}};
            const auto report =
                run(SolveRequest(), {engine, with_arrays(problem, arrays), {}, {.fits = &results}});
            const FitCounts counts = static_cast<const FitsReport&>(*report).counts;
            QVERIFY(counts.in_floats == is_float && counts.searched < fits / 20);
            QVERIFY(outcomes[2] == static_cast<int>(FitOutcome::no_data) && std::isnan(x[4]) &&
                    counts.outcomes[0] == fits - 1);
            for (const std::size_t fit : {std::size_t{1}, std::size_t{3}, fits - 1}) {
                const NamedArray own[] = {arrays[0], {"y", &y[fit * rows], false, 0, rows}};
                const Minimum alone = quickly(with_arrays(problem, own)).minima.at(0);
                VERIFY_NEAR((Values{x[2 * fit], x[2 * fit + 1]}), alone.x, is_float ? 1e-4 : 1e-7);
                VERIFY_NEAR((Values{errors[2 * fit], errors[2 * fit + 1]}), alone.errors,
                            is_float ? 1e-3 : 1e-6);
            }
        }
    }
};

QTEST_GUILESS_MAIN(MinimaTest)
#include "minima_test.moc"
