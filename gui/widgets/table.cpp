#include "gui/widgets/table.hpp"

#include <QHeaderView>
#include <QKeyEvent>
#include <QMenu>

#include <QStyledItemDelegate>
#include <numeric>

#include "gui/shell/workbench.hpp"

namespace rootsweep::gui {
namespace {

/// Qt tints a selected row's icon, but a root's colour must stay true.
class SwatchDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

protected:
    void initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const override {
        QStyledItemDelegate::initStyleOption(option, index);
        option->icon.addPixmap(option->icon.pixmap(option->decorationSize), QIcon::Selected);
    }
};

}  // namespace

Table::Table(const QString& name, QAbstractItemModel* model) {
    setAccessibleName(name);
    setModel(model);
    setItemDelegateForColumn(0, new SwatchDelegate(this));
    setFrameShape(QFrame::NoFrame);
    setShowGrid(false);
    setWordWrap(false);
    setTabKeyNavigation(false);
    setSelectionBehavior(SelectRows);
    setHorizontalScrollMode(ScrollPerPixel);
    verticalHeader()->hide();
    verticalHeader()->setSectionResizeMode(QHeaderView::Fixed);
    verticalHeader()->setMinimumSectionSize(fontMetrics().height());
    verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 7);
    horizontalHeader()->setHighlightSections(false);
    horizontalHeader()->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    horizontalHeader()->setResizeContentsPrecision(20);
    horizontalHeader()->setMinimumSectionSize(24);
}

std::vector<int> Table::selectedRows() const {
    std::vector<int> rows;
    for (const QItemSelectionRange& range : selectionModel()->selection()) {
        for (int row = range.top(), last = range.bottom(); row <= last; ++row) rows.push_back(row);
    }
    if (!std::ranges::is_sorted(rows)) std::ranges::sort(rows);
    rows.erase(std::unique(rows.begin(), rows.end()), rows.end());
    return rows;
}

std::vector<int> Table::allRows() const {
    std::vector<int> rows(model()->rowCount());
    std::iota(rows.begin(), rows.end(), 0);
    return rows;
}

std::vector<int> Table::chosenRows() const {
    return selectionModel()->hasSelection() ? selectedRows() : allRows();
}

TableExport::Rows Table::cellTexts(const std::vector<int>& rows) const {
    TextRows texts(rows.size() + 1);
    for (int column = 0; column < model()->columnCount(); ++column) {
        texts[0].push_back(model()->headerData(column, Qt::Horizontal).toString().toStdString());
        for (std::size_t line = 0; line < rows.size(); ++line)
            texts[line + 1].push_back(model()->index(rows[line], column).data().toString().toStdString());
    }
    return [texts = std::move(texts)](bool /*exact*/, const Stop& /*stop*/) { return texts; };
}

void Table::send(TableExport::Target target, TableExport::Rows rows) {
    Workbench* workbench = Workbench::of(this);
    if (workbench == nullptr || model()->rowCount() == 0) return;
    const std::vector<int> chosen = target == TableExport::Target::file ? allRows() : chosenRows();
    if (!rows) rows = source_ ? source_(chosen) : cellTexts(chosen);
    workbench->exportTable({target, accessibleName(), note_, std::move(rows)});
}

int Table::widthFor(int column) const {
    // Qt's own fit leaves room for a sort arrow in every title, which would push the last columns out of
    // view.
    const QString title = model()->headerData(column, Qt::Horizontal).toString();
    return std::max(sizeHintForColumn(column) + 4, fontMetrics().horizontalAdvance(title) + 14);
}

void Table::fitColumns() {
    for (int column = 0; column < model()->columnCount(); ++column) setColumnWidth(column, widthFor(column));
}

void Table::fitHeight(int least) {
    const int header = horizontalHeader()->sizeHint().height();
    const int row = verticalHeader()->defaultSectionSize();
    const int rows = model()->rowCount();
    setMinimumHeight(header + row * std::min(rows, least) + 2);
    setMaximumHeight(header + row * std::min(rows, 1000) + 2);
}

void Table::keyPressEvent(QKeyEvent* event) {
    if (event->matches(QKeySequence::Copy)) return send(TableExport::Target::clipboard);
    if (event->matches(QKeySequence::SelectAll)) return selectAll();
    QTableView::keyPressEvent(event);
}

void Table::contextMenuEvent(QContextMenuEvent* event) {
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    menu->addAction(tr("Select &All"), this, &Table::selectAll);
    menu->addAction(tr("&Copy for a Spreadsheet"), this, [this] { send(TableExport::Target::clipboard); });
    menu->addAction(tr("Copy as &LaTeX"), this, [this] { send(TableExport::Target::latexClipboard); });
    menu->addAction(tr("&Export as CSV or LaTeX…"), this, [this] { send(TableExport::Target::file); });
    menu->addSeparator();
    menu->addActions(actions());
    menu->popup(event->globalPos());
}

}  // namespace rootsweep::gui
