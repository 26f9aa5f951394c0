// The program on a machine that is short of something, or set up unlike the usual.

#include <sys/resource.h>

#include <QDirIterator>
#include <QFile>

#include <csignal>

#include "base/file.hpp"
#include "support/files.hpp"
#include "support/program.hpp"

using namespace rootsweep;
using namespace rootsweep::testing;

namespace {

const QStringList solve_cubic{
    "solve", "tests/bench/systems/cubic.eqs", "--backend", "cpu", "--json", "--method", "newton", "--starts",
    "1e6"};

std::size_t root_count(const Finished& done) {
    return done.json()["roots"].size();
}

void limit(Run& run, decltype(RLIMIT_AS) resource, rlim_t most) {
    run.process().setChildProcessModifier([=] {
        const rlimit cap{most, most};
        setrlimit(resource, &cap);
    });
}

void cap_memory_at_2_gb([[maybe_unused]] Run& run) {
    // The sanitizers reserve terabytes of addresses.
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
    limit(run, RLIMIT_AS, rlim_t{2} << 30);
#endif
}

QStringList files_under(const std::string& folder) {
    QStringList files;
    QDirIterator walk(QString::fromStdString(folder), QDir::Files, QDirIterator::Subdirectories);
    while (walk.hasNext()) files.append(walk.next());
    return files;
}

}  // namespace

class MachineTest : public QObject {
    Q_OBJECT

private slots:
    void limits_are_refused_within_2_gb_data() {
        QTest::addColumn<QByteArray>("text");
        QTest::addColumn<QString>("message");
        const auto row = [](const char* name, const QByteArray& text, const char* message) {
            QTest::newRow(name) << text << message;
        };
        row("text", "x = 1 #" + QByteArray(5 << 20, 'a'), "4 MB");
        row("unknowns", "var u[1..120001] in [0, 1]\nfor k in 1..120001: u[k] = k", "120,000");
        row("a billion unknowns", "var u[1..1000000000] in [0, 1]\nu[1] = 0", "500,000");
        row("equations", "for k in 1..4097: x = k", "4,096");
        row("nesting", QByteArray(501, '(') + "x" + QByteArray(501, ')'), "500");
        row("a million brackets", QByteArray(1'000'000, '('), "500");
        row("nodes", "sum(k in 1..400000, sin(k*x)) = 0", "500,000");
    }
    void limits_are_refused_within_2_gb() {
        QFETCH(QByteArray, text);
        QFETCH(QString, message);
        Run run({"solve", "-"});
        cap_memory_at_2_gb(run);
        FINISH(done, run.start(text), 2);
        VERIFY_CONTAINS(done.err, message);
    }

    void endless_input_is_refused_within_2_gb() {
        Run run({"solve", "/dev/zero"});
        cap_memory_at_2_gb(run);
        FINISH(done, run, 2);
        VERIFY_CONTAINS(done.err, "too large");
    }

