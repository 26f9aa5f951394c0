#include "gui/fits/points_model.hpp"

#include "formats/numbers.hpp"
#include "gui/models/text.hpp"
#include "gui/shell/theme.hpp"

namespace rootsweep::gui {

PointsModel::PointsModel(FitResults& results) : QAbstractTableModel(&results), results_(results) {
    connect(&results, &FitResults::pictureChanged, this, &PointsModel::refresh);
}

void PointsModel::refresh() {
    const std::shared_ptr<const FitPicture>& picture = results_.picture();
    table_ = picture && !picture->sets.empty() ? picture->sets.front().table : no_table;
    const std::shared_ptr<const TablePoints> points = table_ == no_table ? nullptr : picture->tables[table_];
    QStringList titles;
    if (points) {
        const DataSource& source = picture->problem.system().objective->sources[table_];
        titles << tr("Point");
        for (const std::string& title : source.titles) titles << toQt(title);
        if (!source.by.empty()) titles << toQt(source.by);
    }
    // A reset would scroll away from the box that was just clicked.
    const bool keepsRows = points && titles == titles_ && std::ssize(points->numbers) == rowCount();
    if (!keepsRows) beginResetModel();
    points_ = points;
    titles_ = titles;
    if (!keepsRows) return endResetModel();
    if (rowCount() > 0) emit dataChanged(index(0, 0), index(rowCount() - 1, columnCount() - 1));
}

int PointsModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() || !points_ ? 0 : static_cast<int>(points_->numbers.size());
}

int PointsModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(titles_.size());
}

QVariant PointsModel::headerData(int section, Qt::Orientation orientation, int role) const {
    return orientation == Qt::Horizontal && role == Qt::DisplayRole ? titles_.value(section) : QVariant();
}

QVariant PointsModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) return {};
    const std::uint64_t number = points_->numbers[index.row()];
    const bool isOut = results_.omitted(table_).contains(number);
    const int column = index.column() - 1;
    if (role == Qt::CheckStateRole && column < 0) return isOut ? Qt::Unchecked : Qt::Checked;
    if (role == Qt::ForegroundRole && isOut) return withAlpha(Theme::current().muted, 170);
    if (role != Qt::DisplayRole) return {};
    if (column < 0) return QString::number(number);
    return toQt(column < std::ssize(points_->columns) ? exact_text(points_->columns[column][index.row()])
                                                      : points_->keys[points_->groups[index.row()]]);
}

bool PointsModel::setData(const QModelIndex& index, const QVariant& /*value*/, int role) {
    if (role == Qt::CheckStateRole) results_.toggle({{table_, points_->numbers[index.row()]}});
    return role == Qt::CheckStateRole;
}

Qt::ItemFlags PointsModel::flags(const QModelIndex& index) const {
    return QAbstractTableModel::flags(index) |
           (index.column() == 0 ? Qt::ItemIsUserCheckable : Qt::NoItemFlags);
}

}  // namespace rootsweep::gui
