// PEtab: a small problem whose likelihood has a closed form, with each kind of noise and prior.

#include <QTest>

#include <cmath>
#include <filesystem>
#include <functional>
#include <numbers>

#include "base/file.hpp"
#include "base/text.hpp"
#include "formats/json.hpp"
#include "support/files.hpp"
#include "support/program.hpp"

using namespace rootsweep;
using namespace rootsweep::testing;

namespace {

/// A copy of the sample, to be edited.
class Sample {
public:
    Sample() { std::filesystem::copy("tests/cases/petab", folder_.path()); }

    std::string file(const std::string& name) const { return folder_.file(name); }

    void replace(const std::string& name, const QString& before, const QString& after) const {
        QString text = QString::fromStdString(read_file(file(name)));
        QVERIFY2(text.contains(before), qUtf8Printable(before));
        write_file(file(name), text.replace(before, after).toStdString());
    }

    Finished run(const QString& command, const QStringList& options = {}) const {
        return Run(QStringList{command, QString::fromStdString(file("problem.yaml")), "--json"} + options)
            .start()
            .finish();
    }

    /// At the nominal values.
    double value() const {
        const Finished checked = run("check");
        return checked.status == 0 ? Json::parse(checked.out.toStdString())["value"].get<double>() : NAN;
    }

private:
    Scratch folder_;
};

using Density = std::function<double(double measured, double model)>;

double normal(double x, double mean, double spread) {
    return std::exp(-std::pow((x - mean) / spread, 2) / 2) / (spread * std::sqrt(2 * std::numbers::pi));
}

double laplace(double x, double mean, double spread) {
    return std::exp(-std::abs(x - mean) / spread) / (2 * spread);
}

double plain_noise(double measured, double model) {
    return normal(measured, model, 0.05);
}

/// `first` is the share that is on at time 0.
double known_value(const Density& density = plain_noise, double first = 0.2 / 0.7) {
    double value = 0;
    for (const std::string& line : split_list(read_file("tests/cases/petab/measurements.tsv"), '\n')) {
        if (!line.starts_with("signal")) continue;
        const std::vector<std::string> cells = split_list(line, '\t');
        const double up = 0.2 * (cells[2] == "weak" ? 3 : 10);
        const double last = up / (up + 0.5);
        const double share = last + (first - last) * std::exp(-(up + 0.5) * std::stod(cells[3]));
        value -= std::log(density(std::stod(cells[4]), 4 * share));
    }
    return value;
}

bool agrees(double found, double wanted) {
    return std::abs(found - wanted) < 2e-5 * std::max(1.0, std::abs(wanted));
}

}  // namespace

class PetabTest : public QObject {
    Q_OBJECT

private slots:
    void each_noise_has_its_likelihood() {
        const std::pair<const char*, Density> kinds[] = {
            {"lin\tnormal", plain_noise},
            {"lin\tlaplace", [](double y, double m) { return laplace(y, m, 0.05); }},
            {"log\tnormal", [](double y, double m) { return normal(std::log(y), std::log(m), 0.05) / y; }},
            {"log10\tlaplace", [](double y, double m) {
                 return laplace(std::log10(y), std::log10(m), 0.05) / (y * std::log(10));
             }}};
        for (const auto& [cells, density] : kinds) {
            const Sample sample;
            sample.replace("observables.tsv", "lin\tnormal", cells);
            QVERIFY2(agrees(sample.value(), known_value(density)), cells);
        }
    }

    void a_prior_adds_its_density() {
        const std::pair<const char*, double> priors[] = {
            {"normal\t0.3;0.1", normal(0.2, 0.3, 0.1)},
            {"laplace\t0.3;0.1", laplace(0.2, 0.3, 0.1)},
            {"logNormal\t-1;2", normal(std::log(0.2), -1, 2) / 0.2},
            {"parameterScaleNormal\t-1;2", normal(std::log10(0.2), -1, 2)},
            {"uniform\t0.1;0.6", 2}};
        for (const auto& [cells, density] : priors) {
            const Sample sample;
            sample.replace("parameters.tsv", "estimate",
                           "estimate\tobjectivePriorType\tobjectivePriorParameters");
            sample.replace("parameters.tsv", "0.2\t1", QString("0.2\t1\t") + cells);
            QVERIFY2(agrees(sample.value(), known_value() - std::log(density)), cells);
        }
    }

