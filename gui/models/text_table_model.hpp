#pragma once

#include <QAbstractTableModel>
#include <QStringList>

#include <QColor>
#include <functional>
#include <memory>

namespace rootsweep {
struct ResultTable;
}

namespace rootsweep::gui {

/// A read-only table of text.
class TextTableModel : public QAbstractTableModel {
    Q_OBJECT

public:
    using QAbstractTableModel::QAbstractTableModel;
    using CellText = std::function<QString(int row, int column)>;

    /// Cells are worked out only when they are shown.
    void setTable(const QStringList& titles, int rowCount, CellText cell);
    /// The same for a table of results. `owner` keeps alive what that refers to.
    void setResults(const ResultTable& table, std::shared_ptr<const void> owner);
    /// A short row ends in empty cells.
    void setTable(const QStringList& titles, const QList<QStringList>& rows);

    /// A colour before the first cell of each row. Call it before the rows are set.
    void setSwatches(QList<QColor> colours) { swatches_ = std::move(colours); }

    int rowCount(const QModelIndex& parent = {}) const override { return parent.isValid() ? 0 : rowCount_; }
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    QStringList titles_;
    int rowCount_ = 0;
    CellText cell_;
    QList<QColor> swatches_;
};

}  // namespace rootsweep::gui
