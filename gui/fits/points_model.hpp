#pragma once

#include <QAbstractTableModel>

#include "gui/fits/models/fit_results.hpp"

namespace rootsweep::gui {

/// The points of the table that is drawn first, each with a box that says whether it is fitted.
class PointsModel : public QAbstractTableModel {
    Q_OBJECT

public:
    explicit PointsModel(FitResults& results);

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    bool setData(const QModelIndex& index, const QVariant& value, int role) override;
    Qt::ItemFlags flags(const QModelIndex& index) const override;

private:
    void refresh();

    FitResults& results_;
    int table_ = no_table;
    std::shared_ptr<const TablePoints> points_;
    QStringList titles_;
};

}  // namespace rootsweep::gui
