// The figures that follow from a fit, the points that it omits, and fits side by side.

#include <fmt/format.h>
#include <QTest>

#include <numbers>

#include "formats/text_table.hpp"
#include "model/print.hpp"
#include "report/data_reader.hpp"
#include "report/fit_comparison.hpp"
#include "report/fit_curve.hpp"
#include "report/minima_tables.hpp"
#include "report/rounding.hpp"
#include "report/summary_json.hpp"
#include "search/random.hpp"
#include "task/fits.hpp"
#include "task/project.hpp"
#include "task/request.hpp"

using namespace rootsweep;

namespace {

constexpr double two_pi = 2 * std::numbers::pi;

DataFiles carrying(const std::string& table) {
    return {.carried = {{"t", std::make_shared<const std::string>(table)}}};
}

std::shared_ptr<const SolveReport> solved(const std::string& text, const DataFiles& files) {
    static const std::unique_ptr<Engine> engine = open_builtin_engine();
    const Task task{.open_engine = []() -> Engine& { return *engine; },
                    .problem = Problem(read_system(text)),
                    .options = {.starts = 300},
                    .files = files};
    return std::static_pointer_cast<const SolveReport>(run(SolveRequest(), task));
}

Minimum best_of(const std::string& model, const std::string& table) {
    return solved("data x, y from \"t\"\n" + model, carrying(table))->summary.minima.at(0);
}

std::string refusal_of(const std::string& text, const std::string& table) {
    try {
        solved(text, carrying(table));
    } catch (const InputError& error) {
        return error.what();
    }
    return "";
}

#define VERIFY_CLOSE(found, wanted)                                   \
    QVERIFY2(std::abs((found) - (wanted)) <= 1e-7 * std::abs(wanted), \
             fmt::format("{} is not {}", found, wanted).c_str())

/// A straight line with noise, in units and with offsets of its own, and its regression in closed form.
struct NoisyLine {
    std::vector<double> x;
    std::vector<double> y;
    std::string table = "x,y\n";
    double n = 0;
    double mean_x = 0;
    double sxx = 0;
    double syy = 0;
    double rss = 0;

    explicit NoisyLine(std::uint64_t seed) {
        Random random(seed);
        const double unit = std::pow(10.0, static_cast<double>(random.below(13)) - 6);
        const double offset = seed % 2 == 0 ? 0 : 3000;
        n = static_cast<double>(6 + random.below(30));
        double mean_y = 0;
        for (int row = 0; row < n; ++row) {
            x.push_back(row + random.share());
            y.push_back(unit * (offset + 0.7 * x.back() + 4 * random.share()));
            table += fmt::format("{},{}\n", x.back(), y.back());
            mean_x += x.back() / n;
            mean_y += y.back() / n;
        }
        double sxy = 0;
        for (std::size_t row = 0; row < x.size(); ++row) {
            sxx += std::pow(x[row] - mean_x, 2);
            syy += std::pow(y[row] - mean_y, 2);
            sxy += (x[row] - mean_x) * (y[row] - mean_y);
        }
        rss = syy - sxy * sxy / sxx;
    }
};

constexpr auto line_model = "var a, b\nfit y = a + b*x";

}  // namespace

class GoodnessTest : public QObject {
    Q_OBJECT

private slots:
    void a_line_has_the_figures_of_the_textbook() {
        for (std::uint64_t seed = 1; seed <= 8; ++seed) {
            const NoisyLine line(seed);
            const Minimum best =
                best_of(std::string(line_model) + "\nshow at_5 = a + 5*b, square = b^2", line.table);
            const double misfit = line.n * (std::log(two_pi * line.rss / line.n) + 1);
            VERIFY_CLOSE(best.goodness.r_squared, 1 - line.rss / line.syy);
            VERIFY_CLOSE(best.goodness.aic, misfit + 6);
            VERIFY_CLOSE(best.goodness.aicc, misfit + 6 + 24 / (line.n - 4));
            VERIFY_CLOSE(best.goodness.bic, misfit + 3 * std::log(line.n));
            const double variance = line.rss / (line.n - 2);
            VERIFY_CLOSE(best.shown_errors.at(0),
                         std::sqrt(variance * (1 / line.n + std::pow(5 - line.mean_x, 2) / line.sxx)));
            VERIFY_CLOSE(best.shown_errors.at(1), 2 * std::abs(best.x[1]) * std::sqrt(variance / line.sxx));

            const auto compared =
                compare_fits({{"level", best_of("var a\nfit y = a", line.table)}, {"line", best}});
            VERIFY_CLOSE(compared[1].statistic, (line.syy - line.rss) / variance);
            QVERIFY(compared[1].simpler == 0 && compared[0].simpler == -1);
            VERIFY_CLOSE(compared[0].weight + compared[1].weight, 1.0);
        }
    }

