#include <fmt/core.h>
#include <QTest>

#include <cmath>
#include <random>

#include "base/file.hpp"
#include "support/files.hpp"
#include "support/program.hpp"
#include "task/request.hpp"

using namespace rootsweep;
using testing::Run;

class CommandsTest : public QObject {
    Q_OBJECT

    testing::Scratch scratch_;

    std::unique_ptr<Run> command(const QString& line) {
        auto run = std::make_unique<Run>(line.split(' '));
        run->in_folder(scratch_.path());
        return run;
    }
    QStringList lines_of(const std::string& name) const {
        return QString::fromStdString(read_file(scratch_.file(name))).trimmed().split('\n');
    }

private slots:
    void initTestCase() {
        write_file(scratch_.file("cusp.eqs"),
                   "var x in [-3, 3]\nparam r = 0 in [-1, 1]\nparam s = 1 in [-1, 2]\nx' = r + s*x - "
                   "x^3\nlet gain = r*x\nshow gain");
        write_file(scratch_.file("root.eqs"), "var x = 1 in [-5, 5]\nparam a = 1\nparam b = 0\nx^2 = a + b");
        write_file(scratch_.file("cubic.eqs"), "complex z in [-2, 2] x [-2, 2]\nz^3 = 1");
        write_file(scratch_.file("rows.csv"),
                   "Trial runs\nname;A;x\n=1+1;2,25;-1\nnone;-1;\n\nbad;four;1\nlong;1;2;3\nlast;9;\n");
    }

    void solveReportsStability() {
        FINISH(run, *command("solve cusp.eqs --json --csv roots.csv"), 0);
        const Json roots = run.json()["roots"];
        QCOMPARE(roots.at(0)["stability"].get<std::string>(), "stable");
        QCOMPARE(roots.at(1)["stability"].get<std::string>(), "unstable");
        QCOMPARE(roots.at(2)["eigenvalues"].at(0).get<std::vector<double>>(), (std::vector{-2.0, 0.0}));
        VERIFY_CONTAINS(lines_of("roots.csv").at(1), ",node,[-2]");
        FINISH(text, *command("solve cusp.eqs"), 0);
        VERIFY_CONTAINS(text.out, "unstable node");
    }

    void scanWritesADiagram() {
        FINISH(run,
               *command("scan cusp.eqs --param r=-2:2 --steps 5 --json --csv roots.csv --events events.csv"),
               0);
        const Json json = run.json();
        QCOMPARE(json["parameters"].at(0).get<std::string>(), "r");
        const Json& points = json["points"];
        QCOMPARE(points.size(), 5UL);
        QCOMPARE(points[4]["values"].get<std::vector<double>>(), std::vector{2.0});
        QCOMPARE(points[2]["roots"].at(1)["stability"].get<std::string>(), "unstable");
        const Json& top = points[4]["roots"].at(0);
        QCOMPARE(top["show"]["gain"].get<double>(), 2 * top["x"].get<std::vector<double>>().at(0));
        const Json& fold = json["events"].at(1);
        QCOMPARE(fold["type"].get<std::string>(), "fold");
        QCOMPARE(fold["values"].get<std::vector<double>>().at(0), 2 / std::sqrt(27.0));

        QCOMPARE(lines_of("roots.csv").first(),
                 "r,outcome,root,x,gain,status,residual,stability,shape,eigenvalues,branch");
        QCOMPARE(lines_of("roots.csv").at(5), "0,root,3,1,0,certified,0,stable,node,[-2],1");
        QCOMPARE(lines_of("events.csv").size(), 3);
        FINISH(text, *command("scan cusp.eqs --param r"), 0);
        VERIFY_CONTAINS(text.out, "-0.3849001795");
    }

