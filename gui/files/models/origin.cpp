#include "gui/files/models/origin.hpp"

#include <QCryptographicHash>
#include <QFile>
#include <QFileInfo>

namespace rootsweep::gui {

Origin Origin::at(const QString& path) {
    QFile file(path);
    if (!QFileInfo(path).isFile() || !file.open(QIODevice::ReadOnly)) return {path, {}};
    QCryptographicHash hash(QCryptographicHash::Sha256);
    hash.addData(&file);
    return {path, hash.result().toHex().toStdString()};
}

bool Origin::wasChanged() const {
    return QFileInfo(path).isFile() && at(path).checksum != checksum;
}

}  // namespace rootsweep::gui
