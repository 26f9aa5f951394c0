#include "report/standalone_cuda.hpp"

#include <fmt/core.h>

#include <QStandardPaths>
#include <QTest>

#include <algorithm>
#include <cmath>

#include "base/file.hpp"
#include "language/read.hpp"
#include "roots/solve.hpp"
#include "support/files.hpp"
#include "support/program.hpp"

using namespace rootsweep;
using testing::Finished;

namespace {

/// With r = 2 its roots are (1, 1), and (-1, 1), which the condition rules out.
const std::string circle =
    "param r = 3\nvar x in [-2, 2]\nvar y in [0, 2]\nx^2 + y^2 = r\ny = x^2*sqrt(r^2)*sin(pi/6)\nx > -r/4\n";

struct Case {
    std::string name;
    Iteration iteration;
    std::string text = circle;
    std::string start = "1.5, 0.75";
    int status = 0;
    bool accepted = true;
    double x = 1;  ///< The first unknown, at the end.
};

const std::vector<Case> cases{
    {"newton", {Method::newton}},
    {"damped", {.method = Method::damped, .keep_in_box = true}},
    {"hybrid", {Method::hybrid}},
    {"too_many", {}, circle + "y^3 = 1\n"},
    {"halley", {Method::halley}, "x^3 = 1\n", "1.4"},
    {"custom", {Method::custom}, "param r = 5\nx^2 = r - 1\nnext x = (x + (r - 1)/x)/2\n", "3"},
    {"single", {.precision = Precision::single}},
    {"mixed", {.precision = Precision::mixed}},
    {"ruled_out", {}, circle, "-1.4, 0.7", 0, false, -1},
    {"beyond", {}, "var x in [2, 3]\nx^2 = 1\n", "2.5", 0, false},
    {"angle", {}, "var a in [0, 2*pi] periodic\nsin(a - 1) = 0\n", "-5.2"},
    {"undefined", {}, "log(x) = 0\n", "-20", static_cast<int>(Outcome::domain), false, -20},
};

Finished run(const QString& program, const QStringList& arguments, const testing::Scratch& folder) {
    testing::Run run(arguments);
    run.process().setProgram(program);
    return run.in_folder(folder.path()).finish();
}

Finished run_built(const testing::Scratch& folder) {
    return run(folder.file("a.out").c_str(), {}, folder);
}

/// One program that includes every case's file, and prints what each solver makes of its start.
void write_program(const testing::Scratch& folder) {
    std::string includes;
    std::string calls;
    for (const Case& each : cases) {
        write_file(folder.file(each.name + ".cu"),
                   standalone_cuda(Problem(read_system(each.text)), each.iteration, {each.name}));
        includes += fmt::format("#include \"{}.cu\"\n", each.name);
        calls += fmt::format(R"({{
            {0}_real x[] = {{{1}}}, r = 2;
            const int status = {0}_solve(x, &r, {0}_solver::default_tolerance, 50);
            printf("%d %d %.17g\n", status, int({0}_accepts(x, &r)), double(x[0]));
        }})",
                             each.name, each.start);
    }
    write_file(folder.file("program.cu"),
               includes + "#include <cstdio>\n__global__ void attempt() {" + calls + R"(}
int main() {
#ifdef __CUDACC__
    attempt<<<1, 1>>>();
    return cudaDeviceSynchronize();
#else
    attempt();
#endif
}
)");
}

void check_program(const testing::Scratch& folder) {
    const Finished result = run_built(folder);
    QCOMPARE(result.status, 0);
    const QStringList lines = result.out.split('\n', Qt::SkipEmptyParts);
    QCOMPARE(lines.size(), std::ssize(cases));
    for (qsizetype index = 0; index < lines.size(); ++index) {
        const Case& each = cases[index];
        const QStringList fields = lines[index].split(' ');
        const double allowed = each.iteration.precision == Precision::single ? 1e-6 : 1e-12;
        QVERIFY2(fields[0].toInt() == each.status && fields[1].toInt() == int{each.accepted} &&
                     std::abs(fields[2].toDouble() - each.x) < allowed,
                 qPrintable(each.name.c_str() + (": " + lines[index])));
    }
}

QString nvcc() {
    const QString on_path = QStandardPaths::findExecutable("nvcc");
    return on_path.isEmpty() ? QStandardPaths::findExecutable("nvcc", {"/usr/local/cuda/bin"}) : on_path;
}

