// Fits of models in time. Each seeded model has a closed form, whose own fit to the same data is the known
// answer.

#include <fmt/format.h>
#include <QTest>

#include <functional>
#include <map>

#include "formats/json.hpp"
#include "minima/sums.hpp"
#include "model/objective.hpp"
#include "report/fit_curve.hpp"
#include "search/random.hpp"
#include "support/backends.hpp"
#include "support/files.hpp"
#include "support/problems.hpp"
#include "sweep/simulator.hpp"
#include "task/data.hpp"
#include "task/project.hpp"
#include "time_fits.hpp"

using namespace rootsweep;
using namespace rootsweep::testing;

namespace {

/// T is the unit of time, Y that of the values, and Z an offset of them. `u` is a dose.
struct Family {
    const char* name;
    const char* shared;    ///< In a global fit.
    const char* unknowns;  ///< With the true values as guesses.
    const char* model;
    const char* closed_form;
    const char* noise = "";
};

const Family families[] = {
    {"doses", "ke",
     "var ka = 2/T, ke = 0.3/T in [0.01/T, 100/T] log\nvar V = 5/Y in [0.01/Y, 100/Y] log\nka > ke",
     "A' = -ka*A\nB' = ka*A - ke*B\nC = B/V\nA(0) = u\nB(0) = 0\nlet m = C",
     "u/V*ka/(ka - ke)*(exp(-ke*t) - exp(-ka*t))"},
    {"offset", "k",
     "var k = 0.4/T in [0, 50/T]\nvar a = Z + Y in [Z - 9*Y, Z + 9*Y]\nvar b = Z - Y in [Z - 9*Y, Z + 9*Y]",
     "x' = k*(a - x)\nx(0) = b\nlet m = x", "a + (b - a)*exp(-k*t)"},
    {"no ranges", "r", "var r = 1.5/T, K = 3*Y, n = 0.01*Y", "I' = r*I*(1 - I/K)\nI(0) = n\nlet m = I",
     "K/(1 + (K/n - 1)*exp(-r*t))"},
    {"timed dose", "k",
     "var k = 0.5/T in [0.01/T, 10/T] log\nvar late = 3.3*T in [0, 10*T]\nvar d = 2*Y in [0, 10*Y]",
     "x' = -k*x\nx(0) = Y\nwhen t = late: x = x + d\nlet m = x*exp(-late/T/9)",
     "(Y*exp(-k*t) + (t < late ? 0 : d*exp(-k*(t - late))))*exp(-late/T/9)"},
    {"lag", "k",
     "var k = 0.7/T in [0.01/T, 10/T] log\nvar lag = 2.2*T in [0, 8*T]\nvar s = 2*Y in [0.01*Y, 100*Y] log",
     "x' = k*((t > lag ? 1 : 0) - x)\nx(0) = 0\nlet m = s*x", "t > lag ? s*(1 - exp(-k*(t - lag))) : 0"},
    {"threshold", "low", "var k = 0.5/T in [0.05/T, 5/T] log\nvar low = 0.2*Y in [0.05*Y, 0.9*Y]",
     "x' = -g*k*x\nx(0) = Y\ng(0) = 1\nwhen x < low: g = 0.25\nlet m = x",
     "Y*exp(-k*t) > low ? Y*exp(-k*t) : low*(Y*exp(-k*t)/low)^0.25"},
    {"swing", "w, g",
     "var w = 2.5/T in [0.2/T, 5/T]\nvar g = 0.1/T in [0.01/T, 1/T] log\nvar a = Y in [-3*Y, 3*Y]",
     "x'' = -2*g*x' - (w^2 + g^2)*x\nx(0) = a\nx'(0) = -g*a\nlet m = x", "a*exp(-g*t)*cos(w*t)"},
    {"steady start", "k",
     "var k = 0.6/T in [1e-3/T, 1e3/T] log\nvar b = 0.5*Y, s = 0.8*Y in [0.01*Y, 100*Y] log",
     "x' = k*(b + s*u - x)\nx(0) = 0\nstart from steady state with u = 0\nlet m = x",
     "b + s*u*(1 - exp(-k*t))"},
    {"stiff chain", "k, s", "var k = 1.2/T in [0.01/T, 100/T] log\nvar s = 3*Y in [0.01*Y, 100*Y] log",
     "f' = 1e8/T*(x[5] - f)\nf(0) = 0\nx[0]' = -k*x[0]\nx[0](0) = s\nfor j in 1..5: x[j]' = k*(x[j-1] - "
     "x[j])\nfor j in 1..5: x[j](0) = 0\nlet m = f",
     "s*(k*t)^5/120*exp(-k*t)"},
    {"powers of nothing", "h, s",
     "var k = 4/T in [0.1/T, 30/T] log\nvar h = 0.7 in [0.3, 4]\nvar s = 0.01*Y in [1e-5*Y, Y] log",
     "c' = -k*c\nc(0) = 30*u\nlet m = Y*c^h/(1 + c^h)", "Y*(30*u)^h*exp(-k*h*t)/(1 + (30*u)^h*exp(-k*h*t))",
     " sigma s"},
    {"noise of a state", "k, s",
     "var k = 0.4/T in [0.01/T, 10/T] log\nvar a = 2*Y in [0.01*Y, 100*Y] log\nvar s = 0.02 in [1e-4, 10] "
     "log",
     "x' = -k*x\nx(0) = a\nlet m = x", "a*exp(-k*t)", " sigma s*(m + Y)"}};

struct Seeded {
    std::string head;
    DataFiles files;

