#pragma once

#include <QStringList>
#include "gui/files/models/origin.hpp"
#include "task/project.hpp"

namespace rootsweep::gui {

/// Absolute paths, the latest first. They are kept in the settings, which all windows share.
QStringList recentFiles();
void rememberFile(const QString& path);
void forgetFile(const QString& path);
void forgetAllFiles();

/// A zoom or a change of tab is no reason to save, so the settings keep those of a recent project that is
/// closed with no other change. They hold until its file changes.
void rememberWindow(const Origin& origin, const Project& project);
void recallWindow(const Origin& origin, Project& project);

}  // namespace rootsweep::gui
