// The shared library, through its public headers alone.

#include <QJsonDocument>
#include <QJsonValue>
#include <QTest>
#include <cfenv>
#include <cmath>
#include <future>
#include <rootsweep.hpp>

using namespace rootsweep;

namespace {

constexpr const char* parabola = "var x in [-10, 10]; param a = 4; x^2 = a";

std::vector<double> values_of(const SetResult& set) {
    std::vector<double> values;
    for (const Solution& root : set.roots) values.insert(values.end(), root.x.begin(), root.x.end());
    return values;
}

QJsonDocument json_of(const RunResult& result) {
    return QJsonDocument::fromJson(QByteArray::fromStdString(result.json()));
}

void verify_refused(const std::function<void()>& call, const char* cause) {
    try {
        call();
        QFAIL(cause);
    } catch (const Error& error) {
        QCOMPARE(error.status(), ROOTSWEEP_BAD_INPUT);
        QVERIFY2(QString(error.what()).contains(cause), error.what());
    }
}

}  // namespace

class LibraryTest : public QObject {
    Q_OBJECT

private slots:
    void solves_at_the_parameters_that_are_set() {
        Solver solver(parabola);
        const Solver before = solver;
        solver.set_parameter("a", 9);
        solver.set_option("prove", "true");
        const Result result = solver.solve();
        QCOMPARE(values_of(result.sets.at(0)), (std::vector<double>{-3, 3}));
        QVERIFY(result.complete && !result.stopped && result.sets[0].roots[0].verdict == ROOTSWEEP_CERTIFIED);
        const Result earlier = Solver(before).solve();
        QCOMPARE(values_of(earlier.sets.at(0)), (std::vector<double>{-2, 2}));

        solver.set_parameter("a", 0);
        QCOMPARE(solver.solve().sets[0].roots.at(0).verdict, ROOTSWEEP_SINGULAR);
    }

    void names_complex_parts_and_reports_assumptions() {
        QCOMPARE(Solver("complex z; param c = 1; z = c").unknowns(),
                 (std::vector<std::string>{"re(z)", "im(z)"}));
        const Result circle = Solver("x^2 + y^2 = 1").solve();
        QCOMPARE(circle.sets[0].outcome, "non_isolated");
        QVERIFY(!circle.complete);
        QVERIFY(QString::fromStdString(circle.report).contains("not declared"));
    }

    void solves_from_starts_and_in_batches() {
        Solver solver(parabola);
        const Result from = solver.solve_from({1, -50});
        QVERIFY(values_of(from.sets.at(0)) == std::vector<double>{2} &&
                values_of(from.sets.at(1)) == std::vector<double>{-2});

        const Result all = solver.batch({1, -1, 400, 25});
        QCOMPARE(values_of(all.sets.at(3)), (std::vector<double>{-5, 5}));
        QVERIFY(all.sets[0].outcome == "root" && all.sets[1].roots.empty() &&
                all.sets[2].outcome == "outside");
        QCOMPARE(values_of(solver.batch({1, 400}, {3, -3}).sets.at(1)), std::vector<double>{-20});
        QVERIFY(solver.batch({}).sets.empty());
    }

    void fits_arrays_and_reads_no_file_unasked() {
        rootsweep_solver* solver = nullptr;
        rootsweep_result* result = nullptr;
        const char* text = R"(data t, c from "oral-dose.csv"; var k = 1 in [0, 9]; fit c = k*t)";
        QCOMPARE(rootsweep_compile(text, &solver), ROOTSWEEP_OK);
        QCOMPARE(rootsweep_solve(solver, &result), ROOTSWEEP_BAD_INPUT);
        QVERIFY(QString(rootsweep_message()).contains("folder"));
        QCOMPARE(rootsweep_set_option(solver, "folder", "tests/cases/fits"), ROOTSWEEP_OK);
        QCOMPARE(rootsweep_solve(solver, &result), ROOTSWEEP_OK);
        QVERIFY(QString(rootsweep_json(result)).contains(R"("dof": 10)"));
        rootsweep_result_free(result);

        rootsweep_solver* wanderer = nullptr;
        QCOMPARE(rootsweep_compile(R"(data t, c from "../fits/oral-dose.csv"; fit c = k*t)", &wanderer),
                 ROOTSWEEP_OK);
        QCOMPARE(rootsweep_set_option(wanderer, "folder", "tests/cases/tables"), ROOTSWEEP_OK);
        QCOMPARE(rootsweep_solve(wanderer, &result), ROOTSWEEP_BAD_INPUT);
        QVERIFY(QString(rootsweep_message()).contains("outside the folder"));
        QCOMPARE(rootsweep_set_option(wanderer, "allow", "tests/cases/fits"), ROOTSWEEP_OK);
        QCOMPARE(rootsweep_run(wanderer, R"({"command": "check"})", &result), ROOTSWEEP_OK);
        rootsweep_result_free(result);
        rootsweep_free(wanderer);

        const double t[] = {1, 2};
        const double c[] = {2, 4, 3, 6};
        rootsweep_array arrays[] = {{"t", t, 0, 0, 2}, {"c", c, 0, 2, 2}};
        double k[2] = {};
        int outcomes[2] = {-1, -1};
        const rootsweep_fits fits{.x = k, .outcomes = outcomes};
        QCOMPARE(rootsweep_fit(solver, arrays, 2, nullptr, &fits, &result), ROOTSWEEP_OK);
        QCOMPARE(k[1], 3.0);
        QCOMPARE(rootsweep_fit_outcome(outcomes[1]), "converged");
        rootsweep_result_free(result);
        arrays[1].rows = 1;
        QCOMPARE(rootsweep_fit(solver, arrays, 2, nullptr, &fits, &result), ROOTSWEEP_BAD_INPUT);
        rootsweep_free(solver);
    }