    void aScanSaysHowSureItIs() {
        FINISH(plain, *command("scan root.eqs --param a=-1:49 --steps 3 --json --ends ends.csv"), 0);
        QCOMPARE(plain.json()["complete"].get<bool>(), false);
        QVERIFY(plain.json()["conclusion"].get<std::string>().starts_with("Not proved complete"));
        QCOMPARE(plain.json()["ends"].at(0)["values"].at(0).get<double>(), 25.0);
        VERIFY_CONTAINS(lines_of("ends.csv").at(1), "5,leaves the range of x");
        FINISH(proved, *command("scan root.eqs --param a=-1:1 --steps 3 --prove --json --csv roots.csv"), 0);
        QCOMPARE(proved.json()["points"].at(0)["complete"].get<bool>(), true);
        QCOMPARE(proved.json()["points"].at(1)["complete"].get<bool>(), false);
        QVERIFY(lines_of("roots.csv").last().startsWith("1,true,root,2,1,"));
        FINISH(map, *command("scan root.eqs --param a=1:2 --param b=0:1 --steps 3 --prove"), 0);
        VERIFY_CONTAINS(map.out, "Proved complete at all 9 pairs");
        FINISH(guessed, *command("scan root.eqs --param a=1:4 --from-guess"), 0);
        VERIFY_CONTAINS(guessed.out, "1 branch,");
    }

    void aPointWithNoRootSaysWhy() {
        FINISH(run, *command("scan root.eqs --param a=1:100 --steps 2 --starts 32 --json --csv roots.csv"),
               0);
        QVERIFY(run.json()["points"].at(1)["outcomes"]["outside"].get<int>() >= 31);
        QCOMPARE(lines_of("roots.csv").last(), "100,outside,,,,,");
    }

    void scanWritesAMap() {
        FINISH(run,
               *command(
                   "scan cusp.eqs --param r --param s --steps 7 --json --csv map.csv --png map.png --stable"),
               0);
        const Json points = run.json()["points"];
        QCOMPARE(points.size(), 49UL);
        QCOMPARE(points[27]["values"].get<std::vector<double>>(), (std::vector{0.0, 2.0}));
        QCOMPARE(points[27]["roots"].size(), 3UL);
        QCOMPARE(lines_of("map.csv").at(28), "0,2,3,2,root");
        const testing::Image picture = testing::read_png(scratch_.file("map.png"));
        QCOMPARE(picture.at(3, 0), count_colour(2));
        QCOMPARE(picture.at(3, 6), count_colour(1));
    }

    void aProjectSuppliesItsStudy() {
        Project project = load_document(scratch_.file("cusp.eqs"));
        project.studies.set(DiagramRequest{.parameter = "s=1:2", .steps = 3});
        save_project(project, scratch_.file("cusp.rsproj"));
        FINISH(run, *command("scan cusp.rsproj --json"), 0);
        QCOMPARE(run.json()["points"].at(1)["values"].get<std::vector<double>>(), std::vector{1.5});
    }

    void aBatchKeepsItsRows() {
        FINISH(run, *command("batch root.eqs --table rows.csv --from-guess"), 0);
        const QStringList lines = run.out.trimmed().split('\n');
        QCOMPARE(lines.size(), 6);
        QCOMPARE(lines[0], "name,A,x_guess,outcome,root,x,status,residual,error,complete");
        QCOMPARE(lines[1], "'=1+1,2.25,-1,root,1,-1.5,certified,0,,false");
        QVERIFY2(lines[2].startsWith("none,-1,,") && lines[2].endsWith(",,,,,,false") &&
                     !lines[2].contains("root"),
                 qPrintable(lines[2]));
        QCOMPARE(lines[3],
                 "bad,four,1,unreadable,,,,,\"row 6, column 2 (A): \"\"four\"\" is not a number\",false");
        VERIFY_CONTAINS(lines.value(4), "row 7 has 4 cells");
        QCOMPARE(lines[5], "last,9,,root,1,3,certified,0,,false");
        VERIFY_CONTAINS(run.err, "5 rows: 2 solved, 1 where the guess failed, 2 unreadable");
        VERIFY_CONTAINS(run.err, "b = 0");
    }

