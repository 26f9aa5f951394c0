#pragma once

#include <QTableView>

#include <functional>

#include "base/stop.hpp"
#include "base/text.hpp"

namespace rootsweep::gui {

/// Some rows of a table on their way out of the app.
struct TableExport {
    enum class Target { clipboard, latexClipboard, file };
    /// Gives the titles and then the rows, on any thread. `exact` is for programs, and otherwise for print.
    using Rows = std::function<TextRows(bool exact, const Stop& stop)>;

    Target target = Target::clipboard;
    QString name;
    QString note;  ///< What the figures are of.
    Rows rows;
};

/// Every table in the app: quiet, with rows of one height, and left by the Tab key. Ctrl+A selects all, and
/// Ctrl+C copies the selected rows, or all, under their titles. Its menu copies and exports CSV and LaTeX,
/// and then offers the table's own actions.
class Table : public QTableView {
public:
    Table(const QString& name, QAbstractItemModel* model);

    /// Supplies these rows in place of the text of their cells.
    void setSource(std::function<TableExport::Rows(const std::vector<int>& rows)> source) {
        source_ = std::move(source);
    }
    void setNote(const QString& note) { note_ = note; }

    /// Ascending.
    std::vector<int> selectedRows() const;
    /// The selected rows, or all if none is.
    std::vector<int> chosenRows() const;
    /// Hands the chosen rows to the workbench; for a file, all the rows.
    void send(TableExport::Target target, TableExport::Rows rows = {});

    /// The width that a column's title and first cells need.
    int widthFor(int column) const;
    void fitColumns();
    /// Makes it no taller than its rows, and able to show `least` of them.
    void fitHeight(int least = 2);

protected:
    void keyPressEvent(QKeyEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;

private:
    std::vector<int> allRows() const;
    TableExport::Rows cellTexts(const std::vector<int>& rows) const;

    std::function<TableExport::Rows(const std::vector<int>&)> source_;
    QString note_;
};

}  // namespace rootsweep::gui
