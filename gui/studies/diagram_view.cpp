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
#include "io/point_format.hpp"
#include "io/study_formats.hpp"

namespace rootsweep::gui {
namespace {

constexpr int basinRows = 600;
constexpr int leastBasinColumns = 800;
constexpr int mostBasinColumns = 4000;

/// The first when there is none of that name.
std::size_t quantityNamed(const Problem& problem, const std::string& name) {
    const std::vector<std::string> names = Quantities(problem).names();
    return (std::ranges::find(names, name) - names.begin()) % names.size();
}

QImage basinImage(const ParameterBasins& basins, const Colourer& colourer) {
    if (basins.fates.empty()) return {};
    QImage image(static_cast<int>(basins.diagram.values.size()), basins.length, QImage::Format_RGB32);
    for (int y = 0; y < image.height(); ++y)
        colourer.paint(basins.row(y, true), reinterpret_cast<Rgb*>(image.scanLine(y)));
    return image;
}

QString summaryOf(const DiagramResult& result) {
    const Diagram& diagram = result.diagram;
    if (!diagram.finished)
        return QObject::tr("Stopped after %1 of %2 values, so branches may be missing.")
            .arg(diagram.points.size())
            .arg(diagram.values.size());
    const auto counted = [](std::size_t count, const QString& one, const QString& many) {
        return QString("%1 %2").arg(count).arg(count == 1 ? one : many);
    };
    QStringList parts{counted(diagram.branches.size(), QObject::tr("branch"), QObject::tr("branches"))};
    for (const EventType type : {EventType::fold, EventType::branch, EventType::hopf}) {
        const QString name = type == EventType::hopf ? QObject::tr("Hopf point") : eventText(type);
        if (const auto count = std::ranges::count(diagram.events, type, &Event::type))
            parts << counted(count, name, name + 's');
    }
    if (std::ranges::any_of(diagram.points, &PointResult::non_isolated))
        parts << QObject::tr("and curves of solutions that are not drawn");
    const bool mayMislead = !result.basins.isNull() && has_dynamics(result.problem.system());
    return parts.join(", ") + ". " +
           (mayMislead ? QObject::tr("Colours are the solver's basins, not the flow's.")
                       : QObject::tr("Click to set the parameter."));
}

}  // namespace

DiagramView::DiagramView(Workspace& workspace)
    : StudyView(workspace, tr("Diagram")),
      axis_(new AxisChooser(tr("Scanned parameter"),
                            [this](const std::string& axis) {
                                changeSettings(
                                    [&](StudySettings& settings) { settings.diagram.parameter = axis; });
                            })),
      vertical_(makeChoice(tr("Plotted quantity"), tr("The unknown or show value that runs up the diagram"))),
      plot_(new DiagramPlot) {
    bar()->addWidget(vertical_);
    bar()->addWidget(makeLabel(tr("against"), "muted"));
    bar()->addWidget(axis_);
    steps_ = addCount(tr("Steps"), tr("Values of the parameter, both ends included"), 2, Diagram::most_steps,
                      [](StudySettings& settings, int steps) { settings.diagram.steps = steps; });
    bar()->addStretch();
    basins_ = addSwitch(tr("Basins"), tr("Colour each start by the branch that the solver takes it to"),
                        [](StudySettings& settings, bool on) { settings.diagram.basins = on; });
    setBody(plot_, plot_);
    addPlotActions();

    connect(vertical_, &QComboBox::textActivated, this, [this](const QString& name) {
        changeSettings([&](StudySettings& settings) { settings.diagram.vertical = name.toStdString(); });
        plot_->resetView();
        draw();
    });
    connect(plot_, &NavigablePlot::clicked, this, &DiagramView::setParameterAt);
}

void DiagramView::addPlotActions() {
    auto* rescan = new QAction(tr("Scan the Visible Range"), this);
    connect(rescan, &QAction::triggered, this, [this] {
        if (!result_) return;
        const std::string name = result_->problem.system().parameters[result_->diagram.axis.parameter].name;
        changeSettings(
            [&](StudySettings& settings) { settings.diagram.parameter = axisSetting(name, plot_->map().x); });
    });
    auto* events = new QAction(tr("Export Events as CSV…"), this);
    connect(events, &QAction::triggered, this, [this] {
        if (!result_) return;
        exportCsv([result = result_](const std::string& path) {
            write_events_csv(path, result->problem, result->diagram);
        });
    });
    plot_->addActions({rescan, events});
}

void DiagramView::showBasins() {
    changeSettings([](StudySettings& settings) { settings.diagram.basins = true; });
}

void DiagramView::setParameterAt(QPointF point) {
    if (!result_) return;
    const ParameterAxis& axis = result_->diagram.axis;
    const Event* event = plot_->eventAt(point);
    const double value = event != nullptr ? event->value : clickedValue(plot_->map().x, point.x());
    document().setParameter(result_->problem.system().parameters[axis.parameter].name,
                            std::clamp(value, axis.range.low, axis.range.high));
}

void DiagramView::present(const Problem& problem, const StudySettings& settings) {
    axis_->present(problem.system(), usableAxis(problem.system(), settings.diagram.parameter));
    setItems(vertical_, Quantities(problem).names());
    vertical_->setCurrentIndex(static_cast<int>(quantityNamed(problem, settings.diagram.vertical)));
    steps_->setValue(settings.diagram.steps);
    basins_->setChecked(settings.diagram.basins);
    basins_->setEnabled(vertical_->currentIndex() < problem.unknown_count());
}

StudyView::Plan DiagramView::plan(const Problem& problem, const StudySettings& settings) {
    const std::string chosen = usableAxis(problem.system(), settings.diagram.parameter);
    if (chosen.empty())
        throw InputError("a diagram needs a parameter. Add a line such as: param a = 1 in [0, 2]");
    const ParameterAxis axis = ParameterAxis::read(problem.system(), chosen);
    plot_->setPresentValue(problem.parameter_values()[axis.parameter]);
    const int steps = settings.diagram.steps;
    Plan plan{fmt::format("{} {} {} {} {}", inputsOf(problem, {&axis.parameter, 1}), axis.range.low,
                          axis.range.high, axis.range.log, steps)};

    std::optional<Starts> line;
    const View view = usableView(problem, document().view());
    if (basins_->isEnabled() && settings.diagram.basins) {
        line = line_starts(problem, {.x = {vertical_->currentText().toStdString()}, .slice = view.slice},
                           basinRows);
        plan.inputs += fmt::format(" {} {}", line->x_axis, name_of(view.colouring));
        for (const Axis& start : line->box) plan.inputs += fmt::format(" {}", start.low);
    }

    plan.work = [this, problem, axis, steps, line, colouring = view.colouring,
                 options = document().options()](JobContext& job) {
        const Stopwatch clock;
        const auto deliver = [&](DiagramResult result, bool isLast) {
            job.post([this, isLast, shared = std::make_shared<const DiagramResult>(std::move(result))] {
                accept(shared, isLast);
            });
        };
        const auto progress = [&](const Diagram& soFar) {
            job.reportProgress(static_cast<double>(soFar.points.size()) /
                               static_cast<double>(soFar.values.size()));
            if (clock.seconds() > patience) deliver({problem, soFar}, false);
        };
        if (!line) {
            return deliver(
                {problem, scan_diagram(job.engine(), problem, options, axis,
                                       axis.values(steps, Diagram::most_steps), progress, job.stop())},
                true);
        }
        ParameterBasins basins =
            scan_basins(job.engine(), problem, options, axis,
                        std::clamp(steps, leastBasinColumns, mostBasinColumns), *line, progress, job.stop());
        const QImage image = basinImage(basins, Colourer(colouring, options.iteration.max_iterations));
        deliver({problem, std::move(basins.diagram), image, line->box[line->x_axis]}, true);
    };
    return plan;
}

void DiagramView::accept(std::shared_ptr<const DiagramResult> result, bool isLast) {
    if (!result_ || result_->diagram.axis != result->diagram.axis) {
        plot_->resetView();
        plot_->forgetHistory();
    }
    result_ = std::move(result);
    draw();
    revealResult();
    if (isLast) setStatus(summaryOf(*result_));
}

void DiagramView::draw() {
    if (result_)
        plot_->setResult(result_, quantityNamed(result_->problem, vertical_->currentText().toStdString()));
}

void DiagramView::clearResult() {
    result_.reset();
    plot_->setResult(nullptr, 0);
}

PlotWidget::CsvWriter DiagramView::csvWriter() const {
    if (!result_) return {};
    return [result = result_](const std::string& path) {
        write_diagram_csv(path, result->problem, result->diagram);
    };
}

}  // namespace rootsweep::gui
