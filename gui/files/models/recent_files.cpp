#include "gui/files/models/recent_files.hpp"
#include "base/errors.hpp"

#include <QSettings>

namespace rootsweep::gui {
namespace {

constexpr auto windowsKey = "files/windows";
constexpr auto key = "files/recent";
constexpr int mostRecentFiles = 9;

QStringList recentFilesWithout(const QString& path) {
    QStringList paths = recentFiles();
    paths.removeAll(path);
    return paths;
}

}  // namespace

QStringList recentFiles() {
    return QSettings().value(key).toStringList();
}

void rememberFile(const QString& path) {
    QSettings().setValue(key, QStringList{path} + recentFilesWithout(path).mid(0, mostRecentFiles - 1));
}

void forgetFile(const QString& path) {
    QSettings().setValue(key, recentFilesWithout(path));
}

void forgetAllFiles() {
    QSettings().remove(windowsKey);
    QSettings().remove(key);
}

void rememberWindow(const Origin& origin, const Project& project) {
    QSettings settings;
    QVariantMap windows = settings.value(windowsKey).toMap();
    windows.removeIf([recent = recentFiles()](const QVariantMap::iterator& entry) {
        return !recent.contains(entry.key());
    });
    const std::string state = write_project({.views = project.views, .window = project.window});
    windows[origin.path] =
        QVariantList{QByteArray::fromStdString(origin.checksum), QByteArray::fromStdString(state)};
    settings.setValue(windowsKey, windows);
}

void recallWindow(const Origin& origin, Project& project) {
    const QVariantList kept = QSettings().value(windowsKey).toMap().value(origin.path).toList();
    if (kept.size() != 2 || kept[0].toByteArray().toStdString() != origin.checksum) return;
    try {
        const Project state = read_project(kept[1].toByteArray().toStdString(), "the settings");
        project.views = state.views;
        project.window = state.window;
    } catch (const InputError&) {
        return;  // The project's own state will do.
    }
}

}  // namespace rootsweep::gui
