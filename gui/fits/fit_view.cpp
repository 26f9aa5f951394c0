#include "gui/fits/fit_view.hpp"

#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QSplitter>

#include "gui/fits/fit_plot.hpp"
#include "gui/models/text.hpp"
#include "gui/models/text_table_model.hpp"
#include "gui/models/wording.hpp"
#include "gui/models/workspace.hpp"
#include "gui/shell/workbench.hpp"
#include "gui/widgets/controls.hpp"
#include "gui/widgets/table.hpp"
#include "minima/minimum.hpp"
#include "model/data.hpp"
#include "report/minima_tables.hpp"
#include "task/fits.hpp"

namespace rootsweep::gui {
namespace {

/// The table shows `rows(false)`, and exports either form.
void fill(Table& table, TextTableModel& model, const std::function<TextRows(bool exact)>& rows) {
    const auto shown = std::make_shared<const TextRows>(rows(false));
    QStringList titles;
    for (const std::string& title : shown->front()) titles << toQt(title);
    model.setTable(titles, static_cast<int>(shown->size()) - 1,
                   [shown](int row, int column) { return toQt((*shown)[row + 1][column]); });
    table.fitColumns();
    table.setSource([rows](const std::vector<int>& chosen) {
        return [rows, chosen](bool exact, const Stop& /*stop*/) {
            const TextRows all = rows(exact);
            TextRows some{all.front()};
            for (const int row : chosen) some.push_back(all[row + 1]);
            return some;
        };
    });
}

}  // namespace

/// Each minimum has its basin's colour beside its number.
class MinimaModel : public TextTableModel {
public:
    using TextTableModel::TextTableModel;

    QVariant data(const QModelIndex& index, int role) const override {
        if (role == Qt::DecorationRole && index.column() == 0 && index.row() < std::ssize(colours))
            return QColor(root_colour(colours[index.row()]));
        return TextTableModel::data(index, role);
    }