    void long_sum_solves_within_2_gb() {
        Run run({"solve", "-", "--backend", "cpu", "--starts", "16", "--json"});
        cap_memory_at_2_gb(run);
        FINISH(done, run.start("x" + QByteArray(" + x").repeated(9'999) + " = 5000"), 0);
        QCOMPARE(done.json()["roots"].at(0)["x"].get<std::vector<double>>().front(), 0.5);
    }

    void german_locale_changes_nothing() {
        const Scratch locales;
        if (!make_german_locale(locales)) QSKIP("no German locale can be made here: install locales");
        const QStringList arguments{"solve",  "-e",       "param a = 1.5", "-e", "x^2 = 0.25*a",
                                    "--set",  "a=2.25",   "--csv",         "-",  "--tolerance",
                                    "1.5e-9", "--starts", "2000"};
        FINISH(german,
               Run(arguments).with_variable("LOCPATH", locales.path()).with_variable("LC_ALL", german_locale),
               0);
        FINISH(plain, Run(arguments).with_variable("LC_ALL", "C"), 0);
        VERIFY_CONTAINS(german.out, "\n1,-0.75,certified,");
        QCOMPARE(german.out, plain.out);
    }

    void shared_or_corrupt_cache_gives_the_right_answer() {
        const Scratch cache;
        Run one(solve_cubic);
        Run other(solve_cubic);
        one.with_variable("ROOTSWEEP_CACHE_DIR", cache.path()).start();
        other.with_variable("ROOTSWEEP_CACHE_DIR", cache.path()).start();
        FINISH(first, one, 0);
        FINISH(second, other, 0);
        QCOMPARE(root_count(first), std::size_t{3});
        QVERIFY(second.json()["roots"] == first.json()["roots"]);

        QVERIFY(!files_under(cache.path()).isEmpty());
        for (const std::size_t kept : {1000, 0}) {
            for (const QString& file : files_under(cache.path()))
                write_file(file.toStdString(), read_file(file.toStdString()).substr(0, kept));
            FINISH(again, Run(solve_cubic).with_variable("ROOTSWEEP_CACHE_DIR", cache.path()), 0);
            QVERIFY(again.json()["roots"] == first.json()["roots"]);
        }
    }

    void unwritable_cache_gives_the_right_answer() {
        // A folder below a file cannot be made, not even by root.
        const Scratch scratch;
        write_file(scratch.file("file"), "");
        FINISH(done, Run(solve_cubic).with_variable("ROOTSWEEP_CACHE_DIR", scratch.file("file/cache")), 0);
        QCOMPARE(root_count(done), std::size_t{3});
    }

    void missing_compiler_gives_the_right_answer_and_a_note() {
        const Scratch cache;
        Run run(solve_cubic + QStringList{"--starts", "1e4"});
        FINISH(done,
               run.with_variable("ROOTSWEEP_CXX", "/nonexistent")
                   .with_variable("ROOTSWEEP_CACHE_DIR", cache.path()),
               0);
        QCOMPARE(root_count(done), std::size_t{3});
        VERIFY_CONTAINS(done.err, "compiler");
    }

    void missing_gpu_is_status_3_but_a_project_falls_back() {
        const Scratch scratch;
        const QString project = QString::fromStdString(scratch.file("gpu.rsproj"));
        FINISH(insisted,
               Run(solve_cubic + QStringList{"--backend", "cuda", "--save", project})
                   .with_variable("CUDA_VISIBLE_DEVICES", "-1"),
               3);
        FINISH(preferred, Run({"solve", project, "--json"}).with_variable("CUDA_VISIBLE_DEVICES", "-1"), 0);
        QCOMPARE(preferred.json()["backend"].get<std::string>(), "cpu");
    }

    void full_disk_is_status_3_and_keeps_the_old_file() {
        const Scratch scratch;
        const QString path = QString::fromStdString(scratch.file("grid.csv"));
        write_file(path.toStdString(), "old");
        Run run({"basins", "tests/bench/systems/cubic.eqs", "--size", "512", "--csv", path});
        limit(run, RLIMIT_FSIZE, 4 << 20);
        FINISH(done, run, 3);
        VERIFY_CONTAINS(done.err, "Free some space");
        QCOMPARE(read_file(path.toStdString()), "old");

        Run redirected(solve_cubic);
        redirected.process().setStandardOutputFile("/dev/full");
        FINISH(lost, redirected, 3);
    }

    void ctrl_c_during_a_compile_is_reported() {
        const Scratch scratch;
        const std::string compiler = scratch.file("compiler");
        write_file(compiler, "#!/bin/sh\nkill -INT $PPID\nexec sleep 60\n");
        QVERIFY(QFile::setPermissions(QString::fromStdString(compiler), QFile::ReadOwner | QFile::ExeOwner));
        Run run({"basins", "tests/bench/systems/cubic.eqs", "--backend", "cpu", "--json"});
        run.with_variable("ROOTSWEEP_CXX", compiler)
            .with_variable("ROOTSWEEP_CACHE_DIR", scratch.file("cache"));
        FINISH(done, run, 130);
        QCOMPARE(done.json()["ending"].get<std::string>(), "interrupted");
        QCOMPARE(root_count(done), std::size_t{0});
    }

    void a_slow_compiler_holds_up_neither_a_search_nor_a_time_limit() {
        const Scratch scratch;
        const std::string compiler = scratch.file("compiler");
        write_file(compiler, "#!/bin/sh\nexec sleep 6000\n");
        QVERIFY(QFile::setPermissions(QString::fromStdString(compiler), QFile::ReadOwner | QFile::ExeOwner));
        for (const bool has_starts : {false, true}) {
            QStringList words{"solve", "tests/bench/systems/cubic.eqs", "--backend", "cpu", "--json"};
            if (has_starts)
                words << "--starts"
                      << "100"
                      << "--time-limit"
                      << "0.1";
            Run run(words);
            run.with_variable("ROOTSWEEP_CXX", compiler)
                .with_variable("ROOTSWEEP_CACHE_DIR", scratch.file("cache"));
            FINISH(done, run, 0);
            QCOMPARE(done.json()["ending"].get<std::string>(), has_starts ? "time_limit" : "finished");
            QCOMPARE(root_count(done), std::size_t{has_starts ? 0U : 3U});
        }
    }

    void a_killed_run_leaves_no_compiler_and_no_folder() {
        const Scratch scratch;
        const Scratch temporary;
        const std::string compiler = scratch.file("compiler");
        write_file(compiler,
                   "#!/bin/sh\ntrap 'touch \"$0.ended\"; exit' TERM\nkill -KILL $PPID\nsleep 60 &\nwait\n");
        QVERIFY(QFile::setPermissions(QString::fromStdString(compiler), QFile::ReadOwner | QFile::ExeOwner));
        Run run(solve_cubic);
        run.with_variable("ROOTSWEEP_CXX", compiler)
            .with_variable("ROOTSWEEP_CACHE_DIR", scratch.file("cache"))
            .with_variable("TMPDIR", temporary.path());
        run.start();
        QTRY_VERIFY_WITH_TIMEOUT(QFile::exists(QString::fromStdString(compiler + ".ended")), 60'000);
        QTRY_VERIFY_WITH_TIMEOUT(QDir(QString::fromStdString(temporary.path())).isEmpty(), 60'000);
    }

    void a_signal_keeps_the_rows_of_a_batch_data() {
        QTest::addColumn<int>("number");
        QTest::newRow("SIGTERM") << SIGTERM;
        QTest::newRow("SIGHUP") << SIGHUP;
    }
    /// Its table is a pipe that stays open, so only the signal can end it.
    void a_signal_keeps_the_rows_of_a_batch() {
        QFETCH(int, number);
        const Scratch scratch;
        Run run({"batch", "-e", "param r = 0; x = 2*r", "--table", "-", "--from-guess", "--backend", "cpu",
                 "--csv", QString::fromStdString(scratch.file("out.csv"))});
        QProcess& process = run.process();
        // A shell may have started the tests with the signal ignored.
        process.setChildProcessModifier([] { std::signal(SIGHUP, SIG_DFL); });
        process.start();
        const QByteArray row = "3," + QByteArray(2000, 'a') + '\n';
        process.write("r,remark\n" + row + "oops,b\n" + row.repeated(700));
        process.setReadChannel(QProcess::StandardError);
        QByteArray notes;
        while (!notes.contains("oops") && process.waitForReadyRead(60'000)) notes += process.readAll();

        kill(static_cast<pid_t>(process.processId()), number);
        FINISH(done, run, 130);
        VERIFY_CONTAINS(done.err, "stopped by an interrupt");
        VERIFY_CONTAINS(read_file(scratch.file("out.csv")).c_str(), "a,root,1,6,");
    }

    void ctrl_c_prints_what_was_found() {
        Run run(solve_cubic + QStringList{"--starts", "1e15", "--threads", "1"});
        QProcess& process = run.start().process();
        process.setReadChannel(QProcess::StandardError);
        QByteArray progress;
        while (!progress.contains("3 roots") && process.waitForReadyRead(60'000))
            progress += process.readAll();
        VERIFY_CONTAINS(progress, "a second, 3 roots");

        kill(static_cast<pid_t>(process.processId()), SIGINT);
        FINISH(done, run, 130);
        QCOMPARE(root_count(done), std::size_t{3});
        QCOMPARE(done.json()["ending"].get<std::string>(), "interrupted");
    }
};

QTEST_GUILESS_MAIN(MachineTest)
#include "machine_test.moc"