    void keeps_the_order_of_a_long_batch() {
        std::vector<double> squares;
        for (int k = 1; k <= 25'000; ++k) squares.push_back(1.0 * k * k);
        std::vector<uint64_t> reported;
        const Result result = Solver(parabola).batch(squares, squares, [&](uint64_t done, uint64_t) {
            reported.push_back(done);
            return true;
        });
        QVERIFY(reported.size() > 1 && reported.back() == squares.size());
        for (std::size_t set = 0; set < squares.size(); ++set)
            QCOMPARE(result.sets.at(set).roots.at(0).x[0], static_cast<double>(set + 1));
    }

    void refuses_bad_input_and_changes_nothing() {
        verify_refused([] { const Solver solver("x = (1"); }, "<text>:1:5: this '(' is never closed");
        Solver solver(parabola);
        verify_refused([&] { solver.set_parameter("b", 1); }, "'b' is no parameter");
        verify_refused([&] { solver.set_parameter("a", std::nan("")); }, "finite");
        verify_refused([&] { solver.set_option("methd", "lm"); }, "The options are backend");
        verify_refused([&] { solver.set_option("method", "secant"); }, "newton, damped");
        verify_refused([&] { solver.set_option("tolerance", "1,5"); }, "not a finite number");
        verify_refused([&] { solver.set_option("starts", "-1"); }, "whole number");
        verify_refused([&] { solver.set_option("max-iterations", "0"); }, "65,535");
        verify_refused([&] { solver.batch({1, HUGE_VAL}); }, "set 1");
        verify_refused([&] { solver.batch({1, 2}, {1}); }, "one start for each set");
        QCOMPARE(values_of(solver.solve().sets.at(0)), (std::vector<double>{-2, 2}));
        solver.set_option("method", "custom");
        verify_refused([&] { solver.solve(); }, "next");
    }

    void runs_a_scan_as_the_command_line_would() {
        Solver solver(
            "var x in [-3, 3]; param r = 0 in [-1, 1]; param s = 2; x' = r + s*x - x^3; show e = x^2");
        solver.set_parameter("s", 1);
        const RunResult scan = solver.run(R"({"command": "scan", "param": "r", "steps": 3})");
        QCOMPARE(values_of(scan.sets.at(1)), (std::vector<double>{-1, 0, 1}));
        const QJsonValue top = json_of(scan)["points"][1]["roots"][2];
        QVERIFY(top["stability"] == "stable" && top["show"]["e"] == 1);
        QCOMPARE(json_of(scan)["events"][1]["values"][0].toDouble(), 2 / std::sqrt(27.0));

        const RunResult map = solver.run(R"({"command": "scan", "param": ["r", "s=-1:1"], "steps": 3})");
        QCOMPARE(map.grid("roots").pixels, (std::vector<int32_t>{1, 3, 1, 1, 1, 1, 1, 1, 1}));
        QCOMPARE(map.grid("stable").pixels.at(1), 2);
        QVERIFY(json_of(map)["points"][5]["roots"][1]["stability"] == "unstable");
        QVERIFY(json_of(map)["points"][4]["roots"][0]["status"] == "singular");
    }

    void runs_basins_and_hands_out_the_grid() {
        const RunResult basins =
            Solver(parabola).run(R"({"command": "basins", "size": "4x1", "metrics": true})");
        QCOMPARE(basins.grid("root").pixels, (std::vector<int32_t>{1, 1, 2, 2}));
        QVERIFY(basins.grid("iterations").width == 4 && basins.grid("colour").pixels.empty());
        QCOMPARE(json_of(basins)["metrics"]["shares"][0]["share"].toDouble(), 0.5);
    }

    void a_request_changes_only_its_own_run() {
        Solver solver(parabola);
        const RunResult complex = solver.run(R"({"command": "solve", "complex": true, "set": {"a": -9}})");
        QCOMPARE(values_of(complex.sets.at(0)), (std::vector<double>{0, -3, 0, 3}));
        QCOMPARE(values_of(solver.solve().sets.at(0)), (std::vector<double>{-2, 2}));
        const RunResult least = Solver("x = 1; x = 3").run(R"({"command": "solve", "max_iterations": 50.0})");
        QCOMPARE(json_of(least)["minima"][0]["x"][0].toDouble(), 2.0);
    }

    void any_result_has_json() {
        rootsweep_solver* solver = nullptr;
        rootsweep_result* result = nullptr;
        const double values[] = {4, -1};
        rootsweep_compile("param a = 1; x' = a - x^2; show h = x/2", &solver);
        QCOMPARE(rootsweep_batch(solver, values, nullptr, 2, &result), ROOTSWEEP_OK);
        rootsweep_free(solver);
        const QJsonValue points = QJsonDocument::fromJson(rootsweep_json(result))["points"];
        QVERIFY(points[0]["roots"][1]["eigenvalues"][0][0] == -4 && points[0]["roots"][1]["show"]["h"] == 1);
        QVERIFY(points[1]["values"][0] == -1 && points[1]["outcomes"].isObject());
        rootsweep_result_free(result);
    }

    void refuses_bad_requests() {
        Solver solver(parabola);
        verify_refused([&] { solver.run("solve"); }, "bad request: parse error at line 1");
        verify_refused([&] { solver.run("{}"); }, "names no command");
        verify_refused([&] { solver.run(R"({"command": "slove"})"); }, "Choose solve, basins");
        verify_refused([&] { solver.run(R"({"command": "solve", "steps": 3})"); }, "no option 'steps'");
        verify_refused([&] { solver.run(R"({"command": "solve", "starts": 1.5})"); }, "whole number");
        verify_refused([&] { solver.run(R"({"command": "solve", "csv": "-"})"); }, "prints nothing");
        verify_refused([&] { solver.set_option("starts", "1.000"); }, "like 1000 or 1e6");
        solver.set_option("starts", "1_000");
    }

    void refuses_null_arguments() {
        rootsweep_solver* solver = nullptr;
        rootsweep_result* result = nullptr;
        QCOMPARE(rootsweep_compile(nullptr, &solver), ROOTSWEEP_BAD_INPUT);
        QCOMPARE(rootsweep_solve(solver, &result), ROOTSWEEP_BAD_INPUT);
        QCOMPARE(rootsweep_message(), "the argument 'solver' is NULL");
        QVERIFY(!result && rootsweep_root_count(result) == 0 && !rootsweep_outcome(result, 0));
        QCOMPARE(rootsweep_compile(parabola, &solver), ROOTSWEEP_OK);
        QCOMPARE(rootsweep_solve(solver, nullptr), ROOTSWEEP_BAD_INPUT);
        QCOMPARE(rootsweep_solve_from(solver, nullptr, 1, &result), ROOTSWEEP_BAD_INPUT);
        const double start = 1;
        QCOMPARE(rootsweep_solve_from(solver, &start, static_cast<size_t>(-1), &result), ROOTSWEEP_BAD_INPUT);
        rootsweep_free(solver);
    }

    void stops_on_request_and_stays_usable() {
        Solver solver(parabola);
        solver.set_option("starts", "1e14");
        const Result by_progress = solver.solve([](uint64_t, uint64_t roots) { return roots < 2; });
        QVERIFY(by_progress.stopped && by_progress.sets.at(0).roots.size() == 2);
        QVERIFY_THROWS_EXCEPTION(std::range_error, solver.solve([](uint64_t, uint64_t) -> bool {
            throw std::range_error("mine");
        }));

        const auto cancel_from_another_thread = [&](uint64_t, uint64_t) {
            std::async(std::launch::async, [&] { solver.cancel(); }).wait();
            return true;
        };
        QVERIFY(solver.solve(cancel_from_another_thread).stopped);
        QCOMPARE(rootsweep_message(), "cancelled");

        solver.set_option("time-limit", "0.05");
        QVERIFY(solver.solve().stopped);
        QCOMPARE(rootsweep_message(), "the time limit was reached");
        solver.set_option("time-limit", "auto");
        solver.set_option("starts", "1000");
        QVERIFY(!solver.solve().stopped);
    }

    void serves_several_threads_at_once() {
        Solver shared(parabola);
        std::vector<std::future<bool>> workers;
        for (const double root : {1.0, 3.0, 5.0, 7.0}) {
            workers.push_back(std::async(std::launch::async, [&shared, root] {
                Solver own = shared;
                own.set_parameter("a", root * root);
                return values_of(own.solve().sets[0]) == std::vector{-root, root} &&
                       values_of(shared.solve_from({root}).sets[0]) == std::vector{2.0};
            }));
        }
        for (std::future<bool>& worker : workers) QVERIFY(worker.get());
    }

    void leaves_the_floating_point_state_alone() {
        std::feclearexcept(FE_ALL_EXCEPT);
        std::fesetround(FE_UPWARD);
        const Result result = Solver("log(3*x) = 0").solve();
        const int rounding = std::fegetround();
        const int flags = std::fetestexcept(FE_INVALID | FE_DIVBYZERO);
        std::fesetround(FE_TONEAREST);
        QVERIFY(rounding == FE_UPWARD && flags == 0);
        QCOMPARE(values_of(result.sets[0]), std::vector<double>{1.0 / 3});
    }
};

QTEST_APPLESS_MAIN(LibraryTest)
#include "library_test.moc"