    void stated_noise_has_its_own_likelihood() {
        const std::string table = "x,y\n1,2\n2,0\n3,7\n";
        const Minimum normal = best_of("var m\nfit y = m sigma 2", table);
        VERIFY_CLOSE(normal.goodness.aic, 26.0 / 4 + 3 * std::log(two_pi * 4) + 2);
        const Minimum counts = best_of("var m in [0.1, 9]\nfit y = m poisson", table);
        VERIFY_CLOSE(counts.goodness.aic, -2 * (9 * std::log(3) - 9 - std::log(2 * 5040)) + 2);
        QVERIFY(std::isnan(best_of("var m\nfit y = m robust 1", table).goodness.aic));
        QVERIFY(!compare_fits({{"", normal}, {"", counts}})[0].has_same_data);
    }

    void a_value_of_an_undetermined_unknown_has_no_error() {
        const Minimum best =
            best_of("var a, b in [1, 3]\nvar c\nfit y = a*b*x + c\nshow twice_a = 2*a, twice_c = 2*c",
                    "x,y\n0,1\n1,4\n2,9.5\n3,13\n4,17\n");
        QVERIFY(std::isnan(best.shown_errors.at(0)));
        VERIFY_CLOSE(best.shown_errors.at(1), 2 * best.errors[2]);
    }

    void kept_fits_compare_by_an_f_test() {
        const std::string table = "x,y\n0,1\n1,3\n2,4\n3,8\n4,9\n";
        const auto kept = [&](const std::string& model) {
            const Json stored =
                stored_summary(solved("data x, y from \"t\"" + model, carrying(table))->summary);
            return NamedFit{model, read_stored_summary(parse_json(stored.dump())).minima.at(0)};
        };
        const auto compared = compare_fits(
            {kept("\nfit y = a"), kept(" omit 2\nfit y = a + b*x"), kept("\nfit y = a + b*x + c*x^2")});
        QVERIFY(compared[0].has_same_data && !compared[1].has_same_data && compared[2].simpler == 0);
        // With two and two degrees of freedom, the tail of F is 1/(1 + F).
        VERIFY_CLOSE(compared[2].statistic, 46 / compared[2].best.rss - 1);
        VERIFY_CLOSE(compared[2].p_value, 1 / (1 + compared[2].statistic));
        QCOMPARE(comparison_table(compared).rows()[2].back(), "other data");
    }

    void permutations_are_one_row() {
        std::string table = "x,y\n";
        for (int row = 0; row < 20; ++row)
            table += fmt::format("{},{}\n", 0.25 * row,
                                 3 * std::exp(-0.1 * row) + 5 * std::exp(-0.9 * row) + 0.01 * (row % 3));
        const auto report = solved(
            "data x, y from \"t\"\nvar k, q in [0.1, 9]\nvar a, b in [0, 9]\nvar c in [-1, 1]\nfit y = c + "
            "a*exp(-k*x) + b*exp(-q*x)",
            carrying(table));
        const std::vector<Minimum>& minima = report->summary.minima;
        QVERIFY(minima.at(1).permutation_of == 0 && minima[1].twin_of == 0 && minima[0].twin_of == -1);
        QVERIFY(minima[0].x[0] < minima[0].x[1]);
        QCOMPARE(folded(minima).at(0).hits, minima[0].hits + minima[1].hits);
        QVERIFY2(report->text().find("in 2 orders") != std::string::npos &&
                     report->text().find("R² 0.99") != std::string::npos,
                 report->text().c_str());
        const std::vector<Component> terms = components_of(report->problem.system(), 0);
        QVERIFY(terms.size() == 3 && terms[0].is_baseline && terms[2].unknowns == (std::vector{1, 3}));

        // Rates that change places while the amplitude changes too are two different answers.
        const auto twins = solved(
                               "data x, y from \"t\"\nvar k, q in [0.1, 9]\nvar a in [0, 99]\nfit y = a*k/(k "
                               "- q)*(exp(-q*x) - exp(-k*x))",
                               carrying("x,y\n0.5,2.4\n1,2.9\n2,2.2\n3,1.3\n5,0.5\n"))
                               ->summary.minima;
        QVERIFY(twins.at(1).twin_of == 0 && twins[1].permutation_of == -1);
    }

