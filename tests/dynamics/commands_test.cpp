// Flows, maps and a solver's cycles through the command line, and the curves and Hopf points of scans.

#include <QTest>

#include <cmath>

#include "base/file.hpp"
#include "model/print.hpp"
#include "support/files.hpp"
#include "support/problems.hpp"
#include "support/program.hpp"
#include "task/project.hpp"

using namespace rootsweep;
using namespace rootsweep::testing;

class FlowCommandsTest : public QObject {
    Q_OBJECT

    Scratch scratch_;

    std::unique_ptr<Run> command(const QString& line) {
        auto run = std::make_unique<Run>(QProcess::splitCommand(line));
        run->in_folder(scratch_.path());
        return run;
    }

    static bool is_close(const Json& found, double wanted, double tolerance = 1e-8) {
        return std::abs(found.get<double>() - wanted) <= tolerance;
    }

    static const Json& only(const Json& list, const char* type) {
        const auto is_wanted = [&](const Json& item) { return item.at("type") == type; };
        if (std::ranges::count_if(list, is_wanted) != 1) throw std::runtime_error(list.dump().substr(0, 999));
        return *std::ranges::find_if(list, is_wanted);
    }

private slots:
    void initTestCase() {
        write_file(scratch_.file("wells.eqs"),
                   "var x, y in [-2, 2]\nparam c = 0 in [-1, 1]\nx' = c + x - x^3\ny' = -y");
        write_file(scratch_.file("newton.eqs"), "complex z in [-1, 1.4] x [-0.6, 0.6]\nz^3 - 2*z + 2 = 0");
        write_file(
            scratch_.file("bautin.eqs"),
            "var x, y in [-2, 2]\nparam a = -0.5 in [-1, 1]\nparam b = -1 in [-1, 1]\nlet s = x^2 + y^2\n"
            "x' = (a + b*s - s^2)*x - 2*y\ny' = (a + b*s - s^2)*y + 2*x");
    }

    void the_new_statements_read_back_the_same() {
        for (const char* text :
             {"var u[1..2] in [0, 1]\nfor k in 1..2: u[k]'' = -u[3 - k] - u[k]'", "x''' = -x'' - x′ - x",
              "time t period 2*pi/w\nparam w = 2\nx' = sin(w*t) - x", "complex z\nnext z = z^2 - 1"}) {
            const std::string printed = print_system(read_system(text));
            QCOMPARE(print_system(read_system(printed)), printed);
        }
        QCOMPARE(read_system("x''' = -x").unknowns.size(), 3U);
        QVERIFY_THROWS_EXCEPTION(InputError, read_system("x'' = -x", {.fix = {"x=1"}}));
        QVERIFY(!read_system("param a = 2; next x = a*x", {.free = {"a"}}).is_map);
        QCOMPARE(read_system("var time\ntime + t = 1\ntime*pi = 3").unknowns.size(), 2U);
        QVERIFY(read_system("a = 2.5\nnext x = a*x*(1 - x)").is_map);
    }

    void solve_lists_attractors_beside_all_steady_states() {
        FINISH(done, *command("solve wells.eqs --method flow --json --csv found.csv"), 0);
        const Json json = done.json();
        QVERIFY(json.at("attractors").size() == 2 && json.at("roots").size() == 3);
        QVERIFY(is_close(json["attractors"][0]["share"], 0.5, 1e-3) && json["roots"][1]["hits"] == 0);
        QVERIFY(json["attractors"][1]["status"] == "certified" &&
                is_close(json["attractors"][1]["lyapunov"], -1));
        VERIFY_CONTAINS(QString::fromStdString(json["conclusion"]), "numerical, not proved");
        VERIFY_CONTAINS(QString::fromStdString(read_file(scratch_.file("found.csv"))), "\n1,point,0.5");
        FINISH(usual, *command("solve wells.eqs --json"), 0);
        QVERIFY(!usual.json().contains("attractors"));
    }

    void basins_are_those_of_the_flow() {
        FINISH(done, *command("basins wells.eqs --method flow --size 8x1 --csv -"), 0);
        VERIFY_CONTAINS(done.out, "x,y,attractor,outcome");
        VERIFY_CONTAINS(done.out, "\n-0.25,0,1,captured");
        VERIFY_CONTAINS(done.out, "\n0.25,0,2,captured");
        FINISH(measured, *command("basins wells.eqs --method flow,newton --size 64 --metrics --json"), 0);
        const Json methods = measured.json().at("methods");
        QVERIFY(methods[0]["metrics"]["shares"].size() + 1 == methods[1]["metrics"]["shares"].size());
        FINISH(refused, *command("basins wells.eqs --method flow --axes c,x"), 2);
        VERIFY_CONTAINS(refused.err, "over unknowns, not parameters");
    }

    void a_solvers_cycle_keeps_its_outcome() {
        FINISH(done, *command("basins newton.eqs --attractors --size 120x61 --csv grid.csv --json"), 0);
        const Json json = done.json();
        const Json& cycle = json.at("attractors").at(0);
        QVERIFY(json["attractors"].size() == 1 && cycle["period"] == 2 && cycle["hits"] > 100 &&
                cycle["hits"] <= json["outcomes"]["limit"]);
        QCOMPARE(QString::fromStdString(read_file(scratch_.file("grid.csv"))).count(",-1,limit,"),
                 cycle["hits"].get<int>());
    }

