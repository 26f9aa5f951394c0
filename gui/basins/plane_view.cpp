#include "gui/basins/plane_view.hpp"

#include <QAction>
#include <QLabel>

#include "gui/basins/basin_plot.hpp"
#include "gui/basins/legend.hpp"
#include "gui/models/text.hpp"
#include "gui/studies/axis_chooser.hpp"
#include "gui/studies/settings_bar.hpp"
#include "gui/widgets/controls.hpp"
#include "gui/widgets/method_chooser.hpp"
#include "model/changes.hpp"

namespace rootsweep::gui {
namespace {

struct PlaneSettings {
    static constexpr std::string_view key = "plane";
    std::string horizontal;  ///< As in a MapRequest.
    std::string vertical;

    friend Fields rows_of(PlaneSettings& settings) {
        return {{"horizontal", &settings.horizontal}, {"vertical", &settings.vertical}};
    }
};

/// The settings with two parameters of this system: by default the parts of a complex one.
PlaneSettings usableSettings(PlaneSettings settings, const System& system) {
    const auto complex = std::ranges::find_if(
        system.parameters, [](const Parameter& one) { return one.name.starts_with("re("); });
    if (complex != system.parameters.end() && !names_parameter(system, settings.horizontal))
        settings = {complex[0].name, complex[1].name};
    settings.horizontal = usable_axis(system, settings.horizontal);
    settings.vertical = usable_axis(system, settings.vertical, settings.horizontal);
    return settings;
}

/// A plane is drawn to study an iteration, so under the automatic method it is the text's first. Empty when
/// the document's method holds.
std::string ownMethod(const Document& document) {
    const Problem* problem = document.problem();
    if (problem == nullptr || problem->system().is_map ||
        document.options().iteration.method != Method::automatic)
        return {};
    const System& system = problem->system();
    if (!system.next.empty()) return std::string(name_of(Method::custom));
    return system.iterations.empty() ? "" : system.iterations.front().name;
}

QString startsText(const Scene& scene) {
    const std::vector<std::string> names = coordinate_names(scene.problem.system());
    for (int position = 0; position < std::ssize(names); ++position) {
        if (std::ranges::count(scene.plane.by_formula, position) > 0) continue;
        return PlaneView::tr("At every pixel %1 starts at %2. For a critical point, add a line: start %3 = …")
            .arg(toQt(names[position]), numberText(scene.plane.box[position].low),
                 toQt(scene.problem.system().unknowns[position].name));
    }
    return PlaneView::tr("Each pixel starts where the 'start' lines say.");
}

}  // namespace

class PlaneView::Plot : public PicturePlot {
public:
    Plot(Workspace& workspace, BasinRenderer& renderer)
        : PicturePlot(PlaneView::tr("Parameter plane"), workspace, renderer) {}

    const std::optional<Scene>& plane() const { return plane_; }

    /// Throws InputError.
    void showPlane(const std::string& axes) {
        Scene scene = workspace().requiredScene({1, 1});
        const Problem now = scene.problem;
        if (const std::string own = ownMethod(workspace().document); !own.empty())
            scene.iteration =
                pictureIteration(now, with_method(workspace().document.options().iteration, own));
        const View view = usableView(now, workspace().document.view());
        const Starts starts = parameter_plane(now, axes, view, 1, 1);
        // The parameters' own values change no pixel, so a click does not draw the plane again.
        if (plane_ && plane_->plane.parameters == starts.parameters &&
            same_meaning(plane_->problem, now, starts.parameters)) {
            scene.problem = plane_->problem;
            scene.revision = plane_->revision;
        }
        scene.plane = parameter_plane(scene.problem, axes, view, 1, 1);
        const bool isElsewhere = !plane_ || plane_->plane.parameters != starts.parameters ||
                                 acrossOf(plane_->plane) != acrossOf(starts) ||
                                 upOf(plane_->plane) != upOf(starts);
        plane_.reset();

        const std::vector<std::string> names = axis_names(now.system(), starts);
        setLabels(toQt(names[starts.x_axis]), toQt(names[starts.y_axis]));
        setEqualScale(xLabel().startsWith("re(") && yLabel() == "im" + xLabel().mid(2));
        setHome(acrossOf(starts), upOf(starts));
        if (isElsewhere) {
            resetView();
            forgetHistory();
        }
        present_ = {now.parameter_values()[starts.parameters[0]],
                    now.parameter_values()[starts.parameters[1]]};
        plane_ = scene;
        requestPicture();
        update();
    }

    void clear() {
        plane_.reset();
        renderer().clear();
    }

protected:
    std::optional<Scene> sceneFor(const PlotMap& map, double scale) const override {
        std::optional<Scene> scene = plane_;
        if (!scene) return scene;
        scene->iteration = solverIteration(scene->problem, scene->iteration);
        scene->plane = resized(scene->plane, (map.rect.size() * scale).toSize());
        scene->plane.box[scene->plane.x_axis] = map.x;
        scene->plane.box[scene->plane.y_axis] = map.y;
        return scene;
    }