    void aBatchListsAllRoots() {
        FINISH(run, *command("batch root.eqs --table rows.csv --json --csv out.csv"), 0);
        const Json points = run.json()["points"];
        QCOMPARE(points.size(), 5UL);
        QCOMPARE(points[0]["roots"].size(), 2UL);
        QCOMPARE(points[0]["columns"]["name"].get<std::string>(), "=1+1");
        VERIFY_CONTAINS(QString::fromStdString(points[2]["error"].get<std::string>()), "row 6, column 2");
        QCOMPARE(points[4]["roots"].at(0)["x"].get<std::vector<double>>(), std::vector{-3.0});
        QCOMPARE(lines_of("out.csv").first(), "name,A,x,outcome,root,x_2,status,residual,error,complete");
        QCOMPARE(lines_of("out.csv").last(), "last,9,,root,2,3,certified,0,,true");
    }

    void aLongBatchStaysInOrder() {
        QByteArray table = "a\n";
        for (int row = 1; row <= 3000; ++row)
            table += (row % 500 == 0 ? "-" : QByteArray::number(row * row)) + '\n';
        FINISH(run, command("batch root.eqs --table - --from-guess --json")->start(table), 0);
        int row = 0;
        for (const Json json = run.json(); const Json& point : json["points"]) {
            QCOMPARE(point["row"].get<int>(), ++row + 1);
            if (row % 500 != 0)
                QCOMPARE(point["roots"].at(0)["x"].get<std::vector<double>>().at(0), 1.0 * row);
        }
        QCOMPARE(row, 3000);
    }

    /// With u = (x - centre)/unit, (u^2 - a)^2 + b has its minima at u^2 = a, or for a < 0 at u = 0.
    void studiesOfAFormulaListItsMinima() {
        std::mt19937 random(23);
        for (int round = 0; round < 3; ++round) {
            const double unit = std::pow(10, std::uniform_real_distribution(-4.0, 4.0)(random));
            const double centre = unit * std::uniform_real_distribution(-50.0, 50.0)(random);
            write_file(scratch_.file("wells.eqs"),
                       fmt::format("param a = 0 in [-1, 4], b = 0 in [1, 2]\nvar x in [{}, {}]\n"
                                   "minimize (((x - ({}))/{})^2 - a)^2 + b",
                                   centre - 3 * unit, centre + 3 * unit, centre, unit));
            FINISH(scan, *command("scan wells.eqs --param a --steps 2 --csv wells.csv"), 0);
            VERIFY_CONTAINS(scan.out, "The best minimum at each value");
            const QStringList lines = lines_of("wells.csv");
            QCOMPARE(lines.size(), 4);
            QVERIFY(lines[0].startsWith("a,outcome,minimum,x,value,status"));
            for (int line = 1; line < 4; ++line) {
                const QStringList cells = lines[line].split(',');
                QCOMPARE(cells.mid(0, 3),
                         (QStringList{line == 1 ? "-1" : "4", "minimum", line == 3 ? "2" : "1"}));
                QVERIFY(std::abs(std::abs(cells[3].toDouble() - centre) / unit - (line == 1 ? 0 : 2)) < 1e-7);
                QVERIFY(std::abs(cells[4].toDouble() - (line == 1 ? 1 : 0)) < 1e-9);
            }
        }
        FINISH(map, *command("scan wells.eqs --param a,b --steps 2 --csv -"), 0);
        QCOMPARE(map.out,
                 "a,b,minima,outcome\n-1,1,1,minimum\n-1,2,1,minimum\n4,1,2,minimum\n4,2,2,minimum\n");
    }

