#include "gui/models/root_model.hpp"

#include <QColor>

#include <algorithm>

#include "base/errors.hpp"
#include "formats/csv.hpp"
#include "gui/models/text.hpp"
#include "gui/models/workspace.hpp"
#include "report/colour.hpp"
#include "report/root_columns.hpp"

namespace rootsweep::gui {
namespace {

/// Numbers sort by their value or their real part, with the undefined ones last, and words by their letters.
void sortBy(std::vector<int>& order, const ResultTable& table, const ResultTable::Column& column,
            const Stop& stop) {
    std::vector<std::pair<double, std::string>> keys(table.size);
    for (const int row : order) {
        if (stop.requested()) throw Cancelled();
        const Cell cell = column.read(row);
        if (const auto* words = std::get_if<std::string>(&cell)) keys[row].second = *words;
        if (const auto* pair = std::get_if<std::complex<double>>(&cell)) keys[row].first = pair->real();
        if (const auto* number = std::get_if<double>(&cell)) keys[row].first = *number;
        if (std::isnan(keys[row].first)) keys[row].first = HUGE_VAL;
    }
    std::ranges::stable_sort(order, [&](int one, int other) { return keys[one] < keys[other]; });
}

ResultTable tableOf(const SearchResult& found, ResultTable::Style style, int digits = 0) {
    const Summary& summary = found.summary;
    // With many unknowns, fewer digits let more of them be seen. A copy and the chosen root have all.
    constexpr int mostWithAllDigits = 4;
    const Format brief = significant(6);
    const auto readAlike = [&](const Root& one, const Root& next) {
        return std::ranges::equal(one.x, next.x, {}, brief, brief);
    };
    const bool isBrief = style == ResultTable::Style::reading && digits == 0 &&
                         found.problem.unknown_count() > mostWithAllDigits &&
                         std::ranges::adjacent_find(summary.roots, readAlike) == summary.roots.end();
    return root_table(found.problem, summary.roots, style,
                      {summary.uniform_starts, digits, isBrief ? brief : telling_apart(summary.roots)});
}

bool isStatus(const ResultTable::Column& column) {
    return column.name == "status/words";
}

QString explanationOf(const ResultTable::Column& column) {
    if (isStatus(column)) return RootModel::tr("What is known about the root. Select it to read more");
    if (column.name == "residual") return RootModel::tr("The largest |f| at the root");
    if (column.name == "condition")
        return RootModel::tr("The condition number of the Jacobian: how sensitive the root is");
    if (column.name == "share")
        return RootModel::tr("The share of starts spread over the whole box that reach this root");
    return {};
}

}  // namespace

RootModel::RootModel(Compute& compute) : sorter_(compute, {}) {
    connect(&sorter_, &JobRunner::failed, this, &RootModel::failed);
}

void RootModel::setResult(std::shared_ptr<const SearchResult> found) {
    wanted_ = std::move(found);
    arrange();
}

void RootModel::setFilter(const RootFilter& filter, const Setup& setup) {
    setup_ = setup;
    if (std::exchange(filter_, filter) != filter) arrange();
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
    sorter_.startAfterCurrent([this, found = wanted_, sorted = sortColumn_ - 1, direction = sortOrder_,
                               filter = filter_,
                               setup = filter_.where.empty() ? Setup() : setup_](JobContext& job) {
        const std::vector<Root>& roots = found->summary.roots;
        Table table{found, std::make_shared<const ResultTable>(tableOf(*found, ResultTable::Style::reading))};
        std::vector<int>& order = table.order;
        try {
            order = passingRoots(setup, found->problem, roots, filter, job.stop());
        } catch (const InputError& error) {
            table.filterFault = toQt(error.what());
            order = passingRoots(setup, found->problem, roots, {filter.stable_only}, job.stop());
        }
        if (sorted >= 0 && sorted < std::ssize(table.cells->columns))
            sortBy(order, *table.cells, table.cells->columns[sorted], job.stop());
        if (direction == Qt::DescendingOrder) std::ranges::reverse(order);
        table.groups = groupRoots(found->problem, roots, filter.group_by, order, job.stop());
        table.groupTitle = toQt(filter.group_by);
        job.post([this, table = std::move(table)] { show(table); });
    });
}

void RootModel::show(Table table) {
    const auto titles = [](const Table& of) {
        return of.cells ? of.cells->titles() : std::vector<std::string>();
    };
    // A reset would lose the scroll position and the current row at each move of a slider.
    const bool sameShape = table.order.size() == table_.order.size() && titles(table) == titles(table_) &&
                           table.groups.empty() == table_.groups.empty() &&
                           table.groupTitle == table_.groupTitle;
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

std::function<TextRows(bool, const Stop&)> RootModel::textOf(const std::vector<int>& rows, int digits) const {
    return [found = table_.found, order = table_.order, rows, digits](bool exact, const Stop& stop) {
        const auto style = exact ? ResultTable::Style::exact : ResultTable::Style::reading;
        const ResultTable table = tableOf(*found, style, digits);
        TextRows text{distinct_titles({table.titles()})};
        for (const int row : rows) {
            if (stop.requested()) throw Cancelled();
            text.push_back(table.cells(order[row], style));
        }
        return text;
    };
}

RootModel::Need RootModel::needOf(int column) const {
    if (column == 0 || isGroupColumn(column)) return Need::name;
    const ResultTable::Column& described = table_.cells->columns[column - 1];
    if (is_value(described)) return Need::value;
    return isStatus(described) || described.name == "stability/words" ? Need::verdict : Need::extra;
}

int RootModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(table_.order.size());
}

int RootModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() || !table_.cells
               ? 0
               : static_cast<int>(table_.cells->columns.size()) + (table_.groups.empty() ? 1 : 2);
}

QVariant RootModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) return {};
    if (!table_.groups.empty() && (role == Qt::BackgroundRole || isGroupColumn(index.column()))) {
        const auto group = std::ranges::upper_bound(table_.groups, index.row(), {}, &RootGroup::firstRow) - 1;
        if (role == Qt::BackgroundRole)
            return (group - table_.groups.begin()) % 2 == 1 ? QColor(128, 128, 128, 36) : QVariant();
        if (role != Qt::DisplayRole || index.row() != group->firstRow) return {};
        return QString("%1 (%2)").arg(std::isinf(group->value) ? tr("undefined") : numberText(group->value),
                                      toQt(counted(group->size, "root")));
    }
    if (index.column() == 0) {
        if (role == Qt::DecorationRole) return QColor(root_colour(colour(index.row())));
        return role == Qt::DisplayRole ? QString::number(table_.order[index.row()] + 1) : QVariant();
    }
    const ResultTable::Column& column = table_.cells->columns[index.column() - 1];
    if (role == Qt::DisplayRole) return toQt(table_.cells->text(column, table_.order[index.row()]));
    if (role == Qt::ToolTipRole && isStatus(column)) return plainTip(toQt(explain_status(root(index.row()))));
    return {};
}

QVariant RootModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || section < 0 || section >= columnCount()) return {};
    if (isGroupColumn(section))
        return role == Qt::DisplayRole ? tr("by %1").arg(table_.groupTitle) : QVariant();
    if (section == 0) return role == Qt::DisplayRole ? "#" : QVariant();
    const ResultTable::Column& column = table_.cells->columns[section - 1];
    if (role == Qt::DisplayRole) return toQt(column.title);
    return role == Qt::ToolTipRole ? explanationOf(column) : QVariant();
}

}  // namespace rootsweep::gui
