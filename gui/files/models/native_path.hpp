#pragma once

#include <QFile>

#include <string>

namespace rootsweep::gui {

/// A path as the engine takes it.
inline std::string nativePath(const QString& path) {
    return QFile::encodeName(path).toStdString();
}

}  // namespace rootsweep::gui
