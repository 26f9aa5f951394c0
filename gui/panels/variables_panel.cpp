#include "gui/panels/variables_panel.hpp"

#include <QAction>
#include <QBoxLayout>
#include <QHeaderView>
#include <QLabel>
#include <QScrollBar>

#include "gui/models/text.hpp"
#include "gui/models/workspace.hpp"
#include "gui/sweeps/playable_slider.hpp"
#include "gui/widgets/controls.hpp"
#include "gui/widgets/table.hpp"

namespace rootsweep::gui {
namespace {

/// A slider is a widget, so in a long list rows get theirs as they scroll into view.
constexpr int slidersAhead = 50;

Table* makeDeclarationTable(const QString& name, QAbstractItemModel* model, const QString& conversion,
                            const std::function<void(int row)>& convert) {
    auto* table = new Table(name, model);
    table->setSelectionBehavior(QAbstractItemView::SelectItems);
    table->setEditTriggers(QAbstractItemView::DoubleClicked | QAbstractItemView::SelectedClicked |
                           QAbstractItemView::EditKeyPressed | QAbstractItemView::AnyKeyPressed);
    table->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    table->horizontalHeader()->setMinimumSectionSize(30);
    table->horizontalHeader()->setSectionResizeMode(QHeaderView::ResizeToContents);
    table->addAction(conversion, table, [table, convert] {
        if (table->currentIndex().isValid()) convert(table->currentIndex().row());
    });
    QObject::connect(model, &QAbstractItemModel::modelReset, table, [table] { table->fitHeight(1); });
    return table;
}

}  // namespace

VariablesPanel::VariablesPanel(Workspace& workspace)
    : workspace_(workspace),
      document_(workspace.document),
      parameters_(document_),
      unknowns_(document_),
      hint_(makeLabel(tr("For a slider, add a line such as   param a = 1 in [0, 2]"), "muted")) {
    parameterTable_ =
        makeDeclarationTable(tr("Parameters"), &parameters_, tr("Solve for This Parameter"),
                             [this](int row) { makeUnknown(document_, parameters_.parameter(row).name); });
    QHeaderView* header = parameterTable_->horizontalHeader();
    header->setSectionResizeMode(ParameterModel::slider, QHeaderView::Stretch);
    // A column that followed its number would resize the slider under the hand.
    header->setSectionResizeMode(ParameterModel::value, QHeaderView::Fixed);
    header->resizeSection(ParameterModel::value, fontMetrics().horizontalAdvance("-0.000000"));
    parameterTable_->hide();

    QTableView* unknownTable = makeDeclarationTable(
        tr("Unknowns"), &unknowns_, tr("Make This a Parameter"),
        [this](int row) { makeParameter(document_, unknowns_.unknown(row).name, foundValue(row)); });
    for (const int column : {UnknownModel::low, UnknownModel::high, UnknownModel::guess})
        unknownTable->horizontalHeader()->setSectionResizeMode(column, QHeaderView::Stretch);

    setBackgroundRole(QPalette::Base);
    setAutoFillBackground(true);
    setFocusProxy(unknownTable);
    hint_->setContentsMargins(6, 4, 4, 0);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(4);
    // Where room is short, the sliders have it first.
    layout->addWidget(parameterTable_, 10000);
    layout->addWidget(unknownTable, 100);
    layout->addWidget(hint_);
    layout->addStretch(1);

    connect(&parameters_, &QAbstractItemModel::modelReset, this, [this] {
        sliders_.clear();
        document_.endGesture();
        parameterTable_->setVisible(parameters_.rowCount() > 0);
        makeSliders();
    });
    connect(&document_, &Document::textRead, this,
            [this] { hint_->setVisible(parameters_.rowCount() == 0 && document_.work() != Work::fit); });
    connect(&parameters_, &QAbstractItemModel::dataChanged, this, &VariablesPanel::moveSliders);
    connect(parameterTable_->verticalScrollBar(), &QScrollBar::valueChanged, this,
            &VariablesPanel::makeSliders);
}

void VariablesPanel::makeSliders() {
    const int wanted = std::min(parameters_.rowCount(), parameterTable_->rowAt(0) + slidersAhead);
    for (int row = static_cast<int>(sliders_.size()); row < wanted; ++row) {
        const std::string name = parameters_.parameter(row).name;
        auto* slider = sliders_.emplace_back(new NumberSlider(toQt(name)));
        connect(slider, &NumberSlider::numberChosen, this,
                [this, name](double value) { document_.setParameter(name, value); });
        connect(slider, &QSlider::sliderReleased, &document_, &Document::endGesture);
        auto* cell = new QWidget;
        auto* layout = new QHBoxLayout(cell);
        layout->setContentsMargins({});
        layout->addWidget(new PlayableSlider(slider, workspace_));
        parameterTable_->setIndexWidget(parameters_.index(row, ParameterModel::slider), cell);
        // After the button, which ends its own gesture then.
        connect(slider, &QSlider::sliderPressed, &document_, &Document::beginGesture);
        showSlider(row);
    }
}

/// A parameter that follows others, or is the time, is not the user's to move.
void VariablesPanel::showSlider(int row) {
    const std::optional<Time>& time = document_.problem()->system().time;
    parameterTable_->setRowHidden(row, time && time->parameter == row);
    sliders_[row]->parentWidget()->setVisible(parameters_.formula(row).empty());
    sliders_[row]->present(parameters_.sliderRange(row), parameters_.parameter(row).value.value);
}

void VariablesPanel::moveSliders() {
    // An older reading would pull the handle back from where the keys have just put it.
    if (document_.isReading()) return;
    for (int row = 0; row < std::ssize(sliders_); ++row) showSlider(row);
}

std::optional<double> VariablesPanel::foundValue(int unknown) const {
    if (!workspace_.search.isCurrent()) return std::nullopt;
    const SearchResult& found = *workspace_.search.result();
    const auto selected = std::ranges::find_if(
        found.marks, [this](const RootMark& mark) { return workspace_.selection.contains(mark.colour); });
    if (selected != found.marks.end()) return selected->x[unknown];
    if (found.summary.roots.size() == 1) return found.summary.roots.front().x[unknown];
    if (found.report->goal == Goal::minima && !found.summary.minima.empty())
        return found.summary.minima.front().x[unknown];
    return std::nullopt;
}

}  // namespace rootsweep::gui
