#pragma once

#include <QAbstractTableModel>

#include <functional>
#include <memory>
#include <vector>

#include "gui/models/job_runner.hpp"
#include "gui/models/root_search.hpp"

namespace rootsweep {
class RootColumns;
}

namespace rootsweep::gui {

class RootSelection;

/// The root table. Cells are formatted as they are shown, and rows are sorted on a worker thread.
/// The first column holds each root's colour and its number in the order of the coordinates.
class RootModel : public QAbstractTableModel {
    Q_OBJECT

public:
    explicit RootModel(Compute& compute);

    /// The rows change a moment later. Null empties the table.
    void setResult(std::shared_ptr<const SearchResult> found);
    /// Those that the rows show.
    const std::shared_ptr<const SearchResult>& result() const { return table_.found; }
    const Root& root(int row) const { return table_.found->summary.roots[table_.order[row]]; }
    int colour(int row) const { return table_.found->colours[root(row).id]; }

    std::vector<int> coloursOf(const std::vector<int>& rows) const;
    /// The first and last row of each run of selected roots, up to `most` runs.
    std::vector<std::pair<int, int>> rowsOf(const RootSelection& selection, std::size_t most) const;

    /// Works out the rows as tab-separated text with a header, and hands it to `done`.
    /// With `digits` above 0 the coordinates are refined to that many.
    void spreadsheetText(const std::vector<int>& rows, int digits,
                         const std::function<void(const QString&)>& done);

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    void sort(int column, Qt::SortOrder order) override;

signals:
    /// The rows hold other roots, or the same ones in another order.
    void arranged();
    void failed(const QString& message);

private:
    struct Table {
        std::shared_ptr<const SearchResult> found;
        std::shared_ptr<const RootColumns> columns;
        std::vector<int> order;
    };

    void arrange();
    void show(Table table);

    Table table_;
    std::shared_ptr<const SearchResult> wanted_;
    int sortColumn_ = 0;
    Qt::SortOrder sortOrder_ = Qt::AscendingOrder;
    JobRunner sorter_;
    JobRunner copier_;
};

}  // namespace rootsweep::gui
