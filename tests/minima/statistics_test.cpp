// Weights, fitted noise, likelihoods, global fits and profiles, against known answers; and the intervals'
// coverage.

#include <fmt/format.h>
#include <QTest>

#include <numbers>
#include <numeric>

#include "base/file.hpp"
#include "formats/json.hpp"
#include "minima/fit_errors.hpp"
#include "model/print.hpp"
#include "search/random.hpp"
#include "support/files.hpp"
#include "support/reports.hpp"
#include "task/global_fit.hpp"
#include "task/request.hpp"

using namespace rootsweep;
using rootsweep::testing::json_of;

namespace {

#define VERIFY_NEAR(found, wanted, reach) \
    QVERIFY2(std::abs((found) - (wanted)) <= (reach), fmt::format("{} is not {}", found, wanted).c_str())
#define VERIFY_CLOSE(found, wanted) VERIFY_NEAR(found, wanted, 1e-6 * std::abs(wanted))

std::shared_ptr<const Report> ran(const Request& request, const std::string& text, const DataFiles& files,
                                  const Options& options) {
    static const std::unique_ptr<Engine> engine = open_builtin_engine();
    return run(request, {.open_engine = []() -> Engine& { return *engine; },
                         .problem = Problem(read_system(text)),
                         .options = options,
                         .files = files});
}

DataFiles carrying(const std::string& table) {
    return {.folder = ".", .carried = {{"t", std::make_shared<const std::string>(table)}}};
}

std::shared_ptr<const SolveReport> solved(const std::string& text, const std::string& table,
                                          const Options& options = {.starts = 32, .profile = true}) {
    return std::static_pointer_cast<const SolveReport>(
        ran(SolveRequest{.is_for_plots = options.profile}, text, carrying(table), options));
}

Minimum best_of(const std::string& model, const std::string& table,
                const Options& options = {.starts = 32, .profile = true}) {
    return solved("data x, y from \"t\"\n" + model, table, options)->summary.minima.at(0);
}

/// Seeded data, in units and with offsets that the seed chooses.
class Generator {
public:
    explicit Generator(std::uint64_t seed) : random_(seed) {
        x_unit = std::pow(10.0, static_cast<double>(random_.below(13)) - 6);
        y_unit = std::pow(10.0, static_cast<double>(random_.below(13)) - 6);
        x_offset = seed % 2 == 0 ? 0 : 300 * x_unit;
        y_offset = seed % 3 == 0 ? 0 : -1000 * y_unit;
    }

    double exponential() { return -std::log(1 - random_.share()); }
    double normal() {
        return std::sqrt(2 * exponential()) * std::cos(2 * std::numbers::pi * random_.share());
    }
    void add(double at, double value, int group = 0) {
        x.push_back(at);
        y.push_back(value);
        table += fmt::format("{},{},{}\n", at, value, group);
    }
    /// Of the height 4 and the time constant `tau`, with a noise of 0.2.
    void add_decay(int rows, double tau, int group = 0) {
        for (int row = 0; row < rows; ++row)
            add(x_offset + row * x_unit, y_offset + y_unit * (4 * std::exp(-row / tau) + 0.2 * normal()),
                group);
    }
    /// The model of that, for a time constant and a height with these names.
    std::string decay(std::string_view tau, std::string_view height) const {
        return fmt::format("({}) + {}*exp(-(x - {})/{})", y_offset, height, x_offset, tau);
    }
    std::string tau_range() const { return fmt::format("in [{}, {}] log", 0.01 * x_unit, 1e4 * x_unit); }
    std::string height_range() const { return fmt::format("in [{}, {}]", -50 * y_unit, 50 * y_unit); }

    double x_unit, y_unit, x_offset, y_offset;
    std::vector<double> x, y;
    std::string table = "x,y,g\n";

private:
    Random random_;
};

/// Counts the intervals that hold the truth.
struct Coverage {
    int plain = 0;
    int profile = 0;
    int trials = 0;

