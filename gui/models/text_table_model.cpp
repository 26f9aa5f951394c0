#include "gui/models/text_table_model.hpp"

#include "gui/models/text.hpp"
#include "report/table.hpp"

namespace rootsweep::gui {

void TextTableModel::setTable(const QStringList& titles, int rowCount, CellText cell) {
    if (titles == titles_ && rowCount == rowCount_) {
        cell_ = std::move(cell);
        if (rowCount > 0) emit dataChanged(index(0, 0), index(rowCount - 1, columnCount() - 1));
        return;
    }
    beginResetModel();
    titles_ = titles;
    rowCount_ = rowCount;
    cell_ = std::move(cell);
    endResetModel();
}

void TextTableModel::setTable(const QStringList& titles, const QList<QStringList>& rows) {
    setTable(titles, static_cast<int>(rows.size()),
             [rows](int row, int column) { return rows[row].value(column); });
}

void TextTableModel::setResults(const ResultTable& table, std::shared_ptr<const void> owner) {
    QStringList titles;
    for (const std::string& title : table.titles()) titles << toQt(title);
    setTable(titles, static_cast<int>(table.size),
             [flat = table.split(), kept = std::move(owner)](int row, int column) {
                 return toQt(flat.text(flat.columns[column], row));
             });
}

int TextTableModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(titles_.size());
}

QVariant TextTableModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) return {};
    if (role == Qt::DisplayRole) return cell_(index.row(), index.column());
    if (role == Qt::DecorationRole && index.column() == 0 && index.row() < swatches_.size())
        return swatches_[index.row()];
    if (role == Qt::ToolTipRole) return plainTip(cell_(index.row(), index.column()));
    return {};
}

QVariant TextTableModel::headerData(int section, Qt::Orientation orientation, int role) const {
    return orientation == Qt::Horizontal && role == Qt::DisplayRole ? titles_.value(section) : QVariant();
}

}  // namespace rootsweep::gui
