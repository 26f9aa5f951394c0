#include "gui/files/models/recent_files.hpp"

#include <QSettings>

namespace rootsweep::gui {
namespace {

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
    QSettings().remove(key);
}

}  // namespace rootsweep::gui
