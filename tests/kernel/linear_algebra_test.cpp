// The kernels' LU, QR and minimum-norm solution against Eigen. A complex system is solved as the real one of
// twice its size.

#include <fmt/core.h>

#include <QTest>

#include <Eigen/Core>
#include <Eigen/SVD>
#include <complex>
#include <random>

#include "codegen/lowering.hpp"
#include "kernel/embedded.hpp"
#include "support/backends.hpp"
#include "support/kernels.hpp"
#include "support/problems.hpp"
#include "sweep/mixed.hpp"

using namespace rootsweep;
using namespace rootsweep::testing;
using Matrix = Eigen::MatrixXcd;
using Vector = Eigen::VectorXcd;

namespace {

enum Solver { lu, qr, shortest };

class Random {
public:
    explicit Random(bool is_complex) : is_complex_(is_complex) {}

    Matrix matrix(Eigen::Index rows, Eigen::Index columns) {
        Matrix result(rows, columns);
        for (std::complex<double>& entry : result.reshaped())
            entry = {normal_(engine_), is_complex_ ? normal_(engine_) : 0};
        return result;
    }
    /// Powers of two, which scale without rounding.
    Vector scales(Eigen::Index size) {
        Vector result(size);
        for (std::complex<double>& entry : result) entry = std::exp2(std::round(30 * normal_(engine_)));
        return result;
    }

private:
    bool is_complex_;
    std::mt19937 engine_{5};
    std::normal_distribution<double> normal_;
};

Vector reference(const Matrix& a, const Vector& b) {
    Eigen::JacobiSVD<Matrix, Eigen::NoQRPreconditioner> svd;
    // Padding with zeros makes it square, and changes no minimum-norm solution.
    const Eigen::Index size = std::max(a.rows(), a.cols());
    Matrix square = Matrix::Zero(size, size);
    Vector padded = Vector::Zero(size);
    square.topLeftCorner(a.rows(), a.cols()) = a;
    padded.head(b.size()) = b;
    svd.compute(square, Eigen::ComputeFullU | Eigen::ComputeFullV).setThreshold(1e-11);
    return svd.solve(padded).head(a.cols());
}

Vector in_kernel(Solver solver, const Matrix& a, const Vector& b, bool is_complex, double damping = 0) {
    const Eigen::Index parts = is_complex ? 2 : 1;
    const Eigen::Index m = parts * a.rows();
    const Eigen::Index n = parts * a.cols();
    std::vector<double> in{static_cast<double>(solver), static_cast<double>(m), static_cast<double>(n),
                           damping};
    for (Eigen::Index i = 0; i < m; ++i) {
        const auto part = [&](std::complex<double> value) {
            return i % parts == 0 ? value.real() : value.imag();
        };
        for (Eigen::Index j = 0; j < n; ++j)
            in.push_back(part(a(i / parts, j / parts) * (j % parts == 0 ? 1.0 : std::complex(0.0, 1.0))));
        in.push_back(part(b[i / parts]));
    }
    const std::vector<double> out =
        run_on_device(engine().device(), kernel_source({"kernel/large_space.hpp", "kernel/qr.hpp"}), R"(
        const int solver = in[0];
        const GroupCount m{int(in[1])}, n{int(in[2])};
        double *x = out, *b = out + 100, *c = out + 200, *damping = out + 300;
        MatrixView<double> a{out + 400, 100}, r{out + 10400, 100};
        each(n, [&](int j) { damping[j] = in[3]; });
        each(m, [&](int i) {
            for (int j = 0; j < n; ++j) a(i, j) = in[4 + i * (n + 1) + j];
            b[i] = in[4 + i * (n + 1) + n];
        });
        if (solver == 0) lu_solve(n, a, b, x);
        if (solver == 1) qr_least_squares(m, n, a, b, damping, r, c, x);
        if (solver == 2) solve_minimum_norm(m, n, a, b, c, x);)",
                      in, 20400);
    Vector x(a.cols());
    for (Eigen::Index j = 0; j < a.cols(); ++j) x[j] = {out[parts * j], is_complex ? out[2 * j + 1] : 0};
    return x;
}

