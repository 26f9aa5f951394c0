// What every command shares: its options, what a project keeps of it, and how it names things.

#include <QTest>

#include "base/file.hpp"
#include "support/files.hpp"
#include "support/program.hpp"

using namespace rootsweep;
using namespace rootsweep::testing;

class RequestTest : public QObject {
    Q_OBJECT

    Scratch scratch_;

    std::unique_ptr<Run> command(const QString& line) {
        auto run = std::make_unique<Run>(QProcess::splitCommand(line));
        run->in_folder(scratch_.path());
        return run;
    }

private slots:
    void initTestCase() {
        write_file(scratch_.file("cusp.eqs"),
                   "var x in [-3, 3]\nparam r = 0 in [-1, 1]\nparam s = 1 in [-1, 2]\nx' = r + s*x - x^3");
        write_file(scratch_.file("plane.eqs"), "var x, y, z in [-9, 9]\nx^2 = 4\ny = 1\nz^2 = 9");
        write_file(scratch_.file("names.eqs"),
                   "var root in [0, 3]\nparam outcome = 1 in [1, 2]\nparam roots = 0 in [0, 1]\nroot = "
                   "outcome + roots");
        write_file(scratch_.file("rows.csv"), "r\n0\n0.1\n");
    }

    void numbers_are_read_in_one_way_data() {
        QTest::addColumn<QString>("spelling");
        for (const char* spelling : {"2000", "2_000", "2e3", "+2000", "2000.0", "2.0E3", " 2000 "})
            QTest::newRow(spelling) << spelling;
    }
    void numbers_are_read_in_one_way() {
        QFETCH(QString, spelling);
        FINISH(done, Run({"solve", "-e", "x = 1", "--json", "--starts", spelling}), 0);
        QCOMPARE(done.json().at("starts").get<int>(), 2000);
    }

    void auto_and_false_undo_a_projects_settings() {
        FINISH(saved, *command("solve cusp.eqs --starts 7 --max-iterations 3 --prove --save a.rsproj"), 0);
        FINISH(undone,
               *command("solve a.rsproj --starts auto --max-iterations auto --prove=false --save a.rsproj"),
               0);
        const Json settings = Json::parse(read_file(scratch_.file("a.rsproj"))).at("settings");
        QVERIFY(settings.at("starts").is_null() && settings.at("max_iterations") == 100 &&
                settings.at("prove") == false);
    }

    void constants_work_wherever_a_coordinate_does() {
        FINISH(zoomed,
               *command("basins plane.eqs --size 1 --axes x=0:2*pi,y=-1/2:3/2 --at z=-sqrt(2) --csv -"), 0);
        VERIFY_CONTAINS(zoomed.out, "\n3.141592653589793,0.5,1,root");
        VERIFY_CONTAINS(zoomed.err, "z = -1.414213562");
        FINISH(refused, *command("trace plane.eqs --at x=y"), 2);
        VERIFY_CONTAINS(refused.err, "bad value 'y'");
    }

    void a_pasted_constant_can_be_set_and_scanned() {
        write_file(scratch_.file("pasted.eqs"), "k = 14\nm = k^2\nm*x = 1");
        FINISH(set, *command("solve pasted.eqs --set k=100 --json"), 0);
        QVERIFY(set.json().at("unknowns") == Json({"k", "m", "x"}));
        QVERIFY(set.json().at("roots").at(0).at("x") == Json({100.0, 1e4, 1e-4}));
        FINISH(scanned, *command("scan pasted.eqs --param k=1:1e6 --steps 3 --json"), 0);
        QVERIFY(scanned.json().at("points").at(2).at("roots").at(0).at("x").at(1) == 1e12);
    }

    void constants_keep_their_places_in_a_fit() {
        write_file(scratch_.file("runs.csv"), "run,t,y\na,1,5\na,2,8\na,3,11.1\nb,1,3\nb,2,4\nb,3,5.1\n");
        const std::string model = "\nc = 2\nfit y = c + k*t\n";
        write_file(scratch_.file("one.eqs"), "data t, y from \"runs.csv\"" + model);
        write_file(scratch_.file("many.eqs"), "data t, y from \"runs.csv\" by run" + model);
        FINISH(one, *command("solve one.eqs --json"), 0);
        FINISH(many, *command("solve many.eqs --json"), 0);
        const Json best = one.json().at("minima").at(0);
        const Json second = many.json().at("fits").at(1);
        QVERIFY(one.json().at("unknowns") == Json({"c", "k"}) && best.at("dof") == 5);
        for (const auto& [fit, slope] : {std::pair{best, 56.6 / 28}, {second, 14.3 / 14}}) {
            QVERIFY(fit.at("x").at(0) == 2 && fit.at("errors").at(0) == 0 && fit.at("errors").at(1) > 0);
            QVERIFY(std::abs(fit.at("x").at(1).get<double>() - slope) < 1e-7);
        }
    }

    void equations_that_cannot_all_hold_show_their_rss() {
        FINISH(run,
               Run({"solve", "-e", "var a, b in [0.1, 9]; a*b = 1; 2*a*b = 3; 3*a*b = 2", "--starts", "256"}),
               0);
        VERIFY_CONTAINS(run.out, "1 least-squares minimum");
        VERIFY_CONTAINS(run.out, "1.928571429");  // 27/14
    }