    void a_condition_sets_species_after_the_steady_state() {
        const Sample sample;
        write_file(
            sample.file("conditions.tsv"),
            "conditionId\tstimulus\tOn\tOff\nrest\t1\t\t\nweak\t3\t0.25\t0.75\nstrong\t10\t0.25\t0.75\n");
        QVERIFY(agrees(sample.value(), known_value(plain_noise, 0.25)));
    }

    void tables_from_a_spreadsheet_read_alike() {
        const Sample sample;
        for (const char* name : {"parameters.tsv", "measurements.tsv", "conditions.tsv", "problem.yaml"}) {
            sample.replace(name, "\n", "\r\n");
            write_file(sample.file(name), "\xEF\xBB\xBF" + read_file(sample.file(name)) + "\r\n");
        }
        QVERIFY(agrees(sample.value(), known_value()));
    }

    void the_exported_table_has_the_best_fit() {
        const Sample sample;
        const Finished solved = sample.run(
            "solve", {"--backend", "cpu", "--guess=false", "--petab", sample.file("best.tsv").c_str()});
        QVERIFY2(solved.status == 0, qUtf8Printable(solved.err));
        const Json best = Json::parse(solved.out.toStdString())["minima"][0];
        QVERIFY(best["value"] < known_value() && best["status"] == "numerical");
        for (int i = 0; const double truth : {0.2, 0.5, 4.0}) {
            QVERIFY(std::abs(best["x"][i].get<double>() - truth) < 3 * best["errors"][i].get<double>());
            ++i;
        }
        sample.replace("problem.yaml", "parameters.tsv", "best.tsv");
        QVERIFY(agrees(sample.value(), best["value"]));
        VERIFY_CONTAINS(QString::fromStdString(read_file(sample.file("best.tsv"))),
                        "spread\tlog10\t0.001\t10\t0.05\t0");
    }

    void the_exported_table_keeps_priors_and_names() {
        const Sample sample;
        sample.replace("parameters.tsv", "estimate",
                       "estimate\tobjectivePriorType\tobjectivePriorParameters\tparameterName");
        sample.replace("parameters.tsv", "log10\t0.001\t100\t0.2\t1",
                       "log\t0.001\t100\t0.2\t1\tparameterScaleNormal\t-1;0.2\trate, up");
        const Finished solved =
            sample.run("solve", {"--starts", "16", "--petab", sample.file("best.tsv").c_str()});
        QVERIFY2(solved.status == 0, qUtf8Printable(solved.err));
        sample.replace("problem.yaml", "parameters.tsv", "best.tsv");
        QVERIFY(agrees(sample.value(), Json::parse(solved.out.toStdString())["minima"][0]["value"]));
        VERIFY_CONTAINS(QString::fromStdString(read_file(sample.file("best.tsv"))), "rate, up");
    }

    void faults_are_named_data() {
        for (const char* title : {"file", "before", "after", "message"}) QTest::addColumn<QString>(title);
        const auto add = [](const char* file, const char* before, const char* after, const char* message) {
            QTest::newRow(message) << file << before << after << message;
        };
        add("problem.yaml", "version: 1", "version: 2.0.0", "PEtab version 2.0.0");
        add("problem.yaml", "[model.xml]", "[../model.xml]", "outside its own folder");
        add("problem.yaml", "conditions.tsv", "other.tsv", "'other.tsv', which is not beside it");
        add("problem.yaml", "[model.xml]", "[model.xml", "not the YAML of a PEtab problem");
        add("measurements.tsv", "weak", "mild", "no table of conditions has 'mild'");
        add("measurements.tsv", "\tgain\t", "\t\t", "gives no value for observableParameter1_signal");
        add("measurements.tsv", "\t0.25\t", "\tsoon\t", "the time 'soon' is no number");
        add("parameters.tsv", "\t", ",", "tabs between their cells");
        add("parameters.tsv", "up\tlog10\t0.001", "up\tlog10\t0", "on a log scale above 0");
        add("observables.tsv", "normal", "cauchy", "the noiseDistribution is 'cauchy'");
    }
    void faults_are_named() {
        QFETCH(QString, file);
        QFETCH(QString, before);
        QFETCH(QString, after);
        QFETCH(QString, message);
        const Sample sample;
        sample.replace(file.toStdString(), before, after);
        const Finished checked = sample.run("check");
        QVERIFY(checked.status != 0);
        VERIFY_CONTAINS(checked.err, message);
    }
};

QTEST_GUILESS_MAIN(PetabTest)
#include "petab_test.moc"
