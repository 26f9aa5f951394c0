#include "gui/models/root_model.hpp"

#include <QColor>

#include <algorithm>
#include <numeric>

#include "base/errors.hpp"
#include "gui/models/text.hpp"
#include "gui/models/workspace.hpp"
#include "io/colour.hpp"
#include "io/root_columns.hpp"

namespace rootsweep::gui {
namespace {

template <class Key>
void sortBy(std::vector<int>& order, const std::vector<Root>& roots, const Stop& stop, Key keyOf) {
    std::vector<decltype(keyOf(roots.front()))> keys;
    keys.reserve(roots.size());
    for (const Root& root : roots) {
        if (stop.requested()) throw Cancelled();
        keys.push_back(keyOf(root));
    }
    std::ranges::stable_sort(order, [&](int one, int other) { return keys[one] < keys[other]; });
}

QString explanationOf(RootColumns::Kind kind) {
    switch (kind) {
        case RootColumns::Kind::status:
            return RootModel::tr("What is known about the root. Select it to read more");
        case RootColumns::Kind::residual:
            return RootModel::tr("The largest |f| at the root");
        case RootColumns::Kind::condition:
            return RootModel::tr("The condition number of the Jacobian: how sensitive the root is");
        case RootColumns::Kind::share:
            return RootModel::tr("The share of starts spread over the whole box that reach this root");
        default:
            return {};
    }
}

}  // namespace

RootModel::RootModel(Compute& compute) : sorter_(compute, {}), copier_(compute, tr("Copying")) {
    connect(&sorter_, &JobRunner::failed, this, &RootModel::failed);
    connect(&copier_, &JobRunner::failed, this, &RootModel::failed);
}

void RootModel::setResult(std::shared_ptr<const SearchResult> found) {
    wanted_ = std::move(found);
    arrange();
}

void RootModel::sort(int column, Qt::SortOrder order) {
    sortColumn_ = column;
    sortOrder_ = order;
    sorter_.cancel();
    arrange();
}

void RootModel::arrange() {
    if (!wanted_) {
        sorter_.cancel();
        return show({});
    }
    sorter_.startAfterCurrent(
        [this, found = wanted_, sorted = sortColumn_ - 1, direction = sortOrder_](JobContext& job) {
            const std::vector<Root>& roots = found->summary.roots;
            auto columns = std::make_shared<RootColumns>(found->problem, found->summary.uniform_starts,
                                                         RootColumns::Style::reading);
            columns->tell_apart(roots);
            std::vector<int> order(roots.size());
            std::iota(order.begin(), order.end(), 0);
            if (sorted >= 0 && sorted < std::ssize(columns->columns())) {
                const RootColumns::Column& column = columns->columns()[sorted];
                if (column.sort_key) {
                    sortBy(order, roots, job.stop(), [&](const Root& root) {
                        const double key = column.sort_key(root);
                        return std::isnan(key) ? HUGE_VAL : key;
                    });
                } else {
                    sortBy(order, roots, job.stop(), column.text);
                }
            }
            if (direction == Qt::DescendingOrder) std::ranges::reverse(order);
            job.post([this, table = Table{found, columns, std::move(order)}] { show(table); });
        });
}

void RootModel::show(Table table) {
    const auto titles = [](const Table& of) {
        return of.columns ? of.columns->titles() : std::vector<std::string>();
    };
    // A reset would lose the scroll position and the current row at each move of a slider.
    const bool sameShape = table.order.size() == table_.order.size() && titles(table) == titles(table_);
    if (!sameShape) beginResetModel();
    table_ = std::move(table);
    if (!sameShape) {
        endResetModel();
    } else if (rowCount() > 0) {
        emit dataChanged(index(0, 0), index(rowCount() - 1, columnCount() - 1));
    }
    emit arranged();
}

std::vector<int> RootModel::coloursOf(const std::vector<int>& rows) const {
    std::vector<int> colours(rows.size());
    std::ranges::transform(rows, colours.begin(), [this](int row) { return colour(row); });
    return colours;
}

std::vector<std::pair<int, int>> RootModel::rowsOf(const RootSelection& selection, std::size_t most) const {
    std::vector<std::pair<int, int>> runs;
    if (selection.isEmpty()) return runs;
    for (int row = 0; row < std::ssize(table_.order); ++row) {
        if (!selection.contains(colour(row))) continue;
        if (!runs.empty() && runs.back().second == row - 1) {
            runs.back().second = row;
        } else if (runs.size() < most) {
            runs.emplace_back(row, row);
        }
    }
    return runs;
}

void RootModel::spreadsheetText(const std::vector<int>& rows, int digits,
                                const std::function<void(const QString&)>& done) {
    if (!table_.found) return;
    copier_.start([found = table_.found, order = table_.order, rows, digits, done](JobContext& job) {
        const RootColumns columns(found->problem, found->summary.uniform_starts, RootColumns::Style::exact,
                                  digits);
        std::string text = columns.tab_separated({});
        const std::size_t header = text.size();
        for (const int row : rows) {
            if (job.stop().due()) return;
            text.append(columns.tab_separated({&found->summary.roots[order[row]], 1}), header);
        }
        job.post([done, text = toQt(text)] { done(text); });
    });
}

int RootModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(table_.order.size());
}

int RootModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() || !table_.columns ? 0 : 1 + static_cast<int>(table_.columns->columns().size());
}

QVariant RootModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) return {};
    if (index.column() == 0) {
        if (role == Qt::DecorationRole) return QColor(root_colour(colour(index.row())));
        return role == Qt::DisplayRole ? QString::number(table_.order[index.row()] + 1) : QVariant();
    }
    const RootColumns::Column& column = table_.columns->columns()[index.column() - 1];
    if (role == Qt::DisplayRole) return toQt(column.text(root(index.row())));
    if (role == Qt::ToolTipRole && column.kind == RootColumns::Kind::status)
        return plainTip(toQt(explain_status(root(index.row()))));
    return {};
}

QVariant RootModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || section < 0 || section >= columnCount()) return {};
    if (section == 0) return role == Qt::DisplayRole ? "#" : QVariant();
    const RootColumns::Column& column = table_.columns->columns()[section - 1];
    if (role == Qt::DisplayRole) return toQt(column.title);
    return role == Qt::ToolTipRole ? explanationOf(column.kind) : QVariant();
}

}  // namespace rootsweep::gui
