#include "gui/panels/roots_panel.hpp"

#include <QAction>
#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QHeaderView>
#include <QKeyEvent>
#include <QLabel>
#include <QProgressBar>
#include <QScopedValueRollback>
#include <QStyledItemDelegate>
#include <QTableView>
#include <QToolButton>

#include <numeric>

#include "gui/models/text.hpp"
#include "gui/models/wording.hpp"
#include "gui/models/workspace.hpp"
#include "gui/shell/workbench.hpp"
#include "gui/widgets/controls.hpp"
#include "io/root_columns.hpp"

namespace rootsweep::gui {
namespace {

constexpr int manyDigits = 50;
constexpr std::size_t mostListed = 50;
/// Item views are slow with selections in more pieces than this.
constexpr int mostSelectionRanges = 500;

/// Qt tints a selected row's icon, but a root's colour must stay true.
class SwatchDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

protected:
    void initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const override {
        QStyledItemDelegate::initStyleOption(option, index);
        option->icon.addPixmap(option->icon.pixmap(option->decorationSize), QIcon::Selected);
    }
};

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
      table_(makeTable(tr("Root table"), &model_)),
      otherTable_(makeTable(tr("Points that are no isolated roots"), &others_)),
      headline_(makeLabel()),
      explanation_(makeLabel({}, "muted")),
      proof_(described(new QProgressBar, tr("Share of the box that is decided"))) {
    table_->setSelectionBehavior(QAbstractItemView::SelectRows);
    table_->setIconSize({11, 11});
    table_->setItemDelegateForColumn(0, new SwatchDelegate(table_));
    table_->horizontalHeader()->setMinimumSectionSize(24);
    table_->horizontalHeader()->setSortIndicator(-1, Qt::AscendingOrder);
    table_->setSortingEnabled(true);
    table_->setContextMenuPolicy(Qt::ActionsContextMenu);
    table_->installEventFilter(this);
    otherTable_->hide();
    headline_->setObjectName("roots-headline");
    headline_->setStyleSheet("font-weight: bold");
    explanation_->setObjectName("roots-explanation");
    explanation_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    explanation_->setContentsMargins(6, 0, 6, 0);
    proof_->setRange(0, 1000);
    proof_->setFormat(tr("%p% of the box decided"));
    proof_->hide();
    setFocusProxy(table_);
    addCommands(workbench);

    auto* bar = new QHBoxLayout;
    bar->setContentsMargins(6, 0, 4, 0);
    bar->addWidget(headline_, 1);
    QToolButton* slice = buttonFor(slice_);
    bar->addWidget(slice);
    bar->addWidget(buttonFor(prove_));
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(4);
    layout->addLayout(bar);
    layout->addWidget(proof_);
    layout->addWidget(table_, 2);
    layout->addWidget(otherTable_, 1);
    layout->addWidget(explanation_);

    RootSearch* search = &workspace.search;
    connect(search, &RootSearch::resultChanged, this, [this, search] { model_.setResult(search->result()); });
    connect(search, &RootSearch::stateChanged, this, &RootsPanel::summarize);
    connect(&workspace.document, &Document::textRead, this, [this, slice] {
        const Problem* problem = workspace_.document.problem();
        slice->setVisible(problem != nullptr && problem->unknown_count() > 2);
        summarize();
    });
    connect(&model_, &RootModel::arranged, this, &RootsPanel::showArrangement);
    connect(&model_, &RootModel::failed, &workbench, &Workbench::notify);
    connect(table_->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            &RootsPanel::shareSelection);
    connect(table_, &QTableView::doubleClicked, slice_, &QAction::trigger);
    connect(&workspace.selection, &RootSelection::changed, this, [this] { followSelection(true); });
}

void RootsPanel::addCommands(Workbench& workbench) {
    constexpr auto run = Workbench::Menu::run;
    prove_ =
        workbench.addCommand(run, "prove", tr("&Prove"), tr("Try to prove that the box holds no other root"),
                             Qt::Key_F6, [this] { workspace_.search.prove(); });
    slice_ = workbench.addCommand(run, "slice", tr("S&lice Through This Root"),
                                  tr("Start the unknowns that are on neither axis at the selected root"),
                                  tr("Ctrl+L"), [this] {
                                      const std::vector<int> rows = selectedRows();
                                      if (!rows.empty()) workspace_.sliceThrough(model_.root(rows.front()).x);
                                  });
    slice_->setIconText(tr("Slice"));
    table_->addAction(tr("Copy for a Spreadsheet"), this, [this] { copy(0); });
    table_->addAction(tr("Copy with %1 Digits").arg(manyDigits), this, [this] { copy(manyDigits); });
    table_->addAction(slice_);
}

bool RootsPanel::eventFilter(QObject* watched, QEvent* event) {
    if (event->type() != QEvent::KeyPress || !static_cast<QKeyEvent*>(event)->matches(QKeySequence::Copy))
        return QWidget::eventFilter(watched, event);
    copy(0);
    return true;
}

std::vector<int> RootsPanel::selectedRows() const {
    std::vector<int> rows;
    for (const QItemSelectionRange& range : table_->selectionModel()->selection()) {
        for (int row = range.top(), last = range.bottom(); row <= last; ++row) rows.push_back(row);
    }
    if (!std::ranges::is_sorted(rows)) std::ranges::sort(rows);
    return rows;
}

void RootsPanel::copy(int digits) {
    std::vector<int> rows = selectedRows();
    if (rows.empty()) {
        rows.resize(model_.rowCount());
        std::iota(rows.begin(), rows.end(), 0);
    }
    model_.spreadsheetText(rows, digits,
                           [](const QString& text) { QApplication::clipboard()->setText(text); });
}

void RootsPanel::shareSelection() {
    if (syncing_) return;
    const QScopedValueRollback syncing(syncing_, true);
    workspace_.selection.set(model_.coloursOf(selectedRows()));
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
    // Qt's own fit leaves room for a sort arrow in every title, which would push the last columns out of
    // view.
    const QAbstractItemView& cells = *table_;
    for (int column = 0; column < model_.columnCount(); ++column) {
        const QString title = model_.headerData(column, Qt::Horizontal, Qt::DisplayRole).toString();
        table_->setColumnWidth(column, std::max(cells.sizeHintForColumn(column) + 2,
                                                fontMetrics().horizontalAdvance(title) + 14));
    }
    listOtherPoints();
    followSelection(false);
}

void RootsPanel::listOtherPoints() {
    const auto& found = model_.result();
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
        for (const std::string& name : coordinate_names(found->problem.system())) titles << toQt(name);
    }
    others_.setTable(titles << tr("residual"), rows);
    if (!rows.isEmpty()) otherTable_->resizeColumnsToContents();
    otherTable_->setVisible(!rows.isEmpty());
    table_->setVisible(rows.isEmpty() || model_.rowCount() > 0);
}

void RootsPanel::summarize() {
    const RootSearch& search = workspace_.search;
    const auto& found = model_.result();
    const bool current = found && search.isCurrent() && found->revision == workspace_.document.revision();
    const QItemSelection selection = table_->selectionModel()->selection();
    const bool one = selection.size() == 1 && selection.first().height() == 1;
    prove_->setEnabled(workspace_.document.problem() != nullptr && !search.isProving());
    slice_->setEnabled(one && found->problem.unknown_count() > 2);

    const bool proved = current && found->summary.proof;
    proof_->setVisible(search.isProving());
    proof_->setValue(proved ? static_cast<int>(found->summary.proof->cleared_share * proof_->maximum()) : 0);

    QString headline = found ? rootCountText(found->summary) : QString();
    QString explanation = found ? conclusionText(found->summary) : QString();
    if (!search.error().isEmpty()) {
        headline = tr("The search failed");
        explanation = search.error();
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
    if (one && current && search.error().isEmpty())
        explanation = toQt(explain_status(model_.root(selection.first().top())));
    headline_->setText(headline);
    explanation_->setText(explanation);
    setRole(explanation_, search.error().isEmpty() ? "muted" : "error");
}

}  // namespace rootsweep::gui
