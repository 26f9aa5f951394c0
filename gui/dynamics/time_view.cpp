#include "gui/dynamics/time_view.hpp"

#include <QCheckBox>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QToolButton>

#include "gui/dynamics/course_plot.hpp"
#include "gui/models/text.hpp"
#include "gui/models/workspace.hpp"
#include "gui/studies/settings_bar.hpp"
#include "gui/widgets/controls.hpp"
#include "report/root_values.hpp"
#include "study/parameter_axis.hpp"

namespace rootsweep::gui {
namespace {

/// More variables than this share one plot.
constexpr std::size_t mostTimePanes = 5;
constexpr int widestVariableList = 220;

}  // namespace

TimeView::TimeView(Workspace& workspace)
    : workspace_(workspace),
      bar_(new SettingsBar(workspace.document)),
      variables_(
          described(new QToolButton, tr("Variables in time"), tr("The unknowns and show values to plot"))),
      menu_(new QMenu(this)),
      duration_(described(new QLineEdit, tr("Duration"), tr("How long each trajectory is followed"))),
      note_(makeLabel({}, "muted")) {
    setObjectName("time");
    setBackgroundRole(QPalette::Base);
    setAutoFillBackground(true);
    variables_->setMenu(menu_);
    variables_->setPopupMode(QToolButton::InstantPopup);
    menu_->setStyleSheet("QMenu { menu-scrollable: 1; }");
    duration_->setPlaceholderText(tr("until settled"));
    duration_->setFixedWidth(fontMetrics().horizontalAdvance(duration_->placeholderText()) + 20);
    note_->setObjectName("time-note");
    note_->setContentsMargins(12, 0, 12, 6);
    bar_->addWidget(variables_);
    together_ = bar_->addSwitch(tr("One plot"), tr("Draw the chosen trajectory's variables on the same axes"),
                                &DynamicsSettings::together);
    bar_->addStretch();
    bar_->addWidget(makeLabel(tr("Duration"), "muted"));
    bar_->addWidget(duration_);

    auto* holder = new QWidget;
    PlotWidget::groupPanes(holder, tr("Time course"));
    stack_ = new QVBoxLayout(holder);
    stack_->setContentsMargins({});
    stack_->setSpacing(0);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addLayout(bar_);
    layout->addWidget(holder, 1);
    layout->addWidget(note_);
    setPaneCount(1);

    connect(menu_, &QMenu::aboutToShow, this, &TimeView::fillMenu);
    connect(duration_, &QLineEdit::editingFinished, this, &TimeView::readDuration);
    connect(&workspace.trajectories, &Trajectories::changed, this, &TimeView::refresh);
    connect(&workspace.document, &Document::studiesChanged, this, &TimeView::refresh);
}

void TimeView::showEvent(QShowEvent* /*event*/) {
    refresh();
}

void TimeView::fillMenu() {
    menu_->clear();
    const Problem* problem = workspace_.document.problem();
    if (problem == nullptr) return;
    const std::vector<std::string> names = value_names(problem->system());
    std::vector<std::string> chosen;
    for (const std::size_t position : chosenVariables(workspace_, problem->system()))
        chosen.push_back(names[position]);
    for (const std::string& name : names) {
        QAction* action = menu_->addAction(toQt(name), this, [this, name, chosen](bool isWanted) mutable {
            if (std::erase(chosen, name); isWanted) chosen.push_back(name);
            bar_->change(&DynamicsSettings::variables, chosen);
        });
        action->setCheckable(true);
        action->setChecked(std::ranges::count(chosen, name) > 0);
        action->setEnabled(!action->isChecked() || chosen.size() > 1);
    }
}

void TimeView::readDuration() {
    if (!duration_->isModified()) return;
    try {
        const std::string typed = duration_->text().trimmed().toStdString();
        const std::optional<double> duration =
            typed.empty() ? std::nullopt : std::optional(read_constant(typed));
        if (duration && !(*duration > 0 && std::isfinite(*duration))) throw InputError("it must be above 0");
        duration_->setModified(false);
        bar_->change(&DynamicsSettings::duration, duration);
        refresh();
    } catch (const InputError& error) {
        setRole(note_, "error");
        note_->setText(sentenceOf(tr("the duration is not changed: %1").arg(toQt(error.what()))));
    }
}

void TimeView::setPaneCount(std::size_t count) {
    for (; panes_.size() > count; panes_.pop_back()) delete panes_.back();
    while (panes_.size() < count) {
        auto* pane =
            panes_.emplace_back(new CoursePlot(tr("Time course %1").arg(panes_.size() + 1), workspace_));
        pane->setVerticalLocked(true);
        pane->setPaneShare(1);
        stack_->addWidget(pane, 1);
        // They share the time.
        connect(pane, &NavigablePlot::navigated, this, [this, pane] {
            for (CoursePlot* other : panes_) other->follow(pane->map().x, other->map().y, pane->isAtHome());
        });
    }
}

void TimeView::refresh() {
    if (!isVisible()) return;
    const auto settings = bar_->settings<DynamicsSettings>();
    if (!duration_->isModified())
        duration_->setText(settings.duration ? numberText(*settings.duration, 12) : QString());
    setRole(note_, "muted");
    const std::shared_ptr<const TrajectoryReport> chosen = workspace_.trajectories.chosenReport();
    const bool hasEnded =
        chosen && !workspace_.trajectories.traced()[workspace_.trajectories.chosen()].isSketch;
    note_->setText(hasEnded ? tr("Trajectory %1 %2. A click on the portrait adds another.")
                                  .arg(workspace_.trajectories.chosen() + 1)
                                  .arg(toQt(chosen->conclusion()))
                   : chosen ? tr("Following…")
                            : QString());
    const std::vector<std::size_t> variables =
        chosen ? chosenVariables(workspace_, chosen->problem.system()) : std::vector<std::size_t>();
    QStringList names;
    const std::vector<std::string> all =
        chosen ? value_names(chosen->problem.system()) : std::vector<std::string>();
    for (const std::size_t variable : variables) names << toQt(all[variable]);
    variables_->setText(
        tr("Plot: %1  ").arg(fontMetrics().elidedText(names.join(", "), Qt::ElideRight, widestVariableList)));

    const bool shareOne = settings.together || variables.size() > mostTimePanes || variables.empty();
    together_->setChecked(settings.together || variables.size() > mostTimePanes);
    together_->setEnabled(variables.size() <= mostTimePanes);
    setPaneCount(shareOne ? 1 : variables.size());
    for (CoursePlot* pane : panes_) pane->setHorizontalLabelsVisible(pane == panes_.back());
    if (shareOne) return panes_.front()->showVariables(variables);
    for (std::size_t pane = 0; pane < panes_.size(); ++pane) panes_[pane]->showTrajectories(variables[pane]);
}

}  // namespace rootsweep::gui
