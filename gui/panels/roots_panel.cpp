#include "gui/panels/roots_panel.hpp"

#include <QAction>
#include <QBoxLayout>
#include <QEvent>
#include <QHeaderView>
#include <QLabel>
#include <QProgressBar>
#include <QScopedValueRollback>
#include <QScrollArea>
#include <QScrollBar>
#include <QSplitter>
#include <QToolButton>

#include <QWhatsThis>
#include <numeric>

#include "formats/numbers.hpp"
#include "gui/models/text.hpp"
#include "gui/models/wording.hpp"
#include "gui/models/workspace.hpp"
#include "gui/panels/root_filter_bar.hpp"
#include "gui/shell/workbench.hpp"
#include "gui/widgets/controls.hpp"
#include "gui/widgets/table.hpp"
#include "minima/minimum.hpp"
#include "model/objective.hpp"
#include "report/minima_tables.hpp"
#include "report/root_columns.hpp"
#include "task/fits.hpp"

namespace rootsweep::gui {
namespace {

constexpr int manyDigits = 50;
constexpr std::size_t mostListed = 50;
/// Item views are slow with selections in more pieces than this.
constexpr int mostSelectionRanges = 500;

constexpr int leastWidthForBeside = 640;

/// Every column of a root: the values with all their digits and a line each, then the rest.
QString detailOf(const SearchResult& found, const Root& root) {
    const auto everyDigit = [](double value) {
        return std::isnan(value) ? rounded_text(value) : exact_text(value);
    };
    const ResultTable table = root_table(found.problem, {&root, 1}, ResultTable::Style::reading,
                                         {found.summary.uniform_starts, 0, everyDigit});
    QStringList lines;
    QStringList figures;
    for (const ResultTable::Column& column : table.columns)
        (is_value(column) ? lines : figures)
            << toQt(column.title + (is_value(column) ? " = " : ": ") + table.text(column, 0));
    return (lines << figures.join("; ")).join('\n');
}

QToolButton* buttonFor(QAction* action) {
    auto* button = described(new QToolButton, action->iconText());
    button->setDefaultAction(action);
    button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    return button;
}

}  // namespace

RootsPanel::RootsPanel(Workbench& workbench, Workspace& workspace)
    : workspace_(workspace),
      model_(workspace.compute),
      table_(new Table(tr("Root table"), &model_)),
      otherTable_(new Table(tr("Points that are no isolated roots"), &others_)),
      filterBar_(new RootFilterBar(workspace.document)),
      filterButton_(
          described(new QToolButton, tr("Filter"), tr("List only some roots, or gather them in groups"))),
      splitter_(new QSplitter(Qt::Vertical)),
      headline_(makeLabel()),
      detail_(makeLabel()),
      explanation_(makeLabel({}, "muted")),
      more_(described(new QToolButton, tr("More about the results"))),
      proof_(described(new QProgressBar, tr("Share of the box that is decided"))) {
    table_->setIconSize({11, 11});
    table_->horizontalHeader()->setSortIndicator(-1, Qt::AscendingOrder);
    table_->setSortingEnabled(true);
    table_->setSource([this](const std::vector<int>& rows) { return model_.textOf(rows, 0); });
    table_->installEventFilter(this);
    otherTable_->hide();
    otherTable_->setIconSize({11, 11});
    more_->setText(tr("More…"));
    more_->setAutoRaise(true);
    connect(more_, &QToolButton::clicked, this, [this] {
        QWhatsThis::showText(more_->mapToGlobal(more_->rect().center()), more_->toolTip(), more_);
    });
    headline_->setObjectName("roots-headline");
    headline_->setStyleSheet("font-weight: bold");
    detail_->setObjectName("root-detail");
    explanation_->setObjectName("roots-explanation");
    proof_->setRange(0, 1000);
    proof_->setFormat(tr("%p% of the box decided"));
    proof_->hide();
    filterButton_->setText(tr("Filter"));
    filterButton_->setCheckable(true);
    filterBar_->hide();
    setFocusProxy(table_);
    addCommands(workbench);
    layOut();

    RootSearch* search = &workspace.search;
    connect(search, &RootSearch::resultChanged, this, [this, search] {
        followFilter();
        model_.setResult(search->result());
    });
    connect(search, &RootSearch::stateChanged, this, &RootsPanel::summarize);
    connect(&workspace.document, &Document::textRead, this, &RootsPanel::summarize);
    connect(filterButton_, &QToolButton::toggled, filterBar_, &QWidget::setVisible);
    connect(filterBar_, &RootFilterBar::changed, this, &RootsPanel::followFilter);
    connect(&model_, &RootModel::arranged, this, &RootsPanel::showArrangement);
    connect(&model_, &RootModel::failed, &workbench, &Workbench::notify);
    connect(table_->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            &RootsPanel::shareSelection);
    connect(table_, &QTableView::doubleClicked, slice_, &QAction::trigger);
    connect(&workspace.selection, &RootSelection::changed, this, [this] { followSelection(true); });
}

void RootsPanel::layOut() {
    auto* bar = new QHBoxLayout;
    bar->setContentsMargins(6, 0, 4, 0);
    bar->addWidget(headline_, 1);
    QToolButton* slice = buttonFor(slice_);
    connect(&workspace_.document, &Document::problemChanged, slice, [this, slice] {
        const bool hasRoots = !workspace_.document.problem()->system().objective;
        slice->setVisible(hasRoots && workspace_.document.problem()->unknown_count() > 2);
        filterButton_->setVisible(hasRoots);
    });
    for (QWidget* button : {filterButton_, slice, buttonFor(prove_)}) bar->addWidget(button);

    auto* words = new QWidget;
    auto* lines = new QVBoxLayout(words);
    lines->setContentsMargins(6, 0, 6, 0);
    lines->setSpacing(2);
    for (QLabel* label : {detail_, explanation_}) label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    lines->addWidget(detail_);
    lines->addStretch();
    auto* beside = described(new QScrollArea, tr("About the roots"));
    beside->setFrameShape(QFrame::NoFrame);
    beside->setWidgetResizable(true);
    beside->setWidget(words);
    beside->setMinimumHeight(2 * fontMetrics().lineSpacing());
    for (QWidget* part : QWidgetList{table_, otherTable_, beside}) splitter_->addWidget(part);
    splitter_->setChildrenCollapsible(false);
    splitter_->setSizes({7000, 5000, 3000});
    beside_ = beside;
    auto* foot = new QHBoxLayout;
    foot->setContentsMargins(6, 0, 4, 2);
    foot->addWidget(explanation_, 1);
    foot->addWidget(more_, 0, Qt::AlignTop);

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(3);
    layout->addLayout(bar);
    layout->addWidget(filterBar_);
    layout->addWidget(proof_);
    layout->addWidget(splitter_, 1);
    layout->addLayout(foot);
}

void RootsPanel::followFilter() {
    const RootFilter filter = filterBar_->filter();
    // A filter that is at work is always in sight.
    if (filter != RootFilter()) filterButton_->setChecked(true);
    filterButton_->setEnabled(filter == RootFilter());
    model_.setFilter(filter, workspace_.document.validSetup());
}

void RootsPanel::addCommands(Workbench& workbench) {
    constexpr auto run = Workbench::Menu::run;
    prove_ = workbench.addCommand(run, "prove", tr("&Prove"),
                                  tr("Try to prove that the box holds no other root, or no better minimum"),
                                  Qt::Key_F6, [this] { workspace_.search.prove(); });
    slice_ = workbench.addCommand(run, "slice", tr("S&lice Through This Root"),
                                  tr("Start the unknowns that are on neither axis at the selected root"),
                                  tr("Ctrl+L"), [this] {
                                      const std::vector<int> rows = table_->selectedRows();
                                      if (!rows.empty()) workspace_.sliceThrough(model_.root(rows.front()).x);
                                  });
    slice_->setIconText(tr("Slice"));
    table_->addAction(tr("Copy with %1 Digits").arg(manyDigits), this, [this] {
        table_->send(TableExport::Target::clipboard, model_.textOf(table_->chosenRows(), manyDigits));
    });
    table_->addAction(slice_);
}

bool RootsPanel::eventFilter(QObject* /*watched*/, QEvent* event) {
    if (event->type() != QEvent::Resize) return false;
    splitter_->setOrientation(width() > leastWidthForBeside ? Qt::Horizontal : Qt::Vertical);
    fitColumns();
    return false;
}

/// Where room is short the extra columns go, since the chosen root is given in full. If that is not enough,
/// the verdicts come before the values, which scroll.
void RootsPanel::fitColumns() {
    using Need = RootModel::Need;
    const int count = model_.columnCount();
    int room = table_->width() - table_->verticalScrollBar()->sizeHint().width();
    std::vector<int> widths(count);
    for (int column = 0; column < count; ++column) {
        widths[column] = table_->widthFor(column);
        if (model_.needOf(column) != Need::extra) room -= widths[column];
    }
    std::vector<int> order(count);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](int column) {
        return room < 0 || model_.needOf(column) == Need::name ? model_.needOf(column) : Need::extra;
    });
    QHeaderView* header = table_->horizontalHeader();
    for (int place = 0; place < count; ++place) header->moveSection(header->visualIndex(order[place]), place);
    for (int column = 0; column < count; ++column) {
        const bool isExtra = model_.needOf(column) == Need::extra;
        const bool fits = !isExtra || widths[column] <= room;
        if (isExtra && fits) room -= widths[column];
        table_->setColumnHidden(column, !fits);
        table_->setColumnWidth(column, widths[column]);
    }
}

