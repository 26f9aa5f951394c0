#pragma once

#include <QAbstractTableModel>

#include <functional>
#include <memory>
#include <vector>

#include "gui/models/job_runner.hpp"
#include "gui/models/root_filter.hpp"
#include "gui/models/root_search.hpp"

namespace rootsweep {
struct ResultTable;
}

namespace rootsweep::gui {

class RootSelection;

/// The root table. Cells are formatted as they are shown, and rows are sorted on a worker thread.
/// The first column holds each root's colour and its number in the order of the coordinates. With groups,
/// the last names each at its first row.
class RootModel : public QAbstractTableModel {
    Q_OBJECT

public:
    explicit RootModel(Compute& compute);

    /// The rows change a moment later. Null empties the table.
    void setResult(std::shared_ptr<const SearchResult> found);
    /// `setup` is what the findings' problem was read from.
    void setFilter(const RootFilter& filter, const Setup& setup);
    /// Why the filter's condition is left aside; empty when it is not.
    const QString& filterFault() const { return table_.filterFault; }
    int groupCount() const { return static_cast<int>(table_.groups.size()); }
    /// What a column is for, where room is short.
    enum class Need { name, verdict, value, extra };
    Need needOf(int column) const;

    /// Those that the rows show.
    const std::shared_ptr<const SearchResult>& result() const { return table_.found; }
    const Root& root(int row) const { return table_.found->summary.roots[table_.order[row]]; }
    int colour(int row) const { return table_.found->colours[root(row).id]; }

    std::vector<int> coloursOf(const std::vector<int>& rows) const;
    /// The first and last row of each run of selected roots, up to `most` runs.
    std::vector<std::pair<int, int>> rowsOf(const RootSelection& selection, std::size_t most) const;

    /// What gives the titles and these rows, on any thread. With `digits` above 0 the coordinates are refined
    /// to that many.
    std::function<TextRows(bool exact, const Stop&)> textOf(const std::vector<int>& rows, int digits) const;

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
        std::shared_ptr<const ResultTable> cells;  // With a row for each of the roots that were found.
        std::vector<int> order;
        std::vector<RootGroup> groups;
        QString groupTitle;
        QString filterFault;
    };

    void arrange();
    void show(Table table);
    bool isGroupColumn(int column) const { return !table_.groups.empty() && column == columnCount() - 1; }

    Table table_;
    std::shared_ptr<const SearchResult> wanted_;
    RootFilter filter_;
    Setup setup_;
    int sortColumn_ = 0;
    Qt::SortOrder sortOrder_ = Qt::AscendingOrder;
    JobRunner sorter_;
};

}  // namespace rootsweep::gui