/// One Newton step on a linear system is the generated elimination's solution. `factor` multiplies most
/// coefficients: a parameter keeps the compiler from doing the work.
Vector in_generated_code(const Matrix& a, const Vector& b, Method method, std::string_view factor = "*one",
                         Engine& runner = engine()) {
    const bool is_complex = !a.imag().isZero(0);
    const auto spelled = [&](std::complex<double> value) {
        return is_complex ? fmt::format("({} + ({})*i)", value.real(), value.imag())
                          : fmt::format("({})", value.real());
    };
    std::string text = fmt::format("param one = 1\n{} z[1..{}]\n", is_complex ? "complex" : "var", a.cols());
    for (Eigen::Index i = 0; i < a.rows(); ++i) {
        for (Eigen::Index j = 0; j < a.cols(); ++j) {
            // Every third equation is left constant, and so is eliminated first.
            if (a(i, j) != 0.0)
                text += fmt::format("({}{})*z[{}] + ", spelled(a(i, j)), i % 3 == 2 ? "" : factor, j + 1);
        }
        text += fmt::format("0 = {}\n", spelled(b[i]));
    }
    const Problem problem = problem_from(text);
    const std::vector<double> origin(problem.unknown_count());
    const Job job{.iteration = {.method = method, .precision = Precision::double_, .max_iterations = 1},
                  .starts = Starts::listed(origin)};
    const std::vector<double> end = run_to_ends(runner, problem, job, {0, 1}).endpoints;
    Vector x(a.cols());
    for (Eigen::Index j = 0; j < a.cols(); ++j)
        x[j] = is_complex ? std::complex(end[2 * j], end[2 * j + 1]) : end[j];
    return x;
}

bool agree(const Vector& found, const Vector& wanted) {
    return (found - wanted).norm() <= 1e-9 * wanted.norm();
}

void add_number_rows() {
    QTest::addColumn<bool>("is_complex");
    QTest::newRow("real") << false;
    QTest::newRow("complex") << true;
}

}  // namespace

class LinearAlgebraTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data() { add_backend_rows(); }
    void init() { skip_unless_backend_works(); }

    void square_systems_data() { add_number_rows(); }
    void square_systems() {
        QFETCH(bool, is_complex);
        Random random(is_complex);
        for (const int n : {1, 2, 3, 7, 18}) {
            Matrix a = random.matrix(n, n);
            if (n > 1) a(0, 0) = 0;
            const Vector b = random.matrix(n, 1);
            const Vector x = reference(a, b);
            for (const Solver solver : {lu, qr, shortest})
                QVERIFY(agree(in_kernel(solver, a, b, is_complex), x));

            const Vector scales = random.scales(n);
            QVERIFY(agree(in_kernel(lu, scales.asDiagonal() * a, scales.cwiseProduct(b), is_complex), x));
            for (const Solver solver : {lu, qr}) {
                QVERIFY(
                    agree(in_kernel(solver, a * scales.asDiagonal(), b, is_complex).cwiseProduct(scales), x));
            }
            QVERIFY(agree(in_kernel(shortest, 0x1p200 * a, 0x1p200 * b, is_complex), x));
        }
    }

    void least_squares_data() { add_number_rows(); }
    void least_squares() {
        QFETCH(bool, is_complex);
        Random random(is_complex);
        for (const auto& [m, n] : {std::pair{9, 4}, {20, 3}, {2, 6}}) {
            const Matrix a = random.matrix(m, n);
            const Vector b = random.matrix(m, 1);
            QVERIFY(agree(in_kernel(shortest, a, b, is_complex), reference(a, b)));
            if (m > n) QVERIFY(agree(in_kernel(qr, a, b, is_complex), reference(a, b)));

            Matrix stacked(m + n, n);
            Vector padded = Vector::Zero(m + n);
            stacked.topRows(m) = a;
            stacked.bottomRows(n) = 0.25 * Matrix::Identity(n, n);
            padded.head(m) = b;
            QVERIFY(agree(in_kernel(qr, a, b, is_complex, 0.25), reference(stacked, padded)));
        }
    }

    void singular_systems_data() { add_number_rows(); }
    void singular_systems() {
        QFETCH(bool, is_complex);
        Random random(is_complex);
        for (const int rank : {1, 3, 5}) {
            Matrix a = random.matrix(6, rank).lazyProduct(random.matrix(rank, 6));
            const Vector b = random.matrix(6, 1);
            QVERIFY(agree(in_kernel(shortest, a, b, is_complex), reference(a, b)));
            a.col(2).setZero();
            QVERIFY(!in_kernel(lu, a, b, is_complex).allFinite());
            QVERIFY(in_kernel(qr, a, b, is_complex, 1e-3).allFinite());
        }
    }

    void generated_elimination_data() {
        QTest::addColumn<int>("n");
        QTest::addColumn<int>("band");
        QTest::addColumn<double>("diagonal");
        QTest::addColumn<bool>("is_complex");
        QTest::newRow("dense") << 5 << 5 << 1.0 << false;
        QTest::newRow("tiny pivots are solved again") << 4 << 4 << 1e-30 << false;
        QTest::newRow("a tiny pivot in a pair") << 2 << 2 << 1e-30 << false;
        QTest::newRow("zeros on the diagonal") << 6 << 2 << 0.0 << false;
        QTest::newRow("a long band exchanges rows") << 26 << 1 << 1e-30 << false;
        QTest::newRow("complex") << 4 << 4 << 1.0 << true;
        QTest::newRow("complex, solved again") << 3 << 3 << 1e-30 << true;
        QTest::newRow("a complex band exchanges rows") << 14 << 1 << 1e-30 << true;
    }
    void generated_elimination() {
        QFETCH(int, n);
        QFETCH(int, band);
        QFETCH(double, diagonal);
        QFETCH(bool, is_complex);
        Random random(is_complex);
        Matrix a = random.matrix(n, n);
        a.diagonal() *= diagonal;
        for (int i = 0; i < n; ++i) {
            for (int j = 0; j < n; ++j) {
                if (std::abs(i - j) > band) a(i, j) = 0;
            }
        }
        const Vector b = random.matrix(n, 1);
        QVERIFY(agree(in_generated_code(a, b, Method::newton), reference(a, b)));
    }

    /// Dense systems, bands and arrows, whose diagonals force exchanges of rows.
    void the_builtin_kernel_eliminates_any_pattern() {
        Random random(false);
        const std::unique_ptr<Engine> builtin = open_builtin_engine();
        for (const auto& [n, below, above, has_border] : {std::tuple{3, 3, 3, false},
                                                          {23, 23, 23, false},
                                                          {40, 1, 1, false},
                                                          {60, 3, 1, false},
                                                          {60, 1, 2, false},
                                                          {64, 1, 1, true}}) {
            Matrix a = random.matrix(n, n);
            for (int i = 0; i < n; ++i) {
                for (int j = 0; j < n; ++j) {
                    const bool is_on_border = has_border && std::max(i, j) == n - 1;
                    if (i - j > below || j - i > above) a(i, j) *= is_on_border ? 1 : 0;
                }
                if (i % 3 == 0) a(i, i) *= 1e-30;
            }
            const Vector b = random.matrix(n, 1);
            const Vector x = in_generated_code(a, b, Method::newton, "*one", *builtin);
            QVERIFY2((a.lazyProduct(x) - b).norm() <= 1e-12 * a.norm() * x.norm(), std::to_string(n).c_str());
        }
    }

    void large_dense_systems_data() {
        QTest::addColumn<int>("n");
        QTest::addColumn<bool>("is_complex");
        QTest::addColumn<QString>("factor");
        QTest::newRow("one warp") << 23 << false << "*one";
        QTest::newRow("entries as terms") << 45 << false << "";
        QTest::newRow("many warps") << 70 << false << "";
        QTest::newRow("the most unknowns") << 128 << false << "*one";
        QTest::newRow("the most complex unknowns") << 64 << true << "";
        QTest::newRow("complex") << 19 << true << "";
    }
    void large_dense_systems() {
        QFETCH(int, n);
        QFETCH(bool, is_complex);
        QFETCH(QString, factor);
        Random random(is_complex);
        Matrix a = random.matrix(n, n);
        a.diagonal().setZero();
        const Vector x = random.matrix(n, 1);
        const Vector b = a.lazyProduct(x);
        QVERIFY(agree(in_generated_code(a, b, Method::newton, factor.toStdString()), x));
    }

    void only_analytic_systems_are_solved_in_complex_numbers() {
        const auto is_complex = [](const std::string& equations) {
            return lower(problem_from("complex z, w\nparam a = 0\n" + equations), Method::newton).is_analytic;
        };
        QVERIFY(is_complex("z^3*w = 2 + a*i\nexp(z) + w/z = sin(w)"));
        QVERIFY(!is_complex("z^3*w = 2\nz + w + a*conj(w) = 1"));
        QVERIFY(!is_complex("z^3*w = 2\nexp(50*z) + 1e-30*abs(w) = 1"));
    }

    void damped_newton_takes_the_minimum_norm_step() {
        Matrix a = Random(false).matrix(3, 3);
        a.row(1) = a.row(0);
        const Vector b = Random(false).matrix(3, 2).col(1);
        QVERIFY(agree(in_generated_code(a, b, Method::damped), reference(a, b)));
        QVERIFY(
            agree(in_generated_code(a, b, Method::damped, "*one", *open_builtin_engine()), reference(a, b)));
    }
};

QTEST_GUILESS_MAIN(LinearAlgebraTest)
#include "linear_algebra_test.moc"