void RootsPanel::shareSelection() {
    if (syncing_) return;
    const QScopedValueRollback syncing(syncing_, true);
    workspace_.selection.set(model_.coloursOf(table_->selectedRows()));
    summarize();
}

void RootsPanel::followSelection(bool scroll) {
    if (syncing_) return;
    const QScopedValueRollback syncing(syncing_, true);
    QItemSelection selection;
    for (const auto& [first, last] : model_.rowsOf(workspace_.selection, mostSelectionRanges))
        selection.select(model_.index(first, 0), model_.index(last, model_.columnCount() - 1));
    table_->selectionModel()->select(selection, QItemSelectionModel::ClearAndSelect);
    if (scroll && !selection.isEmpty())
        table_->selectionModel()->setCurrentIndex(selection.first().topLeft(), QItemSelectionModel::NoUpdate);
    summarize();
}

void RootsPanel::showArrangement() {
    fitColumns();
    listOtherPoints();
    followSelection(false);
}

void RootsPanel::listMinima() {
    const std::shared_ptr<const SearchResult> found = model_.result();
    const auto rowsIn = [found](ResultTable::Style style) {
        return minima_table(found->problem, *found->problem.system().objective, found->summary, style)
            .rows(style);
    };
    const TextRows rows = rowsIn(ResultTable::Style::reading);
    QStringList titles;
    for (const std::string& title : rows.front()) titles << toQt(title);
    QList<QColor> colours;
    for (const int colour : found->colours) colours << QColor(root_colour(colour));
    others_.setSwatches(std::ssize(rows) == colours.size() + 1 ? colours : QList<QColor>());
    others_.setTable(titles, static_cast<int>(rows.size()) - 1,
                     [rows](int row, int column) { return toQt(rows[row + 1][column]); });
    otherTable_->setSource([rowsIn](const std::vector<int>& chosen) {
        return [rowsIn, chosen](bool exact, const Stop& /*stop*/) {
            const TextRows all = rowsIn(exact ? ResultTable::Style::exact : ResultTable::Style::reading);
            TextRows some{all.front()};
            for (const int row : chosen) some.push_back(all[row + 1]);
            return some;
        };
    });
    otherTable_->fitColumns();
    otherTable_->show();
    table_->hide();
}