bool has_gpu() {
    return list_devices().front().usable;
}

Finished build_with_nvcc(const QString& file, const testing::Scratch& folder) {
    return run(nvcc(),
               {"-std=c++17", has_gpu() ? "-arch=native" : "-arch=sm_75", "-Werror", "all-warnings", file},
               folder);
}

}  // namespace

class StandaloneCudaTest : public QObject {
    Q_OBJECT

private slots:
    /// The solver's source also serves the CPU, so its results can be checked where there is no GPU.
    void solves_as_plain_cpp() {
        const QString compiler = QStandardPaths::findExecutable("c++");
        if (compiler.isEmpty()) QSKIP("there is no C++ compiler");
        const testing::Scratch folder;
        write_program(folder);
        const Finished built =
            run(compiler, {"-std=c++17", "-D__device__=", "-D__global__=", "-xc++", "program.cu"}, folder);
        QVERIFY2(built.status == 0, qPrintable(built.err));
        check_program(folder);
    }

    void many_solvers_share_a_program() {
        if (nvcc().isEmpty()) QSKIP("there is no nvcc");
        const testing::Scratch folder;
        write_program(folder);
        const Finished built = build_with_nvcc("program.cu", folder);
        QVERIFY2(built.status == 0, qPrintable(built.out + built.err));
        if (has_gpu()) check_program(folder);
    }

    void its_main_gives_the_engines_roots() {
        if (nvcc().isEmpty()) QSKIP("there is no nvcc");
        const testing::Scratch folder;
        const Problem problem(read_system(read_file("tests/bench/systems/katsura3.eqs")));
        write_file(folder.file("whole.cu"), standalone_cuda(problem, {}, {.with_main = true}));
        const Finished built = build_with_nvcc("whole.cu", folder);
        QVERIFY2(built.status == 0, qPrintable(built.out + built.err));
        if (!has_gpu()) QSKIP("it builds, but there is no GPU to run it on");

        const QStringList lines = run_built(folder).out.split('\n', Qt::SkipEmptyParts);
        const std::vector<Root> roots = solve(*open_engine({}), problem, {}).roots;
        QCOMPARE(lines.size(), std::ssize(roots));
        for (const Root& root : roots) {
            QVERIFY(std::any_of(lines.begin(), lines.end(), [&](const QString& line) {
                return std::equal(
                    root.x.begin(), root.x.end(), line.split(' ').cbegin(),
                    [](double x, const QString& text) { return std::abs(text.toDouble() - x) < 1e-12; });
            }));
        }
    }

    void the_command_writes_the_file() {
        const testing::Scratch folder;
        const QStringList command{"export", "-e", "x^3 = 2", "--method", "halley"};
        FINISH(written, testing::Run(command + QStringList{"--cuda", "cube.cu"}).in_folder(folder.path()), 0);
        QCOMPARE(read_file(folder.file("cube.cu")),
                 standalone_cuda(Problem(read_system("x^3 = 2")), {Method::halley}, {"cube"}));
        FINISH(named, testing::Run(command + QStringList{"--cuda", "-", "--name", "other"}), 0);
        VERIFY_CONTAINS(named.out, "__device__ int other_solve(real* x, const real* parameters");
        FINISH(nowhere, testing::Run(command), 2);
        VERIFY_CONTAINS(nowhere.err, "--cuda");
    }

    void refuses_a_name_that_is_no_identifier() {
        const Problem problem(read_system(circle));
        for (const char* name : {"", "2x", "a b", "a;", "_a"}) {
            QVERIFY_THROWS_EXCEPTION(InputError, standalone_cuda(problem, {}, {name}));
        }
        QCOMPARE(solver_name_for("out.d/2 heat--flow!.cu"), "heat_flow");
        QCOMPARE(solver_name_for("-"), "solver");
    }

    void keeps_the_users_text_in_comments() {
        System system = read_system("x = 1");
        system.equations.front().text = "x = 1\n#error escaped \\";
        const QString file = standalone_cuda(Problem(system), {}, {}).c_str();
        QVERIFY(file.contains("//   x = 1 #error escaped  \n"));
    }
};

QTEST_GUILESS_MAIN(StandaloneCudaTest)
#include "standalone_cuda_test.moc"