    /// With the offset fixed, the slope of y = offset + k*t is sum(t*(y - offset))/sum(t^2).
    void aBatchOfAFitHasItsEstimates() {
        write_file(scratch_.file("line.csv"), "t,y\n1,3\n2,5\n3,8\n");
        write_file(scratch_.file("line.eqs"),
                   "data t, y from \"line.csv\"\nparam offset = 0\nvar k in [-9, 9]\nfit y = offset + k*t");
        write_file(scratch_.file("offsets.csv"), "offset\n0\nnone\n2\n");
        FINISH(run, *command("batch line.eqs --table offsets.csv --csv slopes.csv"), 0);
        VERIFY_CONTAINS(run.err, "3 rows: 2 solved, 1 unreadable");
        const QStringList lines = lines_of("slopes.csv");
        QCOMPARE(lines.at(0),
                 "offset,outcome,minimum,k,value,rss,dof,error(k),status,on_boundary,twin_of,error,complete");
        QVERIFY(lines.at(2).startsWith("none,unreadable,,"));
        const QStringList last = lines.at(3).split(',');
        QVERIFY(std::abs(last.at(3).toDouble() - 25.0 / 14) < 1e-12);
        QVERIFY(std::abs(last.at(5).toDouble() - (46 - 625.0 / 14)) < 1e-12);
    }

    void basinsAreMeasured() {
        FINISH(run, *command("basins cubic.eqs --size 512x512 --metrics --metrics-csv measures.csv --json"),
               0);
        const Json metrics = run.json()["metrics"];
        QVERIFY(std::abs(metrics["uncertainty_exponent"].get<double>() - 0.56) < 0.06);
        QVERIFY(metrics["wada"].get<double>() >= 0.8);
        QVERIFY(metrics["boundary_entropy"].get<double>() > metrics["entropy"].get<double>());
        for (const Json& share : metrics["shares"]) {
            const int root = share["root"].get<int>();
            if (root > 0)
                QCOMPARE(share["share"].get<double>(),
                         run.json()["roots"].at(root - 1)["share"].get<double>());
        }
        QCOMPARE(lines_of("measures.csv").at(1).section(',', 2, 2).toDouble(),
                 metrics["entropy"].get<double>());
    }

    void aParameterIsAnAxisOfBasins() {
        FINISH(run, *command("basins cusp.eqs --axes r,x --size 8x6 --png basins.png --csv grid.csv --json"),
               0);
        VERIFY_CONTAINS(run.err, "not the flow's");
        QCOMPARE(run.json()["starts"].get<int>(), 48);
        const Json roots = run.json()["points"].at(4)["roots"];
        const QStringList grid = lines_of("grid.csv");
        QVERIFY2(grid.at(5).startsWith(QString("0.125,2.5,%1,root").arg(roots.at(2)["sheet"].get<int>())),
                 qPrintable(grid[5]));
        QVERIFY(grid.at(45).startsWith(QString("0.125,-2.5,%1,root").arg(roots.at(0)["sheet"].get<int>())));
        QCOMPARE(testing::read_png(scratch_.file("basins.png")).width, 8U);
    }

    void badInputIsNamed_data() {
        QTest::addColumn<QString>("message");
        QTest::newRow("scan cusp.eqs") << "say which parameter";
        QTest::newRow("scan cusp.eqs --param q") << "The parameters are r, s";
        QTest::newRow("scan root.eqs --param a") << "has no range";
        QTest::newRow("scan cusp.eqs --param r --steps 1") << "from 2 to";
        QTest::newRow("scan cusp.eqs --param r --param r --json") << "two different parameters";
        QTest::newRow("batch root.eqs") << "--table";
        QTest::newRow("batch root.eqs --table missing.csv") << "cannot read the table";
        QTest::newRow("batch cusp.eqs --table rows.csv") << "named one of r, s";
        QTest::newRow("batch root.eqs --table rows.csv --csv rows.csv") << "would overwrite the input";
        QTest::newRow("batch root.eqs --table rows.csv --decimal dot") << "'point' or 'comma'";
        QTest::newRow("basins cusp.eqs --axes r") << "needs one unknown";
        QTest::newRow("basins cubic.eqs --metrics-box 1") << "2 to 64";
    }

    void badInputIsNamed() {
        QFETCH(QString, message);
        FINISH(run, *command(QTest::currentDataTag()), 2);
        VERIFY_CONTAINS(run.err, message);
        QCOMPARE(run.out, "");
    }
};

QTEST_GUILESS_MAIN(CommandsTest)
#include "commands_test.moc"
