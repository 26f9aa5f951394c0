#include <QTest>

#include <fmt/core.h>
#include <cmath>
#include <numbers>
#include <numeric>
#include <random>

#include "base/file.hpp"
#include "formats/json.hpp"
#include "language/read.hpp"
#include "study/diagram.hpp"
#include "study/root_map.hpp"
#include "support/backends.hpp"
#include "support/problems.hpp"

using namespace rootsweep;

namespace {

struct Expected {
    EventType type;
    double value;
    double x;  ///< The first unknown.
    double frequency = 0;
};
using Events = std::vector<Expected>;
/// The number of roots at a value, from the closed form.
using Count = int (*)(double);

Diagram scanned(const std::string& text, int steps, const Options& options = {}) {
    const Problem problem(read_system(text));
    const ParameterAxis axis = ParameterAxis::read(problem.system(), "r");
    return scan_diagram(testing::engine(), problem, options, axis, axis.values(steps, Diagram::most_steps));
}

QString listed(const std::vector<Event>& events) {
    QString text;
    for (const Event& event : events) {
        text += QString::asprintf("%s at %.12g, x = %.12g; ", name_of(event.type).data(), event.value,
                                  event.x.front());
    }
    return text;
}

const char* const cusp =
    "var x in [-3, 3]\nparam r = 0 in [-1, 1]\nparam s = 1 in [-1, 2]\nx' = r + s*x - x^3";

}  // namespace

class ScanTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data() { testing::add_backend_rows(); }
    void init() { testing::skip_unless_backend_works(); }

    void dragDecidesCriticalityInAnyUnits() {
        std::mt19937 random(1);
        for (const double size : {1e-6, 1.0, 1e6}) {
            for (const int drag : {-1, 1}) {
                // The cubic term alone would give the other answer.
                const std::string text = fmt::format(
                    "var x in [-{0}, {0}]\nvar y in [-1, 1]\nparam r = 0 in [-0.5, 0.5]\nparam s = {0}, d = "
                    "{1}, c = 0.{2}\n"
                    "x' = s*y\ny' = (r - c/3)*y - x/s + d*(y*abs(y) - c*y^3)",
                    size, drag, 1 + random() % 9);
                const std::vector<Event> events = scanned(text, 5).events;
                QVERIFY2(events.size() == 1 && events[0].lyapunov_coefficient.value_or(0) * drag > 0,
                         text.c_str());
            }
        }
    }

    void branchesThatTouchHaveOneEvent() {
        std::mt19937 random(2);
        for (const double size : {1e-5, 1.0, 1e5}) {
            const double place = static_cast<double>(random() % 1000) / 1000 - 0.5;
            const std::vector<Event> events =
                scanned(fmt::format("var x in [-{0}, {0}]\nparam r = 0 in [-1, 1]\nparam s = {0}, c = "
                                    "{1}\nx' = (2*x/s)^2 - (r - c)^4",
                                    size, place),
                        21)
                    .events;
            QVERIFY2(events.size() == 1 && events[0].type == EventType::branch &&
                         std::abs(events[0].value - place) < 1e-5,
                     qPrintable(listed(events)));
        }
    }

    void diagramsMatchClosedForms_data() {
        QTest::addColumn<QString>("text");
        QTest::addColumn<int>("branches");
        QTest::addColumn<int>("loops");
        QTest::addColumn<Events>("events");
        QTest::addColumn<Count>("count");
        const auto row = [](const char* name, const char* text, int branches, int loops, const Events& events,
                            Count count) {
            QTest::newRow(name) << QString(text) << branches << loops << events << count;
        };
        constexpr EventType fold = EventType::fold, branch = EventType::branch, hopf = EventType::hopf;
        const double third = 1 / std::numbers::sqrt3;

        row("hysteresis", cusp, 1, 0, {{fold, -2 * third / 3, third}, {fold, 2 * third / 3, -third}},
            [](double r) { return 27 * r * r < 4 ? 3 : 1; });
        row("pitchfork", "var x in [-2, 2]\nparam r = 0 in [-1, 1]\nx' = r*x - x^3", 2, 0, {{branch, 0, 0}},
            [](double r) { return r > 0 ? 3 : 1; });
        row("skewed pitchfork",
            "var x in [-3, 3]\nparam r = 0 in [-1, 1]\nlet u = x - sin(r)\nx' = (r - 1/7)*u - u^3", 2, 0,
            {{branch, 1 / 7.0, std::sin(1 / 7.0)}}, [](double r) { return r > 1 / 7.0 ? 3 : 1; });
        row("transcritical on the box's edge", "var x in [0, 3]\nparam r = 0 in [0, 2]\nx' = x*(r - 1 - x)",
            2, 0, {{branch, 1, 0}}, [](double r) { return r > 1 ? 2 : 1; });
        row("near miss", "var x in [-2, 2]\nparam r = 0 in [-1, 1]\nx*(r - x) + 1e-8 = 0", 2, 0, {},
            [](double) { return 2; });
        row("Brusselator",
            "var x in [0, 5]\nvar y in [0, 5]\nparam r = 1 in [0.5, 5]\nparam a = 1.5\n"
            "x' = a - (r + 1)*x + x^2*y\ny' = r*x - x^2*y",
            1, 0, {{hopf, 1 + 1.5 * 1.5, 1.5, 1.5}}, [](double) { return 1; });
        const double onset = 470 / 19.0;
        const double roll = std::sqrt(8 * (onset - 1) / 3);
        const double beat = std::sqrt(8 * (10 + onset) / 3);
        row("Lorenz",
            "var x in [-12, 12]\nvar y in [-12, 12]\nvar z in [-1, 40]\nparam r = 1 in [0, 30]\n"
            "x' = 10*(y - x)\ny' = x*(r - z) - y\nz' = x*y - 8/3*z",
            2, 0, {{branch, 1, 0}, {hopf, onset, -roll, beat}, {hopf, onset, roll, beat}},
            [](double r) { return r > 1 ? 3 : 1; });
        row("a centre is no Hopf point",
            "var x in [0.1, 5]\nvar y in [0.1, 5]\nparam r = 1 in [0.5, 2]\n"
            "x' = x*(r - 0.7*y)\ny' = y*(0.3*x - 1)",
            1, 0, {}, [](double) { return 1; });
        row("isolated loop",
            "var x in [-2, 4]\nparam r = 0 in [-1, 1]\nx' = (x + 1)*(0.25 - (x - 2)^2 - r^2)", 2, 1,
            {{fold, -0.5, 2}, {fold, 0.5, 2}}, [](double r) {
                return std::abs(r) < 0.5 ? 3 : std::abs(r) == 0.5 ? 2 : 1;
            });
        row("angle", "var x in [-pi, pi] periodic\nparam r = 0 in [-1.5, 1.5]\nx' = r - sin(x)", 1, 1,
            {{fold, -1, -std::numbers::pi / 2}, {fold, 1, std::numbers::pi / 2}}, [](double r) {
                return std::abs(r) < 1 ? 2 : std::abs(r) == 1 ? 1 : 0;
            });
        row("decades",
            "var x in [1e-9, 10] log\nparam r = 1 in [1e-8, 1e-2] log\nlog(x/1e-4)^2 = log(r/3e-6)", 1, 0,
            {{fold, 3e-6, 1e-4}}, [](double r) { return r > 3e-6 ? 2 : 0; });
        row("condition", "var x in [-2, 2]\nparam r = 0 in [0.01, 1]\nx^2 = r\nx > 0.503", 1, 0, {},
            [](double r) { return r > 0.503 * 0.503 ? 1 : 0; });
        row("kink", "var x in [-3, 3]\nparam r = 0 in [-1, 1]\nx + abs(x)/2 = r", 1, 0, {},
            [](double) { return 1; });
        row("vertical tangent", "var x in [-2, 2]\nparam r = 0 in [-1, 1]\nx' = r - x^3", 1, 0, {},
            [](double) { return 1; });
        row("imperfect pitchfork", "var x in [-2, 2]\nparam r = 0 in [-1, 1]\nx' = 2e-6 + r*x - x^3", 2, 0,
            {{fold, 3e-4, -0.01}}, [](double r) { return r > 3e-4 ? 3 : 1; });
        row("folds in a corner of a huge range",
            "var x in [-1e7, 1e7]\nparam r = 0 in [-1, 1]\nx' = r + x - x^3", 1, 0,
            {{fold, -2 * third / 3, third}, {fold, 2 * third / 3, -third}},
            [](double r) { return 27 * r * r < 4 ? 3 : 1; });
        row("fold at a kink", "var x in [-2, 2]\nparam r = 0 in [-1, 1]\nx' = r - 0.11 - abs(x)", 1, 0,
            {{fold, 0.11, 0}}, [](double r) { return r > 0.11 ? 2 : 0; });
        row("three close branches",
            "var x in [-2, 2]\nparam r = 0 in [-1, 1]\nlet u = x - r^2\nu*(u - 1e-5)*(u - 2e-5) = 0", 3, 0,
            {}, [](double) { return 3; });
        constexpr EventType stability = EventType::stability;
        row("stability jumps at a kink",
            "var x, y in [-2, 2]\nparam r = 0 in [-1, 1]\nx' = y + (r < 0.31 ? -1 : 0.5)*(x - r)\ny' = r - x",
            1, 0, {{stability, 0.31, 0.31}}, [](double) { return 1; });
        row("an eigenvalue passes through infinity",
            "var x, y in [-3, 3]\nparam r = 0 in [-1, 1]\nx' = y - r + 0.11\nx = y^2 + 0.5", 1, 0,
            {{stability, 0.11, 0.5}}, [](double) { return 1; });
        row("damping sets in",
            "var x, y in [-2, 2]\nparam r = 0 in [-1, 1]\nx' = y\ny' = -x - max(r - 0.21, 0)*y", 1, 0,
            {{stability, 0.21, 0}}, [](double) { return 1; });
        row("births and deaths at a fixed total",
            "var S, I, R in [0, 1]\nparam r = 1 in [0.05, 1]\nparam m = 0.01\nS' = m - r*S*I - m*S\n"
            "I' = I*(r*S - 0.2 - m)\nR' = 0.2*I - m*R\nS + I + R = 1",
            2, 0, {{branch, 0.21, 1}}, [](double r) { return r > 0.21 ? 2 : 1; });
        row("double root", "var x in [-2, 2]\nparam r = 0 in [-1, 1]\n(x - r)^2 = 0", 1, 0, {},
            [](double) { return 1; });
    }

    void diagramsMatchClosedForms() {
        QFETCH(QString, text);
        QFETCH(Events, events);
        QFETCH(Count, count);
        // With an odd number of steps, several of the events fall exactly on a value.
        for (const int steps : {6, 61}) {
            Diagram diagram = scanned(text.toStdString(), steps);
            QVERIFY(diagram.finished);
            for (int point = 0; point < steps; ++point) {
                QVERIFY2(std::ssize(diagram.points[point].roots) == count(diagram.values[point]),
                         qPrintable(QString("%1 roots at %2")
                                        .arg(diagram.points[point].roots.size())
                                        .arg(diagram.values[point])));
            }
            if (steps > 6) QTEST(static_cast<int>(diagram.branches.size()), "branches");
            QTEST(static_cast<int>(std::ranges::count(diagram.branches, true, &Branch::closed)), "loops");

            QVERIFY2(diagram.events.size() == events.size(), qPrintable(listed(diagram.events)));
            for (const Expected& expected : events) {
                const auto matches = [&](const Event& event) {
                    const auto near = [](double a, double b) {
                        return std::abs(a - b) <= 1e-9 * (b == 0 ? 1 : std::abs(b));
                    };
                    return event.type == expected.type && near(event.value, expected.value) &&
                           near(event.x.front(), expected.x) && near(event.frequency, expected.frequency);
                };
                QVERIFY2(std::ranges::any_of(diagram.events, matches), qPrintable(listed(diagram.events)));
            }
        }
    }

    void whatIsNoRootIsNotCounted_data() {
        QTest::addColumn<QString>("equation");
        QTest::addColumn<Count>("count");
        QTest::newRow("pole") << "1/(x - r) = 0" << Count([](double) { return 0; });
        QTest::newRow("hole") << "(x - r)^2/(x - r) = 0" << Count([](double) { return 0; });
        QTest::newRow("hole at one value")
            << "(x - r)*x/x = 0" << Count([](double r) { return r == 0 ? 0 : 1; });
        QTest::newRow("underflow") << "(x - r)*exp(-300*x^2) = 0" << Count([](double) { return 1; });
        QTest::newRow("jump") << "x - r + (x < r ? -1 : 1) = 0" << Count([](double) { return 0; });
        QTest::newRow("pole in the parameter")
            << "(x - 1)/r = 0" << Count([](double r) { return r == 0 ? 0 : 1; });
    }

    void whatIsNoRootIsNotCounted() {
        QFETCH(QString, equation);
        QFETCH(Count, count);
        const Diagram diagram =
            scanned("var x in [-2, 2]\nparam r = 0 in [-1, 1]\n" + equation.toStdString(), 9, {.starts = 64});
        QVERIFY2(diagram.events.empty(), qPrintable(listed(diagram.events)));
        for (std::size_t point = 0; point < diagram.values.size(); ++point) {
            const PointResult& result = diagram.points[point];
            QCOMPARE(std::ssize(result.roots), count(diagram.values[point]));
            QCOMPARE(std::accumulate(result.outcomes.begin(), result.outcomes.end(), 0UL), 64UL);
            if (result.roots.empty()) QCOMPARE(result.outcomes[static_cast<int>(Outcome::root)], 0UL);
        }
    }

    void publishedModels_data() {
        QTest::addColumn<QString>("answer");
        const Json cases = Json::parse(read_file("tests/cases/scans/expected.json"));
        for (const auto& [name, answer] : cases.get_ref<const Json::object_t&>())
            QTest::newRow(name.c_str()) << QString(answer.dump().c_str());
    }

    void publishedModels() {
        QFETCH(QString, answer);
        const Json expected = Json::parse(answer.toStdString());
        const std::string name = QTest::currentDataTag();
        const Problem problem = testing::problem_in("tests/cases/scans/" + name + ".eqs");
        const ParameterAxis axis =
            ParameterAxis::read(problem.system(), expected["param"].get<std::string>());
        // A search of all the power flows would take most of a minute.
        const Diagram diagram = (name == "power-flow-nose" ? follow_guess : scan_diagram)(
            testing::engine(), problem, {}, axis, axis.values(expected.contains("options") ? 401 : 61, 401),
            {}, {});
        for (const Json& pair : expected.value("counts", Json::array())) {
            const auto gap = [&](double value) { return std::abs(value - pair[0].get<double>()); };
            const auto level = std::ranges::min_element(diagram.values, {}, gap) - diagram.values.begin();
            QVERIFY2(diagram.points[level].roots.size() == pair[1].get<std::size_t>(), pair.dump().c_str());
        }
        QCOMPARE(diagram.branches.size(), expected.value("branches", diagram.branches.size()));
        if (!expected.contains("events")) return;
        QVERIFY2(diagram.events.size() == expected["events"].size(), qPrintable(listed(diagram.events)));
        for (const Json& pair : expected["events"]) {
            const auto matches = [&](const Event& event) {
                return name_of(event.type) == pair[0].get<std::string>() &&
                       std::abs(event.value / pair[1].get<double>() - 1) < 1e-9;
            };
            QVERIFY2(std::ranges::any_of(diagram.events, matches), qPrintable(listed(diagram.events)));
        }
    }

    void endsAreListed_data() {
        QTest::addColumn<QString>("text");
        QTest::addColumn<QString>("ends");
        QTest::newRow("box") << "x = 8*r^3"
                             << "box at -0.629960524947, x = -2; box at 0.629960524947, x = 2; ";
        QTest::newRow("condition") << "x = r^3\nx < 0.125"
                                   << "condition at 0.5, x = 0.125; ";
        QTest::newRow("domain") << "x = 1 + (r - 0.25)^1.5"
                                << "domain at 0.25, x = 1; ";
        QTest::newRow("none") << "x = r"
                              << "";
    }

    void endsAreListed() {
        QFETCH(QString, text);
        Diagram diagram = scanned("var x in [-2, 2]\nparam r = 0 in [-1, 1]\n" + text.toStdString(), 12);
        // Steps only creep up to the edge of a domain.
        for (Event& end : diagram.ends) {
            if (end.type == EventType::domain) end.value = std::round(end.value * 1e9) / 1e9;
        }
        QTEST(listed(diagram.ends), "ends");
    }

    void branchesThatNoStartReachesAreFoundFromBranchPoints() {
        const Diagram diagram = scanned(
            "let n = 12\nparam r = 1 in [0, 50]\nvar u[1..n] = 0 in [-4, 4]\nlet u[0] = 0, u[n+1] = 0\n"
            "for k in 1..n: (u[k-1] - 2*u[k] + u[k+1])*(n+1)^2 + r*sin(u[k]) = 0",
            21, {.starts = 1});
        QCOMPARE(diagram.points.back().roots.size(), 5UL);
        QCOMPARE(diagram.events.size(), 2UL);
    }

    void aGuessIsFollowedAlone() {
        const Problem problem(read_system(
            "var x = 2.4 in [-2, 4]\nparam r = 0.03 in [-1, 1]\nx' = (x + 1)*(0.2 - (x - 2)^2 - r^2)"));
        const ParameterAxis axis = ParameterAxis::read(problem.system(), "r");
        const Diagram diagram = follow_guess(testing::engine(), problem, {}, axis, axis.values(5, 5));
        QCOMPARE(diagram.guessed_at, 0.03);
        QVERIFY(diagram.branches.size() == 1 && diagram.branches[0].closed);
        QCOMPARE(diagram.events.size(), 2UL);
        QCOMPARE(diagram.points[2].roots.size(), 2UL);
        QCOMPARE(name_of(diagram.points[0].outcome()), "unsearched");
    }

    void aProofMarksEachValueAndAddsWhatWasMissed() {
        // One start cannot find the two separate branches. At r = 0 the root of the second is double.
        const Diagram diagram = scanned("var x in [-2, 4]\nparam r = 0 in [-1, 1]\n(x - 3)*(x^2 - r) = 0", 5,
                                        {.starts = 1, .prove = true});
        for (std::size_t point = 0; point < 5; ++point) {
            QCOMPARE(diagram.points[point].complete, point != 2);
            QCOMPARE(diagram.points[point].roots.size(), point < 2 ? 1UL : point == 2 ? 2UL : 3UL);
        }
        QCOMPARE(diagram.assurance.proved, 4UL);
        QCOMPARE(diagram.branches.size(), 2UL);
    }

    void manyRootsKeepTheirBranches() {
        const Diagram diagram = scanned("var x in [0.75, 200.75]\nparam r = 0 in [0, 0.5]\nsin(pi*x) = r", 5);
        for (const PointResult& point : diagram.points) QCOMPARE(point.roots.size(), 200UL);
        QCOMPARE(diagram.branches.size(), 200UL);
    }

    void oneStartAValueLeavesNoGaps() {
        const Diagram diagram = scanned(cusp, 200, {.starts = 1});
        for (std::size_t point = 0; point < diagram.values.size(); ++point) {
            const double r = diagram.values[point];
            const PointResult& result = diagram.points[point];
            QCOMPARE(std::ssize(result.roots), 27 * r * r < 4 ? 3 : 1);
            QCOMPARE(result.stable_count(), 27 * r * r < 4 ? 2 : 1);
            for (const PointRoot& root : result.roots) {
                QCOMPARE(root.status, Status::certified);
                QVERIFY(std::abs(r + root.x[0] - std::pow(root.x[0], 3)) < 1e-15);
            }
        }
        const std::vector<Vertex>& vertices = diagram.branches.at(0).vertices;
        for (std::size_t next = 1; next < vertices.size(); ++next) {
            const double x = (vertices[next - 1].x[0] + vertices[next].x[0]) / 2;
            if (std::abs(3 * x * x - 1) > 1e-6)
                QCOMPARE(vertices[next - 1].stability,
                         3 * x * x > 1 ? Stability::stable : Stability::unstable);
        }
    }

    void aStopKeepsWhatIsDone() {
        const Problem problem(read_system(cusp));
        const ParameterAxis axis = ParameterAxis::read(problem.system(), "r");
        std::stop_source source;
        const Diagram diagram = scan_diagram(
            testing::engine(), problem, {.starts = 1024}, axis, axis.values(50'000, 50'000),
            [&](const Diagram&) { source.request_stop(); }, Stop(source.get_token()));
        QVERIFY(!diagram.finished);
        QVERIFY(!diagram.points.empty() && diagram.points.size() < diagram.values.size());
        QCOMPARE(diagram.points.back().roots.size(), 1UL);
    }

    void rangesAreReadAndSpaced() {
        const System system = read_system("param r = 1 in [1e-3, 10] log\nparam s = 1\nx = r*s");
        QCOMPARE(ParameterAxis::read(system, "r").values(5, 9), (std::vector{1e-3, 0.01, 0.1, 1.0, 10.0}));
        QCOMPARE(ParameterAxis::read(system, "r=1:100").values(3, 9), (std::vector{1.0, 10.0, 100.0}));
        QCOMPARE(ParameterAxis::read(system, "r=0:200").values(3, 9), (std::vector{0.0, 100.0, 200.0}));
        QCOMPARE(ParameterAxis::read(system, "s = -0.3:0.6").values(4, 9),
                 (std::vector{-0.3, 0.0, 0.3, 0.6}));
        QCOMPARE(ParameterAxis::read(system, "s=0:2*pi").range.high, 2 * std::numbers::pi);
        for (const char* bad :
             {"s", "x", "", "s=1", "s=2:1", "s=0:1:log", "s=0:y", "s=0:1]\nvar y in [0,1"}) {
            QVERIFY_THROWS_EXCEPTION(InputError, ParameterAxis::read(system, bad));
        }
        QVERIFY_THROWS_EXCEPTION(InputError, ParameterAxis::read(system, "r").values(1, 9));
    }

    void aMapShowsTheCusp() {
        const Problem problem(read_system(cusp));
        // More than one band, and so few starts that most cells owe a root to their neighbours.
        constexpr int steps = 190;
        std::size_t streamed = 0;
        const MapObserver observer{.points = [&](const ParameterSets&, std::span<const PointResult> results) {
            streamed += results.size();
        }};
        const RootMap map =
            scan_map(testing::engine(), problem, {.starts = 4}, ParameterAxis::read(problem.system(), "r"),
                     ParameterAxis::read(problem.system(), "s"), steps, observer);
        QVERIFY(map.finished());
        QCOMPARE(streamed, map.size());
        for (std::size_t cell = 0; cell < map.size(); ++cell) {
            const double r = map.first_values[cell / steps];
            const double s = map.second_values[cell % steps];
            const bool inside = 27 * r * r < 4 * s * s * s;
            QCOMPARE(map.cells[cell].roots, inside ? 3U : 1U);
            QCOMPARE(map.cells[cell].stable, inside ? 2U : 1U);
        }
    }

    void basinsFollowASheetAlongTheParameter() {
        const Problem problem(read_system("var x in [-2, 2]\nparam r = 0 in [-1, 1]\nx^2 = r"));
        const Starts line{
            .kind = Starts::Kind::plane, .box = search_box(problem), .width = 10, .height = 1, .x_axis = 0};
        const ParameterBasins basins =
            scan_basins(testing::engine(), problem, {}, ParameterAxis::read(problem.system(), "r"), 8, line);
        const std::vector<PointRoot>& last = basins.diagram.points.back().roots;
        QVERIFY(last.at(0).sheet != last.at(1).sheet);
        for (int y = 0; y < 10; ++y) {
            const std::vector<Fate> row = basins.row(y, true);
            for (int x = 0; x < 8; ++x) QCOMPARE(row.at(x).root, x < 4 ? no_root : last[y < 5 ? 1 : 0].sheet);
        }
        QCOMPARE(basins.row(0, false).front().root, last[0].sheet);
        QCOMPARE(basins.row(7, false).front().root, no_root);
    }
};

QTEST_GUILESS_MAIN(ScanTest)
#include "scan_test.moc"