    std::vector<int> colours;
};

FitView::FitView(Workbench& workbench, Workspace& workspace)
    : workspace_(workspace),
      minima_(new MinimaModel(this)),
      estimates_(new TextTableModel(this)),
      minimaTable_(new Table(tr("Minima"), minima_)),
      estimatesTable_(new Table(tr("Estimates"), estimates_)),
      line_(makeChoice(tr("Fit line"), tr("Which of the text's fit lines is drawn"))),
      across_(makeChoice(tr("Horizontal column"), tr("The column that runs across the plots"))),
      headline_(makeLabel()),
      words_(makeLabel({}, "muted")),
      plots_(new QWidget),
      curve_(new FitPlot(tr("Data and model"), FitPlot::Shows::curve)),
      residuals_(new FitPlot(tr("Residuals"), FitPlot::Shows::residuals)) {
    setAccessibleName(tr("Fit"));
    headline_->setObjectName("fit-headline");
    words_->setObjectName("fit-words");
    layOut();
    for (FitPlot* plot : {curve_, residuals_}) {
        plot->setCsvSource([this]() -> PlotWidget::CsvWriter {
            if (!found_ || !found_->problem.data() || chosen_ >= std::ssize(found_->summary.minima))
                return {};
            return [found = found_, chosen = chosen_](const std::string& path) {
                write_curve_csv(path, found->problem, found->summary.minima[chosen]);
            };
        });
    }
    connect(&workspace.search, &RootSearch::stateChanged, this, &FitView::followSearch);
    connect(&workspace.selection, &RootSelection::changed, this, &FitView::followSelection);
    connect(minimaTable_->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            &FitView::chooseRow);
    connect(line_, &QComboBox::activated, this, [this] {
        offerColumns();
        present();
    });
    connect(across_, &QComboBox::activated, this, &FitView::present);
    // A fit's curve is what one first wants to see of it.
    connect(&workspace.document, &Document::problemChanged, this,
            [this, &workbench, wasFit = false]() mutable {
                const Objective* objective = workspace_.document.problem()->system().objective.get();
                const bool isFit = objective != nullptr && objective->is_fit();
                if (!std::exchange(wasFit, isFit) && isFit) workbench.reveal(this);
                if (objective == nullptr && isVisible()) workbench.reveal(workbench.partTitled(tr("Basins")));
            });
}

void FitView::layOut() {
    setBackgroundRole(QPalette::Base);
    setAutoFillBackground(true);
    headline_->setStyleSheet("font-weight: bold");
    words_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    minimaTable_->setIconSize({11, 11});
    line_->setMaximumWidth(260);
    auto* bar = new QHBoxLayout;
    bar->addWidget(headline_, 1);
    bar->addWidget(line_);
    bar->addWidget(across_);

    auto* panes = new QVBoxLayout(plots_);
    panes->setContentsMargins({});
    panes->setSpacing(0);
    panes->addWidget(curve_, 5);
    panes->addWidget(residuals_, 2);
    PlotWidget::groupPanes(plots_, tr("Fit"));
    auto* splitter = new QSplitter(Qt::Vertical);
    for (QWidget* part : QWidgetList{plots_, estimatesTable_, minimaTable_}) splitter->addWidget(part);
    splitter->setChildrenCollapsible(false);
    splitter->setSizes({6400, 1900, 1700});

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(10, 6, 10, 6);
    layout->addLayout(bar);
    layout->addWidget(splitter, 1);
    layout->addWidget(words_);
}

void FitView::followSearch() {
    const RootSearch& search = workspace_.search;
    const auto& result = search.result();
    const std::shared_ptr<const SearchResult> found =
        result && result->problem.system().objective ? result : nullptr;
    QString words = found ? conclusionText(found->summary) : QString();
    for (const std::string& note :
         found && found->problem.data() ? found->problem.data()->notes : std::vector<std::string>())
        words += ' ' + sentenceOf(toQt(note));
    if (!search.isCurrent()) words = tr("Searching…");
    words_->setText(search.error().isEmpty() ? words : sentenceOf(search.error()));
    setRole(words_, search.error().isEmpty() ? "muted" : "error");
    if (std::exchange(found_, found) == found) return;

    chosen_ = 0;
    minima_->colours = found ? found->colours : std::vector<int>();
    std::vector<std::string> lines;
    if (!found) {
        minima_->setTable({}, {});
    } else if (const auto many = std::dynamic_pointer_cast<const FitsReport>(found->report)) {
        fill(*minimaTable_, *minima_, [many](bool /*exact*/) { return many->kept; });
        if (many->counts.total() >= many->kept.size())
            words_->setText(
                words +
                tr(" The first %1 are listed; the command line writes all.").arg(many->kept.size() - 1));
    } else {
        fill(*minimaTable_, *minima_, [found](bool exact) {
            const auto style = exact ? ResultTable::Style::exact : ResultTable::Style::reading;
            return minima_table(found->problem, *found->problem.system().objective, found->summary, style)
                .rows(style);
        });
        for (const FitLine& line : found->problem.system().objective->lines)
            lines.push_back(std::to_string(lines.size() + 1) + ": " + line.left_text + " = " +
                            line.right_text);
    }
    setItems(line_, lines);
    line_->setVisible(lines.size() > 1);
    offerColumns();
    followSelection();
    present();
}

void FitView::offerColumns() {
    std::vector<std::string> columns;
    int first = 0;
    if (line_->count() > 0 && !found_->summary.minima.empty()) {
        const Objective& objective = *found_->problem.system().objective;
        const int table = objective.lines[line_->currentIndex()].table;
        if (table != no_table) columns = objective.sources[table].names;
        const std::vector<int> used =
            FitCurve(found_->problem, found_->summary.minima[0], line_->currentIndex()).model_columns();
        first = used.empty() ? static_cast<int>(columns.size()) : used.front();
        const int kept = static_cast<int>(std::ranges::find(columns, across_->currentText().toStdString()) -
                                          columns.begin());
        if (std::ranges::count(used, kept) > 0) first = kept;
        columns.push_back(tr("row number").toStdString());
    }
    setItems(across_, columns);
    across_->setCurrentIndex(first);
    across_->setVisible(columns.size() > 1);
}

void FitView::chooseRow() {
    const std::vector<int> rows = minimaTable_->selectedRows();
    if (rows.size() != 1 || rows[0] >= std::ssize(found_->summary.minima) || rows[0] == chosen_) return;
    chosen_ = rows[0];
    if (chosen_ < std::ssize(found_->colours)) workspace_.selection.set({found_->colours[chosen_]});
    present();
}

void FitView::followSelection() {
    const auto picked = std::ranges::find_if(
        minima_->colours, [this](int colour) { return workspace_.selection.contains(colour); });
    if (picked != minima_->colours.end())
        minimaTable_->selectRow(static_cast<int>(picked - minima_->colours.begin()));
}

void FitView::present() {
    const bool hasMinimum = found_ && chosen_ < std::ssize(found_->summary.minima);
    const bool isFit = hasMinimum && line_->count() > 0;
    const Objective* asked = workspace_.document.problem() != nullptr
                                 ? workspace_.document.problem()->system().objective.get()
                                 : nullptr;
    for (QWidget* part : QWidgetList{plots_, estimatesTable_})
        part->setVisible(isFit || (!found_ && asked != nullptr && asked->is_fit()));
    headline_->setText(found_ ? rootCountText(found_->summary, found_->problem.system()) : QString());
    if (!isFit) {
        estimates_->setTable({}, {});
        for (FitPlot* plot : {curve_, residuals_}) plot->clear();
        return;
    }
    const Minimum& minimum = found_->summary.minima[chosen_];
    const System& system = found_->problem.system();
    if (found_->final) {
        const QString goodness = toQt(goodness_text(*system.objective, minimum));
        headline_->setText(tr("Minimum %1 of %2 found, %3: %4")
                               .arg(chosen_ + 1)
                               .arg(found_->summary.minima.size())
                               .arg(toQt(minimum_status_text(minimum)), goodness));
        estimatesTable_->setNote(goodness);
    }
    fill(*estimatesTable_, *estimates_, [found = found_, chosen = chosen_](bool exact) {
        return estimate_rows(found->problem.system(), found->summary.minima[chosen], exact);
    });
    const int across = across_->currentIndex() + 1 < across_->count() ? across_->currentIndex() : -1;
    const QColor colour(root_colour(chosen_ < std::ssize(found_->colours) ? found_->colours[chosen_] : 0));
    for (FitPlot* plot : {curve_, residuals_})
        plot->present(found_->problem, minimum, line_->currentIndex(), across, colour);
}

void addFitView(Workbench& workbench, Workspace& workspace) {
    auto* view = new FitView(workbench, workspace);
    workbench.addView(view, view->accessibleName());
    workbench.setUseful(view, false);
    const Document& document = workspace.document;
    QObject::connect(&document, &Document::textRead, view, [&workbench, &document, view] {
        workbench.setUseful(
            view, document.problem() != nullptr && document.problem()->system().objective != nullptr);
    });
}

}  // namespace rootsweep::gui
