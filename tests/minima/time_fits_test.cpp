// Fits of models in time. Each seeded model has a closed form, whose own fit to the same data is the known
// answer.

#include <fmt/format.h>
#include <QTest>

#include <functional>

#include "formats/json.hpp"
#include "model/objective.hpp"
#include "report/fit_curve.hpp"
#include "search/random.hpp"
#include "support/backends.hpp"
#include "support/files.hpp"
#include "support/problems.hpp"
#include "sweep/simulator.hpp"
#include "task/project.hpp"
#include "task/request.hpp"

using namespace rootsweep;
using namespace rootsweep::testing;

namespace {

std::shared_ptr<const SolveReport> solved(Engine& engine, const Problem& problem, const Options& options = {},
                                          const DataFiles& files = {}) {
    const Task task{.open_engine = [&]() -> Engine& { return engine; },
                    .problem = problem,
                    .options = options,
                    .files = files};
    return std::static_pointer_cast<const SolveReport>(run(SolveRequest(), task));
}

Engine& builtin() {
    static const std::unique_ptr<Engine> engine = open_builtin_engine();
    return *engine;
}

/// T is the unit of time, Y that of the values, and Z an offset of them. `u` is a dose.
struct Family {
    const char* name;
    const char* unknowns;  ///< With the true values as guesses.
    const char* model;
    const char* closed_form;
    const char* noise = "";
};

const Family families[] = {
    {"doses", "var ka = 2/T, ke = 0.3/T in [0.01/T, 100/T] log\nvar V = 5/Y in [0.01/Y, 100/Y] log\nka > ke",
     "A' = -ka*A\nB' = ka*A - ke*B\nC = B/V\nA(0) = u\nB(0) = 0\nlet m = C",
     "u/V*ka/(ka - ke)*(exp(-ke*t) - exp(-ka*t))"},
    {"offset",
     "var k = 0.4/T in [0, 50/T]\nvar a = Z + Y in [Z - 9*Y, Z + 9*Y]\nvar b = Z - Y in [Z - 9*Y, Z + 9*Y]",
     "x' = k*(a - x)\nx(0) = b\nlet m = x", "a + (b - a)*exp(-k*t)"},
    {"no ranges", "var r = 1.5/T, K = 3*Y, n = 0.01*Y", "I' = r*I*(1 - I/K)\nI(0) = n\nlet m = I",
     "K/(1 + (K/n - 1)*exp(-r*t))"},
    {"timed dose",
     "var k = 0.5/T in [0.01/T, 10/T] log\nvar late = 3.3*T in [0, 10*T]\nvar d = 2*Y in [0, 10*Y]",
     "x' = -k*x\nx(0) = Y\nwhen t = late: x = x + d\nlet m = x*exp(-late/T/9)",
     "(Y*exp(-k*t) + (t < late ? 0 : d*exp(-k*(t - late))))*exp(-late/T/9)"},
    {"lag",
     "var k = 0.7/T in [0.01/T, 10/T] log\nvar lag = 2.2*T in [0, 8*T]\nvar s = 2*Y in [0.01*Y, 100*Y] log",
     "x' = k*((t > lag ? 1 : 0) - x)\nx(0) = 0\nlet m = s*x", "t > lag ? s*(1 - exp(-k*(t - lag))) : 0"},
    {"threshold", "var k = 0.5/T in [0.05/T, 5/T] log\nvar low = 0.2*Y in [0.05*Y, 0.9*Y]",
     "x' = -g*k*x\nx(0) = Y\ng(0) = 1\nwhen x < low: g = 0.25\nlet m = x",
     "Y*exp(-k*t) > low ? Y*exp(-k*t) : low*(Y*exp(-k*t)/low)^0.25"},
    {"swing", "var w = 2.5/T in [0.2/T, 5/T]\nvar g = 0.1/T in [0.01/T, 1/T] log\nvar a = Y in [-3*Y, 3*Y]",
     "x'' = -2*g*x' - (w^2 + g^2)*x\nx(0) = a\nx'(0) = -g*a\nlet m = x", "a*exp(-g*t)*cos(w*t)"},
    {"steady start", "var k = 0.6/T in [1e-3/T, 1e3/T] log\nvar b = 0.5*Y, s = 0.8*Y in [0.01*Y, 100*Y] log",
     "x' = k*(b + s*u - x)\nx(0) = 0\nstart from steady state with u = 0\nlet m = x",
     "b + s*u*(1 - exp(-k*t))"},
    {"stiff chain", "var k = 1.2/T in [0.01/T, 100/T] log\nvar s = 3*Y in [0.01*Y, 100*Y] log",
     "f' = 1e8/T*(x[5] - f)\nf(0) = 0\nx[0]' = -k*x[0]\nx[0](0) = s\nfor j in 1..5: x[j]' = k*(x[j-1] - "
     "x[j])\nfor j in 1..5: x[j](0) = 0\nlet m = f",
     "s*(k*t)^5/120*exp(-k*t)"},
    {"powers of nothing",
     "var k = 4/T in [0.1/T, 30/T] log\nvar h = 0.7 in [0.3, 4]\nvar s = 0.01*Y in [1e-5*Y, Y] log",
     "c' = -k*c\nc(0) = 30*u\nlet m = Y*c^h/(1 + c^h)", "Y*(30*u)^h*exp(-k*h*t)/(1 + (30*u)^h*exp(-k*h*t))",
     " sigma s"},
    {"noise of a state",
     "var k = 0.4/T in [0.01/T, 10/T] log\nvar a = 2*Y in [0.01*Y, 100*Y] log\nvar s = 0.02 in [1e-4, 10] "
     "log",
     "x' = -k*x\nx(0) = a\nlet m = x", "a*exp(-k*t)", " sigma s*(m + Y)"}};

struct Seeded {
    std::string head;
    DataFiles files;