    void add(const Minimum& best, std::size_t i, double truth) {
        const auto holds = [truth](Bounds ends) { return ends.low <= truth && truth <= ends.high ? 1 : 0; };
        plain += holds(best.intervals.unknowns.at(i));
        profile += holds(best.profiles.at(i).interval);
        ++trials;
    }
    /// Within three standard deviations of 95%.
    bool is_right(int count) const {
        return std::abs(count - 0.95 * trials) <= 3 * std::sqrt(0.95 * 0.05 * trials);
    }
};

}  // namespace

class StatisticsTest : public QObject {
    Q_OBJECT

private slots:
    // Far from the data's scales, rounding makes the first look better than any fit. The second falls without
    // end among the poles of negative shapes.
    void likelihoods_with_no_range_give_no_false_best() {
        const std::pair<const char*, const char*> models[] = {
            {"let z = 1 + a*(y - b)/s\nloglik -log(s) - (1 + 1/a)*log(z) - z^(-1/a)",
             "var a in [-0.5, 1]\nvar b, s in [1, 300]\n"},
            {"loglik lgamma(a + b) - lgamma(a) - lgamma(b) + (a - 1)*log(x) + (b - 1)*log(1 - x)",
             "var a, b in [0.1, 100]\n"}};
        Generator data(1);
        for (int row = 0; row < 60; ++row)
            data.add(1 / (2 + 10 * data.exponential() + 10 * data.exponential()),
                     200 * std::pow(data.exponential(), -0.15) - 80);
        for (const auto& [model, ranges] : models) {
            const Minimum wanted = best_of(std::string(ranges) + model, data.table, {.starts = 256});
            const Minimum found = best_of(model, data.table, {});
            VERIFY_CLOSE(found.value, wanted.value);
            QCOMPARE(found.status, Status::certified);
        }
    }

    // The two lines have nothing in common, so the short one's interval is that of its own fit.
    void eachSigmaHasItsOwnDegreesOfFreedom() {
        Generator data(5);
        for (int row = 0; row < 60; ++row) data.add(row, 2 * row + data.normal());
        const std::string few = "data u, v from [[0, 1], [1, 4], [2, 3], [3, 9]]\nfit v = a*u + b sigma s\n";
        const Minimum alone = solved("var a, b, s\ns > 0\n" + few, "")->summary.minima.at(0);
        const Minimum both =
            best_of("var a, b, s, c, r\ns > 0\nr > 0\n" + few + "fit y = c*x sigma r", data.table);
        VERIFY_CLOSE(both.intervals.unknowns[0].high, alone.intervals.unknowns[0].high);
        VERIFY_NEAR(both.profiles[0].interval.high, alone.intervals.unknowns[0].high, 1e-4);
    }

    void countsOfZeroBoundTheirMeanFromAbove() {
        const Minimum best = best_of("var A in [0, 100]\nfit y = A poisson", "x,y\n1,0\n2,0\n3,0\n");
        VERIFY_NEAR(best.profiles[0].interval.high, Profile::threshold / 6, 1e-4);
    }

    void casesHaveTheirKnownAnswers() {
        const std::string folder = "tests/cases/statistics";
        const Json cases = parse_json(read_file(folder + "/expected.json"));
        for (const auto& item : cases.items()) {
            const Json& wanted = item.value();
            const std::string text = read_file(folder + "/" + item.key() + ".eqs");
            const std::uint64_t starts = wanted.contains("leading") ? 6 : 64;
            const Json best =
                json_of(*ran(SolveRequest(), text, {folder}, {.starts = starts}))["minima"].at(0);
            for (std::size_t i = 0; i < wanted["best"].size(); ++i) {
                VERIFY_CLOSE(best["x"][i].get<double>(), wanted["best"][i].get<double>());
                if (!wanted.contains("errors")) continue;
                const double error = wanted["errors"][i];
                VERIFY_NEAR(best["errors"][i].get<double>(), error, 1e-5 * error);
            }
            const char* const loss = wanted.contains("rss") ? "rss" : "value";
            VERIFY_CLOSE(best[loss].get<double>(), wanted[loss].get<double>());
        }
    }