    void trace_gives_the_time_course() {
        FINISH(done, *command("trace wells.eqs --method flow --at x=1,y=2 --until 3 --json --csv path.csv"),
               0);
        QVERIFY(done.json()["time"] == 3 && is_close(done.json()["x"][1], 2 * std::exp(-3)));
        VERIFY_CONTAINS(QString::fromStdString(read_file(scratch_.file("path.csv"))), "t,x,y\n0,1,2\n");
        FINISH(free, *command("trace bautin.eqs --method flow --set a=2 --at x=0.1,y=0"), 0);
        VERIFY_CONTAINS(free.out, "cycle of period 3.14159265");
    }

    void a_hopf_point_says_what_is_born() {
        // In the normal form r' = a r + b r^3, an eigenvector of length 1 gives 2 b / omega.
        for (const auto& [b, word] :
             {std::pair(-0.5, "supercritical"), {0.25, "subcritical"}, {0, "degenerate"}}) {
            FINISH(done, *command(QString("scan bautin.eqs --param a --steps 10 --set b=%1 --json").arg(b)),
                   0);
            const Json hopf = only(done.json()["events"], "hopf");
            QVERIFY(hopf["criticality"] == word && is_close(hopf["lyapunov_coefficient"], b));
        }
        // The Brusselator has quadratic terms too.
        FINISH(brusselator,
               Run({"scan", "-e",
                    "var x, y in [0, 5]; param b = 1 in [1, 3]; x' = 1 - (b + 1)*x + x^2*y; y' = b*x - x^2*y",
                    "--steps", "10", "--json"}),
               0);
        QVERIFY(is_close(only(brusselator.json()["events"], "hopf")["lyapunov_coefficient"], -0.5));
    }

    void a_scan_has_cycles_and_shares() {
        FINISH(done, *command("scan bautin.eqs --method flow --set b=1 --param a=-0.4:0.2 --steps 3 --json"),
               0);
        const Json points = done.json().at("points");
        QVERIFY(points[0]["attractors"].size() == 1 && points[1]["attractors"].size() == 2 &&
                points[2]["attractors"].size() == 1);
        const Json& both = points[1]["attractors"];
        QVERIFY(is_close(both[0]["share"], M_PI * (1 - std::sqrt(0.6)) / 32, 0.005));
        QVERIFY(is_close(both[1]["range"][0][1], std::sqrt((1 + std::sqrt(0.6)) / 2), 1e-6));
        QVERIFY(both[0]["track"] == points[0]["attractors"][0]["track"] &&
                both[1]["track"] == points[2]["attractors"][0]["track"]);
    }

    void a_map_has_fold_curves_and_their_cusp() {
        FINISH(done,
               Run({"scan", "-e",
                    "var x in [-3, 3]; param r = 0 in [-1, 1]; param s = 1 in [-1, 2]; x' = r + s*x - x^3",
                    "--map", "--steps", "9", "--json"}),
               0);
        const Json json = done.json();
        for (const Json& values : only(json["curves"], "fold")["values"])
            QVERIFY(std::abs(27 * std::pow(values[0].get<double>(), 2) -
                             4 * std::pow(values[1].get<double>(), 3)) < 1e-8);
        const Json& cusp = only(json["curve_points"], "cusp")["values"];
        QVERIFY(is_close(cusp[0], 0) && is_close(cusp[1], 0));
    }

    void a_hopf_curve_has_its_end_and_its_turn() {
        FINISH(ending,
               Run({"scan", "-e", "var x, y in [-3, 3]; param a = 0 in [-1, 1]; param b = 0 in [-1, 1]", "-e",
                    "x' = y; y' = a + b*x + x^2 - x*y", "--map", "--steps", "9", "--json"}),
               0);
        const Json json = ending.json();
        for (const Json& values : only(json["curves"], "hopf")["values"])
            QVERIFY(is_close(values[0], 0) && values[1] <= 1e-8);
        const Json& end = only(json["curve_points"], "bogdanov_takens")["values"];
        QVERIFY(is_close(end[0], 0) && is_close(end[1], 0));
        FINISH(turning, *command("scan bautin.eqs --map --steps 8 --json"), 0);
        QVERIFY(is_close(only(turning.json()["curve_points"], "bautin")["values"][1], 0, 1e-6));
    }

    void a_project_keeps_the_flow_and_its_runs() {
        FINISH(saved, *command("solve wells.eqs --method flow --until 50 --starts 64 --save flow.rsproj"), 0);
        FINISH(again, *command("solve flow.rsproj --json"), 0);
        QCOMPARE(again.json().at("orbits").at("captured").get<int>(), 64);

        const Project project = load_document("tests/io/projects/flow.rsproj");
        QVERIFY(project.setup.options.iteration.until == 50 && project.runs.at(0).census);
        const Attractor& cycle = project.runs[0].census->attractors.at(0);
        QVERIFY(cycle.kind == Attractor::Kind::cycle && cycle.hits == 64 && cycle.multipliers.size() == 2);
        QCOMPARE(write_project(read_project(write_project(project), "copy")), write_project(project));
    }
};

QTEST_GUILESS_MAIN(FlowCommandsTest)
#include "commands_test.moc"
