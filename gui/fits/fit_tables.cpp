#include "gui/fits/fit_tables.hpp"

#include <QAction>
#include <QBoxLayout>
#include <QHeaderView>
#include <QLabel>
#include <QPushButton>
#include <QScopedValueRollback>
#include <numeric>

#include "formats/numbers.hpp"
#include "gui/fits/models/interval_text.hpp"
#include "gui/fits/points_model.hpp"
#include "gui/models/document.hpp"
#include "gui/models/root_search.hpp"
#include "gui/models/text.hpp"
#include "gui/models/text_table_model.hpp"
#include "gui/widgets/controls.hpp"
#include "gui/widgets/table.hpp"
#include "report/colour.hpp"
#include "report/fit_comparison.hpp"
#include "report/minima_tables.hpp"
#include "report/rounding.hpp"
#include "report/view.hpp"
#include "task/fits.hpp"

namespace rootsweep::gui {
namespace {

enum TablePage { minimaPage, dataPage, correlationsPage, comparisonPage };

/// Gives the titles for -1, and otherwise a row: rounded for reading, or with every digit. It runs on any
/// thread.
using RowTexts = std::function<std::vector<std::string>(int row, bool exact)>;

void fillTable(Table& table, TextTableModel& model, std::size_t count, const RowTexts& texts) {
    QStringList titles;
    for (const std::string& title : texts(-1, false)) titles << toQt(title);
    model.setTable(titles, static_cast<int>(count),
                   [texts](int row, int column) { return toQt(texts(row, false)[column]); });
    table.fitColumns();
    table.setSource([texts](const std::vector<int>& chosen) {
        return [texts, chosen](bool exact, const Stop& /*stop*/) {
            TextRows rows{texts(-1, exact)};
            for (const int row : chosen) rows.push_back(texts(row, exact));
            return rows;
        };
    });
}

void fillTable(Table& table, TextTableModel& model, TextRows rounded, TextRows all) {
    const auto both =
        std::make_shared<const std::array<TextRows, 2>>(std::array{std::move(rounded), std::move(all)});
    fillTable(table, model, both->front().size() - 1,
              [both](int row, bool exact) { return (*both)[exact ? 1 : 0][row + 1]; });
}

/// A fit's minimum for reading: its number, its estimates, its loss, its verdict and its share of the starts.
std::vector<std::string> minimumTexts(const SearchResult& found, const FoldedMinimum* row) {
    const System& system = found.problem.system();
    std::vector<std::string> texts{"#", system.objective->is_least_squares ? "rss" : "loss", "status",
                                   "share"};
    if (row == nullptr) {
        std::ranges::move(coordinate_names(system), back_inserter(texts));
        return texts;
    }
    const Minimum& minimum = found.summary.minima[row->position];
    texts = {std::to_string(row->position + 1), rounded_text(minimum.value, 5),
             folded_status_text(minimum, row->orders),
             percentText(share_of(row->hits, found.summary.uniform_starts)).toStdString()};
    for (std::size_t i = 0; i < minimum.x.size(); ++i)
        texts.push_back(with_error(minimum.x[i], minimum.errors.empty() ? NAN : minimum.errors[i]));
    return texts;
}

/// Many fits for reading, from their lines of CSV: each value with its error, then R² and the outcome. A
/// global fit's shared unknowns are left out.
RowTexts groupTexts(const std::shared_ptr<const FitsReport>& fits) {
    const System& system = fits->problem.system();
    std::vector<std::pair<std::size_t, std::size_t>> values;  // The columns of each and of its error.
    const auto addValues = [&](const char* name, const char* errors, std::size_t from, std::size_t end) {
        const std::size_t first = fits->column(name);
        const std::size_t firstError = fits->column(errors);
        for (std::size_t k = from; k < end; ++k) values.emplace_back(first + k, firstError + k);
    };
    addValues("x", "errors", system.unfolded ? 0 : system.objective->shared, system.listed().size());
    addValues("show", "show_errors", 0, ResultTable{0, {shown_column(system, {})}}.titles().size());
    return [fits, values, rSquared = fits->column("r_squared"), outcome = fits->column("outcome"),
            fault = fits->column("error")](int row, bool exact) {
        const std::vector<std::string>& line = fits->kept[row + 1];
        if (exact) return line;
        const auto number = [&line](std::size_t at) {
            return line[at].empty() ? NAN : QString::fromStdString(line[at]).toDouble();
        };
        std::vector<std::string> texts{line.front()};
        for (const auto& [value, error] : values)
            texts.push_back(row < 0 || line[value].empty() ? line[value]
                                                           : with_error(number(value), number(error)));
        texts.push_back(row < 0 ? "R²" : r_squared_text(number(rSquared)));
        texts.push_back(line[outcome] + (row < 0 || line[fault].empty() ? "" : ": " + line[fault]));
        return texts;
    };
}

}  // namespace

/// Each row has the colour of its basin, or of its group.
class SwatchModel : public TextTableModel {
public:
    using TextTableModel::TextTableModel;

