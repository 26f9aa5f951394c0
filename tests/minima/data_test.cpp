// The lines that ask for minima, their tables, and the command line around them.

#include <QTest>

#include <filesystem>

#include "base/file.hpp"
#include "model/print.hpp"
#include "report/data_reader.hpp"
#include "support/files.hpp"
#include "support/problems.hpp"
#include "support/program.hpp"
#include "task/data.hpp"

using namespace rootsweep;
using namespace rootsweep::testing;

namespace {

constexpr auto slope = "data x, y from \"t\"\nvar a = 1 in [0, 9]\nfit y = a*x\n";

DataFiles table(const std::string& text) {
    return {.carried = {{"t", std::make_shared<const std::string>(text)}}};
}

QString refusal_of(const std::string& text, const DataFiles& files = {}) {
    try {
        with_tables(problem_from(text), files);
    } catch (const InputError& error) {
        return error.what();
    }
    return "no refusal";
}

#define VERIFY_SAYS(text, words) QVERIFY2(QString(text).contains(words), qUtf8Printable(text))

Run solving(const Scratch& folder, const QStringList& arguments) {
    return Run(QStringList{"solve", "--backend", "cpu", "--folder", folder.path().c_str()} + arguments);
}

}  // namespace

class DataTest : public QObject {
    Q_OBJECT

private slots:
    /// With no compiler, each run is quick.
    void initTestCase() { qputenv("ROOTSWEEP_CXX", "no-such-compiler"); }

    void takes_a_word_for_a_keyword_unless_it_is_declared() {
        for (const char* text :
             {"var fit; data = 2*fit; fit^2 = 4", "var data, fit; data + fit = 1; fit - data = 0",
              "minimize = 3", "param fit = 2; fit(1 - x) = 1", "param fit = 2; fit sin(x) = 1"})
            QVERIFY2(!read_system(text).objective, text);
        for (const char* text : {"fit sin(x) = 1", "minimize -x^2 + x", "maximize(x - x^2)"})
            QVERIFY2(read_system(text).objective, text);
        const System system =
            read_system("data x, y, data; fit y = exp(-x^2/(2 sigma^2))*sigma + robust*fit sigma data");
        QCOMPARE(system.unknowns.size(), std::size_t{3});
        QVERIFY(system.objective->lines.at(0).sigma != no_node && system.parameters.empty());
    }

    void reads_back_what_it_prints() {
        for (const char* text : {"data t = \"Time (s)\", y, dy from 'a#b;c.csv' by run\nparam q = 2\nfit "
                                 "log(y) = a*t^2 + q sigma dy robust 2",
                                 "data u; data n, t; fit n = exp(a*t) poisson; fit u = a + b; a < b",
                                 "data t = 2, y = 3 from 'f' by 1; fit y = a*t", "maximize x*y; x + y = 1"}) {
            const System system = read_system(text);
            const System again = read_system(print_system(system));
            QVERIFY2(system.objective->sources == again.objective->sources &&
                         system.objective->kind == again.objective->kind,
                     text);
            QCOMPARE(print_system(again), print_system(system));
        }
    }

    void refuses_texts_that_make_no_sense() {
        VERIFY_SAYS(refusal_of("data x, y; a = 1"), "no line fits");
        VERIFY_SAYS(refusal_of("data x, y from run.csv"), "'.'");
        VERIFY_SAYS(refusal_of("data x, y; fit y = a*x; a = y"), "uses a column");
        VERIFY_SAYS(refusal_of("data x; data y; fit y = a*x"), "one 'data' line");
        VERIFY_SAYS(refusal_of("data x, y; var a in [0, x]; fit y = a*x"), "one number is needed");
        VERIFY_SAYS(refusal_of("data x, y; fit y = a*x weight a"), "hold no unknown");
        VERIFY_SAYS(refusal_of("data x, y; fit y = a*x sigma 0"), "above zero");
        VERIFY_SAYS(refusal_of("data x, y; fit y = a*x sigma 1 poisson"), "their own errors");
        VERIFY_SAYS(refusal_of("minimize x^2; maximize x"), "already says");
    }

    void names_what_is_wrong_with_a_table() {
        VERIFY_SAYS(refusal_of(slope), "no folder");
        VERIFY_SAYS(refusal_of(slope, table("x,Volts\n1,2\n")),
                    "no column 'y'. Its columns are \"x\", \"Volts\"");
        VERIFY_SAYS(refusal_of(slope, table("Run 7\nTime;Volts\n1,5;2\n")),
                    "Its columns are \"Time\", \"Volts\"");
        VERIFY_SAYS(refusal_of(slope, table("x,y\n1,2\n2,low\n")),
                    "row 3, column 2 (y): \"low\" is not a number");
        VERIFY_SAYS(refusal_of(slope, table("x,y\n1,\n")), "no row");
        std::string rows = "x,y\n";
        for (int row = 0; row <= 10'000'000; ++row) rows += "1,2\n";
        VERIFY_SAYS(refusal_of(slope, table(rows)), "more than 10,000,000 rows");
    }

