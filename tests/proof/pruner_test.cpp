// The branch-and-prune kernel by itself, with no table of roots.

#include "proof/pruner.hpp"

#include <fmt/core.h>

#include <QTest>

#include <random>

#include "arithmetic/box_evaluator.hpp"
#include "kernel/embedded.hpp"
#include "literature.hpp"
#include "proof/poles.hpp"
#include "support/backends.hpp"

using namespace rootsweep;
using namespace rootsweep::testing;

namespace {

/// What the kernel alone leaves of the search box after at most `launches`.
std::vector<Box> prune(const Problem& problem, const Constraints& constraints, Pruner& pruner, int launches) {
    Box domain;
    PruneSettings settings;
    for (const Unknown& unknown : problem.system().unknowns) {
        domain.push_back({unknown.range.low.value, unknown.range.high.value});
        settings.resolutions.push_back({.range = unknown.range.width(), .absolute = 1e-9, .relative = 1e-13});
    }
    Records left;
    append_record(left, domain, 0);
    const std::size_t record_size = left.size();
    BoxPool pool(problem.unknown_count());
    pool.add(left);
    left.clear();
    for (; launches > 0 && pool.size() > 0; --launches) pruner.advance(pool, settings, left);
    for (const Records& level : pool.levels()) left.insert(left.end(), level.begin(), level.end());
    drop_poles(constraints, left);

    std::vector<Box> boxes;
    for (std::size_t at = 0; at < left.size(); at += record_size) {
        boxes.push_back(box_of(std::span(left).subspan(at, record_size)));
    }
    return boxes;
}

/// Random formulas in X, Y and Z over the whole language.
class Formulas {
public:
    explicit Formulas(unsigned seed) : dice_(seed) {}

    QString make(int depth) {
        static const QStringList leaves{"X", "Y", "Z", "X", "Y", "Z", "0.1", "2", "pi", "(X - Y)", "(Y - X)"};
        static const QStringList functions =
            QString(
                "exp log log2 log10 expm1 log1p sqrt cbrt abs sign sin cos tan cot asin acos atan sinh cosh "
                "tanh asinh acosh atanh erf erfc")
                .split(' ');
        static const QStringList shapes =
            QString(
                "(#+#) (#-#) (#*#) (#+#) (#-#) (#*#) (#/#) (-#) (0.3*#) (#^2) (#^3) (#^(-2)) (#^1.5) "
                "pow(#,#) "
                "min(#,#) max(#,#) hypot(#,#) atan2(#,#) (#<#?#:#) (#>=#?#:#) (#/hypot(X,Y)^3)")
                .split(' ');
        if (depth == 0) return one_of(leaves);
        const QStringList parts = (dice_() % 3 == 0 ? one_of(functions) + "(#)" : one_of(shapes)).split('#');
        QString text = parts.front();
        for (const QString& part : parts.mid(1)) text += make(static_cast<int>(dice_() % depth)) + part;
        return text;
    }

    /// Often a round number, where kinks and the edges of domains are.
    double coordinate() {
        const int steps = dice_() % 3 == 0 ? 1 : 1024;
        return static_cast<double>(dice_() % (6 * steps + 1)) / steps - 3;
    }

private:
    QString one_of(const QStringList& choices) {
        return choices[static_cast<qsizetype>(dice_() % choices.size())];
    }

    std::mt19937 dice_;
};

/// Three equations f(X, Y, Z) = f(root), or nothing if one of them may be undefined at the root.
std::optional<Problem> planted_system(Formulas& formulas, const Point& root, std::string& text) {
    text = "var X in [-3, 3]\nvar Y in [-3, 3]\nvar Z in [-3, 3]\n";
    for (const char* name : {"X", "Y", "Z"}) {
        const QString formula = formulas.make(4) + " + " + name + "/7";
        QString at_root = formula;
        for (int axis = 0; axis < 3; ++axis)
            at_root.replace(QChar('X' + axis), fmt::format("({})", root[axis]).c_str());
        text += (formula + " = " + at_root + "\n").toStdString();
    }
    try {
        Problem problem(read_system(text));
        const Box point{{root[0], root[0]}, {root[1], root[1]}, {root[2], root[2]}};
        BoxEvaluator residuals(problem.residuals());
        for (const interval::Enclosure& residual : residuals(point, {})) {
            if (residual.grade == interval::Grade::maybe_undefined) return std::nullopt;
        }
        return problem;
    } catch (const InputError&) {
        return std::nullopt;
    }
}

void verify_planted_roots(const std::string& kernel, bool is_shared, int fewest_trials) {
    Device& device = engine().device();
    const auto program = device.compile(kernel, {});
    Formulas formulas(7);
    const int wanted = std::max(fewest_trials, qEnvironmentVariableIntValue("ROOTSWEEP_TRIALS") / 20);
    int isolated = 0;
    for (int planted = 0; planted < wanted;) {
        const Point root{formulas.coordinate(), formulas.coordinate(), formulas.coordinate()};
        std::string text;
        const std::optional<Problem> problem = planted_system(formulas, root, text);
        if (!problem) continue;
        Constraints constraints = make_constraints(*problem);
        constraints.sizes.is_shared = is_shared;
        Pruner pruner(constraints, device, program);
        // A warp goes on for a launch's whole time, and a thread for a few rounds at first.
        std::vector<Box> left = prune(*problem, constraints, pruner, is_shared ? 2 : 9);
        QVERIFY2(covers(left, root), text.c_str());
        std::erase_if(left, [](const Box& box) { return box[0].high - box[0].low > 1e-6; });
        isolated += covers(left, root) ? 1 : 0;
        ++planted;
    }
    QVERIFY2(isolated > wanted / 2, "too few runs got near their root to test anything");
}

}  // namespace

class PrunerTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data() { add_backend_rows(); }
    void init() { skip_unless_backend_works(); }

    void compiled_kernel_closes_in_on_every_root_data() {
        QTest::addColumn<QString>("name");
        QTest::addColumn<bool>("is_shared");
        for (const char* name : {"katsura6", "kin1-trig"}) QTest::newRow(name) << name << false;
        QTest::newRow("bratu12, by warps") << "bratu12" << true;
    }

    void compiled_kernel_closes_in_on_every_root() {
        QFETCH(QString, name);
        QFETCH(bool, is_shared);
        const Problem problem = literature_problem(name);
        Constraints constraints = make_constraints(problem);
        constraints.sizes.is_shared = is_shared;
        Device& device = engine().device();
        Pruner pruner(constraints, device,
                      device.compile(proof_source(constraints, device.info().backend), {}));
        const std::vector<Box> left = prune(problem, constraints, pruner, 1'000'000);
        const std::vector<Point> expected = expected_roots(name);
        QCOMPARE(left.size(), expected.size());
        for (const Point& root : expected) QVERIFY(covers(left, root, 1e-15));
    }

    /// Propagation gains nothing here, so it is the simplex method that pins the root down.
    void a_large_linear_system_needs_no_split() {
        constexpr int n = 34;
        const Problem problem(
            read_system(fmt::format("let n = {}; var x[1..n] in [-99, 99]\nfor k in 1..n: sum(j in 1..n, "
                                    "sin(j*k + j^2)*(x[j] - j)) = 0",
                                    n)));
        const Constraints constraints = make_constraints(problem);
        QVERIFY(constraints.sizes.is_shared);
        Device& device = engine().device();
        Pruner pruner(constraints, device,
                      device.compile(proof_source(constraints, device.info().backend), {}));
        const std::vector<Box> left = prune(problem, constraints, pruner, 3);
        QCOMPARE(left.size(), std::size_t{1});
        for (int j = 1; j <= n; ++j) {
            const Bounds side = left[0][j - 1];
            QVERIFY(side.low <= j && j <= side.high && side.high - side.low < 1e-8);
        }
    }

    void never_loses_a_planted_root() {
        // With its sizes left as arguments, one compile serves every system.
        const std::string source = kernel_source({"kernel/interval/branch.hpp"}) + R"(
            RS_ENTRY(rootsweep::interval::ProofArguments, arguments) { branch_and_prune(arguments, arguments.sizes); })";
        verify_planted_roots(source, false, 300);
    }

    void a_warp_never_loses_a_planted_root() {
        if (current_backend() != Backend::cuda) QSKIP("only a GPU has warps");
        const Constraints any{.sizes = {.relaxes = true, .has_functions = true, .is_shared = true}};
        verify_planted_roots(proof_source(any, Backend::cuda), true, 40);
    }

    void propagation_alone_finds_the_roots() {
        const Problem problem = literature_problem("himmelblau");
        Constraints constraints = make_constraints(problem);
        constraints.sizes.relaxes = false;
        Pruner pruner(constraints, 1);
        const std::vector<Box> left = prune(problem, constraints, pruner, 1'000'000);
        QVERIFY(left.size() < 1000);
        for (const Point& root : expected_roots("himmelblau")) QVERIFY(covers(left, root, 1e-15));
    }
};

QTEST_GUILESS_MAIN(PrunerTest)
#include "pruner_test.moc"
