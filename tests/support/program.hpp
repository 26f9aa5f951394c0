#pragma once

#include <QProcess>
#include <QStringList>

#include "formats/json.hpp"

namespace rootsweep::testing {

struct Finished {
    int status = -1;  ///< -1 when the program crashed or hung.
    QString out;
    QString err;

    Json json() const { return Json::parse(out.toStdString()); }
};

/// One run of a built program.
class Run {
public:
    explicit Run(const QStringList& arguments, const QString& program = "rootsweep") {
        process_.setProgram(qEnvironmentVariable("ROOTSWEEP_BIN_DIR") + "/" + program);
        process_.setArguments(arguments);
        process_.setProcessEnvironment(QProcessEnvironment::systemEnvironment());
    }

    /// An empty value removes the variable.
    Run& with_variable(const QString& name, const std::string& value) {
        QProcessEnvironment environment = process_.processEnvironment();
        environment.remove(name);
        if (!value.empty()) environment.insert(name, QString::fromStdString(value));
        process_.setProcessEnvironment(environment);
        return *this;
    }
    Run& in_folder(const std::string& folder) {
        process_.setWorkingDirectory(QString::fromStdString(folder));
        return *this;
    }
    Run& start(const QByteArray& input = {}) {
        process_.start();
        process_.write(input);
        process_.closeWriteChannel();
        return *this;
    }
    QProcess& process() { return process_; }

    /// Starts it if need be, and waits for its end.
    Finished finish() {
        if (!started()) start();
        constexpr int patience_milliseconds = 300'000;
        process_.waitForFinished(patience_milliseconds);
        const bool ended = process_.state() == QProcess::NotRunning &&
                           process_.exitStatus() == QProcess::NormalExit &&
                           process_.error() != QProcess::FailedToStart;
        return {ended ? process_.exitCode() : -1, process_.readAllStandardOutput(),
                process_.readAllStandardError()};
    }

private:
    bool started() const { return process_.isOpen(); }

    QProcess process_;
};

}  // namespace rootsweep::testing

/// Declares `name` as the result of a Run that must end with `expected_status`.
#define FINISH(name, run, expected_status)                    \
    const rootsweep::testing::Finished name = (run).finish(); \
    QVERIFY2((name).status == (expected_status),              \
             qUtf8Printable(QString("status %1: %2").arg((name).status).arg((name).err)))
