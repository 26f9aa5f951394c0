#include "gui/fits/data_loading.hpp"

#include <QFileInfo>

#include "base/file.hpp"
#include "gui/files/file_dialog.hpp"
#include "gui/files/models/native_path.hpp"
#include "gui/fits/columns_dialog.hpp"
#include "gui/models/document.hpp"
#include "gui/models/text.hpp"
#include "report/table_source.hpp"

namespace rootsweep::gui {
namespace {

/// Absent unless the text, as it stands, has a model that can move to other columns.
std::optional<ColumnRoles> presentRoles(const Document& document) {
    const bool isValid = document.problem() != nullptr && !document.diagnostic() && !document.isReading();
    if (!isValid || !targetIn(document.problem()->system())) return std::nullopt;
    return rolesIn(document.problem()->system());
}

void applyColumns(const ColumnsDialog& dialog, Document& document, const std::string& path) {
    const ColumnRoles roles = dialog.roles();
    if (dialog.model() == nullptr)
        return document.replaceText(withColumns(document.text(), document.problem()->system(), roles, path));
    const DataSource source = sourceFor(roles, path);
    const TablePoints points = read_points(source, document.setup().files, SIZE_MAX);
    document.replaceText(dataLineOf(source) + '\n' +
                         dialog.model()->textFor(targetFor(source, roles), points));
}

void reportingFailure(QWidget* parent, const std::function<void()>& work) {
    try {
        work();
    } catch (const std::exception& error) {
        reportFailure(parent, QObject::tr("The table could not be read."), sentenceOf(toQt(error.what())));
    }
}

}  // namespace

void loadData(QWidget* parent, Document& document) {
    const QString path = askWhichData(parent);
    if (path.isEmpty()) return;
    reportingFailure(parent, [&] {
        const QString name = QFileInfo(path).fileName();
        ImportedTable table(name.toStdString(), read_file(nativePath(path)));
        ColumnsDialog dialog(parent, name, {bytes_of(table.text()), table.name()}, presentRoles(document));
        if (dialog.exec() != QDialog::Accepted) return;
        table.giveTo(document);
        applyColumns(dialog, document, table.name());
    });
}

void chooseColumns(QWidget* parent, Document& document) {
    reportingFailure(parent, [&] {
        const std::optional<ColumnRoles> roles = presentRoles(document);
        if (!roles) throw InputError("mend the text first, so that its 'data' line can be read");
        const DataSource line = document.problem()->system().objective->sources.front();
        const DataFiles files = document.setup().files;
        TableSource source = TableSource::find(line, files);
        // A project's copy has only the columns that are in use.
        if (source.copy && files.carried.contains(line.path)) source.whole = files.carried.at(line.path);
        if (source.copy && !source.whole && !source.has_file())
            throw InputError("the project carries only the columns in use. Load " + line.path +
                             " again for the others");
        source.copy = nullptr;
        ColumnsDialog dialog(parent, toQt(line.path),
                             {source.open(), source.name(), {.decimal = files.decimal}}, roles);
        if (dialog.exec() == QDialog::Accepted) applyColumns(dialog, document, line.path);
    });
}

}  // namespace rootsweep::gui
