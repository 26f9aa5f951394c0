#include <QFile>
#include <QJsonDocument>
#include <QJsonObject>
#include <QRegularExpression>
#include <QTemporaryDir>
#include <QTest>

#include <array>
#include <thread>

#include "cluster/cluster_engine.hpp"
#include "cluster/placement.hpp"
#include "cluster/worker.hpp"
#include "language/read.hpp"
#include "support/files.hpp"
#include "support/program.hpp"

using namespace rootsweep;
using namespace rootsweep::cluster;

namespace {

using testing::Finished;
using testing::Run;

/// Without the times, which differ from run to run.
QJsonObject results_of(const Finished& run) {
    QJsonObject object = QJsonDocument::fromJson(run.out.toUtf8()).object();
    object.remove("seconds");
    return object;
}

QString mpi_program() {
    return qEnvironmentVariable("ROOTSWEEP_BIN_DIR") + "/rootsweep-mpi";
}

/// Every rank is on this machine, and they talk through shared memory.
Finished launch(const QStringList& words, const QByteArray& input = {}) {
    Run run(QString("--allow-run-as-root --oversubscribe --bind-to none --mca plm isolated --mca pml ob1 "
                    "--mca btl self,vader --mca btl_vader_single_copy_mechanism none")
                .split(' ') +
            words);
    run.process().setProgram(ROOTSWEEP_MPIEXEC);
    // Open MPI does not free all that it allocates.
    return run.with_variable("ASAN_OPTIONS", "detect_leaks=0").start(input).finish();
}

Finished on_ranks(int ranks, const QStringList& words, const QByteArray& input = {}) {
    return launch(QStringList{"-n", QString::number(ranks), mpi_program()} + words, input);
}

int ranks_that_worked(const Finished& result) {
    return static_cast<int>(result.err.count(QRegularExpression("ran [1-9][0-9]* starts")));
}

QByteArray contents(const QString& path) {
    QFile file(path);
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

/// Runs one range, and fails on the next.
class FailingEngine final : public Engine {
public:
    Preparation prepare(const Problem& problem, const Job& job, const Stop& stop) override {
        return real_->prepare(problem, job, stop);
    }
    std::uint64_t run(const Problem& problem, const Job& job, IndexRange range, const LaunchSink& sink,
                      const Stop& stop) override {
        if (++runs_ > 1) throw MachineError("the device is lost");
        return real_->run(problem, job, range, sink, stop);
    }
    Device& device() override { return real_->device(); }
    const std::vector<std::string>& notes() const override { return real_->notes(); }
    int threads() const override { return 1; }

private:
    std::unique_ptr<Engine> real_ = open_builtin_engine();
    int runs_ = 0;
};

const QByteArray circle_and_curve =
    "var x in [-2, 2]\nvar y in [-2, 2]\nparam a = 0.3 in [-1, 1]\nx^2 + y^2 = 2\ny = x^3 - 2.1*x + a\nx < "
    "1.4\n";

}  // namespace

class MpiTest : public QObject {
    Q_OBJECT

    QTemporaryDir folder_;

private slots:
    void initTestCase() {
        QFile table(folder_.filePath("rows.csv"));
        QVERIFY(table.open(QIODevice::WriteOnly));
        table.write("a\n");
        for (int row = 0; row < 40; ++row) table.write(QByteArray::number(row / 50.0) + "\n");

        QFile runs(folder_.filePath("runs.csv"));
        QVERIFY(runs.open(QIODevice::WriteOnly));
        runs.write("run,t,y\n");
        for (int run = 0; run < 60; ++run) {
            for (int t = 0; t < 4 + run % 3; ++t)
                runs.write(
                    QString("%1,%2,%3\n").arg(run).arg(t).arg(2 / (1 + t * (0.5 + run / 30.0))).toUtf8());
        }
    }

    void matches_one_process_data() {
        QTest::addColumn<QString>("command");
        QTest::addColumn<QList<int>>("rank_counts");
        QTest::newRow("solve") << "solve - --starts 300000 --seed 5 --set a=0.1" << QList{1, 2, 3};
        QTest::newRow("basins") << "basins - --size 400x300" << QList{2, 3};
        QTest::newRow("scan") << "scan - --param a --steps 21 --starts 512" << QList{3};
        QTest::newRow("batch") << "batch - --starts 256 --table " + folder_.filePath("rows.csv") << QList{2};
    }

    /// Only rank 0 gets the standard input, and with it the equations.
    void matches_one_process() {
        QFETCH(QString, command);
        QFETCH(QList<int>, rank_counts);
        const QStringList words = (command + " --backend cpu --json").split(' ');
        const Finished alone = Run(words).start(circle_and_curve).finish();
        QVERIFY2(alone.status == 0 && !results_of(alone).isEmpty(), qPrintable(alone.err));
        for (const int ranks : rank_counts) {
            const Finished together = on_ranks(ranks, words, circle_and_curve);
            QVERIFY2(together.status == 0, qPrintable(together.err));
            QCOMPARE(results_of(together), results_of(alone));
            QCOMPARE(ranks_that_worked(together), ranks);
        }
    }

