// Experiments on methods: named iterations, start lines, parameter planes and the comparison's figures.

#include <QTest>

#include <complex>

#include "formats/text_table.hpp"
#include "model/print.hpp"
#include "support/backends.hpp"
#include "support/problems.hpp"
#include "task/request.hpp"
#include "task/root_arrays.hpp"

using namespace rootsweep;
using namespace rootsweep::testing;

namespace {

const std::string king = R"(complex z in [-2, 2] x [-2, 2]
param beta = 0 in [-6, 6] x [-6, 6]
let f(u) = u^2 - 1
let y = z - f(z)/diff(f(z), z)
f(z) = 0
next king: z = y - f(y)/diff(f(z), z)*(f(z) + beta*f(y))/(f(z) + (beta - 2)*f(y))
next half-step: z = (z + y)/2
)";

/// Newton's method on this family has attracting cycles for some a, and they catch this critical point.
const std::string cubics = R"(complex z in [-9, 9] x [-9, 9]
param a = 0.5 in [-2, 2] x [-2, 2]
z^3 + (a - 1)*z - a = 0
start z = a/7
)";

std::shared_ptr<const BasinsReport> basins(const std::string& text, const BasinsRequest& request,
                                           Engine& on = engine(),
                                           std::shared_ptr<RootArrays> arrays = nullptr) {
    const Task task{[&]() -> Engine& { return on; }, problem_from(text), {}, {.arrays = std::move(arrays)}};
    return std::static_pointer_cast<const BasinsReport>(run(request, task));
}

std::uint64_t count_of(const BasinsReport& report, Outcome outcome) {
    return report.summary.tally.outcomes[static_cast<std::size_t>(outcome)];
}

std::string refusal_of(const std::function<void()>& attempt) {
    try {
        attempt();
    } catch (const InputError& error) {
        return error.what();
    }
    return "nothing was refused";
}

}  // namespace

class MethodsTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data() { add_backend_rows(); }
    void init() { skip_unless_backend_works(); }

    void the_new_lines_survive_printing() {
        const System system = read_system(king + "start z = beta/3\nnext z = y");
        const System again = read_system(print_system(system));
        QCOMPARE(again.iterations.size(), std::size_t{2});
        QCOMPARE(again.iterations[1].name, "half-step");
        QCOMPARE(assignments_of(again).size(), std::size_t{8});
    }

    void a_declared_start_is_a_name() {
        QCOMPARE(read_system("var start\nstart pi = 3").unknowns[0].name, "start");
        QCOMPARE(read_system("var start\nstart sin(x) = 1\nstart = 2*x").unknowns.size(), std::size_t{2});
    }

    void faults_are_named_data() {
        QTest::addColumn<QString>("lines");
        QTest::addColumn<QString>("message");
        QTest::newRow("half") << "next a: x = y"
                              << "Add 'next a: y = ...'";
        QTest::newRow("twice") << "next a: x = y, x = 1"
                               << "already has a 'next a:' line";
        QTest::newRow("two words") << "next my way: x = y, y = x"
                                   << "one short word";
        QTest::newRow("reserved") << "next auto: x = y, y = x"
                                  << "Choose another name";
        QTest::newRow("empty") << "next a: x"
                               << "'next' needs an unknown";
        QTest::newRow("unknown") << "start x = y"
                                 << "formula of the parameters";
        QTest::newRow("no value") << "start x"
                                  << "'start' needs an unknown";
    }
    void faults_are_named() {
        QFETCH(QString, lines);
        QFETCH(QString, message);
        const auto refusal = QString::fromStdString(
            refusal_of([&] { read_system("var x, y\nx*y = 1\nx = y\n" + lines.toStdString()); }));
        QVERIFY2(refusal.contains(message), qPrintable(refusal));
    }

    void a_comparison_measures_order_and_work() {
        const auto report = basins(king, {.size = "48", .methods = "newton,halley,king,half-step"});
        const double orders[] = {2, 3, 4, 1};
        const double evaluations[] = {2, 3, 3, 2};
        for (int method = 0; method < 4; ++method) {
            const BasinPicture& picture = report->pictures[method];
            QVERIFY2(std::abs(picture.paths.order.value() - orders[method]) < 0.02, report->text().c_str());
            QCOMPARE(picture.mean_evaluations().value(),
                     evaluations[method] * picture.figures.mean_iterations());
        }
        // Newton's basins are half planes, whose boundary runs through one in nine boxes, 2 to 3 across them.
        QCOMPARE(report->pictures[0].entropy.value(), -(0.8 * std::log(0.8) + 0.2 * std::log(0.2)) / 9);
        QCOMPARE(report->comparison(false)[3][0], "king");
        QVERIFY(report->region().starts_with("48 x 48 starts over re(z) in [-2, 2] and im(z) in [-2, 2]"));
    }

    void the_texts_names_hide_built_in_ones() {
        const std::string text = "var x in [0, 3]\nx^2 = 2\nnext Newton: x = 1";
        QCOMPARE(count_of(*basins(text, {.size = "8x1", .methods = "newton"}), Outcome::stalled), 8U);
        QVERIFY(refusal_of([&] { basins(text, {.methods = "kong"}); }).ends_with("custom or Newton"));
        QVERIFY(refusal_of([&] { basins(king, {.methods = "custom"}); }).ends_with("king or half-step"));
    }

    void a_parameter_plane_matches_plain_newton_data() {
        QTest::addColumn<bool>("as_tape");
        QTest::newRow("compiled") << false;
        QTest::newRow("tape") << true;
    }
    void a_parameter_plane_matches_plain_newton() {
        QFETCH(bool, as_tape);
        constexpr int side = 60;
        const auto builtin = open_builtin_engine();
        const auto arrays = std::make_shared<RootArrays>();
        const auto report =
            basins(cubics, {.axes = "a", .size = "60"}, as_tape ? *builtin : engine(), arrays);
        int unlike = 0;
        for (int pixel = 0; pixel < side * side; ++pixel) {
            const int row = pixel / side;
            const std::complex<double> a(-2 + 4 * (pixel % side + 0.5) / side, 2 - 4 * (row + 0.5) / side);
            std::complex<double> z = a / 7.0;
            int steps = 0;
            for (double length = 1; steps < 100 && length > 1e-8 * std::abs(z); ++steps) {
                const auto step = (z * z * z + (a - 1.0) * z - a) / (3.0 * z * z + a - 1.0);
                z -= step;
                length = std::abs(step);
            }
            if (std::abs(arrays->grid["iterations"][pixel] - steps) > 1) ++unlike;
        }
        QVERIFY2(unlike < side * side / 200, std::to_string(unlike).c_str());
        QCOMPARE(count_of(*report, Outcome::root) + count_of(*report, Outcome::limit),
                 std::uint64_t{side} * side);
        QVERIFY(report->summary.roots.empty());
    }

    void a_parameter_plane_calls_only_roots_roots_data() {
        QTest::addColumn<QString>("lines");
        QTest::addColumn<int>("outcome");
        const auto row = [](const char* name, const char* lines, Outcome outcome) {
            QTest::newRow(name) << lines << static_cast<int>(outcome);
        };
        row("tiny", "1e-30*(x - a) = 0\nnext x = (x + a)/2", Outcome::root);
        row("double, at 0", "a*x^2 = 0\nnext x = x/2", Outcome::root);
        row("fixed point", "1e-30*(x - a) = 0\nnext x = (x + a + b/10)/2", Outcome::stalled);
        row("pole", "1/(x - a) = 0\nnext x = (x + a)/2", Outcome::stalled);
        row("condition", "x^2 = a\nx > b + 5\nnext x = (x + a/x)/2", Outcome::outside);
        row("box", "x = 100*a\nnext x = 100*a", Outcome::outside);
    }
    void a_parameter_plane_calls_only_roots_roots() {
        QFETCH(QString, lines);
        QFETCH(int, outcome);
        const std::string text =
            "var x in [-9, 9]\nparam a, b = 1 in [1, 2]\nstart x = a + b\n" + lines.toStdString();
        const auto builtin = open_builtin_engine();
        for (Engine* on : {&engine(), builtin.get()})
            QCOMPARE(count_of(*basins(text, {.axes = "a,b", .size = "9x7", .methods = "custom"}, *on),
                              Outcome(outcome)),
                     63U);
    }

    void every_method_sweeps_a_parameter_plane() {
        // So many unknowns take the large layout on a GPU too.
        const std::string text =
            "var x[1..40] in [0, 9]\nparam a, b = 1 in [1, 2]\nfor k in 1..40: start x[k] = a\n"
            "for k in 1..40: x[k]^2 + sum(j in 1..40, x[j])/40 = a + b";
        for (const BasinPicture& picture :
             basins(text, {.axes = "a,b", .size = "3", .methods = "newton,damped,hybrid,lm"})->pictures)
            QCOMPARE(picture.figures.successes, 9U);
    }

    void roots_that_stay_are_told_apart() {
        const auto report =
            basins(king + "start z = beta/3", {.axes = "beta", .size = "64", .methods = "king"});
        QCOMPARE(report->summary.roots.size(), std::size_t{2});
        QCOMPARE(report->summary.roots[0].hits + report->summary.roots[1].hits,
                 count_of(*report, Outcome::root));
    }

    void start_lines_follow_a_parameter_axis() {
        const Task task{
            engine, problem_from("var x, y in [-3, 3]\nparam r = 1 in [-1, 1]\nx = r\ny^2 = 1\nstart y = r")};
        const auto report = std::static_pointer_cast<const ParameterBasinsReport>(
            run(BasinsRequest{.axes = "r,x", .size = "4x1"}, task));
        QCOMPARE(report->pixels[0].root, report->pixels[1].root);
        QVERIFY(report->pixels[1].root != report->pixels[2].root);
    }

    void a_project_keeps_the_name_and_the_comparison() {
        Project project{.setup = {.text = king}};
        set_option(project.setup.options, "method", "king");
        project.studies.set(Comparison{"king,newton:single", "re(z)=0:1,im(z)=0:1", 20});
        const Project read = read_project(write_project(project), "saved");
        QVERIFY(read.setup == project.setup && read.unknown_members.empty());
        Arguments arguments;
        arguments.add("compare", "true");
        const Request request = read_request("basins", arguments, read, problem_from(king), {});
        const auto report = basins(king, std::get<BasinsRequest>(request));
        QCOMPARE(report->pictures[1].figures.label, "newton single");
        QVERIFY(report->region().starts_with("20 x 20 starts over re(z) in [0, 1]"));
    }

    void tables_keep_text_as_text() {
        const TextRows rows{{"x_1", "50%"}, {"[\\input{a}", "-1.5e-07"}, {"=1+1", "a,b"}};
        QCOMPARE(separated_table(rows), "x_1,50%\n[\\input{a},-1.5e-07\n'=1+1,\"a,b\"\n");
        QCOMPARE(latex_table(rows, "a\nb"),
                 "% a b\n\\begin{tabular}{ll}\n\\hline\nx\\_1 & 50\\% \\\\\n\\hline\n"
                 "{}[\\textbackslash{}input\\{a\\} & $-1.5 \\times 10^{-7}$ \\\\\n=1+1 & a,b "
                 "\\\\\n\\hline\n\\end{tabular}\n");
    }
};

QTEST_GUILESS_MAIN(MethodsTest)
#include "methods_test.moc"
