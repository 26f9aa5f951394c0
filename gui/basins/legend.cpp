#include "gui/basins/legend.hpp"

#include <QEvent>
#include <QPainter>

#include "gui/basins/flow_painter.hpp"
#include "gui/basins/overlay_painter.hpp"
#include "gui/basins/picture_plot.hpp"
#include "gui/dynamics/inks.hpp"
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

QColor swatchOn(const Scene& scene, const QColor& colour) {
    if (!isTinted(scene)) return colour;
    const QColor ground = Theme::current().surface;
    const auto mixed = [](int own, int other) {
        return (own * (255 - washOverBasins) + other * washOverBasins) / 255;
    };
    return {mixed(colour.red(), ground.red()), mixed(colour.green(), ground.green()),
            mixed(colour.blue(), ground.blue())};
}

/// For a picture whose roots have no colours of their own.
std::optional<KeyEntry> anyRootEntry(const Scene& scene) {
    const Problem& problem = scene.problem;
    if (roots_move(problem, scene.plane))
        return KeyEntry{tr("reached a root (not certified); darker means more steps"),
                        {root_colour(0, scene.palette)}};
    if (problem.system().objective || problem.equation_count() >= problem.unknown_count())
        return std::nullopt;
    return KeyEntry{tr("reached a solution, which is not isolated"), {swatchOn(scene, root_colour(no_root))}};
}

KeyEntry allRootsEntry(const Scene& scene, std::span<const int> colours) {
    KeyEntry entry{scene.problem.system().objective
                       ? tr("each minimum has a colour, and darker means more steps")
                   : isDynamical(scene) ? tr("each attractor has a colour")
                                        : tr("each root has a colour, and darker means more steps")};
    for (const int colour : colours.first(std::min(colours.size(), mostSwatches)))
        entry.colours << root_colour(colour, scene.palette);
    while (entry.colours.size() < 2) entry.colours << entry.colours.value(0, root_colour(0, scene.palette));
    return entry;
}

void addOverlays(Key& key, const Scene& scene, const Overlays& overlays, std::span<const RootMark> roots) {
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
                       .colours = hasPlainGround(scene) ? QList<QColor>() : QList{QColor(Qt::darkGray)},
                       .line = QPen(OverlayPainter::curveColour(scene, position), 2)});
    }
    if (scene.colouring == Colouring::root && !system.objective &&
        system.equations.size() > system.unknowns.size()) {
        key.push_back({tr("each least-squares minimum has a colour of its own"),
                       {minimum_colour(0, scene.palette), minimum_colour(1, scene.palette)}});
    }
    if (!has_dynamics(system)) return;
    const auto has = [&](Stability kind) {
        return std::ranges::count(roots, kind, &RootMark::stability) > 0;
    };
    if (portrait && has(Stability::saddle)) {
        key.push_back({.label = tr("into a saddle"), .line = FlowPainter::separatrixPen(true)});
        key.push_back({.label = tr("out of it"), .line = FlowPainter::separatrixPen(false)});
    }
    if (overlays.roots) {
        // On a portrait, a stable state has its attractor's colour and entry.
        if (has(Stability::stable) && (scene.isBare || !hasPlainGround(scene)))
            key.push_back({tr("stable"), {markerInk}, Marker::disc});
        if (has(Stability::saddle)) key.push_back({tr("saddle"), {markerInk}, Marker::halfDisc});
        if (has(Stability::unstable)) key.push_back({tr("unstable"), {markerInk}, Marker::ring});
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

/// Whether some start of the frame ended in one of these ways.
bool occurs(const Frame* frame, const std::function<bool(Outcome)>& counts) {
    for (int code = 0; frame != nullptr && code < outcome_count; ++code) {
        if (frame->tally.outcomes[code] > 0 && counts(static_cast<Outcome>(code))) return true;
    }
    return frame == nullptr;
}

/// The entries of the colouring, less those for an ending that no start had.
std::vector<LegendEntry> occurringEntries(const Scene& scene, const Shading& shading, const Frame* frame) {
    std::vector<LegendEntry> entries = colourEntries(scene, shading);
    const auto failed = [](Outcome outcome) {
        return outcome != Outcome::root && outcome != Outcome::outside;
    };
    if (scene.colouring == Colouring::failure) {
        for (int code = outcome_count - 1; code >= 0; --code) {
            if (!occurs(frame, [code](Outcome outcome) { return static_cast<int>(outcome) == code; }))
                entries.erase(entries.begin() + code);
        }
        return entries;
    }
    if (!occurs(frame, scene.colouring == Colouring::residual
                           ? +[](Outcome outcome) { return outcome == Outcome::domain; }
                           : +failed))
        entries.pop_back();
    if (scene.colouring == Colouring::root &&
        !occurs(frame, [](Outcome outcome) { return outcome == Outcome::outside; }))
        entries.erase(entries.begin());
    return entries;
}

/// A few attractors by name.
Key portraitKey(const Scene& scene, const Frame* frame, std::size_t mostNamed) {
    Key key;
    if (scene.isBare || frame == nullptr || !isDynamical(frame->scene)) return key;
    if (frame->attractors.size() > mostNamed) key.push_back(allRootsEntry(scene, frame->colours));
    for (const Attractor& attractor :
         std::span(frame->attractors).first(key.empty() ? frame->attractors.size() : 0)) {
        const int colour = frame->colours[attractor.id];
        KeyEntry& entry =
            key.emplace_back(KeyEntry{shortened(attractorText(frame->scene.problem.system(), attractor))});
        if (attractor.kind == Attractor::Kind::point) {
            entry.colours = {root_colour(colour, scene.palette)};
            entry.marker = Marker::disc;
        } else {
            entry.line = QPen(attractorInk(colour, scene.palette), 3);
        }
    }
    if (occurs(frame, [](Outcome outcome) { return outcome != Outcome::root; })) {
        const bool onlyEscape = !occurs(
            frame, [](Outcome outcome) { return outcome != Outcome::root && outcome != Outcome::diverged; });
        key.push_back(
            {onlyEscape ? tr("escapes") : tr("reaches no attractor"), {swatchOn(scene, uncaughtColour)}});
    }
    return key;
}

}  // namespace