    void ranks_judge_their_own_sets_data() {
        QTest::addColumn<QByteArray>("text");
        QTest::addColumn<QString>("command");
        const QString table = " --table " + folder_.filePath("rows.csv");
        const QByteArray cusp =
            "param a = 0 in [-1, 1], b = 0.1 in [-1, 2]; var x in [-3, 3]; x' = a + b*x - x^3; show x/3";
        QTest::newRow("map") << cusp << "scan - --param a --param b --steps 12 --starts 64";
        QTest::newRow("guesses") << circle_and_curve << "batch - --from-guess" + table;
        // At a = 0.1 exactly, which is no double, two roots meet. The result has numbers of many bits.
        QTest::newRow("double root") << QByteArray("param a = 0; (x - 1/3)^2 = a - 0.1; show 3*x - 1")
                                     << "batch -" + table;
    }

    void ranks_judge_their_own_sets() {
        QFETCH(QByteArray, text);
        QFETCH(QString, command);
        const QStringList words = (command + " --backend cpu --json").split(' ');
        const Finished alone = Run(words).start(text).finish();
        const Finished together = on_ranks(3, words, text);
        QVERIFY2(together.status == 0 && !results_of(alone).isEmpty(), qPrintable(together.err));
        QCOMPARE(results_of(together), results_of(alone));
        QCOMPARE(together.err.count(QRegularExpression("judged [1-9][0-9]* sets")), 3);
    }

    void fits_and_flows_match_one_process_data() {
        QTest::addColumn<QByteArray>("text");
        QTest::addColumn<QString>("command");
        const QByteArray decay =
            "var a = 1, k = 1 in [0, 9]; fit y = a*exp(-k*t); data t, y from \"runs.csv\"";
        const QString solve = "solve - --folder " + folder_.path();
        QTest::newRow("one fit") << decay << solve + " --starts 8192";
        QTest::newRow("many fits") << decay + " by run" << solve;
        QTest::newRow("many fits, searched") << decay + " by run" << solve + " --search --starts 7";
        QTest::newRow("fit in time")
            << QByteArray("var a, k in [0, 9]; x' = -k*x; x(0) = a; fit y = x; data t, y from \"runs.csv\"")
            << solve + " --starts 512";
        QTest::newRow("flow") << QByteArray("var x, v in [-2, 2]; x' = v; v' = x - x^3 - v/4")
                              << "basins - --method flow --size 128";
    }

    void fits_and_flows_match_one_process() {
        QFETCH(QByteArray, text);
        QFETCH(QString, command);
        const QStringList words = (command + " --backend cpu --json").split(' ');
        const Finished alone = Run(words).start(text).finish();
        const Finished together = on_ranks(2, words, text);
        QVERIFY2(together.status == 0 && !results_of(alone).isEmpty(), qPrintable(together.err));
        QCOMPARE(results_of(together), results_of(alone));
        QCOMPARE(ranks_that_worked(together), 2);
    }

    void a_study_stops_at_the_time_limit() {
        const QString command =
            "batch - --starts 1e11 --time-limit 1 --json --table " + folder_.filePath("rows.csv");
        const Finished result = on_ranks(2, command.split(' '), circle_and_curve);
        QVERIFY2(result.status == 0 && results_of(result)["finished"] == false, qPrintable(result.err));
    }

    void an_mpi_without_threads_is_refused() {
        const Finished result = launch({"-n", "2", "env", ("LD_PRELOAD=" ROOTSWEEP_SINGLE_THREAD_MPI),
                                        "ASAN_OPTIONS=detect_leaks=0:verify_asan_link_order=0", mpi_program(),
                                        "solve", "-e", "x = 1"});
        QCOMPARE(result.status, 3);
        QCOMPARE(result.err.count("MPI_THREAD_FUNNELED"), 1);
    }

    void draws_the_same_picture() {
        const QStringList words{"basins", "-", "--size", "640x480", "--backend", "cpu", "--png"};
        const QString one = folder_.filePath("one.png");
        const QString three = folder_.filePath("three.png");
        QCOMPARE(Run(words + QStringList{one}).start(circle_and_curve).finish().status, 0);
        QCOMPARE(on_ranks(3, words + QStringList{three}, circle_and_curve).status, 0);
        QVERIFY(!contents(one).isEmpty() && contents(one) == contents(three));
    }

