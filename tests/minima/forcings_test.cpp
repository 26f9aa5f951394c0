// Fits of models in time that are driven from outside, by measured forcings and by doses.

#include <QTest>

#include <map>

#include "support/backends.hpp"
#include "support/files.hpp"
#include "sweep/simulator.hpp"
#include "time_fits.hpp"

using namespace rootsweep;
using namespace rootsweep::testing;

namespace {

/// Runs of x' = 0.7/hour*(id*2*u - x) under a random u, each solved exactly from row to row.
struct Driven {
    Driven(std::uint64_t seed, bool has_steps, int runs) {
        Random random(seed);
        hour = std::pow(10.0, static_cast<double>(random.below(13)) - 6);
        start = hour * std::pow(10.0, static_cast<double>(random.below(5)));
        const double size = std::pow(10.0, static_cast<double>(random.below(13)) - 6);
        std::map<std::string, std::string> tables;
        for (int id = runs; id > 0; --id) {
            double t = start;
            double x = size;
            double u = size * random.share();
            for (int row = 0; row < 40; ++row) {
                const std::string cells = fmt::format("{},{},{},{}\n", id, t, u, x);
                for (const char* name : {"all", "u"}) tables[name] += cells;
                if (row % 3 == 0) tables["y"] += cells;
                last_time = t;
                last_value = x;
                const double next = size * random.share();
                const double gap = 0.1 + random.share();
                const double slope = has_steps ? 0 : 2 * id * (next - u) / gap;
                const double aim = 2 * id * u - slope / 0.7;
                x = aim + slope * gap + (x - aim) * std::exp(-0.7 * gap);
                t += gap * hour;
                u = next;
            }
        }
        for (const auto& [name, rows] : tables)
            files.carried[name] = std::make_shared<const std::string>("id,t,u,y\n" + rows);
    }

    double hour = 0;
    double start = 0;
    double last_time = 0;  ///< These two are of the run whose id is 1.
    double last_value = 0;
    DataFiles files;
};

}  // namespace

class ForcingsTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data() { add_backend_rows(); }
    void init() { skip_unless_backend_works(); }

    void measured_forcings_drive_a_model_data() {
        QTest::addColumn<QString>("forcing");
        QTest::addColumn<QString>("runs");
        for (const char* forcing : {"u(t)", "u(t, steps)"}) {
            for (const char* runs : {"one", "experiments", "groups"})
                QTest::addRow("%s, %s", forcing, runs) << forcing << runs;
        }
    }
    void measured_forcings_drive_a_model() {
        QFETCH(QString, forcing);
        QFETCH(QString, runs);
        const Driven driven(forcing.size() + runs.size(), forcing != "u(t)", runs == "one" ? 1 : 3);
        // One run has its forcing in a table of its own, whose times differ.
        const std::string tables = runs == "one" ? "data t, u from \"u\"\ndata t, y from \"y\"\nlet id = 1"
                                   : runs == "experiments"
                                       ? "data id, t, u from \"u\"\ndata id, t, y from \"y\""
                                       : "data id, t, u, y from \"all\" by id\nshared k";
        const std::string text = fmt::format(
            "{0}\nvar k in [0.01/{1}, 100/{1}] log\nvar g in [0.1, 10]\nx' = k*(id*g*{2} - x)\nx({3}) = "
            "y({3})\nfit y = x",
            tables, driven.hour, forcing.toStdString(), driven.start);
        // The first run takes a compile.
        const auto report = run(
            SolveRequest(), {.open_engine = [&]() -> Engine& { return runs == "one" ? engine() : builtin(); },
                             .problem = problem_from(text),
                             .options = {.starts = 16},
                             .files = driven.files});
        const std::vector<double> x = best_of(*report)["x"];
        QVERIFY2(std::abs(x.front() * driven.hour - 0.7) < 1e-5 && std::abs(x.back() - 2) < 1e-5,
                 text.c_str());
        if (runs == "groups") return;
        const Problem& problem = static_cast<const SolveReport&>(*report).problem;
        const std::vector<double> settings(runs == "one" ? 0 : 1, 1.0);
        const double drawn = time_course(problem, x, settings, std::array{driven.last_time}).at(0);
        QVERIFY(std::abs(drawn / driven.last_value - 1) < 1e-4);
    }

    // Each has exact data for k = 2, and a course of straight lines or parabolas.
    void straight_courses_are_fitted_exactly_data() {
        QTest::addColumn<QString>("model");
        QTest::newRow("constant rate")
            << "data t, y from [[1, 2], [2, 4], [3, 6]]\nx' = k\nx(0) = 0\nfit y = x";
        QTest::newRow("dose at a step")
            << "data t, u, y from [[0, 0, 0], [1, 3, 6], [2, 5, 16], [3, 0, 16]]\nx' = 0\nx(0) = 0\n"
               "when t = 1 or t = 2: x = x + k*u(t, steps)\nfit y = x";
        QTest::newRow("algebraic state at a step")
            << "data t, u, y from [[0, 1, 2], [1, 3, 7], [2, 5, 14]]\nx' = u(t, steps)\nx(0) = 0\nw = x + "
               "k*u(t, steps)\nfit y = w";
        QTest::newRow("steady before the forcing") << "data t, u, y from [[0, 1, 6], [1, 3, 8], [2, 3, "
                                                      "11]]\nx' = t < 0 ? k*u(t) - x : u(t)\nx(0) = 0\n"
                                                      "start from steady state with u = 3, t = -1\nfit y = x";
        QTest::newRow("doses at decimal times")
            << "data t, y from [[0.1, 4], [0.3, 8], [0.6, 14], [0.65, 14], [1.2, 26]]\nx' = 0\nx(0) = 0\n"
               "when mod(t, 0.1) = 0: x = x + k\nfit y = x";
        QTest::newRow("tank that runs dry")
            << "data t, y from [[1, 4], [2, 1], [4, 0], [9, 0]]\nx' = -k*sqrt(x)\nx(0) = 9\nfit y = x";
        QTest::newRow("event that leaves next to nothing")
            << "data t, y from [[0.5, 1], [2, 2]]\nx' = 0\nx(0) = 1\nwhen t = 1: x = x*k*1e-9\nwhen t = 1.5: "
               "x = x*1e9\nfit y = x";
        QTest::newRow("gaps") << "data t, u, y from \"gaps\"\nx' = k*u(t)\nx(0) = 0\nfit y = x";
        QTest::newRow("dates")
            << "data t, u from \"weather\"\ndata t, y from \"later\"\nx' = k*u(t)\nx(0) = 0\nfit y = x";
    }
    void straight_courses_are_fitted_exactly() {
        QFETCH(QString, model);
        DataFiles files;
        for (const auto& [name, rows] : {std::pair("gaps", "t,u,y\n0,0,0\n1,4,\n2,0,8\n3,1,NA\n4,0,10\n"),
                                         {"weather", "t,u\n2024-03-01,0\n2024-03-03,2\n2024-03-09,2\n"},
                                         {"later", "t,y\n2024-03-04,8\n2024-03-06,16\n"}})
            files.carried[name] = std::make_shared<const std::string>(rows);
        const Problem problem = problem_from("var k in [0.1, 10]\n" + model.toStdString());
        const Minimum best = solved(builtin(), problem, {.starts = 8}, files)->summary.minima.at(0);
        QVERIFY2(std::abs(best.x[0] - 2) < 2e-8 && best.value < 1e-12,
                 fmt::format("{}, {}", best.x[0], best.value).c_str());
    }

    void misused_forcings_are_refused_data() {
        QTest::addColumn<QString>("rest");
        QTest::addColumn<QString>("message");
        const std::string record =
            "data t, u, z from [[0, 1, 0], [1, 3, 1], [2, 2, 1], [3, 2, 1], [4, 5, 1], [5, 1, 1]]\n";
        const auto driven = [&](const char* lines) {
            return QString::fromStdString(record + "x(0) = a\nfit z = x\n" + lines);
        };
        QTest::newRow("record as experiments") << driven("x' = u - k*x") << "write u(t)";
        QTest::newRow("forcing in a line")
            << driven("x' = -k*x\nfit z = x + u(t)") << "write 'u' for the row's";
        QTest::newRow("forcing in an event") << driven("x' = -k*x\nwhen u(t) > 2: x = 0") << "cannot set off";
        QTest::newRow("forcing of two runs")
            << driven("x' = v(t) - k*x\ndata t, v from [[0, 1], [0, 2], [9, 1]]") << "two values at t = 0";
        QTest::newRow("runs on other clocks")
            << driven("x' = v(t) - k*x\ndata t, v from [[0, 1], [9, 1], [1, 2]]") << "goes back in time";
        QTest::newRow("shifted forcing") << driven("x' = u(t - 2) - k*x") << "present time alone";
        QTest::newRow("forcing in a function")
            << driven("let f(t) = u(t)\nx' = f(t - 2) - k*x") << "present time alone";
        QTest::newRow("forcing too short")
            << driven("x' = v(t) - k*x\ndata t, v from [[0, 1], [1, 2]]") << "last row at t = 1";
        QTest::newRow("forcing too late")
            << driven("x' = v(t, steps) - k*x\ndata t, v from [[1, 1], [9, 2]]") << "first row at t = 1";
        QTest::newRow("forcing with no time")
            << driven("x' = v(t) - k*x\ndata v from [[1], [2]]") << "no column for the time";
    }
    void misused_forcings_are_refused() {
        QFETCH(QString, rest);
        QFETCH(QString, message);
        VERIFY_CONTAINS(refusal_of_decay(rest), message);
    }
};

QTEST_GUILESS_MAIN(ForcingsTest)
#include "forcings_test.moc"