    void weightsAndFittedNoiseGiveTheWeightedRegression() {
        for (std::uint64_t seed = 0; seed < 12; ++seed) {
            Generator data(seed);
            // The weight is the row's number, so the first row does not count.
            const int n = 8 + static_cast<int>(seed);
            double total = 0, mean_x = 0, mean_y = 0, sxx = 0, sxy = 0, syy = 0, logs = 0;
            for (int w = 0; w <= n; ++w) {
                data.add(data.x_offset + w * data.x_unit, data.y_offset + data.y_unit * (w + data.normal()),
                         w);
                total += w, mean_x += w * data.x[w], mean_y += w * data.y[w];
            }
            for (int w = 1; w <= n; ++w) {
                const double dx = data.x[w] - mean_x / total;
                const double dy = data.y[w] - mean_y / total;
                sxx += w * dx * dx, sxy += w * dx * dy, syy += w * dy * dy, logs += std::log(w);
            }
            const double rss = syy - sxy * sxy / sxx;
            const double error = std::sqrt(rss / (n - 2) / sxx);
            const double high = sxy / sxx + quantile_95(n - 2) * error;
            const std::string line = "data x, y, g from \"t\"\nvar b, a\nfit y = a + b*x ";
            const Minimum weighted = solved(line + "weight g", data.table)->summary.minima.at(0);
            QCOMPARE(weighted.dof, n - 2);
            VERIFY_CLOSE(weighted.rss, rss);
            VERIFY_CLOSE(weighted.errors[0], error);
            const Minimum fitted = solved(line + "sigma s/sqrt(g)\ng > 0", data.table)->summary.minima.at(0);
            VERIFY_CLOSE(fitted.x[2], std::sqrt(rss / n));
            VERIFY_CLOSE(fitted.errors[2], std::sqrt(rss / n / (2 * n)));
            const double value = (n * (std::log(2 * std::numbers::pi * rss / n) + 1) - logs) / 2;
            VERIFY_NEAR(fitted.value, value, 1e-6);
            for (const Minimum& best : {weighted, fitted}) {
                VERIFY_CLOSE(best.x[0], sxy / sxx);
                VERIFY_NEAR(best.goodness.aic, 2 * value + 6, 1e-5);
                VERIFY_CLOSE(best.goodness.r_squared, 1 - rss / syy);
                VERIFY_NEAR(best.intervals.unknowns[0].high, high, 1e-5 * error);
                VERIFY_NEAR(best.profiles.at(0).interval.high, high, 1e-4 * error);
            }
        }
    }

    void aLikelihoodHasItsClosedForm() {
        for (std::uint64_t seed = 0; seed < 12; ++seed) {
            Generator data(seed);
            const int n = 4 + static_cast<int>(seed);
            for (int row = 0; row < n; ++row) data.add(data.x_unit * data.exponential(), 0);
            const double mean = std::reduce(data.x.begin(), data.x.end()) / n;
            const Minimum best = best_of("loglik -x/tau - log(tau)", data.table);
            VERIFY_CLOSE(best.x[0], mean);
            VERIFY_CLOSE(best.errors[0], mean / std::sqrt(n));
            VERIFY_NEAR(best.value, n * (1 + std::log(mean)), 1e-9);
            for (const double end : {best.profiles.at(0).interval.low, best.profiles.at(0).interval.high})
                VERIFY_NEAR(2 * n * (mean / end + std::log(end / mean) - 1), Profile::threshold, 1e-4);
        }
    }

    void aLikelihoodOfSeveralLinesHasAllItsConstants() {
        const std::string text =
            "data x, y from \"t\"\nvar a = 2, s = 0.5\nfit y = a sigma s\nfit x = a poisson\nfit a = 1 sigma "
            "2\nloglik -a";
        const double root_two_pi = std::sqrt(2 * std::numbers::pi);
        const double value = 2 + std::log(0.5 * root_two_pi) + (2 - 3 * std::log(2) + std::log(6)) + 0.125 +
                             std::log(2 * root_two_pi) + 2;
        VERIFY_CLOSE(json_of(*ran(CheckRequest(), text, carrying("x,y\n3,1\n"), {}))["value"].get<double>(),
                     value);
        QVERIFY(
            !json_of(*ran(CheckRequest(), "var a = 1\nvar b\nminimize a^2 + b^2", {}, {})).contains("value"));
        const Minimum prior = solved("loglik -(a - 3)^2/8", "")->summary.minima.at(0);
        QVERIFY(prior.x[0] == 3 && prior.errors[0] == 2);
    }