    /// With `groups` it is a global fit, in which each group's own unknowns differ from the guesses.
    Seeded(const Family& family, std::uint64_t seed, int groups = 0) {
        Random random(seed);
        const auto unit = [&] { return std::pow(10.0, static_cast<double>(random.below(19)) - 9); };
        const double time = unit();
        const double size = unit();
        head = fmt::format("param T = {}, Y = {}, Z = {}\ndata u, t, y from \"t\"{}\n{}\n", time, size,
                           1e3 * size, groups > 0 ? " by id" : "", family.unknowns);
        if (groups > 0) head += fmt::format("shared {}\n", family.shared);
        const Problem truth = problem_from(head + "fit y = " + family.closed_form + family_noise(family));
        Evaluator curve(truth.system().objective->lines.front().curve);
        std::string table = "id,u,t,y\n";
        constexpr int rows = 48;
        std::vector<double> values = starting_guess(truth);
        for (int row = 0; row < rows * std::max(groups, 1); ++row) {
            if (groups > 0 && row % rows == 0) values = of_a_group(truth, random);
            std::vector<double> inputs = values;
            const double t = time * 10 * std::pow(random.share(), 1.5);
            inputs.insert(inputs.end(), {1.0 + row % 2, t, 0});
            const double noise = 0.02 * size * (random.share() + random.share() - 1);
            table += fmt::format("{},{},{},{}\n", row / rows, 1 + row % 2, t,
                                 curve(inputs, truth.parameter_values())[1] + noise);
        }
        files.carried["t"] = std::make_shared<const std::string>(table);
    }

    static std::vector<double> of_a_group(const Problem& truth, Random& random) {
        std::vector<double> x = starting_guess(truth);
        for (std::size_t i = truth.system().objective->shared; i < x.size(); ++i) {
            const Unknown& unknown = truth.system().unknowns[i];
            const double size = unknown.is_open ? x[i] : std::min(x[i], unknown.range.width() / 8);
            x[i] += 0.4 * (random.share() - 0.5) * size;
        }
        return x;
    }