    void drops_rows_with_empty_cells() {
        const Problem problem = with_tables(
            problem_from(slope), table("x (s);note;y\n1,5;;3\n;a;4\n2;b;\n3;;0,10000000000000000001\n"));
        const DataTable& read = problem.data()->tables.at(0);
        QVERIFY(read.rows == 2 && read.columns[0][0] == 1.5 &&
                read.columns[1].decimal(1).starts_with("0.10000000000000000001"));
        VERIFY_SAYS(QString::fromStdString(problem.data()->notes.back()),
                    "2 rows with a missing value are left out, the first being row 3");
    }

    void streams_fits_in_chunks() {
        constexpr std::size_t fits = 200'000;
        std::string text = "id,x,y\n";
        for (std::size_t row = 0; row < 3 * fits; ++row)
            text += std::to_string(row / 3) + ",1," + std::to_string(row) + "\n";
        const System system = read_system("data x, y from \"t\" by id; fit y = a*x");
        const DataFiles files = table(text);
        FitReader reader(system, files);
        std::size_t done = 0;
        for (FitChunk chunk = reader.next(); !chunk.keys.empty(); chunk = reader.next()) {
            QVERIFY(chunk.keys.size() < fits && chunk.table.starts.back() == 3 * chunk.keys.size());
            QVERIFY(chunk.keys.front() == std::to_string(done) &&
                    chunk.table.columns[1][0] == 3.0 * static_cast<double>(done));
            done += chunk.keys.size();
        }
        QCOMPARE(done, fits);
    }

    void fits_each_group_of_a_table() {
        const Scratch folder;
        write_file(folder.file("t"), "id,x,y\n=A,1,2\nB,1,3\n=A,2,4\nB,2,6\nC,1,oops\nD,1,\nE,1,20\n");
        const QStringList text{"-e", "data x, y from \"t\" by id; var a = 1 in [0, 9]; fit y = a*x"};
        FINISH(csv, solving(folder, text), 0);
        VERIFY_SAYS(csv.out,
                    "id,a,error(a),rss,value,dof,iterations,outcome,error,r_squared,aic,aicc,bic\n'=A,2,");
        FINISH(json, solving(folder, text + QStringList{"--json"}), 0);
        const Json fits = json.json()["fits"];
        QCOMPARE(one_line(array_of(fits, [](const Json& fit) { return fit["outcome"]; })),
                 R"(["converged", "converged", "unreadable", "no_data", "boundary"])");
        QVERIFY(std::abs(fits[1]["x"][0].get<double>() - 3) < 1e-12 &&
                fits[2]["error"].get<std::string>().starts_with("row 6"));
    }

    void carries_its_data_in_a_project() {
        const Scratch folder;
        const QString in = QString::fromStdString(folder.path()) + "/";
        write_file(folder.file("t"), "x,y\n1,2\n2,4.5\n");
        write_file(folder.file("fit.eqs"), slope);
        FINISH(over, Run({"solve", in + "fit.eqs", "--csv", in + "t"}), 2);
        FINISH(first,
               Run({"solve", in + "fit.eqs", "--json", "--save", in + "fit.rsproj", "--csv",
                    in + "minima.csv", "--curve", in + "curve.csv"}),
               0);
        QCOMPARE(first.json()["minima"][0]["x"][0].get<double>(), 2.2);
        QVERIFY(read_file(folder.file("minima.csv"))
                    .starts_with("minimum,a,value,rss,dof,error(a),status,on_boundary,twin_of,share,"
                                 "r_squared,aic,aicc,bic,permutation_of\n1,2.2,"));
        QVERIFY(read_file(folder.file("curve.csv"))
                    .starts_with("line,x,y,data,model,low_95,high_95,residual\n1,1,2,2,2.2,0.929"));
        std::filesystem::remove(folder.file("t"));
        for (const QString& project : {in + "fit.rsproj", QString("tests/io/projects/with-data.rsproj")}) {
            FINISH(again, Run({"solve", project, "--json"}), 0);
            QCOMPARE(one_line(again.json()["minima"][0]["errors"]),
                     one_line(first.json()["minima"][0]["errors"]));
        }
        FINISH(scan, Run({"trace", in + "fit.rsproj"}), 2);
        VERIFY_SAYS(scan.err, "asks for minima");
    }

    void puts_the_minima_of_equations_first() {
        const Scratch folder;
        FINISH(solved,
               Run({"solve", "resources/examples/least-squares.eqs", "--starts", "500", "--json", "--csv",
                    folder.file("m.csv").c_str()}),
               0);
        QVERIFY(solved.json()["conclusion"].get<std::string>().starts_with(
            "With more equations than unknowns, the least residual"));
        QVERIFY(read_file(folder.file("m.csv")).starts_with("minimum,decay,frequency,residual,share\n1,0."));
        FINISH(drawn,
               Run({"basins", "resources/examples/least-squares.eqs", "--size", "16x16", "--png",
                    folder.file("m.png").c_str()}),
               0);
        const Image image = read_png(folder.file("m.png"));
        QVERIFY(std::ranges::count_if(image.pixels, [](Rgb pixel) { return (pixel >> 8 & 255) > 48; }) > 100);
    }
};

QTEST_GUILESS_MAIN(DataTest)
#include "data_test.moc"