    void omitted_points_are_as_if_absent() {
        // The row with a missing value has a number too, also in a project's copy.
        const std::string table =
            "x,y,note\n0,1,a\n1,,b\nNA,NA,c\n2,40,d\n3,8,e\n4,9,f\n5,-7,g\n6,-8,h\n7,-9,i\n8,16,j\n";
        const Setup setup{.text = "data x, y from \"t\" omit 7..9, 4\n" + std::string(line_model),
                          .files = carrying(table)};
        const Minimum wanted = best_of(line_model, "x,y\n0,1\n3,8\n4,9\n8,16\n");
        for (const DataFiles& files : {setup.files, DataFiles{.copies = with_copies(setup).copies}}) {
            const Minimum found = solved(setup.text, files)->summary.minima.at(0);
            QVERIFY(found.x == wanted.x && found.goodness.sample == wanted.goodness.sample);
        }
        const System system = read_system(print_system(read_system(setup.text)));
        QCOMPARE(system.objective->sources[0].omitted.text(), "4, 7..9");
        QVERIFY(read_points(system.objective->sources[0], setup.files, 1).numbers ==
                (std::vector<std::uint64_t>{1, 4, 5, 6, 7, 8, 9, 10}));

        for (const auto& [list, words] : {std::pair{"11", "has only 10"},
                                          {"0", "from 1"},
                                          {"3..2", "from 1"},
                                          {"", "from 1"},
                                          {"1..10", "leaves no point"}})
            QVERIFY2(refusal_of(fmt::format("data x, y from \"t\" omit {}\n{}", list, line_model), table)
                             .find(words) != std::string::npos,
                     list);
        QCOMPARE(refusal_of("data x, omit from \"t\"\nfit omit = a*x", "x,omit\n1,2\n2,4\n"), "");
    }

    void groups_have_the_figures_of_single_fits() {
        const auto fits = std::static_pointer_cast<const FitsReport>(solved(
            "data x, y from \"t\" by id omit 3\nvar a, b in [-9, 9]\nfit y = a + b*x\nshow zero = -a/b",
            carrying("id,x,y\nA,0,1\nB,0,2\nB,1,50\nA,1,3\nB,2,5\nA,2,4\nB,3,8\nB,4,9\n")));
        const Minimum alone =
            best_of(std::string(line_model) + "\nshow zero = -a/b", "x,y\n0,2\n2,5\n3,8\n4,9\n");
        const Minimum second = fits->described.at(1).value_or(Minimum());
        VERIFY_CLOSE(second.goodness.r_squared, alone.goodness.r_squared);
        VERIFY_CLOSE(second.goodness.bic, alone.goodness.bic);
        VERIFY_CLOSE(second.shown_errors.at(0), alone.shown_errors.at(0));
        QCOMPARE(fits->kept.front().back(), "error(zero)");
    }

    void values_are_rounded_to_what_is_known() {
        QCOMPARE(with_error(500.0812, 0.1634), "500.08 ± 0.16");
        QCOMPARE(with_error(0.5, 0.0996), "0.50 ± 0.10");
        QCOMPARE(with_error(14215, 174), "14220 ± 170");
        QCOMPARE(with_error(-0.001, 0.5), "0.00 ± 0.50");
        QCOMPARE(with_error(1.23449e-9, 1.2e-11), "(1.234 ± 0.012)e-9");
        QCOMPARE(with_error(6.02e23, 3e21), "(6.020 ± 0.030)e23");
        QCOMPARE(with_error(2.25, 0), "2.25");
        QCOMPARE(with_error(1.0 / 3, NAN), "0.3333333");
    }

    void latex_tables_fit_the_page() {
        TextRows rows{{"#", "τ", "R²"}, {"1", "(1.5 ± 0.2)e-9", "0.99"}};
        QVERIFY2(
            latex_table(rows).find("$\\tau$ & R$^2$ \\\\\n\\hline\n$1$ & $(1.5 \\pm 0.2) \\times 10^{-9}$") !=
                std::string::npos,
            latex_table(rows).c_str());
        rows.assign(61, std::vector<std::string>(9, "0.1234567891"));
        const QString text = QString::fromStdString(latex_table(rows));
        // Each part has the first column and three more, in two blocks of rows.
        QCOMPARE(text.count("\\begin{tabular}{rrrr}"), 4);
        QCOMPARE(text.count("\\begin{tabular}{rrr}"), 2);
    }
};

QTEST_GUILESS_MAIN(GoodnessTest)
#include "goodness_test.moc"