    void aFormulaSumsOverTheRows() {
        const std::string table = "x,y\n1,1\n2,7\n3,2\n4,30\n5,4\n";
        VERIFY_CLOSE(best_of("minimize sum(abs(y - m))", table).x[0], 4.0);
        const Minimum ridge = best_of("maximize 1 - sum((y - b*x)^2)/2 - 3*b^2", table);
        VERIFY_CLOSE(ridge.x[0], 161.0 / (55 + 6));
        VERIFY_CLOSE(ridge.value, 1 - (970 - 161.0 * 161 / 61) / 2);
    }

    void textsSurviveBeingPrinted() {
        for (const char* model : {"fit y = a*x weight 1/x", "fit y = a*x sigma s*x; loglik -a^2",
                                  "maximize a - 2*sum((y - a)^2)"}) {
            const std::string table = "x,y\n1,1\n2,3\n4,5\n";
            const auto first = solved(std::string("data x, y from \"t\"\n") + model, table);
            VERIFY_CLOSE(solved(print_system(first->problem.system()), table)->summary.minima.at(0).value,
                         first->summary.minima.at(0).value);
        }
    }

    void whatMakesNoSenseIsRefused_data() {
        QTest::addColumn<QString>("model");
        QTest::addColumn<QString>("message");
        const auto row = [](const char* model, const char* message) {
            QTest::newRow(model) << model << message;
        };
        row("fit y = a*x weight 1/x", "is undefined for the row with x = 0");
        row("fit y = a*x weight x - 1", "is -1 for the row");
        row("fit y = a*x weight 1/a", "must hold no unknown");
        row("fit y = a*x weight x sigma 2", "Keep one");
        row("fit y = a*x sigma s robust 2", "no likelihood");
        row("fit y = a*x; loglik -a^2", "what its noise is");
        row("minimize sqrt(sum((y - a)^2))", "only be added up and scaled");
        row("minimize x*sum((y - a)^2)", "must stand inside sum()");
        row("fit y = a*(x - sum(x))", "only in 'minimize' or 'maximize'");
        row("fit y = a*x; shared a", "needs groups");
        row("fit y = a*x; shared x", "is a column of data");
    }
    void whatMakesNoSenseIsRefused() {
        QFETCH(QString, model);
        QFETCH(QString, message);
        VERIFY_CONTAINS(
            testing::message_of<InputError>([&] { best_of(model.toStdString(), "x,y\n0,1\n2,3\n"); }),
            message);
    }

    void theGuessCanBeLeftOut() {
        // No start but the guess finds so narrow a well, and no proof looks at an integral.
        const std::string text =
            "var a = 0.3 in [-1, 1]\nminimize (a + 0.5)^2 - integral(u in [0, 1], u*a*50)*exp(-1e14*(a - "
            "0.3)^2)";
        VERIFY_CLOSE(solved(text, "", {})->summary.minima.at(0).x[0], 0.3);
        VERIFY_CLOSE(solved(text, "", {.guess = false})->summary.minima.at(0).x[0], -0.5);
    }

