#pragma once

#include <QAbstractListModel>
#include <QImage>
#include <QStringList>

#include <map>
#include <vector>

#include "gui/models/job_runner.hpp"
#include "task/project.hpp"

namespace rootsweep::gui {

class Workspace;

/// The document's kept runs: a name that can be edited, a thumbnail, and a summary as the description.
class RunModel : public QAbstractListModel {
    Q_OBJECT

public:
    explicit RunModel(Workspace& workspace);

    /// There are results, and they are of the text and the settings as they stand.
    bool canKeep() const;
    /// The run joins the list once its thumbnail is drawn.
    void keep();
    void restore(int row);
    void remove(std::vector<int> rows);
    bool canUndoRemoval() const { return !removals_.empty(); }
    /// Puts the runs that were removed last back in their places.
    void undoRemoval();
    /// One row for each fact: its name, then its value in each of these runs. Settings and lines of the text
    /// that all of them share are left out.
    QList<QStringList> comparison(const std::vector<int>& rows) const;

    int rowCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    bool setData(const QModelIndex& index, const QVariant& value, int role) override;
    Qt::ItemFlags flags(const QModelIndex& index) const override;

signals:
    void kept(int row);
    void failed(const QString& message);

private:
    void refresh();

    Workspace& workspace_;
    int rows_ = 0;
    std::vector<std::map<int, KeptRun>> removals_;  // Each by its row.
    JobRunner runner_;
};

}  // namespace rootsweep::gui