    static std::string family_noise(const Family& family) {
        return fmt::format("{}\nlet m = {}\n", family.noise, family.closed_form);
    }
};

QString difference(const Minimum& found, const Minimum& wanted) {
    const auto differs = [](double a, double b, double room) { return !(std::abs(a - b) <= room); };
    if (differs(found.value, wanted.value, 1e-5 * std::abs(wanted.value)))
        return QString::fromStdString(fmt::format("the value is {}, not {}", found.value, wanted.value));
    for (std::size_t i = 0; i < wanted.x.size(); ++i) {
        if (differs(found.x[i], wanted.x[i], 5e-3 * wanted.errors[i]) ||
            differs(found.errors[i], wanted.errors[i], 2e-3 * wanted.errors[i]))
            return QString::fromStdString(fmt::format("unknown {} is {} ± {}, not {} ± {}", i, found.x[i],
                                                      found.errors[i], wanted.x[i], wanted.errors[i]));
    }
    return "";
}

Minimum as_minimum(const Json& whole) {
    return {.x = whole["x"], .value = whole["value"], .errors = whole["errors"]};
}

}  // namespace

class TimeFitsTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data() { add_backend_rows(); }
    void init() { skip_unless_backend_works(); }

    void seeded_models_agree_with_their_closed_forms_data() {
        QTest::addColumn<int>("position");
        for (int position = 0; const Family& family : families) QTest::newRow(family.name) << position++;
    }
    void seeded_models_agree_with_their_closed_forms() {
        QFETCH(int, position);
        const Family& family = families[position];
        const int seeds = qEnvironmentVariableIsSet("ROOTSWEEP_SEEDS")
                              ? qEnvironmentVariableIntValue("ROOTSWEEP_SEEDS")
                              : 2;
        for (int seed = 1; seed <= seeds; ++seed) {
            const Seeded seeded(family, 100 * seed + position);
            const std::string fit = fmt::format("\nfit y = m{}\n", family.noise);
            const Problem closed = problem_from(seeded.head + "let m = " + family.closed_form + fit);
            const Problem model = problem_from("time t\n" + seeded.head + family.model + fit);
            const Minimum wanted =
                solved(builtin(), closed, {.starts = 200}, seeded.files)->summary.minima.at(0);
            // The built-in kernel has other numbers and other code, so it takes a turn too.
            const auto report = seed == 1
                                    ? solved(builtin(), model, {.starts = 48, .guess = false}, seeded.files)
                                    : solved(engine(), model, {.guess = false}, seeded.files);
            QVERIFY2(!report->summary.minima.empty(), (seeded.head + report->summary.conclusion).c_str());
            const Minimum& found = report->summary.minima.front();
            QVERIFY2(difference(found, wanted).isEmpty(),
                     qUtf8Printable(seeded.head.c_str() + difference(found, wanted)));
            QCOMPARE(found.status, Status::numerical);
            QVERIFY(!report->summary.proof);

            FitCurve curve(report->problem, found, 0);
            const auto closed_report = solved(builtin(), closed, {.starts = 0}, seeded.files);
            FitCurve closed_curve(closed_report->problem, wanted, 0);
            const FittedPoint row = closed_curve.at_row(5).value();
            for (const FittedPoint& point : {curve.at_row(5).value(), curve.at(row.cells)}) {
                QVERIFY(std::abs(point.model - row.model) <=
                        0.02 * row.band + 1e-6 * std::abs(row.model) + 1e-3 * std::abs(row.data - row.model));
                QVERIFY(std::abs(point.band - row.band) <=
                        0.02 * row.band + 1e-3 * std::abs(row.data - row.model));
            }
        }
    }

    void seeded_groups_agree_with_their_closed_forms_data() {
        seeded_models_agree_with_their_closed_forms_data();
    }
    void seeded_groups_agree_with_their_closed_forms() {
        QFETCH(int, position);
        const Family& family = families[position];
        // Each family costs a compile, so only some have a second seed unless more are asked for.
        const int seeds = qEnvironmentVariableIsSet("ROOTSWEEP_SEEDS")
                              ? qEnvironmentVariableIntValue("ROOTSWEEP_SEEDS")
                          : position % 7 == 0 ? 2
                                              : 1;
        for (int seed = 1; seed <= seeds; ++seed) {
            // So many groups are searched on a sample.
            const Seeded seeded(family, 100 * seed + position, seed % 2 == 0 ? 30 : 3);
            const std::string fit = fmt::format("\nfit y = m{}\n", family.noise);
            const Problem closed = problem_from(seeded.head + "let m = " + family.closed_form + fit);
            const Problem model = problem_from("time t\n" + seeded.head + family.model + fit);
            const Json wanted = best_of(*solved(builtin(), closed, {.starts = 0}, seeded.files));
            const Json found =
                best_of(seed == 1 ? *solved(builtin(), model, {.starts = 6, .guess = false}, seeded.files)
                                  : *solved(engine(), model, {.guess = false}, seeded.files));
            // Among many groups some have their best at the foot of a jump, which is only approached.
            if (seed % 2 == 0 && std::string_view(family.name) == "timed dose") {
                QVERIFY(std::abs(found["value"].get<double>() / wanted["value"].get<double>() - 1) < 1e-3);
                continue;
            }
            const QString fault = difference(as_minimum(found), as_minimum(wanted));
            QVERIFY2(fault.isEmpty(), qUtf8Printable(seeded.head.c_str() + fault));
            QVERIFY(found["status"] == "numerical" && found["dof"] == wanted["dof"]);
            QVERIFY(std::abs(found["aic"].get<double>() - wanted["aic"].get<double>()) < 0.01);
        }
    }

    void groups_keep_to_conditions_that_bind() {
        const auto table = std::make_shared<const std::string>(
            "id,t,y\n1,0,1.01\n1,2,0.36\n1,4,0.14\n2,0,2.98\n2,1,1.83\n2,3,0.66\n");
        for (const char* condition : {"k^2 < 0.2", "a < 5*k"}) {
            const auto best = [&](const char* model) {
                const std::string text =
                    fmt::format("data t, y from \"t\" by id\nvar k, a in [0.01, 10] log\nshared k\n{}\n{}",
                                condition, model);
                return best_of(
                    *solved(builtin(), problem_from(text), {.starts = 4}, {.carried = {{"t", table}}}));
            };
            const Json found = best("x' = -k*x\nx(0) = a\nfit y = x");
            const Json wanted = best("fit y = a*exp(-k*t)");
            QVERIFY(found["status"] == "numerical" && found["on_boundary"] == true);
            for (int i = 0; i < 3; ++i)
                QVERIFY(std::abs(found["x"][i].get<double>() / wanted["x"][i].get<double>() - 1) < 1e-5);
        }
    }

    void a_group_with_a_narrow_basin_is_searched_further() {
        // The last group's dose falls between two close rows, and the loss jumps at each.
        std::string table = "id,t,y\n";
        for (int group = 0; group < 5; ++group) {
            for (const double t : {0.5, 1.0, 2.0, 3.297, 3.303, 5.0, 6.0, 8.0}) {
                const double late = group < 4 ? 3.6 + 0.2 * group : 3.3;
                const double x = std::exp(-0.5 * t) + (t < late ? 0 : 2 * std::exp(-0.5 * (t - late)));
                table += fmt::format("{},{},{}\n", group, t, x + 1e-5 * std::sin(37 * t + group));
            }
        }
        const Problem model = problem_from(
            "data t, y from \"t\" by id\nvar k in [0.1, 2]\nvar late, d in [0, 10]\nshared k\nx' = "
            "-k*x\nx(0) = "
            "1\nwhen t = late: x = x + d\nfit y = x");
        const Json best = best_of(*solved(builtin(), model, {.starts = 2},
                                          {.carried = {{"t", std::make_shared<const std::string>(table)}}}));
        QVERIFY2(std::abs(best["x"][9].get<double>() - 3.3) < 3e-3, best["x"].dump().c_str());
    }

    void groups_have_the_profiles_of_their_closed_form() {
        // With more than 16, each group is profiled by itself.
        for (const int groups : {2, 17}) {
            std::string table = "id,t,y\n";
            for (int row = 0; row < 4 * groups; ++row) {
                const int group = row / 4;
                const int t = row % 4;
                table += fmt::format("{},{},{}\n", group, t,
                                     (1 + 0.1 * group) * std::exp(-0.5 * t) + 0.1 * std::sin(7.0 * row));
            }
            const DataFiles files{.carried = {{"t", std::make_shared<const std::string>(table)}}};
            // The prior counts once, and not for each group.
            const std::string head =
                "data t, y from \"t\" by id\nvar k, a in [0.01, 10] log\nshared k\nfit k = 0.3 sigma 0.2\n";
            const auto best = [&](const char* rest) {
                return best_of(
                    *solved(builtin(), problem_from(head + rest), {.starts = 2, .profile = true}, files));
            };
            const Json wanted = best("fit y = a*exp(-k*t) sigma 0.1");
            const Json found = best("x' = -k*x\nx(0) = a\nfit y = x sigma 0.1");
            QCOMPARE(difference(as_minimum(found), as_minimum(wanted)), QString());
            for (int i = 0; i <= groups; ++i) {
                for (const int end : {0, 1})
                    QVERIFY(std::abs(found["profile_intervals"][i][end].get<double>() -
                                     wanted["profile_intervals"][i][end].get<double>()) <
                            0.03 * wanted["errors"][i].get<double>());
            }
        }
    }

    void a_dose_just_before_a_row_is_not_stepped_over() {
        Random random(1);
        std::vector<double> times(40);
        std::string rows;
        for (double& t : times)
            rows += fmt::format("{}[{}, 0]", rows.empty() ? "" : ", ", t = 20 * random.share());
        const Problem problem =
            solved(builtin(),
                   problem_from(
                       "data t, y from [" + rows +
                       "]\nvar late in [0, 20]\nx' = -x/2\nx(0) = 1\nwhen t = late: x = x + 2\nfit y = x"),
                   {.starts = 0})
                ->problem;
        for (const double tolerance : {1e-4, 1e-5, 1e-6, 1e-7}) {
            for (const double row : times) {
                const std::array late{row - 1e-4};
                double squares = 0;
                for (const double t : times)
                    squares +=
                        std::pow(std::exp(-t / 2) + (t < late[0] ? 0 : 2 * std::exp((late[0] - t) / 2)), 2);
                const double value =
                    Summation(with_states(problem, late, Slopes::none, tolerance), 1).value(late);
                QVERIFY2(std::abs(2 * value / squares - 1) < 100 * tolerance,
                         qPrintable(QString::number(value)));
            }
        }
    }

    void cases_reach_their_best_fits() {
        const Json cases = Json::parse(platform::read_file("tests/cases/time-fits/expected.json").value());
        for (const auto& [name, known] : cases.items()) {
            const Project project = load_document("tests/cases/time-fits/" + name + ".eqs");
            const Minimum best = solved(engine(), problem_from(project.setup.text), {}, project.setup.files)
                                     ->summary.minima.at(0);
            // The known sums come from rougher integrations, which add to them.
            const double excess = best.rss / known["rss"].get<double>() - 1;
            QVERIFY2(excess < 1e-6 && excess > -1e-4, name.c_str());
            for (std::size_t i = 0; i < best.x.size(); ++i) {
                QVERIFY2(std::abs(best.x[i] - known["best"][i].get<double>()) <= 1e-4 * best.x[i],
                         name.c_str());
                QVERIFY2(!known.contains("errors") ||
                             std::abs(best.errors[i] / known["errors"][i].get<double>() - 1) < 1e-3,
                         name.c_str());
            }
        }
    }

    void many_unknowns_take_several_passes() {
        std::string text =
            "time t\nvar k[1..34] in [0.1, 10] log\nfor j in 1..34: x[j]' = -k[j]*x[j]\nfor j in 1..34: "
            "x[j](0) = 1\n"
            "data t, y from [[0.5, 0.5], [1, 0.25]]\nfor j in 1..34: fit y^(j/10) = x[j]\nk[2] > k[1]";
        const Minimum best = solved(engine(), problem_from(text), {.starts = 32})->summary.minima.at(0);
        for (int j = 1; j <= 34; ++j) QVERIFY(std::abs(best.x[j - 1] - j / 10.0 * std::log(4.0)) < 1e-5);
    }

    void equal_fits_are_both_listed_and_a_product_is_undetermined() {
        const auto twins = solved(
            engine(),
            problem_from("time t\ndata t, y from [[0.5, 0.27], [1, 0.32], [2, 0.23], [4, 0.09], [8, 0.01]]\n"
                         "var a, b in [0.01, 100] log\nA -> B at a*A\nB -> at b*B\nA(0) = 1\nfit y = B/a"));
        QVERIFY(twins->summary.minima.size() >= 2);
        QCOMPARE(twins->summary.minima[1].twin_of, 0);
        const auto product = solved(
            engine(),
            problem_from(std::string(decay) + "var s in [0.1, 10] log\nx' = -k*x\nx(0) = a\nfit y = s*x"));
        QCOMPARE(product->summary.minima.at(0).undetermined, (std::vector{1, 2}));
        QVERIFY(product->summary.minima.size() == 1 ||
                product->summary.minima[1].value > 2 * product->summary.minima[0].value);
    }

    void starts_that_blow_up_are_counted() {
        const auto report =
            solved(engine(), problem_from("time t\ndata t, y from [[1, 1.11], [4, 1.67], [8, 5.0]]\nvar k in "
                                          "[1e-3, 10] log\nx' = k*x^2\nx(0) = 1\nfit y = x"));
        QVERIFY(std::abs(report->summary.minima.at(0).x[0] - 0.1) < 1e-4);
        QVERIFY(4 * report->summary.tally.outcomes[static_cast<int>(Outcome::diverged)] >
                report->summary.tally.starts);
        VERIFY_CONTAINS(QString::fromStdString(report->summary.conclusion), "could not be integrated");
        QVERIFY(std::ranges::is_sorted(report->summary.losses) && !report->summary.losses.empty());
    }

    void tables_share_their_columns_and_hidden_states_have_courses() {
        const auto report =
            solved(builtin(),
                   problem_from("time t\ndata t, a from [[1, 0.5], [2, 0.25]]\ndata b, t from [[0.875, 3]]\n"
                                "var k in [0.01, 10] log\nA -> B at k*A\nA(0) = 1\nshow flux = k*A, half = "
                                "log(2)/k\nfit a = A\nfit b = B"),
                   {.starts = 16});
        const Minimum& best = report->summary.minima.at(0);
        QCOMPARE(best.points, 3);
        QCOMPARE(best.shown.size(), 1U);
        QVERIFY(std::abs(best.shown[0] - 1) < 1e-6);
        const std::vector<double> course = time_course(report->problem, best.x, {}, std::array{0.0, 4.0});
        const std::vector<double> wanted{1, 0, std::log(2), 1.0 / 16, 15.0 / 16, std::log(2) / 16};
        QVERIFY(
            std::ranges::equal(course, wanted, [](double a, double b) { return std::abs(a - b) < 1e-5; }));
    }

    void a_model_starts_when_its_initial_values_hold() {
        for (int seed = 0; seed < 6; ++seed) {
            Random random(seed);
            const double start = (seed % 2 == 0 ? 1 : -1) * std::pow(10.0, 1.5 * seed) * random.share();
            const double dose = start + 2.3;
            std::string rows;
            for (const double t : {start, start + 1, dose, start + 3, start + 5})
                rows += fmt::format(
                    "[{}, {}], ", t,
                    2 * std::exp(-0.4 * (t - start)) + (t < dose ? 0 : std::exp(-0.4 * (t - dose))));
            const std::string text = fmt::format(
                "time t\ndata t, y from [{}]\nvar k, a in [0.01, 10] log\nx' = -k*x\nx({}) = a\nwhen t = {}: "
                "x = x + "
                "1\nfit y = x",
                rows.substr(0, rows.size() - 2), start, dose);
            const auto report = solved(builtin(), problem_from(text), {.starts = 16});
            const Minimum& best = report->summary.minima.at(0);
            QVERIFY2(std::abs(best.x[0] - 0.4) < 1e-6 && std::abs(best.x[1] - 2) < 1e-6, text.c_str());
            QVERIFY(std::abs(time_course(report->problem, best.x, {}, std::array{start}).at(0) - 2) < 1e-6);
            QVERIFY(!early_start_note(report->problem));
        }
        const Problem years =
            problem_from("data t, y from [[1900, 2], [1920, 1]]\nx' = -k*x\nx(0) = 2\nfit y = x");
        VERIFY_CONTAINS(early_start_note(with_tables(years, {})).value_or("").c_str(),
                        "write x(1900) for x(0)");
    }

    void what_cannot_be_fitted_is_refused_data() {
        QTest::addColumn<QString>("rest");
        QTest::addColumn<QString>("message");
        QTest::newRow("no initial value") << "x' = -k*a*x\nfit y = x"
                                          << "no initial value";
        QTest::newRow("no state fitted") << "x' = -k*x\nx(0) = 1\nfit y = a*t"
                                         << "no 'fit' line uses a state";
        QTest::newRow("condition on a state") << "x' = -k*x\nx(0) = a\nx > 0\nfit y = x"
                                              << "uses a state";
        QTest::newRow("another time") << "time s\nx' = -k*x\nx(0) = a\nfit y = x"
                                      << "named as the time";
        QTest::newRow("before the start")
            << "data t, z from [[-1, 2]]\nx' = -k*x\nx(0) = a\nfit y = x\nfit z = x"
            << "the model starts at 0";
        QTest::newRow("column elsewhere")
            << "data d, z from [[1, 2]]\nx' = -k*x\nx(0) = a*d\nfit y = x\nfit z = 1"
            << "needs the column 'd'";
        QTest::newRow("spare equation") << "x' = -k*x\nx(0) = a\nx^2 = 2\nfit y = x"
                                        << "no state is left";
        QTest::newRow("own answer in a formula") << "x' = -k*a*x\nx(0) = y\nfit log(y) = log(x)"
                                                 << "write y(0)";
        QTest::newRow("own answer") << "x' = -k*a*x\nx(0) = y\nfit y = x"
                                    << "write y(0)";
        QTest::newRow("column as a state") << "y' = -k*y\ny(0) = a\nfit y = a"
                                           << "cannot be a state too";
        QTest::newRow("shared state") << "data z from \"t\" by id\nshared x\nx' = -k*x\nx(0) = a\nfit y = x"
                                      << "'x' is a state";
        QTest::newRow("ragged row") << "data z, w from [[1, 2], [3]]\nfit y = k*a"
                                    << "this row has 1 value";
        QTest::newRow("steady state of nothing") << "start from steady state\nfit y = k*a"
                                                 << "has no rate";
    }
    void what_cannot_be_fitted_is_refused() {
        QFETCH(QString, rest);
        QFETCH(QString, message);
        VERIFY_CONTAINS(refusal_of_decay(rest), message);
    }
};

QTEST_GUILESS_MAIN(TimeFitsTest)
#include "time_fits_test.moc"
