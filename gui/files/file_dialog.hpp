#pragma once

#include <QList>
#include <QString>

class QWidget;

namespace rootsweep::gui {

struct FileType {
    QString description;
    QString suffix;  ///< "png"
};

/// The path's suffix in lower case.
QString suffixOf(const QString& path);

/// Asks where to write, starting in the folder used last unless `name` has one. The answer ends in the suffix
/// of one of `types`; it is empty when the user cancels.
QString askWhereToWrite(QWidget* parent, const QString& title, const QString& name,
                        const QList<FileType>& types);
QString askWhatToOpen(QWidget* parent);
QString askWhichData(QWidget* parent);

/// A modal message. `detail` may hold the user's text, and is shown as plain text.
void reportFailure(QWidget* parent, const QString& summary, const QString& detail);

}  // namespace rootsweep::gui