    QVariant data(const QModelIndex& index, int role) const override {
        if (role == Qt::DecorationRole && index.column() == 0 && index.row() < std::ssize(colours))
            return QColor(root_colour(colours[index.row()]));
        return TextTableModel::data(index, role);
    }

    std::vector<int> colours;
};

FitTables::FitTables(FitResults& results)
    : results_(results),
      minima_(new SwatchModel(this)),
      points_(new PointsModel(results)),
      correlations_(new TextTableModel(this)),
      keptFits_(new TextTableModel(this)),
      minimaTable_(new Table(tr("Minima"), minima_)),
      pointsTable_(new Table(tr("Data"), points_)),
      correlationsTable_(new Table(tr("Intervals and correlations"), correlations_)),
      keptFitsTable_(new Table(tr("Kept fits"), keptFits_)),
      advice_(makeLabel({}, "muted")) {
    setAccessibleName(tr("Fit's tables"));
    addTab(minimaTable_, tr("Minima"));
    addTab(pointsTable_, tr("Data"));
    addTab(correlationsTable_, tr("Intervals"));
    addTab(makeComparisonPage(), tr("Compare Fits"));
    minimaTable_->setIconSize({11, 11});
    for (Table* table : {minimaTable_, pointsTable_, correlationsTable_, keptFitsTable_}) {
        table->horizontalHeader()->setStretchLastSection(true);
        table->verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 5);
    }
    connect(points_, &PointsModel::modelReset, pointsTable_, [this] {
        for (int column = 0; column < points_->columnCount(); ++column)
            pointsTable_->setColumnWidth(column, pointsTable_->widthFor(column) + 20);
    });
    connect(minimaTable_->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            &FitTables::chooseRows);
    connect(&results, &FitResults::foundChanged, this, [this] {
        const QScopedValueRollback filling(isFilling_, true);
        const Problem* problem = results_.document().problem();
        const Objective* objective = problem != nullptr ? problem->system().objective.get() : nullptr;
        const bool isGrouped = objective != nullptr && objective->grouped() != nullptr;
        setTabText(minimaPage, isGrouped ? tr("Groups") : tr("Minima"));
        setTabVisible(comparisonPage, !isGrouped || objective->shared > 0);
        results_.many() ? listGroups() : listMinima();
    });
    connect(&results, &FitResults::choiceChanged, this, [this] {
        showChoice();
        listCorrelations();
        listKeptFits();
    });
    connect(&results.document(), &Document::runsChanged, this, &FitTables::listKeptFits);
}

QWidget* FitTables::makeComparisonPage() {
    auto* keep = described(new QPushButton(tr("Keep This Fit")), tr("Keep This Fit"),
                           tr("Keep it, to compare the next model with"));
    connect(keep, &QPushButton::clicked, this, [this] {
        if (auto* command = window()->findChild<QAction*>("keep-run")) command->trigger();
    });
    auto* page = new QWidget;
    auto* layout = new QGridLayout(page);
    layout->setContentsMargins(0, 0, 0, 2);
    layout->setVerticalSpacing(2);
    layout->addWidget(keptFitsTable_, 0, 0, 1, 2);
    layout->addWidget(advice_, 1, 0);
    layout->addWidget(keep, 1, 1);
    layout->setColumnStretch(0, 1);
    return page;
}

void FitTables::listMinima() {
    const std::shared_ptr<const SearchResult> found = results_.found();
    positions_.clear();
    minima_->colours.clear();
    if (!found) return minima_->setTable({}, {});
    const std::vector<FoldedMinimum> rows = folded(found->summary.minima);
    for (const FoldedMinimum& row : rows) {
        positions_.push_back(row.position);
        if (row.position < found->colours.size()) minima_->colours.push_back(found->colours[row.position]);
    }
    fillTable(*minimaTable_, *minima_, rows.size(), [found, rows](int row, bool exact) {
        if (!exact) return minimumTexts(*found, row < 0 ? nullptr : &rows[row]);
        constexpr auto style = ResultTable::Style::exact;
        const ResultTable table =
            minima_table(found->problem, *found->problem.system().objective, found->summary, style);
        return row < 0 ? table.titles() : table.split().cells(rows[row].position, style);
    });
}

