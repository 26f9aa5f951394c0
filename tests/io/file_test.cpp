#include "base/file.hpp"

#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <functional>

#include "support/files.hpp"
#include "task/project.hpp"

using namespace rootsweep;
using namespace rootsweep::testing;

namespace {

/// Runs `body` in a process of its own, which may lose its rights or be killed. Returns the process's id.
pid_t start_child(const std::function<bool()>& body) {
    const pid_t child = fork();
    if (child == 0) _exit(body() ? 0 : 1);
    return child;
}

bool succeeds(pid_t child) {
    int status = 1;
    return waitpid(child, &status, 0) == child && status == 0;
}

/// Root may write anywhere.
bool drop_privileges() {
    constexpr uid_t nobody = 65534;
    return geteuid() != 0 || setuid(nobody) == 0;
}

Project project_of(std::size_t bytes, char letter) {
    return {.setup = {.text = std::string(bytes, letter)}};
}

}  // namespace

class FileTest : public QObject {
    Q_OBJECT

private slots:
    void init() {
        scratch_ = std::make_unique<Scratch>();
        path_ = scratch_->file("a.rsproj");
        save_project(project_of(10, 'o'), path_);
        old_ = read_file(path_);
    }

    void full_disk_keeps_the_old_file() {
        QVERIFY(succeeds(start_child([this] {
            const rlimit room{4096, 4096};
            setrlimit(RLIMIT_FSIZE, &room);
            std::signal(SIGXFSZ, SIG_IGN);
            const QString message =
                message_of<DiskError>([this] { save_project(project_of(200'000, 'n'), path_); });
            return message.contains("a.rsproj") && message.contains("Free some space");
        })));
        verify_only_the_old_file_is_there();
        VERIFY_CONTAINS(message_of<DiskError>([] { write_file("/dev/full", "x"); }), "No space left");
    }

    void read_only_place_keeps_the_old_file_data() {
        QTest::addColumn<int>("folder_mode");
        QTest::addColumn<int>("file_mode");
        QTest::newRow("folder") << 0555 << 0666;
        QTest::newRow("file") << 0777 << 0444;
    }
    void read_only_place_keeps_the_old_file() {
        QFETCH(int, folder_mode);
        QFETCH(int, file_mode);
        chmod(path_.c_str(), file_mode);
        chmod(scratch_->path().c_str(), folder_mode);
        const bool refused = succeeds(start_child([this] {
            return drop_privileges() && message_of<InputError>([this] {
                                            save_project(project_of(10, 'n'), path_);
                                        }).contains("read-only");
        }));
        chmod(scratch_->path().c_str(), 0700);
        QVERIFY(refused);
        verify_only_the_old_file_is_there();
    }

    void kill_in_mid_write_keeps_the_old_file() {
        QVERIFY(!succeeds(start_child([this] {
            OutputFile file(path_);
            file.write(std::string(1'000'000, 'n'));
            return raise(SIGKILL) == 0;
        })));
        QCOMPARE(read_file(path_), old_);
    }

    void kill_at_any_moment_leaves_a_whole_project() {
        const std::string fresh = write_project(project_of(300'000, 'n'));
        for (int delay = 0; delay < 20; ++delay) {
            const pid_t child = start_child([&]() -> bool {
                while (true) write_file(path_, fresh);
            });
            usleep(700 * delay);
            kill(child, SIGKILL);
            QVERIFY(!succeeds(child));
            const std::string found = read_file(path_);
            QVERIFY(found == old_ || found == fresh);
        }
    }

    void file_without_a_commit_never_appears() {
        OutputFile(path_).write(std::string(100'000, 'n'));
        OutputFile(scratch_->file("new.csv")).write("x");
        verify_only_the_old_file_is_there();
    }

    void saving_follows_a_link_and_keeps_permissions() {
        const std::string link = scratch_->file("link.rsproj");
        QCOMPARE(symlink("a.rsproj", link.c_str()), 0);
        chmod(path_.c_str(), 0640);
        write_file(link, "new");

        QCOMPARE(read_file(path_), "new");
        struct stat status {};
        QVERIFY(lstat(link.c_str(), &status) == 0 && S_ISLNK(status.st_mode));
        QVERIFY(stat(path_.c_str(), &status) == 0 && (status.st_mode & 0777) == 0640);
    }

    void bad_paths_name_the_cause() {
        const std::string folder = scratch_->path();
        VERIFY_CONTAINS(message_of<InputError>([&] { write_file(folder + "/no/a", ""); }),
                        "Create its folder");
        VERIFY_CONTAINS(message_of<InputError>([&] { write_file(folder, ""); }), "Is a directory");
        VERIFY_CONTAINS(message_of<InputError>([&] { read_file(folder + "/b.eqs"); }),
                        "b.eqs': No such file");
        VERIFY_CONTAINS(message_of<InputError>([&] { read_file(folder); }), "Is a directory");
    }

private:
    void verify_only_the_old_file_is_there() const {
        QCOMPARE(read_file(path_), old_);
        QCOMPARE(scratch_->entries(), QStringList{"a.rsproj"});
    }

    std::unique_ptr<Scratch> scratch_;
    std::string path_;
    std::string old_;
};

QTEST_APPLESS_MAIN(FileTest)
#include "file_test.moc"