    void paintTransient(QPainter& painter, const PlotMap& map) override {
        if (plane_ && map.rect.contains(map.toPixel(present_)))
            drawMarker(painter, map.toPixel(present_), Marker::cross, Qt::white, 5);
        PicturePlot::paintTransient(painter, map);
    }

private:
    std::optional<Scene> plane_;  // Over the whole of both ranges.
    QPointF present_;
};

PlaneView::PlaneView(Workspace& workspace)
    : workspace_(workspace),
      bar_(new SettingsBar(workspace.document)),
      across_(new AxisChooser(
          tr("Parameter across the plane"),
          [this](const std::string& axis) { bar_->change(&PlaneSettings::horizontal, axis); })),
      up_(new AxisChooser(tr("Parameter up the plane"),
                          [this](const std::string& axis) {
                              if (workspace_.document.problem() == nullptr) return;
                              const System& system = workspace_.document.problem()->system();
                              const PlaneSettings shown =
                                  usableSettings(bar_->settings<PlaneSettings>(), system);
                              bar_->store(PlaneSettings{usable_axis(system, shown.horizontal, axis), axis});
                          })),
      status_(described(makeLabel({}, "muted"), tr("About the plane"))),
      renderer_(std::make_unique<BasinRenderer>(workspace.compute, workspace.colours)),
      plot_(std::make_unique<Plot>(workspace, *renderer_)) {
    setAccessibleName(tr("Parameter plane"));
    setBackgroundRole(QPalette::Base);
    setAutoFillBackground(true);
    setFocusProxy(plot_.get());
    method_ = new MethodChooser(tr("Method of the plane"), [this](const std::string& method) {
        chooseMethod(workspace_.document, method);
    });
    basins_ = new BasinPlot(tr("Basins at these parameters"), workspace, workspace.picture);
    bar_->addWidget(method_);
    bar_->addWidget(across_);
    bar_->addWidget(makeLabel("×", "muted"));
    bar_->addWidget(up_);
    bar_->addStretch();
    status_->setContentsMargins(12, 2, 12, 6);
    status_->setAlignment(Qt::AlignTop);
    status_->setMinimumHeight(2 * fontMetrics().lineSpacing() + 8);
    auto* plots = new QHBoxLayout;
    plots->addWidget(plot_.get(), 1);
    plots->addWidget(basins_, 1);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addLayout(bar_);
    layout->addLayout(plots, 1);
    layout->addWidget(new Legend(*plot_));
    layout->addWidget(status_);

    plot_->addAction(tr("Keep the Visible Range"), this, &PlaneView::keepVisibleRange);
    connect(plot_.get(), &NavigablePlot::clicked, this, &PlaneView::setParametersAt);
    connect(bar_, &SettingsBar::settingsChanged, this, &PlaneView::refresh);
    connect(&workspace.document, &Document::loaded, this, [this] { plot_->clear(); });
    for (const auto signal : {&Document::problemChanged, &Document::optionsChanged, &Document::viewChanged})
        connect(&workspace.document, signal, this, &PlaneView::refresh);
}

PlaneView::~PlaneView() = default;

void PlaneView::restart() {
    if (isVisible()) renderer_->restart();
}

void PlaneView::showEvent(QShowEvent* /*event*/) {
    refresh();
}

void PlaneView::refresh() {
    const Problem* problem = workspace_.document.problem();
    if (problem == nullptr || !isVisible()) return;
    const PlaneSettings settings = usableSettings(bar_->settings<PlaneSettings>(), problem->system());
    const std::string own = ownMethod(workspace_.document);
    method_->present(&problem->system(),
                     own.empty() ? method_name(workspace_.document.options().iteration) : own);
    basins_->setMethod(own);
    across_->present(problem->system(), settings.horizontal);
    up_->present(problem->system(), settings.vertical);
    try {
        if (settings.vertical.empty())
            throw InputError(
                "a parameter plane needs two real parameters, or a complex one: param a = 0 in [-2, 2] x "
                "[-2, 2]");
        plot_->showPlane(settings.horizontal + ',' + settings.vertical);
        fault_.clear();
        status_->setText(startsText(*plot_->plane()) +
                         tr(" Click the plane to set the parameters, and to see their basins on the right."));
    } catch (const InputError& error) {
        plot_->clear();
        fault_ = sentenceOf(toQt(error.what()));
        status_->clear();
    }
    plot_->setPlaceholder(fault_);
}

void PlaneView::setParametersAt(QPointF point) {
    if (!plot_->plane()) return;
    Document& document = workspace_.document;
    document.beginGesture();
    document.setParameter(plot_->xLabel().toStdString(), clickedValue(plot_->map().x, point.x()));
    document.setParameter(plot_->yLabel().toStdString(), clickedValue(plot_->map().y, point.y()));
    document.endGesture();
}

void PlaneView::keepVisibleRange() {
    if (!plot_->plane()) return;
    bar_->store(PlaneSettings{axisSetting(plot_->xLabel().toStdString(), plot_->map().x),
                              axisSetting(plot_->yLabel().toStdString(), plot_->map().y)});
}

}  // namespace rootsweep::gui