void RootsPanel::listOtherPoints() {
    const auto& found = model_.result();
    if (found && found->report->goal == Goal::minima && workOf(found->problem.system()) == Work::solve)
        return listMinima();
    others_.setSwatches({});
    otherTable_->setSource({});
    QList<QStringList> rows;
    QStringList titles{tr("kind")};
    if (found) {
        const auto add = [&](const QString& kind, const std::vector<double>& x, const QString& residual) {
            QStringList& row = rows.emplace_back(QStringList{kind});
            for (const double coordinate : x) row << numberText(coordinate, 10);
            row << residual;
        };
        const auto some = [](const auto& items) {
            return std::span(items).first(std::min(items.size(), mostListed));
        };
        for (const Minimum& minimum : some(found->summary.minima))
            add(tr("minimum"), minimum.x, numberText(minimum.residual));
        for (const SolutionSet& set : found->summary.solution_sets) {
            for (const auto& sample : some(set.samples))
                add(set.dimension == 1 ? tr("on a curve") : tr("on a surface"), sample, {});
        }
        for (const std::string& name :
             rows.isEmpty() ? std::vector<std::string>() : coordinate_names(found->problem.system()))
            titles << toQt(name);
    }
    others_.setTable(found && !found->summary.minima.empty() ? titles << tr("residual") : titles, rows);
    if (!rows.isEmpty()) otherTable_->fitColumns();
    otherTable_->setVisible(!rows.isEmpty());
    table_->setVisible(rows.isEmpty() || model_.rowCount() > 0);
}

