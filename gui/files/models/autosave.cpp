#include "gui/files/models/autosave.hpp"

#include <QDir>
#include <QStandardPaths>
#include <QUuid>

#include "gui/files/models/native_path.hpp"

namespace rootsweep::gui {
namespace {

constexpr int delayMilliseconds = 2000;

QDir recoveryFolder() {
    return {QStandardPaths::writableLocation(QStandardPaths::AppLocalDataLocation) + "/recovery"};
}

QString lockPath(const QString& copy) {
    return copy + ".lock";
}

/// The reason why it could not be saved; empty when it was.
QString trySaving(const Project& project, const QString& path) {
    try {
        save_whole_project(project, nativePath(path));
        return {};
    } catch (const std::runtime_error& error) {
        return QString::fromUtf8(error.what());
    }
}

}  // namespace

std::pair<Project, Origin> LostWork::read() const {
    Project project = load_document(nativePath(copy));
    const Origin origin{QString::fromStdString(std::exchange(project.autosaved_from, {})),
                        std::exchange(project.origin_checksum, {})};
    project.setup.files.folder.clear();
    if (!origin.path.isEmpty()) place_beside(project, nativePath(origin.path), origin.path.endsWith(".eqs"));
    return {std::move(project), origin};
}

std::vector<LostWork> findLostWork() {
    std::vector<LostWork> found;
    for (const QFileInfo& file : recoveryFolder().entryInfoList({"*.rsproj"}, QDir::Files, QDir::Time)) {
        auto lock = std::make_unique<QLockFile>(lockPath(file.filePath()));
        // A lock is stale when its process is gone, however young or old it is.
        lock->setStaleLockTime(0);
        if (lock->tryLock()) found.push_back({file.filePath(), file.lastModified(), std::move(lock)});
    }
    return found;
}

Autosave::Autosave(Document& document, Compute& compute)
    : document_(document),
      copy_(recoveryFolder().filePath(QUuid::createUuid().toString(QUuid::Id128) + ".rsproj")),
      lock_(lockPath(copy_)),
      writer_(std::in_place, compute, QString()) {
    timer_.setSingleShot(true);
    timer_.setInterval(delayMilliseconds);
    connect(&timer_, &QTimer::timeout, this, &Autosave::saveInBackground);
}

Autosave::~Autosave() {
    writer_.reset();
    if (!unsaved_) QFile::remove(copy_);
}

void Autosave::schedule(const Origin& origin) {
    origin_ = origin;
    unsaved_ = true;
    // Not restarted, or steady typing would put the copy off for ever.
    if (!timer_.isActive()) timer_.start();
}

bool Autosave::saveNow(const Origin& origin) {
    // The timer runs too, since a job that is still queued may remove this copy.
    schedule(origin);
    return trySaving(snapshot(), copy_).isEmpty();
}

void Autosave::clear() {
    timer_.stop();
    if (std::exchange(unsaved_, false)) writer_->start([copy = copy_](JobContext&) { QFile::remove(copy); });
}

Project Autosave::snapshot() {
    if (!lock_.isLocked()) {
        const QDir folder = recoveryFolder();
        folder.mkpath(".");
        QFile::setPermissions(folder.path(), QFile::ReadOwner | QFile::WriteOwner | QFile::ExeOwner);
        lock_.tryLock();
    }
    Project project = document_.snapshot();
    project.autosaved_from = origin_.path.toStdString();
    project.origin_checksum = origin_.checksum;
    return project;
}

void Autosave::saveInBackground() {
    writer_->startAfterCurrent([this, project = snapshot()](JobContext& job) {
        job.post([this, error = trySaving(project, copy_)] {
            if (!std::exchange(failing_, !error.isEmpty()) && failing_) emit failed(error);
        });
    });
}

}  // namespace rootsweep::gui