    void studies_follow_roots_beyond_an_assumed_range() {
        write_file(scratch_.file("open.eqs"), "param a = 1; a*x = 1");
        FINISH(scanned, *command("scan open.eqs --param a=-1:1 --steps 200 --json"), 0);
        for (const Json& point : scanned.json().at("points")) QCOMPARE(point.at("roots").size(), 1U);
        write_file(scratch_.file("open.csv"), "a\n1\n1e-7\n-0.02\n");
        FINISH(rows, *command("batch open.eqs --table open.csv --json"), 0);
        QCOMPARE(rows.json().at("points").at(1).at("roots").at(0).at("x").at(0).get<double>(), 1e7);
    }

    void a_saved_command_runs_again_the_same_data() {
        QTest::addColumn<QString>("line");
        for (const char* line :
             {"solve cusp.eqs --starts 64 --digits 25", "trace cusp.eqs --at x=0.8",
              "basins plane.eqs --size 3x2 --axes z=1:5,x --at y=4 --colour failure",
              "basins cusp.eqs --size 3x2 --axes r=0:1,x", "scan cusp.eqs --param s=1:2 --steps 3",
              "scan cusp.eqs --param s,r=0:1 --steps 3", "batch cusp.eqs --table rows.csv --from-guess"})
            QTest::newRow(line) << line;
    }
    void a_saved_command_runs_again_the_same() {
        QFETCH(QString, line);
        FINISH(first, *command(line + " --csv - --save b.rsproj"), 0);
        FINISH(again, *command(line.section(' ', 0, 0) + " b.rsproj --csv -"), 0);
        QVERIFY(first.out.count('\n') > 2);
        QCOMPARE(again.out, first.out);
    }

    void a_saved_comparison_and_its_measures_run_again() {
        FINISH(first,
               *command("basins cusp.eqs --size 8x1 --method newton,halley --metrics-box 2 --save c.rsproj"),
               0);
        FINISH(again, *command("basins c.rsproj --json"), 0);
        QCOMPARE(again.json().at("methods").at(1).at("metrics").at("box").get<int>(), 2);
        FINISH(single, *command("basins c.rsproj --json --method damped"), 0);
        QVERIFY(!single.json().contains("methods"));
    }

    void scan_takes_the_map_that_the_app_saved() {
        const auto save = [this](const char* diagram) {
            Json project = Json::parse(R"({"format": "rootsweep-project", "version": 1, "studies":
                {"map": {"horizontal": "s=1:2", "vertical": "", "steps": 2, "stable_only": true}}})");
            project["text"] = read_file(scratch_.file("cusp.eqs"));
            project["studies"]["diagram"] = {{"parameter", diagram}, {"steps", 2}};
            write_file(scratch_.file("d.rsproj"), project.dump());
        };
        save("");
        FINISH(only, *command("scan d.rsproj --csv -"), 0);
        VERIFY_CONTAINS(only.out, "s,r,roots,stable,outcome\n1,-1,1,1,root\n1,1,");
        save("r");
        FINISH(diagram, *command("scan d.rsproj --csv -"), 0);
        QVERIFY(diagram.out.startsWith("r,outcome,"));
        FINISH(asked, *command("scan d.rsproj --map --csv -"), 0);
        QCOMPARE(asked.out, only.out);
    }

    void no_title_repeats_data() {
        QTest::addColumn<QString>("header");
        QTest::newRow("scan names.eqs --param outcome --steps 2")
            << "outcome,outcome_2,root,root_2,status,residual,branch";
        QTest::newRow("scan names.eqs --param outcome,roots --steps 2") << "outcome,roots,roots_2,outcome_2";
        QTest::newRow("basins names.eqs --size 2") << "root,root_2,outcome,iterations";
        QTest::newRow("basins names.eqs --size 2 --axes outcome,root")
            << "outcome,root,sheet,outcome_2,iterations";
    }
    void no_title_repeats() {
        FINISH(done, *command(QTest::currentDataTag() + QString(" --csv -")), 0);
        QTEST(done.out.section('\n', 0, 0), "header");
    }

    void a_row_with_a_curve_has_one_outcome() {
        write_file(scratch_.file("curve.eqs"), "param r = 1\nx + y = 1\n(1 + r)*x + y = 1");
        FINISH(done,
               *command("batch curve.eqs --table rows.csv --method lm --starts 64 --json --csv out.csv"), 0);
        QCOMPARE(done.json().at("points").at(0).at("outcome").get<std::string>(), "non_isolated");
        VERIFY_CONTAINS(QString::fromStdString(read_file(scratch_.file("out.csv"))), "\n0,non_isolated,");
        VERIFY_CONTAINS(done.err, "2 rows: 1 solved, 1 with solutions that are not isolated.");
    }

    void studies_show_what_solve_shows() {
        write_file(scratch_.file("show.eqs"),
                   "var x in [1, 2]\nparam r = 0\nx^2 = 2 + r\nshow s = x - 1.4142135623730950");
        FINISH(solved, *command("solve show.eqs --json"), 0);
        FINISH(batch, *command("batch show.eqs --table rows.csv --json"), 0);
        const double shown = solved.json().at("roots").at(0).at("show").at("s");
        QCOMPARE(shown * 1e17, 4.8801688724209698);
        QCOMPARE(batch.json().at("points").at(0).at("roots").at(0).at("show").at("s").get<double>() * 1e17,
                 shown * 1e17);
    }
};

QTEST_GUILESS_MAIN(RequestTest)
#include "request_test.moc"