void RootsPanel::summarize() {
    const RootSearch& search = workspace_.search;
    const auto& found = model_.result();
    const bool current = found && search.isCurrent() && found->revision == workspace_.document.revision();
    const QItemSelection selection = table_->selectionModel()->selection();
    const bool one = selection.size() == 1 && selection.first().height() == 1;
    const Problem* problem = workspace_.document.problem();
    prove_->setEnabled(problem != nullptr && !has_many_fits(*problem) && !problem->system().is_large &&
                       !problem->system().boundary && !search.isProving());
    prove_->setIconText(workspace_.document.work() == Work::fit ? tr("Prove Best") : tr("Prove"));
    slice_->setEnabled(one && found->problem.unknown_count() > 2);

    const bool proved = current && found->summary.proof;
    proof_->setVisible(search.isProving());
    proof_->setValue(proved ? static_cast<int>(found->summary.proof->cleared_share * proof_->maximum()) : 0);

    QString headline = found ? rootCountText(found->summary, found->problem.system()) : QString();
    if (found && workspace_.document.work() == Work::dynamics)
        headline.replace(tr("root"), found->problem.system().is_map ? tr("fixed point") : tr("steady state"));
    const QString caveat = found ? caveatText(found->summary) : QString();
    const QString whole = found ? conclusionText(found->summary) : QString();
    QString explanation = caveat;
    if (!search.error().isEmpty()) {
        headline = tr("The search failed");
        explanation = search.error();
    } else if (workspace_.document.problem() == nullptr && !workspace_.document.isReading()) {
        headline = tr("No equations yet");
    } else if (!found) {
        headline = search.isSettled() ? tr("No results") : tr("Searching…");
    } else if (!current) {
        headline = search.isSettled() ? tr("Out of date. F5 runs again") : tr("Updating…");
        explanation = tr("These rows are from before the last change.");
    } else if (workspace_.document.diagnostic()) {
        headline += tr(" (stale)");
    } else if (!found->final) {
        headline += tr(" so far");
    }
    if (current && model_.rowCount() < std::ssize(found->summary.roots))
        headline += tr("; %1 listed").arg(model_.rowCount());
    if (current && model_.groupCount() > 0)
        headline += tr("; %1").arg(toQt(counted(model_.groupCount(), "group")));
    const bool describesOne = one && found && search.error().isEmpty();
    if (describesOne) detail_->setText(detailOf(*found, model_.root(selection.first().top())));
    beside_->setVisible(describesOne);
    if (describesOne && current) explanation = toQt(explain_status(model_.root(selection.first().top())));
    if (!model_.filterFault().isEmpty())
        explanation = sentenceOf(tr("the condition is left aside: %1").arg(model_.filterFault()));
    headline_->setText(headline);
    explanation_->setText(explanation);
    more_->setVisible(explanation == caveat && whole.size() > caveat.size());
    more_->setToolTip(plainTip(whole));
    setRole(explanation_, search.error().isEmpty() && model_.filterFault().isEmpty() ? "muted" : "error");
}

}  // namespace rootsweep::gui
