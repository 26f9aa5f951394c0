#include "gui/fits/pane_grid.hpp"

#include <QGridLayout>
#include <QLabel>
#include <QScrollArea>

#include <utility>

#include "gui/plot/plot_widget.hpp"
#include "gui/widgets/controls.hpp"

namespace rootsweep::gui {

PaneGrid::PaneGrid(const QString& title) : grid_(new QGridLayout), words_(makeLabel({}, "muted")) {
    PlotWidget::groupPanes(this, title);
    auto* holder = new QWidget;
    holder->setLayout(grid_);
    grid_->setContentsMargins({});
    grid_->setSpacing(0);
    auto* area = described(new QScrollArea, title);
    area->setFrameShape(QFrame::NoFrame);
    area->setWidgetResizable(true);
    area->setWidget(holder);
    words_->setContentsMargins(6, 2, 6, 2);
    auto* whole = new QGridLayout(this);
    whole->setContentsMargins({});
    whole->addWidget(area, 0, 0, 1, 2);
    whole->addWidget(words_, 1, 0);
    whole->setRowStretch(0, 1);
    whole->setColumnStretch(0, 1);
}

void PaneGrid::refresh() {
    if (isVisible()) present();
}

void PaneGrid::showEvent(QShowEvent* /*event*/) {
    present();
}

const std::vector<PlotWidget*>& PaneGrid::panes(std::size_t count) {
    if (panes_.size() == count) return panes_;
    for (const PlotWidget* pane : std::exchange(panes_, {})) delete pane;
    const int columns = count == 1 ? 1 : count <= 6 ? 2 : 3;
    for (int at = 0; at < static_cast<int>(count); ++at) {
        PlotWidget* pane = panes_.emplace_back(new PlotWidget({}));
        pane->setMinimumHeight(9 * fontMetrics().height());
        grid_->addWidget(pane, at / columns, at % columns);
        pane->show();
    }
    return panes_;
}

void PaneGrid::setWords(const QString& text) {
    words_->setText(text);
}

void PaneGrid::addBesideWords(QWidget* control) {
    qobject_cast<QGridLayout*>(layout())->addWidget(control, 1, 1);
}

}  // namespace rootsweep::gui