    void stops_at_the_time_limit() {
        const Finished result = on_ranks(
            2, QString("solve - --starts 1000000000000 --time-limit 1 --json").split(' '), circle_and_curve);
        QVERIFY2(result.status == 0, qPrintable(result.err));
        double counted = 0;
        for (const auto& count : results_of(result)["outcomes"].toObject()) counted += count.toDouble();
        QCOMPARE(counted, results_of(result)["starts"].toDouble());
        QVERIFY(counted < 1e12);
    }

    /// A scheduler signals every rank. Here each gets the signal as it starts to compile.
    void keeps_what_it_has_when_every_rank_is_signalled() {
        const QString compiler = folder_.filePath("signalling-compiler");
        QFile script(compiler);
        QVERIFY(script.open(QIODevice::WriteOnly) &&
                script.write("#!/bin/sh\nkill -TERM $PPID\nexit 1\n") > 0);
        script.close();
        QVERIFY(script.setPermissions(QFile::ReadOwner | QFile::ExeOwner));
        const Finished result =
            launch({"-n", "2", "env", "ROOTSWEEP_CXX=" + compiler,
                    "ROOTSWEEP_CACHE_DIR=" + folder_.filePath("empty"), mpi_program(), "solve", "-e",
                    "x^2 = 2", "--backend", "cpu", "--starts", "1e13", "--json"});
        QVERIFY2(result.status == 130 && results_of(result)["ending"] == "interrupted",
                 qPrintable(result.err));
    }

    void reports_bad_input_once() {
        const Finished result = on_ranks(3, {"solve", "-e", "exq(x) = 1"});
        QCOMPARE(result.status, 2);
        QCOMPARE(result.err.count("unknown function"), 1);
    }

    void a_missing_device_ends_the_job() {
        const Finished result = launch({"-n", "2", "env", "CUDA_VISIBLE_DEVICES=-1", mpi_program(), "solve",
                                        "-e", "x = 1", "--backend", "cuda"});
        QVERIFY2(result.status == 3 && result.err.contains("rootsweep-mpi: rank 0 on "),
                 qPrintable(result.err));
        QVERIFY(result.out.isEmpty());
    }

    /// Threads stand in for the ranks, since nothing outside makes just one device fail in the middle of a
    /// run.
    void a_rank_that_fails_midway_is_named() {
        const std::array engines{open_builtin_engine(),
                                 std::unique_ptr<Engine>(std::make_unique<FailingEngine>())};
        std::vector<std::jthread> ranks;
        std::vector<std::unique_ptr<Channel>> channels;
        for (const std::unique_ptr<Engine>& engine : engines) {
            auto ends = make_thread_channel();
            channels.push_back(std::move(ends.first));
            ranks.emplace_back([&engine, channel = std::move(ends.second)] {
                serve(*channel, "node", [&](const DeviceChoice&) -> Engine& { return *engine; });
            });
        }
        Crew crew(std::move(channels));
        crew.open({});
        const auto cluster = make_cluster_engine(crew, *engines.front());
        const Problem problem(read_system("x^2 = 2"));
        const Job job{.starts = Starts::sampled(Sampler::random, search_box(problem), 0, 0)};
        const QString message = testing::message_of<MachineError>([&] {
            cluster->run(problem, job, {0, 1'000'000'000'000}, [](const LaunchResult&) {}, {});
        });
        QCOMPARE(message, "rank 1 on node: the device is lost");
    }

    void ranks_share_out_their_host() {
        const auto third_of = [&](DeviceChoice wanted, int turn) {
            return share_out(wanted, {.cores = 4, .turn_for_gpus = turn}, {0, 2});
        };
        QCOMPARE(third_of({}, 0), (DeviceChoice{Backend::automatic, 0, 4}));
        QCOMPARE(third_of({}, 1), (DeviceChoice{Backend::automatic, 2, 4}));
        QCOMPARE(third_of({}, 2), (DeviceChoice{Backend::cpu, 0, 4}));
        QCOMPARE(third_of({Backend::cuda}, 2), (DeviceChoice{Backend::cuda, 0, 4}));
        QCOMPARE(third_of({Backend::cuda, 1, 7}, 0), (DeviceChoice{Backend::cuda, 2, 7}));
    }

    void ranks_divide_their_allocation_and_not_the_node() {
        // Three unbound ranks, in six cores of twelve.
        QCOMPARE(share_of_cores({0, 1, 2, 3, 4, 5}, {3, 3, 3, 3, 3, 3, 0, 0, 0, 0, 0, 0}, 0), 2);
        // Bound to cores of their own, in unequal numbers.
        QCOMPARE(share_of_cores({1, 2, 3}, {1, 1, 1, 1}, 4), 3);
        // Two ranks that were granted four cores, and are not confined to them.
        QCOMPARE(share_of_cores({0, 1, 2, 3, 4, 5, 6, 7}, std::vector(8, 2), 4), 2);
        QCOMPARE(share_of_cores({0}, {5}, 0), 1);
    }
};

QTEST_GUILESS_MAIN(MpiTest)
#include "mpi_test.moc"
