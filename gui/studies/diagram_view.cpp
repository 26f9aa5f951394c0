#include "gui/studies/diagram_view.hpp"

#include <fmt/core.h>
#include <QAction>
#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QLabel>
#include <QSpinBox>

#include "dynamics/dynamical_system.hpp"
#include "gui/models/solution_shapes.hpp"
#include "gui/models/text.hpp"
#include "gui/models/text_table_model.hpp"
#include "gui/models/workspace.hpp"
#include "gui/studies/attractor_series.hpp"
#include "gui/studies/axis_chooser.hpp"
#include "gui/studies/diagram_plot.hpp"
#include "gui/widgets/controls.hpp"
#include "gui/widgets/table.hpp"
#include "model/limits.hpp"
#include "report/root_values.hpp"

namespace rootsweep::gui {
namespace {

constexpr int orbitHeight = 170;
constexpr int basinRows = 600;
constexpr int leastBasinColumns = 800;
constexpr int mostBasinColumns = 4000;

/// With none of that name the first, or where one unknown says little the first `show` value.
std::size_t quantityNamed(const Problem& problem, const std::string& name) {
    const std::vector<std::string> names = quantityNames(problem.system());
    const std::size_t position = std::ranges::find(names, name) - names.begin();
    if (position < names.size() || !hasOnlyShapes(problem.system())) return position % names.size();
    return problem.system().shown.empty() ? problem.unknown_count() / 2 : problem.unknown_count();
}

bool mayHaveCycles(const System& system) {
    return has_dynamics(system) && system.events.empty() && system.unknowns.size() > 1 &&
           system.unknowns.size() <= limits::collocated_states;
}

int stepsFor(const DiagramRequest& settings, const Problem& problem) {
    return settings.steps == DiagramRequest().steps ? DiagramRequest::usual_steps(problem) : settings.steps;
}

QImage basinImage(const ParameterBasinsReport& basins, const Colourer& colourer) {
    if (basins.pixels.empty()) return {};
    QImage image(basins.width, basinRows, QImage::Format_RGB32);
    colourer.paint(basins.pixels, reinterpret_cast<Rgb*>(image.bits()));
    return image;
}

/// The event's value. Rounding leaves a fold's on either side of the fold, so it is moved to the side that
/// has the two roots, by a few parts in 1e13.
double valueWithRoots(const Diagram& diagram, const Event& event) {
    if (event.type != EventType::fold) return event.value;
    const Axis& range = diagram.axis.range;
    const double nudge = 4e-13 * (std::abs(event.value) + (range.log ? 0 : range.high - range.low));
    double nearest = HUGE_VAL;
    double side = 0;
    for (const Branch& branch : diagram.branches) {
        for (const Vertex& vertex : branch.vertices) {
            double distance = std::abs(shareOf(range, vertex.value) - shareOf(range, event.value));
            for (std::size_t k = 0; k < vertex.x.size(); ++k)
                distance = std::hypot(distance, (vertex.x[k] - event.x[k]) /
                                                    (std::abs(vertex.x[k]) + std::abs(event.x[k]) + 1));
            if (std::abs(vertex.value - event.value) <= nudge || distance >= nearest) continue;
            nearest = distance;
            side = std::copysign(1, vertex.value - event.value);
        }
    }
    return QString::number(event.value + side * nudge, 'g', 14).toDouble();
}

QString summaryOf(const DiagramResult& result) {
    const Diagram& diagram = result.report->diagram;
    if (!diagram.finished)
        return QObject::tr("Stopped after %1 of %2 values, so branches may be missing.")
            .arg(diagram.points.size())
            .arg(diagram.values.size());
    if (result.report->goal == Goal::minima)
        return QObject::tr(
                   "The %1 at %2 values, with a line through the best. %3 Click to set the parameter.")
            .arg(toQt(result.report->nouns.second))
            .arg(diagram.values.size())
            .arg(toQt(result.report->conclusion(true)));
    QStringList parts{toQt(counted(diagram.branches.size(), "branch", "branches"))};
    for (const EventType type : {EventType::fold, EventType::branch, EventType::hopf, EventType::stability}) {
        const QString name = type == EventType::hopf ? QObject::tr("Hopf point") : eventText(type);
        if (const auto count = std::ranges::count(diagram.events, type, &Event::type))
            parts << toQt(counted(count, name.toStdString()));
    }
    if (!diagram.cycle_branches.empty())
        parts << toQt(counted(diagram.cycle_branches.size(), "branch of cycles", "branches of cycles"));
    if (std::ranges::any_of(diagram.points, &PointResult::non_isolated))
        parts << QObject::tr("and curves of solutions that are not drawn");
    const bool mayMislead = !result.basins.isNull() && has_dynamics(result.report->problem.system());
    QString text = parts.join(", ") + ". " + toQt(result.report->conclusion(true)) + ' ';
    const auto noteBlank = [&text](std::string_view reason) {
        const QString sentence = QObject::tr("Stability is left blank because %1. ").arg(toQt(reason));
        if (!reason.empty() && !text.contains(sentence)) text += sentence;
    };
    if (result.report->attractors.empty()) noteBlank(why_no_dynamics(result.report->problem.system()));
    for (const PointResult& point : diagram.points) {
        for (const PointRoot& root : point.roots) {
            if (root.no_stability != NoStability::none) noteBlank(phrase_of(root.no_stability));
        }
    }
    return text + (mayMislead ? QObject::tr("Colours are the solver's basins, not the flow's.")
                              : QObject::tr("Click to set the parameter."));
}

}  // namespace

DiagramView::DiagramView(Workspace& workspace)
    : StudyView(workspace, tr("Diagram")),
      axis_(new AxisChooser(
          tr("Scanned parameter"),
          [this](const std::string& axis) { bar()->change(&DiagramRequest::parameter, axis); })),
      vertical_(makeChoice(tr("Plotted quantity"), tr("The unknown or show value that runs up the diagram"))),
      plot_(new DiagramPlot),
      shares_(new PlotWidget(tr("Shares of the attractors"))),
      periods_(new PlotWidget(tr("Periods of the cycles"))),
      events_(new TextTableModel(this)),
      table_(new Table(tr("Folds and Hopf points"), events_)) {
    bar()->addWidget(vertical_);
    bar()->addWidget(makeLabel(tr("against"), "muted"));
    bar()->addWidget(axis_);
    steps_ = bar()->addCount(tr("Steps"), tr("Values of the parameter, both ends included"), 2,
                             Diagram::most_steps, &DiagramRequest::steps);
    bar()->addStretch();
    fromGuess_ = bar()->addSwitch(tr("From guess"), tr("Follow only the solution that the guess leads to"),
                                  &DiagramRequest::from_guess);
    basins_ =
        bar()->addSwitch(tr("Basins"), tr("Colour each start by the branch that the solver takes it to"),
                         &DiagramRequest::basins);
    cycles_ =
        bar()->addSwitch(tr("Cycles"), tr("Follow the cycles too, stable or not, with their bifurcations"),
                         &DiagramRequest::cycles);

    makeFoot();
    auto* body = new QWidget;
    auto* layout = new QVBoxLayout(body);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(plot_, 3);
    for (PlotWidget* strip : {shares_, periods_}) {
        layout->addWidget(strip, 1);
        strip->setMinimumHeight(120);
        strip->hide();
    }
    connect(plot_, &PlotWidget::mapChanged, this, &DiagramView::alignStrips);
    layout->addWidget(foot_, 1);
    setBody(body, plot_);
    addPlotActions();

    connect(vertical_, &QComboBox::textActivated, this, [this](const QString& name) {
        bar()->change(&DiagramRequest::vertical, name.toStdString());
        plot_->resetView();
        draw();
    });
    connect(plot_, &NavigablePlot::clicked, this, &DiagramView::setParameterAt);
    connect(&document(), &Document::studiesRestored, this, &DiagramView::draw);
    connect(&workspace.search, &RootSearch::resultChanged, this, [this] {
        if (result_ && !result_->report->attractors.empty() && isVisible()) draw();
    });
    for (const auto signal : {&Table::clicked, &Table::activated})
        connect(table_, signal, this,
                [this](const QModelIndex& index) { goTo(result_->report->diagram.events[index.row()]); });
}

void DiagramView::makeFoot() {
    orbitPanes_ = new QWidget;
    PlotWidget::groupPanes(orbitPanes_, tr("Cycle"));
    auto* panes = new QHBoxLayout(orbitPanes_);
    panes->setContentsMargins({});
    panes->setSpacing(0);
    orbits_ = {new PlotWidget(tr("Cycle in time")), new PlotWidget(tr("Cycle in a plane"))};
    panes->addWidget(orbits_[0], 3);
    panes->addWidget(orbits_[1], 2);
    QLabel* hint = makeLabel(tr("Click a cycle to see its orbit."), "muted");
    hint->setAlignment(Qt::AlignCenter);
    hint->setContentsMargins(24, 0, 24, 0);
    orbitHint_ = hint;

    foot_ = new QWidget;
    auto* row = new QHBoxLayout(foot_);
    row->setContentsMargins({});
    row->setSpacing(0);
    row->addWidget(table_, 2);
    row->addWidget(orbitHint_);
    row->addWidget(orbitPanes_, 3);
    for (QWidget* part : {foot_, orbitHint_, orbitPanes_}) part->hide();
}

void DiagramView::addPlotActions() {
    auto* rescan = new QAction(tr("Scan the Visible Range"), this);
    connect(rescan, &QAction::triggered, this, [this] {
        if (!result_) return;
        bar()->change(&DiagramRequest::parameter,
                      axisSetting(result_->report->parameter_name(), plot_->map().x));
    });
    auto* events = new QAction(tr("Export Events as CSV…"), this);
    connect(events, &QAction::triggered, this, [this] {
        if (!result_) return;
        exportCsv([report = result_->report](const std::string& path) { report->write_events_csv(path); });
    });
    plot_->addActions({rescan, events});
}

void DiagramView::showBasins() {
    bar()->change(&DiagramRequest::basins, true);
}

void DiagramView::setParameterAt(QPointF point) {
    if (!result_) return;
    const ParameterAxis& axis = result_->report->diagram.axis;
    if (const Event* event = plot_->eventAt(point)) return goTo(*event);
    const double value = clickedValue(plot_->map().x, point.x());
    const Cycle* const cycle = plot_->cycleAt(point);
    chosenCycle_ = cycle != nullptr ? std::optional(*cycle) : std::nullopt;
    showOrbit();
    if (cycle != nullptr)
        return document().setParameter(result_->report->parameter_name(),
                                       numberText(cycle->value, 10).toDouble());
    document().setParameter(result_->report->parameter_name(),
                            std::clamp(value, axis.range.low, axis.range.high));
}

void DiagramView::showOrbit() {
    const bool hasCycles = result_ && !result_->report->diagram.cycle_branches.empty();
    const bool hasEvents = result_ && !result_->report->diagram.events.empty();
    const bool isShown = hasCycles && chosenCycle_ &&
                         std::ssize(chosenCycle_->range) == result_->report->problem.unknown_count();
    orbitPanes_->setVisible(isShown);
    orbitHint_->setVisible(hasCycles && !isShown);
    // The orbit's room is kept ready, so that a click does not move the diagram.
    foot_->setMinimumHeight(hasCycles ? orbitHeight : 0);
    foot_->setMaximumHeight(hasCycles ? orbitHeight : table_->maximumHeight());
    foot_->setVisible(hasCycles || hasEvents);
    if (!isShown) return;
    const DiagramReport& report = *result_->report;
    const std::vector<std::string> names = quantityNames(report.problem.system());
    const std::size_t quantity = quantityNamed(report.problem, vertical_->currentText().toStdString());
    const std::size_t other = quantity == 0 ? names.size() > 1 ? 1 : 0 : 0;
    CycleValues values(report.problem, report.diagram.axis.parameter);
    for (const bool isInPlane : {false, true}) {
        Series line = seriesLike(*chosenCycle_);
        line.points = values.orbit(*chosenCycle_, quantity, isInPlane ? std::optional(other) : std::nullopt);
        line.name = isInPlane ? QString("%1 = %2").arg(toQt(report.parameter_name()),
                                                       numberText(chosenCycle_->value, 8))
                              : tr("%1 of period %2").arg(line.name, numberText(chosenCycle_->period));
        PlotWidget& pane = *orbits_[isInPlane ? 1 : 0];
        pane.setSeries({std::move(line)});
        pane.setLabels(isInPlane ? toQt(names[other]) : tr("time"), toQt(names[quantity]));
        pane.setRanges(pane.seriesRanges().first, pane.seriesRanges().second);
    }
}

void DiagramView::goTo(const Event& event) {
    chosenCycle_ = event.cycle ? std::optional(*event.cycle) : std::nullopt;
    showOrbit();
    document().setParameter(result_->report->parameter_name(),
                            valueWithRoots(result_->report->diagram, event));
}

void DiagramView::listEvents() {
    const std::shared_ptr<const DiagramReport> report = result_->report;
    const std::vector<Event>& events = report->diagram.events;
    const bool hasHopf = std::ranges::count(events, EventType::hopf, &Event::type) > 0;
    ResultTable table{
        events.size(),
        {{"event", reader_of(events)([](const Event& event) { return eventText(event).toStdString(); })}}};
    table.add(
        report->event_table(events)
            .pick(fmt::format("values, {}{}{}",
                              hasOnlyShapes(report->problem.system()) ? "show, x/solved" : "x/solved, show",
                              hasHopf ? ", frequency" : "", report->diagram.cycles.empty() ? "" : ", period"))
            .narrowed(report->problem.system().is_large ? most_columns_when_large : SIZE_MAX)
            .columns);
    table.columns[1].format = significant(12);
    events_->setResults(table, report);
    table_->fitColumns();
    table_->fitHeight();
    if (!report->diagram.cycle_branches.empty()) table_->setMaximumHeight(orbitHeight);
    table_->setVisible(!events.empty());
}

void DiagramView::present(const Problem& problem) {
    const auto settings = bar()->settings<DiagramRequest>();
    axis_->present(problem.system(), usable_axis(problem.system(), settings.parameter));
    setItems(vertical_, quantityNames(problem.system()));
    vertical_->setCurrentIndex(static_cast<int>(quantityNamed(problem, settings.vertical)));
    steps_->setValue(stepsFor(settings, problem));
    cycles_->setChecked(settings.cycles);
    cycles_->setVisible(mayHaveCycles(problem.system()));
    basins_->setChecked(settings.basins);
    fromGuess_->setChecked(settings.from_guess);
    for (QCheckBox* ofRoots : {fromGuess_, basins_}) ofRoots->setVisible(!problem.system().objective);
    if (hasOnlyShapes(problem.system())) basins_->hide();
    basins_->setEnabled(vertical_->currentIndex() < problem.unknown_count() && !settings.from_guess &&
                        !hasOnlyShapes(problem.system()) &&
                        !(settings.cycles && mayHaveCycles(problem.system())));
}

StudyOrder DiagramView::order(const Problem& problem) {
    const auto settings = bar()->settings<DiagramRequest>();
    const std::string chosen = usable_axis(problem.system(), settings.parameter);
    if (chosen.empty())
        throw InputError("a diagram needs a parameter. Add a line such as: param a = 1 in [0, 2]");
    const int varied = ParameterAxis::read(problem.system(), chosen).parameter;
    plot_->setPresentValue(problem.parameter_values()[varied]);
    if (problem.system().objective) return {DiagramRequest{chosen, settings.steps}, {varied}};
    if (!basins_->isEnabled() || !settings.basins)
        return {DiagramRequest{chosen, stepsFor(settings, problem), settings.from_guess,
                               settings.cycles && mayHaveCycles(problem.system())},
                {varied}};

    const View view = usableView(problem, document().view());
    const int columns = std::clamp(settings.steps, leastBasinColumns, mostBasinColumns);
    return {BasinsRequest{.view = {.slice = view.slice, .colouring = view.colouring},
                          .axes = chosen + ',' + vertical_->currentText().toStdString(),
                          .size = fmt::format("{}x{}", columns, basinRows)},
            {varied}};
}

void DiagramView::accept(const std::shared_ptr<const Report>& report, bool isLast) {
    DiagramResult result{std::static_pointer_cast<const DiagramReport>(report)};
    if (const auto* basins = dynamic_cast<const ParameterBasinsReport*>(report.get())) {
        result.basins = basinImage(
            *basins, Colourer(document().view().colouring, document().options().iteration.max_iterations));
        result.basinRange = basins->unknown_range;
    }
    if (!result_ || result_->report->diagram.axis != result.report->diagram.axis) {
        plot_->resetView();
        plot_->forgetHistory();
        chosenCycle_.reset();
    }
    result_ = std::make_shared<const DiagramResult>(std::move(result));
    listEvents();
    draw();
    revealResult();
    if (isLast) setStatus(summaryOf(*result_));
}

void DiagramView::draw() {
    if (!result_) return;
    DiagramResult coloured = *result_;
    const auto& found = workspace().search.result();
    const bool isOfSameUnknowns =
        found && found->problem.unknown_count() == coloured.report->problem.unknown_count();
    coloured.colours = trackColours(coloured.report->attractors, coloured.report->diagram.axis.parameter,
                                    isOfSameUnknowns ? found.get() : nullptr);
    result_ = std::make_shared<const DiagramResult>(std::move(coloured));
    const DiagramReport& report = *result_->report;
    plot_->setResult(result_, quantityNamed(report.problem, vertical_->currentText().toStdString()));
    shares_->setSeries(shareSeries(report.attractors, result_->colours));
    shares_->setLabels(toQt(report.parameter_name()), tr("share, %"));
    periods_->setSeries(periodSeries(report.attractors, result_->colours));
    periods_->setLabels(toQt(report.parameter_name()), tr("period"));
    for (PlotWidget* strip : {shares_, periods_}) strip->setVisible(!strip->series().empty());
    if (!report.diagram.cycle_branches.empty()) {
        std::vector<std::vector<CycleMark>> marks = cycleMarks(report.problem, report.diagram, 0);
        for (std::vector<CycleMark>& branch : marks) {
            for (CycleMark& mark : branch)
                mark.ends = {QPointF(mark.cycle->value, mark.cycle->period), QPointF(NAN, NAN)};
        }
        std::vector<Series> lines = cycleSeries(marks);
        for (Series& line : lines) line.isListed = false;
        periods_->setSeries(std::move(lines));
        periods_->show();
        shares_->hide();
    }
    alignStrips();
    showOrbit();
}

void DiagramView::alignStrips() {
    shares_->setRanges(plot_->map().x, {-8, 108});
    periods_->setRanges(plot_->map().x, periods_->seriesRanges().second);
}

void DiagramView::clearResult() {
    events_->setTable({}, {});
    result_.reset();
    showOrbit();
    plot_->setResult(nullptr, 0);
}

}  // namespace rootsweep::gui
