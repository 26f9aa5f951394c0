#pragma once

#include <QObject>

#include "gui/files/models/autosave.hpp"
#include "gui/files/models/table_watch.hpp"

class QMenu;

namespace rootsweep::gui {

class Workbench;
class Workspace;

/// Ties the document to a file: the File menu, the window's title, the question before changes are lost,
/// dropped and changed files, and recovery. A project that anything else loads into the document is untitled.
class FileActions : public QObject {
    Q_OBJECT

public:
    /// It belongs to the workbench.
    FileActions(Workbench& workbench, Workspace& workspace);

    /// Asks first about unsaved changes. A failure is reported, and leaves the document as it was.
    bool open(const QString& path);
    /// Offers the work that a crash left behind, if there is any. Call it once the window is shown.
    void offerRecovery();

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    bool openTable(const QString& path);
    void addCommands();
    void offerTables();
    void fillRecentMenu(QMenu& menu);
    void startNew();
    bool save();
    bool saveOverChanges();
    bool saveAs();
    bool saveTo(const QString& path);
    bool mayDiscard();
    bool recover(const LostWork& work);
    void setFile(const Origin& origin);
    void setModified(bool modified);

    Workbench& workbench_;
    Document& document_;
    Origin origin_;
    Autosave autosave_;
    TableWatch tables_;
    JobRunner saver_;
};

}  // namespace rootsweep::gui