    void aTimeConstantGetsNoNegativeInterval() {
        for (std::uint64_t seed = 0; seed < 6; ++seed) {
            // The data fall by less than their noise, so they allow any slow decay and no fast one.
            Generator data(seed);
            for (int row = 0; row < 12; ++row)
                data.add(row * data.x_unit,
                         data.y_unit * (4 - 0.004 * row + (row % 4 % 3 == 0 ? 0.2 : -0.2)));
            const std::string range = seed % 2 == 0 ? "" : "var tau " + data.tau_range() + "\n";
            const auto report = solved("data x, y from \"t\"\n" + (range.empty() ? "var tau\n" : range) +
                                           "fit y = a*exp(-x/tau)\nshow half = tau*log(2)",
                                       data.table, {.starts = 64});
            const Minimum& best = report->summary.minima.at(0);
            QVERIFY(best.x[0] < best.quantile * best.errors[0]);
            const Bounds ends = best.intervals.unknowns[0];
            QVERIFY(ends.low > 20 * data.x_unit && ends.low < best.x[0] && ends.high == HUGE_VAL);
            VERIFY_CLOSE(best.intervals.shown[0].low, ends.low * std::log(2));
            VERIFY_CONTAINS(QString::fromStdString(report->summary.conclusion),
                            "do not bound tau from above");
            const Json json = json_of(*report)["minima"][0];
            QVERIFY(json["intervals"][0][1].is_null() && !json.contains("profile_intervals"));
        }
    }

    void profilesNameWhatTheDataDoNotBound() {
        const auto report = solved("data x, y from \"t\"\nvar a, b in [1e-3, 1e3] log\nfit y = a*b*x + c",
                                   "x,y\n0,0.1\n1,1.9\n2,4.2\n3,5.9\n4,8\n");
        const Json best = json_of(*report)["minima"][0];
        QVERIFY(best["unbounded"] == Json({"a", "b"}) && best["profile_intervals"][2][0].is_number());
        VERIFY_NEAR(best["profile_intervals"][2][1].get<double>(), best["intervals"][2][1].get<double>(),
                    1e-5);
    }

    void aModelInTimeHasTheProfilesOfItsSolution() {
        Generator data(0);
        for (int row = 0; row < 8; ++row) data.add(row, 4 * std::exp(-row / 3.0) + 0.3 * data.normal());
        const std::string unknowns = "var tau in [0.1, 100] log\nvar a in [1, 20]\n";
        const Minimum wanted = best_of(unknowns + "fit y = a*exp(-x/tau)", data.table);
        const Minimum found = best_of(unknowns + "time x\nu' = -u/tau\nu(0) = a\nfit y = u", data.table);
        for (const int i : {0, 1}) {
            VERIFY_NEAR(found.profiles.at(i).interval.low, wanted.profiles.at(i).interval.low,
                        0.01 * wanted.errors[i]);
            VERIFY_NEAR(found.profiles.at(i).interval.high, wanted.profiles.at(i).interval.high,
                        0.01 * wanted.errors[i]);
        }
    }

    void aProfileKeepsToItsOwnPeak() {
        Generator data(0);
        const auto peak = [](double x, double height) { return height * std::exp(-x * x); };
        for (int row = -40; row <= 40; ++row)
            data.add(row / 5.0, peak(row / 5.0 - 4, 1) + peak(row / 5.0 + 4, 1.05) + 0.1 * data.normal());
        const Minimum best =
            best_of("var a, b in [0, 5]\nvar m, n in [-8, 8]\nfit y = a*exp(-(x - m)^2) + b*exp(-(x - n)^2)",
                    data.table, {.starts = 200, .profile = true});
        // The heights' intervals overlap, so a profile that let the peaks change places would join them.
        QVERIFY(std::abs(best.x[0] - best.x[1]) < 4 * best.errors[0]);
        for (const int i : {0, 1}) {
            VERIFY_NEAR(best.profiles.at(i).interval.low, best.x[i] - best.quantile * best.errors[i],
                        0.02 * best.errors[i]);
            VERIFY_NEAR(best.profiles.at(i).interval.high, best.x[i] + best.quantile * best.errors[i],
                        0.02 * best.errors[i]);
        }
    }

