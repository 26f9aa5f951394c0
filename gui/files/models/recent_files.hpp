#pragma once

#include <QStringList>

namespace rootsweep::gui {

/// Absolute paths, the latest first. They are kept in the settings, which all windows share.
QStringList recentFiles();
void rememberFile(const QString& path);
void forgetFile(const QString& path);
void forgetAllFiles();

}  // namespace rootsweep::gui
