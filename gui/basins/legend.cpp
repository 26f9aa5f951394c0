#include "gui/basins/legend.hpp"

#include <QPainter>

#include "gui/basins/flow_painter.hpp"
#include "gui/basins/overlay_painter.hpp"
#include "gui/basins/picture_plot.hpp"
#include "gui/models/text.hpp"
#include "gui/models/wording.hpp"
#include "gui/shell/theme.hpp"

namespace rootsweep::gui {
namespace {

constexpr int margin = 12;
constexpr std::size_t mostSwatches = 8;
constexpr std::size_t mostNamedRoots = 12;
constexpr qsizetype longestLabel = 44;

QString tr(const char* text) {
    return Legend::tr(text);
}

QString shortened(const QString& label) {
    return label.size() > longestLabel ? label.left(longestLabel - 1) + "…" : label;
}

/// For a picture whose roots have no colours of their own.
std::optional<KeyEntry> anyRootEntry(const Scene& scene) {
    const Problem& problem = scene.problem;
    if (roots_move(problem, scene.plane))
        return KeyEntry{tr("reached a root (not certified); darker means more steps"),
                        {root_colour(0, scene.palette)}};
    if (problem.system().objective || problem.equation_count() >= problem.unknown_count())
        return std::nullopt;
    return KeyEntry{tr("reached a solution, which is not isolated"), {root_colour(no_root)}};
}

KeyEntry allRootsEntry(const Scene& scene, std::span<const int> colours) {
    KeyEntry entry{scene.problem.system().objective
                       ? tr("each minimum has a colour, and darker means more steps")
                   : isDynamical(scene) ? tr("each attractor has a colour, and darker means more steps")
                                        : tr("each root has a colour, and darker means more steps")};
    for (const int colour : colours.first(std::min(colours.size(), mostSwatches)))
        entry.colours << root_colour(colour, scene.palette);
    while (entry.colours.size() < 2) entry.colours << entry.colours.value(0, root_colour(0, scene.palette));
    return entry;
}

void addOverlays(Key& key, const Scene& scene, const Overlays& overlays) {
    if (!scene.plane.parameters.empty()) return;
    const System& system = scene.problem.system();
    const bool portrait = overlays.portrait && hasPortrait(scene);
    for (int position = 0; (overlays.zero_curves || portrait) && !isLine(scene.plane) &&
                           position < std::min(scene.problem.equation_count(), mostCurves);
         ++position) {
        const Equation& equation = system.equations[position];
        QString label = shortened(toQt(equation.text));
        if (equation.rate_of) label = toQt(system.unknowns[*equation.rate_of].name) + "' = 0";
        if (equation.part != Part::whole)
            label += equation.part == Part::real ? tr(", real part") : tr(", imaginary part");
        key.push_back({.label = label,
                       .colours = {QColor(Qt::darkGray)},
                       .line = QPen(OverlayPainter::curveColour(position), 2)});
    }
    if (scene.colouring == Colouring::root && !system.objective &&
        system.equations.size() > system.unknowns.size()) {
        key.push_back({tr("each least-squares minimum has a colour of its own"),
                       {minimum_colour(0, scene.palette), minimum_colour(1, scene.palette)}});
    }
    if (portrait) {
        key.push_back({.label = tr("into a saddle"),
                       .colours = {QColor(Qt::lightGray)},
                       .line = FlowPainter::separatrixPen(true)});
        key.push_back({.label = tr("out of it"),
                       .colours = {QColor(Qt::lightGray)},
                       .line = FlowPainter::separatrixPen(false)});
    }
    if (overlays.roots && isDynamical(scene) && !isLine(scene.plane))
        key.push_back({.label = tr("cycle or chaos"),
                       .colours = {QColor(Qt::darkGray)},
                       .line = FlowPainter::attractorPen()});
    if (!has_dynamics(system)) return;
    if (overlays.roots) {
        key.push_back({tr("stable"), {markerInk}, Marker::disc});
        key.push_back({tr("saddle"), {markerInk}, Marker::halfDisc});
        key.push_back({tr("unstable"), {markerInk}, Marker::ring});
    }
    if (!isDynamical(scene)) key.push_back({tr("Colours are the solver's basins, not the flow's.")});
}

void addCycles(Key& key, const Scene& scene, const Frame* frame) {
    if (frame == nullptr || isDynamical(frame->scene) || scene.colouring != Colouring::root) return;
    for (const Attractor& cycle :
         std::span(frame->attractors).first(std::min(frame->attractors.size(), mostSwatches)))
        key.push_back({attractorText(frame->scene.problem.system(), cycle), {cycle_colour(cycle.id)}});
}

std::vector<LegendEntry> colourEntries(const Scene& scene, Shading shading) {
    shading.usual = isDynamical(scene) ? std::max(shading.usual, 1) : 0;
    return Colourer(scene.colouring, scene.iteration.max_iterations, {}, shading).legend();
}

}  // namespace

Key legendOnScreen(const Scene& scene, const Overlays& overlays, const Frame* frame) {
    Key key;
    if (scene.colouring == Colouring::root)
        key.push_back(anyRootEntry(scene).value_or(
            allRootsEntry(scene, frame != nullptr ? frame->colours : std::vector<int>())));
    for (const LegendEntry& entry : colourEntries(scene, frame != nullptr ? frame->shading : Shading()))
        key.push_back({toQt(entry.label), {entry.colour}});
    addCycles(key, scene, frame);
    addOverlays(key, scene, overlays);
    return key;
}

Key legendOfFigure(const Scene& scene, const Overlays& overlays, std::span<const RootMark> roots,
                   const Frame* frame) {
    Key key;
    std::vector<LegendEntry> others = colourEntries(scene, {scene.palette});
    if (scene.colouring == Colouring::iterations || scene.colouring == Colouring::residual)
        others.erase(others.begin(), others.end() - 1);
    if (const std::optional<KeyEntry> any = anyRootEntry(scene); scene.colouring == Colouring::root && any) {
        key.push_back(*any);
    } else if (scene.colouring == Colouring::root && isDynamical(scene)) {
        const bool hasFew =
            frame != nullptr && isDynamical(frame->scene) && frame->attractors.size() <= mostNamedRoots;
        for (const Attractor& attractor : hasFew ? frame->attractors : std::vector<Attractor>())
            key.push_back({shortened(attractorText(frame->scene.problem.system(), attractor)),
                           {root_colour(frame->colours[attractor.id], scene.palette)}});
        if (!hasFew)
            key.push_back(allRootsEntry(scene, frame != nullptr ? frame->colours : std::vector<int>()));
    } else if (scene.colouring == Colouring::root) {
        std::vector<int> colours;
        for (const RootMark& root : roots) {
            colours.push_back(root.colour);
            if (roots.size() > mostNamedRoots || std::ssize(root.x) != scene.problem.unknown_count())
                continue;
            const QString place = pointText(scene.problem.system(), root.x);
            key.push_back({place.size() > longestLabel
                               ? (scene.problem.system().objective ? tr("minimum %1") : tr("root %1"))
                                     .arg(colours.size())
                               : place,
                           {root_colour(root.colour, scene.palette)}});
        }
        if (roots.size() > mostNamedRoots) key.push_back(allRootsEntry(scene, colours));
    }
    for (const LegendEntry& entry : others) key.push_back({toQt(entry.label), {entry.colour}});
    addCycles(key, scene, frame);
    addOverlays(key, scene, overlays);
    return key;
}

ColourBar colourBarOf(const Scene& scene, Shading shading) {
    ColourBar bar{scene.colouring == Colouring::residual ? tr("largest |f| at the end") : tr("steps")};
    if (scene.colouring == Colouring::residual) {
        const std::vector<LegendEntry> entries = colourEntries(scene, shading);
        for (const LegendEntry& entry : std::span(entries).first(entries.size() - 1))
            bar.stops.emplace_back(entry.colour, toQt(entry.label));
        return bar;
    }
    const Colourer colourer(scene.colouring, scene.iteration.max_iterations, {}, shading);
    const int last = shading.last(scene.iteration.max_iterations);
    if (isDynamical(scene) && !scene.problem.system().is_map) bar.title = tr("steps, in fours");
    for (int more = 1; shading.skipped + more / 2 < last; more *= 2) {
        const int steps = std::min(shading.skipped + more, last);
        const Fate fate{no_root, static_cast<unsigned short>(steps), Outcome::root, 0};
        Rgb colour = 0;
        colourer.paint({&fate, 1}, &colour);
        bar.stops.emplace_back(colour, QString::number(steps));
    }
    return bar;
}

Legend::Legend(const PicturePlot& plot) {
    setAccessibleName(tr("Legend"));
    connect(&plot, &PicturePlot::keyChanged, this, [this, &plot] { setKey(plot.screenKey()); });
}

void Legend::setKey(Key key) {
    if (key == key_ || key.empty()) return;
    key_ = std::move(key);
    QStringList labels;
    for (const KeyEntry& entry : key_) labels << entry.label;
    if (labels.join("; ") != accessibleDescription()) {
        setAccessibleDescription(labels.join("; "));
        updateGeometry();
    }
    update();
}

int Legend::heightForWidth(int width) const {
    const std::vector<QRect> places = layOutKey(key_, font(), width - margin);
    return (places.empty() ? fontMetrics().height() + 2 : places.back().bottom()) + 5;
}

void Legend::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.translate(margin, 0);
    drawKey(painter, key_, layOutKey(key_, font(), width() - margin), Theme::current().muted);
}

}  // namespace rootsweep::gui
