#include "gui/models/thumbnail.hpp"

#include <QPainter>
#include <numbers>

#include "dynamics/trajectory.hpp"
#include "gui/models/axis_math.hpp"
#include "gui/models/curves.hpp"
#include "gui/models/frame.hpp"

namespace rootsweep::gui {
namespace {

/// Turns a picture of basins into a portrait: a tint, under a few trajectories in their attractors' colours.
void drawTrajectories(QPainter& painter, const Scene& scene, const AttractorTable& table,
                      const std::vector<int>& colours, const std::function<QPointF(QPointF)>& pixelOf,
                      const Stop& stop) {
    constexpr int mostStarts = 12;
    constexpr std::uint64_t mostSteps = 1500;
    const Starts& plane = scene.plane;
    const QRect area = painter.window();
    const double unit = area.width() / 200.0;
    QColor wash = thumbnailPaper;
    wash.setAlpha(190);
    painter.fillRect(area, wash);
    const auto colourOf = [&](const Attractor& attractor) {
        return QColor(root_colour(attractor.id < std::ssize(colours) ? colours[attractor.id] : 0))
            .darker(115);
    };
    const auto placeOf = [&](const double* x) { return pixelOf({x[plane.x_axis], x[plane.y_axis]}); };
    const auto join = [&](const double* from, const double* to) {
        // A longer jump is that of an angle, as it wraps.
        if (const QLineF line(placeOf(from), placeOf(to)); line.length() < area.height() / 2.0)
            painter.drawLine(line);
    };
    bool isStroboscopic = false;
    for (const Attractor& attractor : table.attractors()) {
        const std::size_t size = attractor.x.size();
        const bool isIrregular = attractor.kind == Attractor::Kind::other;
        isStroboscopic = isStroboscopic || isIrregular || scene.problem.system().time;
        painter.setPen(QPen(colourOf(attractor), (isIrregular ? 0.4 : 1.8) * unit));
        for (std::size_t at = size; at < attractor.curve.size(); at += size)
            join(&attractor.curve[at - size], &attractor.curve[at]);
        painter.setPen(QPen(colourOf(attractor), 1.2 * unit));
        for (std::size_t at = 0; at < attractor.dots.size(); at += size)
            painter.drawPoint(placeOf(&attractor.dots[at]));
    }
    // Trajectories would only tangle these.
    if (isStroboscopic || scene.problem.system().is_map) return;
    const int starts = scene.problem.unknown_count() == 2 ? mostStarts : 2;
    for (int start = 0; start < starts; ++start) {
        const double angle = 2 * std::numbers::pi * (start + 0.3) / starts;
        const Trajectory trajectory =
            follow_start(table.dynamics(), &table,
                         startAt(plane, valueAt(acrossOf(plane), 0.5 + 0.46 * std::cos(angle)),
                                 valueAt(upOf(plane), 0.5 + 0.46 * std::sin(angle))),
                         mostSteps, stop);
        painter.setPen(QPen(trajectory.attractor ? colourOf(*trajectory.attractor) : QColor(uncaughtColour),
                            0.7 * unit));
        for (std::size_t at = 1; at < trajectory.path.size(); ++at)
            join(trajectory.path[at - 1].data(), trajectory.path[at].data());
    }
}

}  // namespace

QImage thumbnailOf(Engine& engine, RootColours& colours, const Scene& scene, int samples, const Stop& stop) {
    const Starts& plane = scene.plane;
    const QSize size(plane.width, plane.width * 2 / 3);
    PictureTable table = tableFor(scene);
    // A start of a flow takes hundreds of steps.
    constexpr QSize sizeOfFlow(54, 36);
    const bool isRough = isDynamical(scene) && !engine.device().info().can_compile;
    const QImage basins = FramePainter(engine, table, colours, scene, stop)
                              .image(isRough ? sizeOfFlow : size, isRough ? 1 : samples);
    if (basins.isNull()) return {};

    QImage image = basins.scaled(size, Qt::IgnoreAspectRatio,
                                 isRough ? Qt::SmoothTransformation : Qt::FastTransformation);
    QPainter painter(&image);
    painter.setRenderHint(QPainter::Antialiasing);
    const double unit = size.width() / 200.0;
    const Graphs graphs = isLine(plane) ? graphsOf(scene.problem, acrossOf(plane), size.width()) : Graphs();
    const Axis up = isLine(plane) ? graphs.range : upOf(plane);
    const auto pixelOf = [&](QPointF point) {
        return QPointF(shareOf(acrossOf(plane), point.x()) * size.width(),
                       (1 - shareOf(up, point.y())) * size.height());
    };

    if (isLine(plane)) {
        painter.fillRect(0, 0, size.width(), size.height() * 7 / 8, QColor(20, 22, 26, 190));
        painter.setPen(QPen(QColor(255, 255, 255, 90), unit));
        painter.drawLine(pixelOf({acrossOf(plane).low, 0}), pixelOf({acrossOf(plane).high, 0}));
        painter.setPen(QPen(Qt::white, 1.4 * unit));
        const std::vector<QPointF>& curve = graphs.curves.front();
        for (std::size_t point = 1; point < curve.size(); ++point) {
            if (!std::isnan(curve[point - 1].y() + curve[point].y()))
                painter.drawLine(pixelOf(curve[point - 1]), pixelOf(curve[point]));
        }
    }
    constexpr std::size_t mostMarked = 40;
    const std::vector<Basin> roots = table.endpoints().basins();
    if (roots.size() > mostMarked) return image;
    if (isDynamical(scene) && !isLine(plane))
        drawTrajectories(painter, scene, *table.attractors(),
                         colours.assign(scene.revision, scene.problem, basinsOf(table)), pixelOf, stop);
    painter.setPen(QPen(Qt::black, 0.8 * unit));
    painter.setBrush(Qt::white);
    for (const Basin& root : roots) {
        if (!root.status) continue;
        const QPointF pixel = pixelOf({root.x[plane.x_axis], isLine(plane) ? 0 : root.x[plane.y_axis]});
        if (QRectF(image.rect()).contains(pixel)) painter.drawEllipse(pixel, 2.4 * unit, 2.4 * unit);
    }
    return image;
}

}  // namespace rootsweep::gui