    Seeded(const Family& family, std::uint64_t seed) {
        Random random(seed);
        const auto unit = [&] { return std::pow(10.0, static_cast<double>(random.below(19)) - 9); };
        const double time = unit();
        const double size = unit();
        head = fmt::format("param T = {}, Y = {}, Z = {}\ndata u, t, y from \"t\"\n{}\n", time, size,
                           1e3 * size, family.unknowns);
        const Problem truth = problem_from(head + "fit y = " + family.closed_form + family_noise(family));
        Evaluator curve(truth.system().objective->lines.front().curve);
        std::string table = "u,t,y\n";
        for (int row = 0; row < 48; ++row) {
            std::vector<double> inputs = starting_guess(truth);
            const double t = time * 10 * std::pow(random.share(), 1.5);
            inputs.insert(inputs.end(), {1.0 + row % 2, t, 0});
            const double noise = 0.02 * size * (random.share() + random.share() - 1);
            table +=
                fmt::format("{},{},{}\n", 1 + row % 2, t, curve(inputs, truth.parameter_values())[1] + noise);
        }
        files.carried["t"] = std::make_shared<const std::string>(table);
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

const char* const decay =
    "data t, y from [[0, 2.01], [1, 1.2], [2, 0.745], [4, 0.268]]\nvar k, a in [0.01, 10] log\n";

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
        QTest::newRow("ragged row") << "data z, w from [[1, 2], [3]]\nfit y = k*a"
                                    << "this row has 1 value";
        QTest::newRow("steady state of nothing") << "start from steady state\nfit y = k*a"
                                                 << "has no rate";
    }
    void what_cannot_be_fitted_is_refused() {
        QFETCH(QString, rest);
        QFETCH(QString, message);
        VERIFY_CONTAINS(message_of<InputError>([&] {
                            solved(builtin(), problem_from(decay + rest.toStdString()), {.starts = 4});
                        }),
                        message);
    }
};

QTEST_GUILESS_MAIN(TimeFitsTest)
#include "time_fits_test.moc"