    void intervalsCoverTheTruthNineteenTimesInTwenty() {
        Coverage squares, noise, lifetimes, shared, own;
        const Options options{.starts = 4, .profile = true};
        for (std::uint64_t seed = 0; seed < 240; ++seed) {
            Generator data(seed);
            data.add_decay(7, 3);
            const std::string model = fmt::format("var tau {}\nvar a {}\nfit y = {}", data.tau_range(),
                                                  data.height_range(), data.decay("tau", "a"));
            const double tau = 3 * data.x_unit;
            squares.add(best_of(model, data.table, options), 0, tau);
            noise.add(best_of(fmt::format("{} sigma s\nvar s in [{}, {}] log", model, 1e-4 * data.y_unit,
                                          1e3 * data.y_unit),
                              data.table, options),
                      0, tau);
            Generator times(seed);
            for (int row = 0; row < 30; ++row) times.add(times.x_unit * times.exponential(), 0);
            lifetimes.add(
                best_of("var tau " + times.tau_range() + "\nloglik -x/tau - log(tau)", times.table, options),
                0, times.x_unit);
            if (seed % 2 != 0) continue;
            data.add_decay(5, 3, 1);
            const Minimum global =
                solved("data x, y from \"t\" by g\nshared tau\n" + model, data.table, options)
                    ->summary.minima.at(0);
            shared.add(global, 0, tau);
            own.add(global, 1, 4 * data.y_unit);
        }
        for (const Coverage& one : {squares, noise, lifetimes, shared, own}) {
            qInfo("of %d: %d plain intervals, and %d profiles", one.trials, one.plain, one.profile);
            QVERIFY(one.is_right(one.plain) && one.is_right(one.profile));
        }
    }

    void aGlobalFitIsTheSameFitWrittenOut_data() {
        QTest::addColumn<int>("groups");
        QTest::addColumn<QString>(
            "ending");  // Of the fit line, and then further lines. @ stands for each group.
        QTest::newRow("plain") << 3 << "";
        QTest::newRow("many") << 18 << "";
        QTest::newRow("fitted noise") << 3 << " sigma s*Y";
        QTest::newRow("priors") << 3 << " sigma 0.2*Y\nfit tau = 2*X sigma 0.1*X\nfit a@ = 5*Y sigma Y";
        QTest::newRow("shared condition") << 3 << "\ntau < 2.5*X";
        QTest::newRow("own condition") << 3 << "\na@/Y + tau/X < 6.5";
    }
    void aGlobalFitIsTheSameFitWrittenOut() {
        QFETCH(int, groups);
        QFETCH(QString, ending);
        for (std::uint64_t seed = 0; seed < (groups > 3 ? 1 : 4); ++seed) {
            Generator data(seed);
            std::string height = "0";
            std::string each_group;
            for (int group = 0; group < groups; ++group) {
                data.add_decay(6 + group % 3, 3, group);
                height += fmt::format(" + (g == {0})*a{0}", group);
                each_group += fmt::format("var a{} {}\n", group, data.height_range());
            }
            const bool has_noise = ending.contains(" s*");
            const std::string start =
                fmt::format("let X = {}\nlet Y = {}\nvar tau {}\n{}", data.x_unit, data.y_unit,
                            data.tau_range(), has_noise ? "var s in [1e-3, 1e3] log\n" : "");
            std::string written = fmt::format("data x, y, g from \"t\"\n{}{}fit y = {}", start, each_group,
                                              data.decay("tau", fmt::format("({})", height)));
            for (const QString& line : ending.split('\n')) {
                for (int group = 0; group < (line.contains('@') ? groups : 1); ++group)
                    written += QString(line).replace('@', QString::number(group)).toStdString() + '\n';
            }
            const std::string global = "data x, y from \"t\" by g\n" + start + "var a " +
                                       data.height_range() + "\nshared tau" + (has_noise ? ", s" : "") +
                                       "\nfit y = " + data.decay("tau", "a") +
                                       QString(ending).remove('@').toStdString();
            const Options options{.starts = 6, .profile = true};
            const Json wanted = json_of(*solved(written, data.table, options))["minima"].at(0);
            const Json found = json_of(*solved(global, data.table, options))["minima"].at(0);
            QCOMPARE(found["dof"].get<int>(), wanted["dof"].get<int>());
            for (const char* figure : {"value", "aic"})
                VERIFY_CLOSE(found[figure].get<double>(), wanted[figure].get<double>());
            for (std::size_t i = 0; i < wanted["x"].size(); ++i) {
                const double size = std::abs(wanted["x"][i].get<double>());
                VERIFY_CLOSE(found["x"][i].get<double>(), wanted["x"][i].get<double>());
                // An unknown that a condition holds has no error, or next to none.
                const auto error_in = [i](const Json& best) {
                    return best["errors"][i].is_null() ? 0.0 : best["errors"][i].get<double>();
                };
                VERIFY_NEAR(error_in(found), error_in(wanted), 1e-6 * size);
                // A group's unknown that a condition ties to a shared one has no profile.
                if (i > 0 && ending.contains("+ tau")) continue;
                for (const int side : {0, 1}) {
                    const Json& end = wanted["profile_intervals"][i][side];
                    QCOMPARE(found["profile_intervals"][i][side].is_null(), end.is_null());
                    if (!end.is_null())
                        VERIFY_NEAR(found["profile_intervals"][i][side].get<double>(), end.get<double>(),
                                    1e-4 * size);
                }
            }
        }
    }

