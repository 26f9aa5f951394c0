#include "gui/panels/runs_panel.hpp"

#include <QAction>
#include <QBoxLayout>
#include <QHeaderView>
#include <QKeyEvent>
#include <QLabel>
#include <QToolButton>

#include "gui/dialogs/dialogs.hpp"
#include "gui/models/text_table_model.hpp"
#include "gui/models/workspace.hpp"
#include "gui/shell/workbench.hpp"
#include "gui/widgets/card_list.hpp"
#include "gui/widgets/controls.hpp"
#include "gui/widgets/table.hpp"

namespace rootsweep::gui {
namespace {

constexpr int columnWidth = 240;
constexpr int factWidth = 130;

/// A table of facts under a row of thumbnails.
class RunComparison : public TextTableModel {
public:
    RunComparison(const RunModel& runs, const std::vector<int>& rows) {
        QStringList titles{QString()};
        pictures_ << QImage();
        for (const int row : rows) {
            titles << runs.index(row).data().toString();
            pictures_ << runs.index(row).data(Qt::DecorationRole).value<QImage>();
        }
        setTable(titles, QList<QStringList>(1) + runs.comparison(rows));
    }

    QVariant data(const QModelIndex& index, int role) const override {
        if (index.row() == 0 && role == Qt::DecorationRole) return pictures_[index.column()];
        return TextTableModel::data(index, role);
    }

private:
    QList<QImage> pictures_;
};

}  // namespace

RunsPanel::RunsPanel(Workbench& workbench, Workspace& workspace)
    : runs_(workspace), cards_(new CardList(tr("Kept runs"), &runs_, CardList::Shape::rows)) {
    cards_->setSelectionMode(QAbstractItemView::ExtendedSelection);
    cards_->setEditTriggers(QAbstractItemView::EditKeyPressed | QAbstractItemView::SelectedClicked);
    setFocusProxy(cards_);

    QAction* keep = workbench.addCommand(Workbench::Menu::run, "keep-run", tr("&Keep This Run"),
                                         tr("Keep the text, settings, view and results, to come back to"),
                                         tr("Ctrl+K"), [this] { runs_.keep(); });
    keep->setIconText(tr("Keep"));
    const auto followResults = [this, keep] { keep->setEnabled(runs_.canKeep()); };
    connect(&workspace.search, &RootSearch::stateChanged, this, followResults);
    connect(&workspace.document, &Document::textRead, this, followResults);
    connect(&runs_, &RunModel::failed, &workbench, &Workbench::notify);
    connect(&runs_, &RunModel::kept, this, [this, &workbench](int row) {
        workbench.reveal(this);
        cards_->setCurrentIndex(runs_.index(row));
    });
    connect(cards_, &CardList::activated, this,
            [this](const QModelIndex& index) { runs_.restore(index.row()); });

    auto* bar = new QHBoxLayout;
    bar->setSpacing(3);
    const auto addButton = [&](const QString& text, const QString& tip, std::size_t least, std::size_t most,
                               const std::function<void()>& run) {
        auto* button = described(new QToolButton, text, tip);
        button->setText(text);
        button->setEnabled(false);
        const auto follow = [=, this] {
            button->setEnabled(selectedRows().size() >= least && selectedRows().size() <= most);
        };
        connect(cards_->selectionModel(), &QItemSelectionModel::selectionChanged, button, follow);
        connect(&runs_, &QAbstractItemModel::modelReset, button, follow);
        connect(button, &QToolButton::clicked, this, run);
        bar->addWidget(button);
    };
    addButton(tr("Restore"), tr("Go back to this run, which can be undone"), 1, 1,
              [this] { runs_.restore(selectedRows().front()); });
    addButton(tr("Rename"), tr("Give the run a name (F2)"), 1, 1,
              [this] { cards_->edit(runs_.index(selectedRows().front())); });
    addButton(tr("Compare"), tr("Select two or more runs to see what differs"), 2, SIZE_MAX,
              [this] { compare(); });
    addButton(tr("Delete"), tr("Remove the selected runs"), 1, SIZE_MAX, [this] {
        runs_.remove(selectedRows());
        cards_->setFocus();
    });
    auto* undo = described(new QToolButton, tr("Undo Delete"),
                           tr("Bring back the runs that were deleted last (Ctrl+Z)"));
    undo->setText(undo->accessibleName());
    undo->hide();
    connect(undo, &QToolButton::clicked, &runs_, &RunModel::undoRemoval);
    connect(&workspace.document, &Document::runsChanged, undo,
            [this, undo] { undo->setVisible(runs_.canUndoRemoval()); });
    cards_->installEventFilter(this);
    bar->addWidget(undo);
    bar->addStretch();

    QLabel* hint =
        makeLabel(tr("Nothing is kept yet. Keep (Ctrl+K) adds the run on screen to this list."), "muted");
    connect(&runs_, &QAbstractItemModel::modelReset, hint,
            [this, hint] { hint->setVisible(runs_.rowCount() == 0); });
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(2, 2, 2, 0);
    layout->addLayout(bar);
    layout->addWidget(hint);
    layout->addWidget(cards_, 1);
}

bool RunsPanel::eventFilter(QObject* /*watched*/, QEvent* event) {
    const bool isKey = event->type() == QEvent::KeyPress || event->type() == QEvent::ShortcutOverride;
    if (!isKey || !static_cast<QKeyEvent*>(event)->matches(QKeySequence::Undo) || !runs_.canUndoRemoval())
        return false;
    // Accepting the first of the two keeps the keys from the text's own Undo.
    event->accept();
    if (event->type() == QEvent::KeyPress) runs_.undoRemoval();
    return true;
}

std::vector<int> RunsPanel::selectedRows() const {
    std::vector<int> rows;
    for (const QModelIndex& index : cards_->selectionModel()->selectedIndexes()) rows.push_back(index.row());
    std::ranges::sort(rows);
    return rows;
}

void RunsPanel::compare() {
    const std::vector<int> rows = selectedRows();
    auto* comparison = new RunComparison(runs_, rows);
    auto* table = new Table(tr("Comparison of runs"), comparison);
    comparison->setParent(table);
    table->setAlternatingRowColors(true);
    table->horizontalHeader()->setDefaultSectionSize(columnWidth + 10);
    table->setColumnWidth(0, factWidth);
    table->setRowHeight(0, columnWidth * 2 / 3 + 10);
    openDialog(this, tr("Kept Runs Compared"), table,
               {factWidth + 50 + (columnWidth + 10) * static_cast<int>(rows.size()), 560});
}

}  // namespace rootsweep::gui
