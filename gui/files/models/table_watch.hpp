#pragma once

#include <QMap>
#include <QObject>
#include <QStringList>
#include <QTimer>

#include "gui/models/document.hpp"
#include "model/objective.hpp"

namespace rootsweep::gui {

/// Follows the files of the document's `data` lines. One that is read directly is read again when it changes.
/// For one of which the project has a copy, or that it may not read, the user decides.
class TableWatch : public QObject {
    Q_OBJECT

public:
    TableWatch(Document& document, Compute& compute);

    /// The files that differ from the project's copies.
    const QStringList& changed() const { return findings_.changed; }
    /// The files outside the project's folder, which have not been read.
    const QStringList& outside() const { return findings_.outside; }

    /// Replaces the copies by what the files hold now.
    void reload();
    void allowOutside();

signals:
    /// One of the lists has changed, or a file in one.
    void findingsChanged();
    void failed(const QString& message);

private:
    struct Findings {
        QStringList changed;
        QStringList outside;
    };

    void poll();
    void compare(bool filesChanged);
    /// Those of the last valid text.
    std::vector<DataSource> lines() const;
    bool readsOnlyCopies() const;

    Document& document_;
    Findings findings_;
    QMap<QString, QString> stamps_;   // Of each file, as it was last seen.
    std::vector<std::string> paths_;  // That the text names.
    std::vector<DataSource> comparedLines_;
    DataFiles comparedFiles_;
    QTimer timer_;
    JobRunner comparer_;
    JobRunner reloader_;
};

}  // namespace rootsweep::gui
