#include <cmath>

#include "base/file.hpp"
#include "support/files.hpp"
#include "support/program.hpp"

using namespace rootsweep;
using namespace rootsweep::testing;

namespace {

const QString cubic = QDir::current().absoluteFilePath("resources/examples/cubic.eqs");

/// A command line, split as a shell would at spaces outside double quotes. CUBIC stands for the file.
QStringList words(const QString& line) {
    return QProcess::splitCommand(line).replaceInStrings("CUBIC", cubic);
}

std::vector<double> root_at(const Json& answer, std::size_t position) {
    return answer["roots"].at(position)["x"].get<std::vector<double>>();
}

std::uint64_t sum_of_outcomes(const Json& answer) {
    std::uint64_t sum = 0;
    for (const Json& count : answer["outcomes"]) sum += count.get<std::uint64_t>();
    return sum;
}

}  // namespace

class CommandsTest : public QObject {
    Q_OBJECT

private slots:
    void solve_prints_the_documented_json() {
        FINISH(done, Run(words("solve CUBIC --starts 1e4 --backend CPU --json")), 0);
        const Json answer = done.json();
        QCOMPARE(one_line(answer["unknowns"]), R"(["x", "y"])");
        QCOMPARE(answer["roots"].size(), std::size_t{3});
        QVERIFY((root_at(answer, 0) == std::vector{-0.5, -std::sqrt(0.75)}));
        QVERIFY((root_at(answer, 2) == std::vector{1.0, 0.0}));
        const Json& root = answer["roots"].front();
        QCOMPARE(root["status"].get<std::string>(), "certified");
        QVERIFY(root["residual"].get<double>() < 1e-15 && root["hits"].get<std::uint64_t>() > 2000);
        QVERIFY(!answer["non_isolated"].get<bool>() && !answer["complete"].get<bool>());
        QCOMPARE(answer["starts"].get<int>(), 10'000);
        QCOMPARE(sum_of_outcomes(answer), std::uint64_t{10'000});
        QCOMPARE(answer["backend"].get<std::string>(), "cpu");
        QVERIFY(answer["seconds"]["total"].get<double>() >= answer["seconds"]["sweep"].get<double>());
    }

    void output_data() {
        QTest::addColumn<QString>("line");
        QTest::addColumn<QStringList>("parts");
        const auto row = [](const char* line, const QStringList& parts) {
            QTest::newRow(line) << line << parts;
        };
        row("solve CUBIC --starts 1000", {"3 roots: 3 certified", "-0.8660254038", "1,000 starts"});
        row("solve CUBIC --starts 0 --prove --json", {"\"complete\": true"});
        row("solve -e x^2=2 --starts 99 --digits 40", {"-1.41421356237309504880168872420969807857"});
        row("solve -e (x-1)^2=1e-58 -e \"show x - 1\" --digits 31 --csv -",
            {"\n1,0.9999999999999999999999999999900,-1e-29,", "\n2,1.000000000000000000000000000010,1e-29,"});
        row("solve -e \"-x^2 + 2\" -e x>0 -e \"show x^4\" --starts 99 --json", {R"("show": {"x^4": 4.0})"});
        row("solve -e x^2=-4 --complex --starts 99", {"0 - 2i", "0 + 2i"});
        row("solve -e x^2=-4 --complex --starts 99 --json", {R"("x": [[0.0, -2.0]])"});
        row("solve -e \"param a = 1\" -e x^2=a --set a=9 --starts 99 --csv -",
            {"root,x,status,residual,condition,share\n1,-3,certified,0,"});
        row("solve -e \"param a = 1\" -e x^2=a --fix x=3 --free a --starts 99 --csv -", {"root,a,", "1,9,"});
        row("solve -e share=1 --starts 9 --csv -", {"root,share,status,residual,condition,share_2\n"});
        row("trace -e order=1 --csv -", {"step,order,residual,step_length,order_2,"});
        row("scan -e \"param a = 1 in [0, 1]\" -e frequency=a --param a --steps 2 --events -",
            {"type,a,frequency,frequency_2\n"});
        row("solve -e (x-1)^2 --starts 99", {"singular (multiplicity 2)"});
        row("solve -e x^2+y^2=1 --starts 999", {"not isolated: a curve"});
        row("solve -e x=1 -e x=3 --starts 99", {"1 least-squares minimum"});
        row("solve -e x^2=-1 --starts 99 --json", {"\"roots\": []"});
        row("solve CUBIC --starts 1e15 --time-limit 0.3 --json", {"\"ending\": \"time_limit\""});
        row("basins -e \"complex z\" -e z^3=1 --size 32 --method newton,halley",
            {"success", "mean iterations", "starts a second", "\nnewton ", "\nhalley "});
        row("basins -e x^2=2 --size 4x1 --color failure --csv -",
            {"x,root,outcome,iterations\n-7.5,1,root,", "\n7.5,2,root,"});
        row("basins CUBIC --size 2x1 --axes y=1:2,x=4:6 --csv -", {"y,x,root,", "\n1.25,5,", "\n1.75,5,"});
        row("basins -e x=1 -e y=2 -e z^2=9 --size 4 --at z=-1 --json", {"[1.0, 2.0, -3.0]"});
        row("trace -e x^2=2 --at x=1 --method newton",
            {"order", " 1.5\n", "newton reached a root", "x = 1.414213562"});
        row("trace -e x^2=2 --at x=1 --method newton --relaxation 0.5 --csv -",
            {"step,x,residual,", "\n1,1.25,"});
        row("trace -e x^2=-1 --at x=0.3 --method newton --max-iterations 5",
            {"ran out of iterations after 5"});
        row("check -e 2x=y -e y=1", {"1 equation in 1 unknown", "y = 1, set by the text"});
        row("check -e \"var x in [1, 2]\" -e x=1 --json", {"\"range\": [1.0, 2.0]"});
        row("devices", {"cuda", "cpu     works"});
        row("--help", {"solve", "basins", "Examples"});
        row("basins --help", {"--png", "--method"});
        row("--version", {"Rootsweep "});
    }
    void output() {
        QFETCH(QString, line);
        QFETCH(QStringList, parts);
        FINISH(done, Run(words(line)), 0);
        for (const QString& part : parts) VERIFY_CONTAINS(done.out, part);
    }

    void bad_input_data() {
        QTest::addColumn<QString>("line");
        QTest::addColumn<QString>("message");
        const auto row = [](const char* line, const char* message) {
            QTest::newRow(line) << line << message;
        };
        row(" ", "give a command");
        row("slove CUBIC", "'slove' is not a command");
        row("solve", "give a .eqs or .rsproj file");
        row("solve missing.eqs", "cannot read 'missing.eqs'");
        row("solve CUBIC -e x=1", "not both");
        row("solve CUBIC other.eqs", "unexpected 'other.eqs'");
        row("solve CUBIC --strats 5", "unknown option '--strats'");
        row("solve CUBIC --starts", "--starts needs a value");
        row("solve CUBIC --starts 1.000", "--starts: '1.000' is not a whole number");
        row("solve CUBIC --starts -5", "not a whole number");
        row("solve CUBIC --tolerance 0,001", "decimal point");
        row("solve CUBIC --tolerance 2", "between 0 and 1");
        row("solve CUBIC --method secant", "'secant' is not one of auto, newton");
        row("solve CUBIC --method newton,lm", "basins compares several");
        row("solve CUBIC --digits 1001", "from 1 to 1000");
        row("solve CUBIC --set x=1", "parameter");
        row("solve CUBIC --json --csv -", "cannot both write to standard output");
        row("solve CUBIC --json --csv /dev/stdout", "cannot both write to standard output");
        row("solve CUBIC --save a.eqs", "must end in .rsproj");
        row("solve CUBIC --csv no/such/folder.csv", "Create its folder");
        row("solve -e exq(x)=1", "<-e>:1:1:");
        row("basins CUBIC --size 32769x1", "from 1 to 32768");
        row("basins CUBIC --size big", "not a size");
        row("basins CUBIC --axes x,q", "Choose from x, y");
        row("basins CUBIC --axes x,x", "both axes");
        row("basins CUBIC --axes x=2:1,y", "smaller end first");
        row("basins CUBIC --method halley", "one unknown");
        row("trace CUBIC --at x=1,5", "decimal points");
    }
    void bad_input() {
        QFETCH(QString, line);
        QFETCH(QString, message);
        FINISH(done, Run(words(line)), 2);
        VERIFY_CONTAINS(done.err, message);
        QCOMPARE(done.out, "");
    }

    void output_never_replaces_the_input() {
        const Scratch scratch;
        write_file(scratch.file("a.eqs"), "x = 1");
        FINISH(done, Run(words("solve a.eqs --csv ./a.eqs")).in_folder(scratch.path()), 2);
        QCOMPARE(read_file(scratch.file("a.eqs")), "x = 1");
    }

    void two_outputs_never_share_a_file() {
        const Scratch scratch;
        write_file(scratch.file("a.eqs"), "data x, y from 't.csv'; fit y = a*x");
        write_file(scratch.file("t.csv"), "x,y\n1,2\n2,4\n");
        QVERIFY(QFile::link("a.csv", scratch.file("link.csv").c_str()) &&
                QFile::link(".", scratch.file("here").c_str()));
        for (const QString other : {"./a.csv", "link.csv", "here/a.csv"}) {
            FINISH(done, Run(words("solve a.eqs --csv a.csv --curve " + other)).in_folder(scratch.path()), 2);
            VERIFY_CONTAINS(done.err, "cannot both write");
        }
        FINISH(over, Run(words("solve a.eqs --curve here/t.csv")).in_folder(scratch.path()), 2);
        VERIFY_CONTAINS(over.err, "would overwrite the input");
    }

    void save_destroys_no_kept_run() {
        const Scratch scratch;
        const std::string old = read_file("tests/io/projects/version-1.rsproj");
        write_file(scratch.file("old.rsproj"), old);
        FINISH(refused, Run(words("check CUBIC --save old.rsproj")).in_folder(scratch.path()), 2);
        VERIFY_CONTAINS(refused.err, "1 kept run");
        QCOMPARE(read_file(scratch.file("old.rsproj")), old);
        for (const char* line : {"check old.rsproj --save ./old.rsproj", "check CUBIC --save new.rsproj",
                                 "check -e x=1 --save new.rsproj"}) {
            FINISH(done, Run(words(line)).in_folder(scratch.path()), 0);
        }
        VERIFY_CONTAINS(read_file(scratch.file("old.rsproj")).c_str(), "One unknown");
    }

    void save_carries_standard_input_with_its_groups_and_guesses() {
        const Scratch scratch;
        const auto run = [&](const QString& line, const QByteArray& input) {
            return Run(words(line + " --json")).in_folder(scratch.path()).start(input).finish();
        };
        write_file(scratch.file("a.eqs"), "data x, y from '-' by well; var a in [-9, 9]; fit y = a^2*x");
        const Finished first =
            run("solve a.eqs --save a.rsproj",
                "well,x,y,a,who\n\"-A,1\",1,4,-1,SECRET\nB,1,9,1,SECRET\nC,1,oops,1,SECRET\n");
        const Finished again = run("solve a.rsproj", {});
        QVERIFY2(first.status == 0 && again.status == 0, qUtf8Printable(first.err + again.err));
        const Json fits = again.json()["fits"];
        QVERIFY(fits[0] == first.json()["fits"][0] && fits[0]["key"] == "-A,1" &&
                fits[2]["outcome"] == "unreadable");
        QVERIFY(std::abs(fits[0]["x"][0].get<double>() + 2) < 1e-6 &&
                std::abs(fits[1]["x"][0].get<double>() - 3) < 1e-6);
        QVERIFY(read_file(scratch.file("a.rsproj")).find("SECRET") == std::string::npos);
        VERIFY_CONTAINS(run("check -e x=1 --save a.rsproj", {}).err, "the table '-'");

        QCOMPARE(run("solve a.rsproj --reload --save a.rsproj", "well,x,y\nD,1,1\n").status, 0);
        QCOMPARE(run("solve a.rsproj", {}).json()["fits"][0]["key"].get<std::string>(), "D");
    }

    void a_stored_batch_table_is_read_only_beside_its_project() {
        const Scratch scratch;
        const auto run = [&](const QString& line) {
            return Run(words(line)).in_folder(scratch.path()).finish();
        };
        QDir folder(scratch.path().c_str());
        QVERIFY(folder.mkdir("one"));
        write_file(scratch.file("a.eqs"), "param r = 0; x = 2*r");
        for (const char* name : {"rows.csv", "one/rows.csv"}) write_file(scratch.file(name), "r\n3\n");
        QCOMPARE(run("batch a.eqs --table one/rows.csv --from-guess --save one/in.rsproj").status, 0);
        QCOMPARE(run("batch a.eqs --table rows.csv --from-guess --save one/out.rsproj").status, 0);
        QVERIFY(folder.rename("one", "two"));
        VERIFY_CONTAINS(run("batch two/in.rsproj").out, "\n3,root,1,6,");
        VERIFY_CONTAINS(run("batch two/out.rsproj").err, "outside the folder");
        VERIFY_CONTAINS(run("batch two/out.rsproj --allow rows.csv").out, "\n3,root,1,6,");
        VERIFY_CONTAINS(run("batch a.eqs --table - --save piped.rsproj").err, "needs one that is a file");
    }

    void a_stopped_trace_keeps_its_path() {
        FINISH(done,
               Run({"trace", "resources/examples/lorenz.eqs", "--method", "flow", "--until", "1e9", "--set",
                    "heating=28", "--at", "x=1", "--time-limit", "0.5", "--json"}),
               0);
        QCOMPARE(done.json()["ending"].get<std::string>(), "time_limit");
        QVERIFY(done.json()["path"].size() > 1);
        VERIFY_CONTAINS(done.err, "stopped by the time limit");
    }

    void standard_input_is_read_and_notes_stay_off_standard_output() {
        FINISH(done, Run(words("solve - --starts 99 --json")).start("\ufeffx^2 = 2\r\n"), 0);
        QCOMPARE(root_at(done.json(), 1).front(), std::sqrt(2.0));
        VERIFY_CONTAINS(done.err, "is not declared");
    }

    void trace_prints_the_documented_json() {
        FINISH(done, Run(words("trace -e \"var x = 1 in [5, 6]\" -e x^2=2 --method newton --json")), 0);
        const Json answer = done.json();
        QCOMPARE(answer["outcome"].get<std::string>(), "root");
        QCOMPARE(answer["x"].get<std::vector<double>>().front(), std::sqrt(2.0));
        QCOMPARE(answer["path"].size(), answer["iterations"].get<std::uint64_t>() + 1);
        QCOMPARE(answer["path"].at(1).get<std::vector<double>>().front(), 1.5);
        QVERIFY(std::abs(answer["steps"].at(4)["order"].get<double>() - 2) < 0.1);
    }

    void project_gives_the_roots_of_its_command_line() {
        const Scratch scratch;
        FINISH(first,
               Run(words("solve CUBIC --starts 777 --seed 5 --sampler random --method damped --json --save "
                         "a.rsproj"))
                   .in_folder(scratch.path()),
               0);
        FINISH(again, Run(words("solve a.rsproj --json")).in_folder(scratch.path()), 0);
        QVERIFY(again.json()["roots"] == first.json()["roots"]);
        QCOMPARE(again.json()["starts"].get<int>(), 777);
    }

    void flags_replace_the_settings_of_a_project() {
        const QString project = "tests/io/projects/version-1.rsproj";
        FINISH(saved, Run({"solve", project, "--json"}), 0);
        QCOMPARE(root_at(saved.json(), 3).front(), std::sqrt((6.25 + std::sqrt(6.25 * 6.25 - 4)) / 2));
        FINISH(changed, Run({"solve", project, "--set", "r=1", "--json"}), 0);
        QVERIFY(changed.json()["roots"].empty());
        FINISH(view, Run({"basins", project, "--size", "1", "--csv", "-"}), 0);
        VERIFY_CONTAINS(view.out, "y,x,root,outcome,iterations\n1.5,0,");
    }

    void comparison_writes_a_picture_for_each_method() {
        const Scratch scratch;
        FINISH(done,
               Run(words("basins -e \"complex z\" -e z^3=1 --size 40x30 --method newton,halley --png z.png "
                         "--json"))
                   .in_folder(scratch.path()),
               0);
        const Json methods = done.json()["methods"];
        QVERIFY(methods.at(1)["mean_iterations"].get<double>() <
                methods.at(0)["mean_iterations"].get<double>());
        QCOMPARE(scratch.entries(), (QStringList{"z-halley.png", "z-newton.png"}));
        QCOMPARE(read_png(scratch.file("z-halley.png")).height, 30U);
    }

    void numpy_finds_the_json_in_the_exports() {
        const Scratch scratch;
        for (const char* line : {"solve CUBIC --starts 999 --csv solve.csv --json",
                                 "trace CUBIC --at x=1,y=0.3 --csv trace.csv --json",
                                 "basins CUBIC --size 50x40 --npy basins.npy --json"}) {
            FINISH(done, Run(words(line)).in_folder(scratch.path()), 0);
            write_file(scratch.file(words(line).front().toStdString() + ".json"), done.out.toStdString());
        }
        VERIFY_WITH_NUMPY(scratch.path(), R"(
import json
def points(name):
    rows = np.genfromtxt(name, delimiter=',', names=True, dtype=None, encoding='utf-8')
    return [[row['x'], row['y']] for row in rows]
assert points('solve.csv') == [root['x'] for root in json.load(open('solve.json'))['roots']]
assert points('trace.csv') == json.load(open('trace.json'))['path']
hits = [root['hits'] for root in json.load(open('basins.json'))['roots']]
assert np.bincount(np.load('basins.npy')['root'].ravel())[1:].tolist() == hits)");
    }
};

QTEST_GUILESS_MAIN(CommandsTest)
#include "commands_test.moc"
