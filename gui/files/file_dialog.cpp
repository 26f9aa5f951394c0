#include "gui/files/file_dialog.hpp"

#include <QFileDialog>
#include <QMessageBox>
#include <QSettings>

namespace rootsweep::gui {
namespace {

constexpr auto folderKey = "files/folder";

QDir lastFolder() {
    return {QSettings().value(folderKey, QDir::currentPath()).toString()};
}

QString remembered(const QString& path) {
    if (!path.isEmpty()) QSettings().setValue(folderKey, QFileInfo(path).absolutePath());
    return path;
}

bool mayReplace(QWidget* parent, const QString& path) {
    QMessageBox box(QMessageBox::Warning, QObject::tr("Replace the file?"),
                    QObject::tr("%1 exists already. Replace it?").arg(path),
                    QMessageBox::Yes | QMessageBox::No, parent);
    box.setTextFormat(Qt::PlainText);
    return box.exec() == QMessageBox::Yes;
}

}  // namespace

QString suffixOf(const QString& path) {
    return QFileInfo(path).suffix().toLower();
}

QString askWhereToWrite(QWidget* parent, const QString& title, const QString& name,
                        const QList<FileType>& types) {
    QStringList filters;
    QStringList suffixes;
    for (const FileType& type : types) {
        filters.append(QString("%1 (*.%2)").arg(type.description, type.suffix));
        suffixes.append(type.suffix);
    }
    QFileDialog dialog(parent, title, lastFolder().filePath(name + "." + suffixes.front()),
                       filters.join(";;"));
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setDefaultSuffix(suffixes.front());
    QObject::connect(&dialog, &QFileDialog::filterSelected, &dialog, [&](const QString& filter) {
        dialog.setDefaultSuffix(suffixes.value(filters.indexOf(filter)));
    });
    if (dialog.exec() != QDialog::Accepted) return {};

    QString path = dialog.selectedFiles().front();
    // The dialog takes the ".5" of "run 1.5" for a suffix.
    if (!suffixes.contains(suffixOf(path))) {
        path += "." + dialog.defaultSuffix();
        if (QFile::exists(path) && !mayReplace(parent, path)) return {};
    }
    return remembered(path);
}

QString askWhatToOpen(QWidget* parent) {
    return remembered(QFileDialog::getOpenFileName(
        parent, QObject::tr("Open"), lastFolder().path(),
        QObject::tr("Projects and models (*.rsproj *.eqs *.xml *.sbml *.ode *.yaml *.yml);;Data to fit "
                    "(*.csv *.tsv *.tab *.dat *.xlsx *.gz);;All files (*)")));
}

QString askWhichData(QWidget* parent) {
    return remembered(QFileDialog::getOpenFileName(
        parent, QObject::tr("Load Data"), lastFolder().path(),
        QObject::tr("Tables (*.csv *.tsv *.tab *.dat *.txt *.xlsx *.gz);;All files (*)")));
}

void reportFailure(QWidget* parent, const QString& summary, const QString& detail) {
    QMessageBox box(QMessageBox::Warning, QObject::tr("Rootsweep"), summary + "\n\n" + detail,
                    QMessageBox::Ok, parent);
    box.setTextFormat(Qt::PlainText);
    box.exec();
}

}  // namespace rootsweep::gui
