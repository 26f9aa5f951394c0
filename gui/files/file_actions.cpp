#include "gui/files/file_actions.hpp"

#include <QApplication>
#include <QDropEvent>
#include <QFileInfo>
#include <QMenu>
#include <QMessageBox>
#include <QMimeData>
#include <QPushButton>
#include <QUrl>

#include "base/file.hpp"
#include "gui/files/file_dialog.hpp"
#include "gui/files/models/native_path.hpp"
#include "gui/files/models/recent_files.hpp"
#include "gui/fits/models/data_import.hpp"
#include "gui/models/workspace.hpp"
#include "gui/shell/workbench.hpp"
#include "model/limits.hpp"

namespace rootsweep::gui {
namespace {

QString displayName(const QString& path) {
    return path.isEmpty() ? QObject::tr("Untitled") : QFileInfo(path).fileName();
}

/// Whether a file of equations would lose nothing that the user made. The view and the device are not
/// counted.
bool isOnlyText(const Project& project) {
    Setup plain{.text = project.setup.text, .options = {.device = project.setup.options.device}};
    // A text with rates opens on its flow by itself.
    if (project.setup.options.iteration.method == Method::flow) plain.options.iteration.method = Method::flow;
    const DataFiles& files = project.setup.files;
    plain.files = {.folder = files.folder, .allowed = files.allowed, .keeps_data = files.keeps_data};
    return project.setup == plain && project.runs.empty() && project.studies == Studies() &&
           project.unknown_members.empty();
}

Project loadForEditing(const QString& path) {
    Project project = load_document(nativePath(path));
    if (project.setup.text.size() > limits::text_bytes || project.setup.text.find('\0') != std::string::npos)
        throw InputError(path.toStdString() + " is neither a project nor equation text of at most 4 MB");
    return project;
}

QString droppedFile(const QDropEvent& event) {
    const QList<QUrl> urls = event.mimeData()->urls();
    return urls.isEmpty() ? QString() : urls.front().toLocalFile();
}

}  // namespace

FileActions::FileActions(Workbench& workbench, Workspace& workspace)
    : QObject(&workbench),
      workbench_(workbench),
      document_(workspace.document),
      autosave_(workspace.document, workspace.compute),
      tables_(workspace.document, workspace.compute),
      saver_(workspace.compute, tr("Saving")) {
    addCommands();
    setFile({});
    connect(&document_, &Document::loaded, this, [this] { setFile({}); });
    connect(&document_, &Document::modified, this, [this] { setModified(true); });
    connect(&autosave_, &Autosave::failed, this, [this](const QString& message) {
        workbench_.notify(tr("Autosave failed, so a crash would lose your changes: %1").arg(message));
    });
    connect(&tables_, &TableWatch::findingsChanged, this, &FileActions::offerTables);
    connect(&tables_, &TableWatch::failed, this, [this](const QString& message) {
        workbench_.notify(
            tr("The data could not be reloaded, so the project keeps its copy: %1").arg(message));
    });
    workbench.addDiscardGuard([this] { return mayDiscard(); });

    // On the application, since the editor would otherwise take a dropped file as the text of its address.
    workbench.setAcceptDrops(true);
    qApp->installEventFilter(this);
}

void FileActions::addCommands() {
    constexpr Workbench::Menu file = Workbench::Menu::file;
    workbench_.addCommand(file, "new", tr("&New"), tr("Start afresh"), QKeySequence::New,
                          [this] { startNew(); });
    workbench_.addCommand(file, "open", tr("&Open…"), tr("Open a project or a file of equations"),
                          QKeySequence::Open, [this] {
                              if (const QString path = askWhatToOpen(&workbench_); !path.isEmpty())
                                  open(path);
                          });
    QMenu* recent = workbench_.menu(file)->addMenu(tr("Open &Recent"));
    recent->setObjectName("recent");
    recent->setToolTipsVisible(true);
    connect(recent, &QMenu::aboutToShow, this, [this, recent] { fillRecentMenu(*recent); });
    workbench_.addCommand(file, "save", tr("&Save"), tr("Save the text, the settings and the kept runs"),
                          QKeySequence::Save, [this] { save(); });
    workbench_.addCommand(file, "saveAs", tr("Save &As…"), tr("Save under another name"),
                          QKeySequence("Ctrl+Shift+S"), [this] { saveAs(); });
    workbench_.addCommand(file, "reloadData", tr("Re&load Data"),
                          tr("Replace the project's copy of the data by what the files hold now"), {},
                          [this] { tables_.outside().isEmpty() ? tables_.reload() : offerTables(); });
    workbench_.menu(file)->addSeparator();
}

void FileActions::offerTables() {
    if (!tables_.outside().isEmpty()) {
        workbench_.offer(
            tr("The text names %1, outside the project's folder. That is not read unless you allow it.")
                .arg(tables_.outside().join(", ")),
            tr("Allow"), [this] { tables_.allowOutside(); });
    } else if (!tables_.changed().isEmpty()) {
        workbench_.offer(
            tr("The file %1 differs from the project's copy of it. The results are those of the copy.")
                .arg(tables_.changed().join(", ")),
            tr("Reload"), [this] { tables_.reload(); });
    } else {
        workbench_.withdrawOffer();
    }
}

void FileActions::fillRecentMenu(QMenu& menu) {
    menu.clear();
    int number = 0;
    for (const QString& path : recentFiles()) {
        QAction* action =
            menu.addAction(QString("&%1 %2").arg(++number).arg(displayName(path).replace("&", "&&")));
        action->setToolTip("<nobr>" + path.toHtmlEscaped() + "</nobr>");
        connect(action, &QAction::triggered, this, [this, path] { open(path); });
    }
    menu.addSeparator();
    menu.addAction(tr("&Clear the List"), forgetAllFiles)->setEnabled(number > 0);
}

void FileActions::startNew() {
    if (workbench_.mayDiscardDocument()) document_.load({});
}

bool FileActions::open(const QString& path) {
    const QString absolute = QFileInfo(path).absoluteFilePath();
    try {
        if (QStringList{"csv", "tsv", "tab", "dat", "xlsx", "gz"}.contains(suffixOf(absolute)))
            return openTable(absolute);
        // Read before the question, so that a bad file costs nothing, and again after it if it has changed.
        const Origin before = Origin::at(absolute);
        Project project = loadForEditing(absolute);
        if (!workbench_.mayDiscardDocument()) return false;
        const Origin origin = Origin::at(absolute);
        if (origin.checksum != before.checksum) project = loadForEditing(absolute);
        if (!project.is_bare_text) recallWindow(origin, project);
        document_.load(project);
        setFile(origin);
    } catch (const InputError& error) {
        if (!QFile::exists(absolute)) forgetFile(absolute);
        reportFailure(&workbench_, tr("The file could not be opened."), QString::fromUtf8(error.what()));
        return false;
    }
    return true;
}

/// New data for the open fit, or else a new project that fits a straight line to them.
bool FileActions::openTable(const QString& path) {
    ImportedTable table(displayName(path).toStdString(), read_file(nativePath(path)));
    if (table.replaceDataOf(document_)) return true;
    if (!workbench_.mayDiscardDocument()) return false;
    Project project{.setup = {.text = table.firstFit()}};
    place_beside(project, nativePath(path), true);
    document_.load(project);
    table.giveTo(document_);
    return true;
}

bool FileActions::save() {
    const bool fitsFile = suffixOf(origin_.path) == "rsproj" ||
                          (suffixOf(origin_.path) == "eqs" && isOnlyText(document_.project()));
    return !fitsFile ? saveAs() : origin_.wasChanged() ? saveOverChanges() : saveTo(origin_.path);
}

bool FileActions::saveOverChanges() {
    QMessageBox box(QMessageBox::Warning, tr("The file has changed"),
                    tr("Another program has changed %1 since it was opened or saved here. Overwriting it "
                       "destroys those changes.")
                        .arg(displayName(origin_.path)),
                    QMessageBox::Save | QMessageBox::Yes | QMessageBox::Cancel, &workbench_);
    box.setTextFormat(Qt::PlainText);
    box.button(QMessageBox::Save)->setText(tr("Save &As…"));
    box.button(QMessageBox::Yes)->setText(tr("&Overwrite"));
    box.setDefaultButton(QMessageBox::Save);
    const int answer = box.exec();
    return answer == QMessageBox::Save ? saveAs() : answer == QMessageBox::Yes && saveTo(origin_.path);
}

bool FileActions::saveAs() {
    const QFileInfo file(origin_.path);
    const QString path =
        askWhereToWrite(&workbench_, tr("Save As"),
                        origin_.path.isEmpty() ? tr("Untitled") : file.path() + "/" + file.completeBaseName(),
                        {{tr("Project"), "rsproj"}, {tr("Equations only"), "eqs"}});
    return !path.isEmpty() && saveTo(path);
}

bool FileActions::saveTo(const QString& path) {
    const bool asText = suffixOf(path) == "eqs";
    std::optional<QString> failure;
    // The window goes on painting while the file is written. Input waits, so that what is saved is what is
    // shown.
    const auto watch =
        connect(&saver_, &JobRunner::failed, [&failure](const QString& message) { failure = message; });
    DataFiles saved;
    Origin written;
    saver_.startAfterCurrent(
        [&, project = document_.snapshot(), valid = document_.validSetup()](JobContext&) {
            if (asText) {
                write_file(nativePath(path), project.setup.text);
            } else {
                saved = save_project(project, nativePath(path), valid);
            }
            written = Origin::at(path);
        });
    while (saver_.isBusy())
        QApplication::processEvents(QEventLoop::ExcludeUserInputEvents | QEventLoop::WaitForMoreEvents);
    disconnect(watch);
    if (failure) {
        reportFailure(&workbench_, tr("Nothing was saved, and the old file is as it was."), *failure);
        return false;
    }
    document_.adoptCopies(saved, nativePath(QFileInfo(path).absolutePath()));
    if (asText && !isOnlyText(document_.project())) {
        if (path == origin_.path) origin_ = written;
        workbench_.notify(
            tr("%1 holds the equations only. Save a project to keep the settings, studies and runs too.")
                .arg(displayName(path)));
        return false;
    }
    setFile(written);
    return true;
}

bool FileActions::mayDiscard() {
    if (!workbench_.isWindowModified()) {
        if (suffixOf(origin_.path) == "rsproj") rememberWindow(origin_, document_.snapshot());
        return true;
    }
    QMessageBox box(QMessageBox::Question, tr("Unsaved changes"),
                    tr("Save the changes to %1?").arg(displayName(origin_.path)),
                    QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel, &workbench_);
    box.setTextFormat(Qt::PlainText);
    box.setDefaultButton(QMessageBox::Save);
    const int answer = box.exec();
    if (answer == QMessageBox::Discard) autosave_.clear();
    return answer == QMessageBox::Discard || (answer == QMessageBox::Save && save());
}

void FileActions::offerRecovery() {
    for (const LostWork& work : findLostWork()) {
        if (recover(work)) return;
    }
}

bool FileActions::recover(const LostWork& work) {
    std::pair<Project, Origin> lost;
    try {
        lost = work.read();
    } catch (const InputError& error) {
        workbench_.notify(tr("Unsaved work could not be recovered: %1").arg(QString::fromUtf8(error.what())));
        return false;
    }
    QMessageBox box(
        QMessageBox::Question, tr("Recover unsaved work"),
        tr("Rootsweep ended while %1 had unsaved changes, last made on %2.")
            .arg(displayName(lost.second.path), QLocale().toString(work.time, QLocale::ShortFormat)),
        QMessageBox::Yes | QMessageBox::Discard | QMessageBox::Cancel, &workbench_);
    box.setTextFormat(Qt::PlainText);
    box.button(QMessageBox::Yes)->setText(tr("&Recover"));
    box.button(QMessageBox::Discard)->setText(tr("&Discard"));
    box.button(QMessageBox::Cancel)->setText(tr("Ask &Later"));
    box.setDefaultButton(QMessageBox::Yes);
    const int answer = box.exec();
    if (answer == QMessageBox::Discard) QFile::remove(work.copy);
    if (answer != QMessageBox::Yes || !workbench_.mayDiscardDocument()) return false;

    document_.load(lost.first);
    setFile(lost.second);
    setModified(true);
    if (autosave_.saveNow(origin_)) QFile::remove(work.copy);
    return true;
}

void FileActions::setFile(const Origin& origin) {
    origin_ = origin;
    const QString& path = origin_.path;
    if (!path.isEmpty()) rememberFile(path);
    workbench_.setWindowFilePath(path);
    workbench_.setWindowTitle(tr("%1[*] – Rootsweep").arg(displayName(path)));
    setModified(false);
}

void FileActions::setModified(bool modified) {
    workbench_.setWindowModified(modified);
    if (modified) {
        autosave_.schedule(origin_);
    } else {
        autosave_.clear();
    }
}

bool FileActions::eventFilter(QObject* watched, QEvent* event) {
    const QEvent::Type type = event->type();
    if (type != QEvent::DragEnter && type != QEvent::DragMove && type != QEvent::Drop) return false;
    auto* drop = static_cast<QDropEvent*>(event);
    auto* widget = qobject_cast<QWidget*>(watched);
    const QString path = droppedFile(*drop);
    if (path.isEmpty() || widget == nullptr || widget->window() != &workbench_) return false;

    drop->setDropAction(Qt::CopyAction);
    drop->accept();
    // Later, so that the program that the file came from does not wait on a question.
    if (type == QEvent::Drop) QTimer::singleShot(0, this, [this, path] { open(path); });
    return true;
}

}  // namespace rootsweep::gui