Key legendOnScreen(const Scene& scene, const Overlays& overlays, std::span<const RootMark> roots,
                   const Frame* frame) {
    constexpr std::size_t mostNamedOnScreen = 3;
    Key key;
    if (hasPlainGround(scene)) {
        key = portraitKey(scene, frame, mostNamedOnScreen);
    } else {
        if (scene.colouring == Colouring::root &&
            occurs(frame, [](Outcome outcome) { return outcome == Outcome::root; }))
            key.push_back(anyRootEntry(scene).value_or(
                allRootsEntry(scene, frame != nullptr ? frame->colours : std::vector<int>())));
        for (const LegendEntry& entry :
             occurringEntries(scene, frame != nullptr ? frame->shading : Shading(), frame))
            key.push_back({toQt(entry.label), {swatchOn(scene, entry.colour)}});
    }
    addCycles(key, scene, frame);
    addOverlays(key, scene, overlays, roots);
    return key;
}

Key legendOfFigure(const Scene& scene, const Overlays& overlays, std::span<const RootMark> roots,
                   const Frame* frame) {
    Key key;
    std::vector<LegendEntry> others =
        hasPlainGround(scene) ? std::vector<LegendEntry>() : occurringEntries(scene, {scene.palette}, frame);
    if (!hasPlainGround(scene) &&
        (scene.colouring == Colouring::iterations || scene.colouring == Colouring::residual))
        others.erase(others.begin(), others.begin() + std::ssize(colourEntries(scene, {scene.palette})) - 1);
    if (hasPlainGround(scene)) {
        key = portraitKey(scene, frame, mostNamedRoots);
    } else if (const std::optional<KeyEntry> any = anyRootEntry(scene);
               scene.colouring == Colouring::root && any) {
        key.push_back(*any);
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
    for (const LegendEntry& entry : others)
        key.push_back({toQt(entry.label), {swatchOn(scene, entry.colour)}});
    addCycles(key, scene, frame);
    addOverlays(key, scene, overlays, roots);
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
    follow(plot);
}

void Legend::follow(const PicturePlot& plot) {
    plots_.append(&plot);
    connect(&plot, &PicturePlot::keyChanged, this, &Legend::refresh);
}

void Legend::refresh() {
    plots_.removeAll(nullptr);
    Key key;
    for (const PicturePlot* plot : plots_) {
        for (const KeyEntry& entry : plot->screenKey()) {
            if (std::ranges::count(key, entry.label, &KeyEntry::label) == 0) key.push_back(entry);
        }
    }
    if (key == key_) return;
    key_ = std::move(key);
    if (key_.empty() || heightOf(key_, width()) > heightOf(longest_, width())) longest_ = key_;
    QStringList labels;
    for (const KeyEntry& entry : key_) labels << entry.label;
    if (labels.join("; ") != accessibleDescription()) {
        setAccessibleDescription(labels.join("; "));
        updateGeometry();
    }
    update();
}

int Legend::heightForWidth(int width) const {
    return std::max(heightOf(key_, width), heightOf(longest_, width));
}

int Legend::heightOf(const Key& key, int width) const {
    const std::vector<QRect> places = layOutKey(key, font(), width - margin);
    return (places.empty() ? fontMetrics().height() + 2 : places.back().bottom()) + 5;
}

void Legend::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange) refresh();
}

void Legend::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.translate(margin, 0);
    drawKey(painter, key_, layOutKey(key_, font(), width() - margin), Theme::current().muted);
}

}  // namespace rootsweep::gui