void FitTables::listGroups() {
    const std::shared_ptr<const FitsReport> fits = results_.many();
    positions_.clear();
    minima_->colours.resize(fits->described.size());
    std::iota(minima_->colours.begin(), minima_->colours.end(), 0);
    fillTable(*minimaTable_, *minima_, fits->kept.size() - 1, groupTexts(fits));
}

void FitTables::listCorrelations() {
    const Minimum* minimum = results_.minimum();
    if (minimum == nullptr || minimum->errors.empty()) return correlations_->setTable({}, {});
    const System& system = results_.found()->problem.system();
    TextRows rounded = estimate_rows(system, *minimum, false);
    for (std::size_t at = 0; at + 1 < rounded.size(); ++at) {
        const std::size_t count = minimum->x.size();
        const double value = at < count ? minimum->x[at] : minimum->shown[at - count];
        const double error = at < count                                  ? minimum->errors[at]
                             : at - count < minimum->shown_errors.size() ? minimum->shown_errors[at - count]
                                                                         : NAN;
        std::vector<std::string>& row = rounded[at + 1];
        row[1] = known_digits(value, error);
        if (!(error > 0)) continue;
        row[2] = known_digits(error, error);
        const Bounds ends =
            at < count ? minimum->intervals.unknowns[at] : minimum->intervals.shown[at - count];
        row[3] = endText(ends.low, value, error).toStdString();
        row[4] = endText(ends.high, value, error).toStdString();
    }
    fillTable(*correlationsTable_, *correlations_, std::move(rounded), estimate_rows(system, *minimum, true));
}

void FitTables::listKeptFits() {
    std::vector<NamedFit> fits;
    for (const KeptRun& run : results_.document().runs()) {
        if (!run.results.minima.empty() && run.results.minima.front().points > 0)
            fits.push_back({run.name, run.results.minima.front()});
    }
    if (const Minimum* now = results_.many() ? results_.whole() : results_.minimum();
        now != nullptr && now->points > 0) {
        const auto kept = std::ranges::find_if(fits, [now](const NamedFit& fit) {
            return fit.best.x == now->x && fit.best.goodness.sample == now->goodness.sample;
        });
        // The last one says which data count.
        if (kept != fits.end()) std::rotate(kept, kept + 1, fits.end());
        if (kept == fits.end()) fits.push_back({tr("This fit").toStdString(), *now});
    }
    const std::vector<ComparedFit> compared = compare_fits(fits);
    const ResultTable table = comparison_table(compared);
    fillTable(*keptFitsTable_, *keptFits_, table.rows(), table.rows(ResultTable::Style::exact));
    advice_->setText(fits.size() < 2
                         ? tr("Keep this fit, and change the model: the two are then compared.")
                         : tr("A small p favours the larger model, if the simpler is a special case of it."));
}

void FitTables::showChoice() {
    const QScopedValueRollback filling(isFilling_, true);
    QItemSelection rows;
    const auto add = [&](int row) {
        rows.select(minima_->index(row, 0), minima_->index(row, minima_->columnCount() - 1));
    };
    if (results_.many() && !results_.settings().groups.empty()) {
        for (const int group : results_.groups()) add(group);
    } else if (results_.minimum() != nullptr && positions_.size() > 1) {
        const int first = results_.minimum()->permutation_of;
        const auto position = static_cast<std::size_t>(first < 0 ? results_.chosen() : first);
        add(static_cast<int>(std::ranges::find(positions_, position) - positions_.begin()));
    }
    // Rows that the user selected stay so, for copying.
    if (!minimaTable_->hasFocus())
        minimaTable_->selectionModel()->select(rows, QItemSelectionModel::ClearAndSelect);
}

void FitTables::chooseRows() {
    if (isFilling_) return;
    const std::vector<int> rows = minimaTable_->selectedRows();
    if (const auto fits = results_.many()) {
        results_.change([&](FitSettings& settings) {
            settings.groups.clear();
            for (const int row : rows) {
                if (row < std::ssize(fits->described)) settings.groups.push_back(fits->kept[row + 1].front());
            }
        });
    } else if (rows.size() == 1) {
        results_.choose(static_cast<int>(positions_[rows.front()]));
    }
}

}  // namespace rootsweep::gui