    void thousandsOfGroupsShareASlope() {
        constexpr int groups = 3000;
        Generator data(7);
        double sxy = 0;
        for (int group = 0; group < groups; ++group) {
            for (const int row : {-1, 0, 1}) {
                data.add(data.x_offset + row * data.x_unit,
                         data.y_offset + data.y_unit * (group + 2 * row + data.normal()), group);
                sxy += row * data.y.back();
            }
        }
        const Json best = json_of(*solved("data x, y from \"t\" by g\nshared b\nfit y = a + b*x", data.table,
                                          {.starts = 4}))["minima"]
                              .at(0);
        QVERIFY(best["x"].size() == groups + 1 && best["dof"] == 2 * groups - 1);
        VERIFY_CLOSE(best["x"][0].get<double>(), sxy / (2 * groups) / data.x_unit);
        VERIFY_CLOSE(best["errors"][0].get<double>(),
                     std::sqrt(best["rss"].get<double>() / (2 * groups - 1) / (2 * groups)) / data.x_unit);
    }

    void aSharedScaleOfOwnHeightsIsUndetermined() {
        Generator data(0);
        for (const int group : {0, 1, 2}) data.add_decay(6, 3, group);
        // The descent may end on a bound, which then holds nothing.
        for (const char* guess : {"", "= 2 "}) {
            const std::string text = fmt::format(
                "data x, y from \"t\" by g\nvar tau {}\nvar c {}in [1, 2]\nshared tau, c\nfit y = {}",
                data.tau_range(), guess, data.decay("tau", "c*a"));
            const Json best = json_of(*solved(text, data.table, {.starts = 6}))["minima"].at(0);
            QVERIFY(best["undetermined"] == Json({"c", "a[0]", "a[1]", "a[2]"}) && best["dof"] == 14 &&
                    best["errors"][0].is_number());
        }
    }

    void theWaterfallHoldsEveryStart() {
        const auto report = solved(
            "data x, y from \"t\"\nvar w in [0, 6]\nvar k in [0.01, 1e4] log\nfit y = exp(-k*x)*cos(w*x)",
            "x,y\n1,0.5\n2,-0.3\n3,-0.7\n4.5,-0.1\n6,0.5\n", {.starts = 400, .profile = true});
        const std::vector<WaterfallStep> steps = report->waterfall();
        double starts = 0;
        for (const WaterfallStep& step : steps) starts += step.starts;
        VERIFY_CLOSE(starts, 400.0);
        QVERIFY(std::ranges::is_sorted(steps, {}, &WaterfallStep::value) &&
                steps.size() > report->summary.minima.size());
        // Where the decay is too quick for any row, the loss is that of no model.
        QVERIFY(std::ranges::any_of(steps, [](const WaterfallStep& step) {
            return step.minimum < 0 && std::abs(step.value - 1.09) < 1e-6;
        }));
    }
};

QTEST_GUILESS_MAIN(StatisticsTest)
#include "statistics_test.moc"
