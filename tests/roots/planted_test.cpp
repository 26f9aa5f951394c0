#include <fmt/core.h>
#include <QTest>

#include <algorithm>
#include <cmath>
#include <map>
#include <random>

#include "language/read.hpp"
#include "roots/solve.hpp"
#include "support/backends.hpp"

using namespace rootsweep;

namespace {

/// One factor (u - position)^multiplicity. The position is in units of 1e-12, so that it is an exact decimal.
using Factors = std::map<long long, int>;

/// Two polynomials with known roots, in u = x + 2y and v = x - y. The system is their sum and their
/// difference, so that neither an unknown nor an equation stands alone.
struct Planted {
    Factors in_u;
    Factors in_v;
    int shift = 0;  ///< Moves x and its range.
};

struct Disguise {
    std::string first_factor = "1";
    std::string second_factor = "1";
    int unit = 0;  ///< x is written in units of 10^-unit.
    bool reorders = false;
};

Factors random_factors(std::mt19937& random) {
    Factors factors;
    for (unsigned cluster = random() % 2; cluster < 2; ++cluster) {
        const long long position = (static_cast<long long>(random() % 1801) - 900) * 1'000'000'000;
        factors[position] = random() % 3 == 0 ? 2 + static_cast<int>(random() % 2) : 1;
        const auto gap = static_cast<long long>(std::pow(10.0, 3 + random() % 8));
        if (random() % 2 == 0) factors[position + gap] = 1;
    }
    return factors;
}

std::string product_of(const Factors& factors, const char* name) {
    std::string text = "1";
    for (const auto& [position, multiplicity] : factors) {
        text += fmt::format("*({} - ({}e-12))^{}", name, position, multiplicity);
    }
    return text;
}

std::string text_of(const Planted& planted, const Disguise& disguise) {
    std::string first = disguise.first_factor + "*(p + q) = 0\n";
    std::string second = disguise.second_factor + "*(p - 2*q) = 0\n";
    if (disguise.reorders) std::swap(first, second);
    return fmt::format(
        "var X in [{1}e{0}, {2}e{0}]\nvar y in [-1, 1]\nlet x = X/1e{0} - {3}\nlet u = x + 2*y\nlet v = x - "
        "y\n"
        "let p = {4}\nlet q = {5}\n{6}{7}",
        disguise.unit, planted.shift - 1, planted.shift + 1, planted.shift, product_of(planted.in_u, "u"),
        product_of(planted.in_v, "v"), first, second);
}

}  // namespace

class PlantedTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data() { testing::add_backend_rows(); }
    void init() { testing::skip_unless_backend_works(); }

    void gets_exactly_the_planted_roots_data() {
        QTest::addColumn<int>("seed");
        const int seeds = std::max(4, qEnvironmentVariableIntValue("ROOTSWEEP_PLANTED_SEEDS"));
        for (int seed = 1; seed <= seeds; ++seed) QTest::addRow("seed %d", seed) << seed;
    }

    void gets_exactly_the_planted_roots() {
        QFETCH(int, seed);
        std::mt19937 random(seed);
        const Planted planted{random_factors(random), random_factors(random), seed % 2 == 0 ? 1000 : 0};
        const std::vector<Disguise> disguises{
            {},
            {.first_factor = "1e30", .second_factor = "1e-30", .reorders = true},
            {.unit = seed % 4 < 2 ? 9 : -9}};
        for (const Disguise& disguise : disguises) {
            const std::string text = text_of(planted, disguise);
            const Summary summary = solve(testing::engine(), Problem(read_system(text)), {.time_limit = 600});
            QVERIFY2(!summary.non_isolated(), text.c_str());
            const std::string report = fmt::format("{} roots of\n{}", summary.roots.size(), text);
            QVERIFY2(summary.roots.size() == planted.in_u.size() * planted.in_v.size(), report.c_str());
            for (const auto& u : planted.in_u) {
                for (const auto& v : planted.in_v) {
                    const double x = static_cast<double>(u.first + 2 * v.first) / 3e12 + planted.shift;
                    const double y = static_cast<double>(u.first - v.first) / 3e12;
                    const auto root =
                        std::find_if(summary.roots.begin(), summary.roots.end(), [&](const Root& found) {
                            return std::abs(found.x[0] / std::pow(10.0, disguise.unit) - x) <=
                                       1e-15 * std::abs(x) &&
                                   std::abs(found.x[1] - y) <= 1e-15 * std::abs(y);
                        });
                    QVERIFY2(root != summary.roots.end(), report.c_str());
                    QCOMPARE(root->rank, (u.second == 1) + (v.second == 1));
                    QCOMPARE(root->status, root->rank == 2 ? Status::certified : Status::singular);
                }
            }
        }
    }
};

QTEST_GUILESS_MAIN(PlantedTest)
#include "planted_test.moc"
