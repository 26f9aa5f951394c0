#include "gui/studies/diagram_view.hpp"

#include <fmt/core.h>
#include <QAction>
#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QLabel>
#include <QSpinBox>

#include "gui/models/text.hpp"
#include "gui/models/workspace.hpp"
#include "gui/studies/axis_chooser.hpp"
#include "gui/studies/diagram_plot.hpp"
#include "gui/widgets/controls.hpp"
#include "io/root_values.hpp"

namespace rootsweep::gui {
namespace {

constexpr int basinRows = 600;
constexpr int leastBasinColumns = 800;
constexpr int mostBasinColumns = 4000;

/// The first when there is none of that name.
std::size_t quantityNamed(const Problem& problem, const std::string& name) {
    const std::vector<std::string> names = value_names(problem.system());
    return (std::ranges::find(names, name) - names.begin()) % names.size();
}

QImage basinImage(const ParameterBasinsReport& basins, const Colourer& colourer) {
    if (basins.pixels.empty()) return {};
    QImage image(basins.width, basinRows, QImage::Format_RGB32);
    colourer.paint(basins.pixels, reinterpret_cast<Rgb*>(image.bits()));
    return image;
}

QString summaryOf(const DiagramResult& result) {
    const Diagram& diagram = result.report->diagram;
    if (!diagram.finished)
        return QObject::tr("Stopped after %1 of %2 values, so branches may be missing.")
            .arg(diagram.points.size())
            .arg(diagram.values.size());
    QStringList parts{toQt(counted(diagram.branches.size(), "branch", "branches"))};
    for (const EventType type : {EventType::fold, EventType::branch, EventType::hopf, EventType::stability}) {
        const QString name = type == EventType::hopf ? QObject::tr("Hopf point") : eventText(type);
        if (const auto count = std::ranges::count(diagram.events, type, &Event::type))
            parts << toQt(counted(count, name.toStdString()));
    }
    if (std::ranges::any_of(diagram.points, &PointResult::non_isolated))
        parts << QObject::tr("and curves of solutions that are not drawn");
    const bool mayMislead = !result.basins.isNull() && has_dynamics(result.report->problem.system());
    QString text = parts.join(", ") + ". " + toQt(result.report->conclusion(true)) + ' ';
    const auto noteBlank = [&text](std::string_view reason) {
        const QString sentence = QObject::tr("Stability is left blank because %1. ").arg(toQt(reason));
        if (!reason.empty() && !text.contains(sentence)) text += sentence;
    };
    noteBlank(why_no_dynamics(result.report->problem.system()));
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
      plot_(new DiagramPlot) {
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
    setBody(plot_, plot_);
    addPlotActions();

    connect(vertical_, &QComboBox::textActivated, this, [this](const QString& name) {
        bar()->change(&DiagramRequest::vertical, name.toStdString());
        plot_->resetView();
        draw();
    });
    connect(plot_, &NavigablePlot::clicked, this, &DiagramView::setParameterAt);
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
    const Event* event = plot_->eventAt(point);
    const double value = event != nullptr ? event->value : clickedValue(plot_->map().x, point.x());
    document().setParameter(result_->report->parameter_name(),
                            std::clamp(value, axis.range.low, axis.range.high));
}

void DiagramView::present(const Problem& problem) {
    const auto settings = bar()->settings<DiagramRequest>();
    axis_->present(problem.system(), usable_axis(problem.system(), settings.parameter));
    setItems(vertical_, value_names(problem.system()));
    vertical_->setCurrentIndex(static_cast<int>(quantityNamed(problem, settings.vertical)));
    steps_->setValue(settings.steps);
    basins_->setChecked(settings.basins);
    fromGuess_->setChecked(settings.from_guess);
    basins_->setEnabled(vertical_->currentIndex() < problem.unknown_count() && !settings.from_guess);
}

StudyOrder DiagramView::order(const Problem& problem) {
    const auto settings = bar()->settings<DiagramRequest>();
    const std::string chosen = usable_axis(problem.system(), settings.parameter);
    if (chosen.empty())
        throw InputError("a diagram needs a parameter. Add a line such as: param a = 1 in [0, 2]");
    const int varied = ParameterAxis::read(problem.system(), chosen).parameter;
    plot_->setPresentValue(problem.parameter_values()[varied]);
    if (!basins_->isEnabled() || !settings.basins)
        return {DiagramRequest{chosen, settings.steps, settings.from_guess}, {varied}};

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
    }
    result_ = std::make_shared<const DiagramResult>(std::move(result));
    draw();
    revealResult();
    if (isLast) setStatus(summaryOf(*result_));
}

void DiagramView::draw() {
    if (result_)
        plot_->setResult(result_,
                         quantityNamed(result_->report->problem, vertical_->currentText().toStdString()));
}

void DiagramView::clearResult() {
    result_.reset();
    plot_->setResult(nullptr, 0);
}

}  // namespace rootsweep::gui
