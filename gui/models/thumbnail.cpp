#include "gui/models/thumbnail.hpp"

#include <QPainter>

#include "gui/models/axis_math.hpp"
#include "gui/models/curves.hpp"
#include "gui/models/frame.hpp"

namespace rootsweep::gui {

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
    painter.setPen(QPen(Qt::white, 0.8 * unit));
    for (const Attractor& attractor :
         isDynamical(scene) && !isLine(plane) ? table.attractors()->attractors() : std::vector<Attractor>()) {
        const std::vector<double>& points = attractor.dots.empty() ? attractor.curve : attractor.dots;
        for (std::size_t first = 0; first < points.size(); first += attractor.x.size())
            painter.drawPoint(pixelOf({points[first + plane.x_axis], points[first + plane.y_axis]}));
    }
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
