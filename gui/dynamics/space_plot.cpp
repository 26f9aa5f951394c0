#include "gui/dynamics/space_plot.hpp"

#include <QMouseEvent>
#include <QPainter>
#include <QtMath>

#include "gui/dynamics/inks.hpp"
#include "gui/models/text.hpp"
#include "gui/shell/theme.hpp"

namespace rootsweep::gui {
namespace {

using Point3 = SpacePlot::Point;

constexpr double degreesAPixel = 0.4;
constexpr double pixelsAKey = 12;
/// What is further away is paler, in this many steps.
constexpr int depthSteps = 6;
constexpr std::size_t mostWideSegments = 3000;

/// Round values within the range, three to seven of them.
std::vector<double> ticksOf(const Axis& range) {
    const double rough = (range.high - range.low) / 4;
    const double decade = std::pow(10, std::floor(std::log10(rough)));
    const double step = decade * (rough < 1.5 * decade   ? 1
                                  : rough < 3.5 * decade ? 2
                                  : rough < 7.5 * decade ? 5
                                                         : 10);
    std::vector<double> ticks;
    const double first = std::ceil(range.low / step);
    for (int count = 0; count < 10 && (first + count) * step <= range.high; ++count)
        ticks.push_back((first + count) * step);
    return ticks;
}

}  // namespace

/// The box is the cube from -1 to 1.
class SpacePlot::Camera {
public:
    Camera(const Viewpoint& from, const QRectF& area, const std::array<Axis, 3>& box)
        : box_(box), centre_(area.center()) {
        // The cube reaches this far from its centre at the usual elevation, with room for its scales.
        constexpr double reach = 1.85;
        scale_ = from.zoom * std::min(area.width(), area.height()) / 2 / reach;
        const double turn = qDegreesToRadians(from.azimuth);
        const double tilt = qDegreesToRadians(from.elevation);
        right_ = {std::cos(turn), -std::sin(turn), 0};
        up_ = {std::sin(turn) * std::sin(tilt), std::cos(turn) * std::sin(tilt), std::cos(tilt)};
        near_ = {-std::sin(turn) * std::cos(tilt), -std::cos(turn) * std::cos(tilt), std::sin(tilt)};
    }

    double inCube(int axis, double value) const { return 2 * shareOf(box_[axis], value) - 1; }
    Point3 inCube(const Point3& point) const {
        return {inCube(0, point[0]), inCube(1, point[1]), inCube(2, point[2])};
    }
    QPointF pixel(const Point3& place) const {
        return centre_ + scale_ * QPointF(along(right_, place), -along(up_, place));
    }
    /// From 0 at the furthest corner to 1 at the nearest.
    double nearness(const Point3& place) const { return 0.5 + along(near_, place) / std::sqrt(12.0); }
    /// The end of this axis that is further from the eye.
    double farEnd(int axis) const { return near_[axis] > 0 ? -1 : 1; }
    double leftEnd(int axis) const { return right_[axis] > 0 ? -1 : 1; }

private:
    static double along(const Point3& direction, const Point3& place) {
        return direction[0] * place[0] + direction[1] * place[1] + direction[2] * place[2];
    }

    const std::array<Axis, 3>& box_;
    QPointF centre_;
    double scale_ = 1;
    Point3 right_{};
    Point3 up_{};
    Point3 near_{};
};

SpacePlot::SpacePlot() : PlotWidget(tr("Phase space")) {
    setCursor(Qt::OpenHandCursor);
    setAccessibleDescription(tr("Arrow keys turn it, plus and minus zoom, Home resets."));
}

void SpacePlot::setThreads(std::vector<Thread> threads, const std::array<QString, 3>& names) {
    threads_ = std::move(threads);
    names_ = names;
    setLabels(names[0], names[1]);
    for (int axis = 0; axis < 3; ++axis) {
        Axis range{HUGE_VAL, -HUGE_VAL};
        for (const Thread& thread : threads_) {
            for (const Point& point : thread.points) {
                if (std::isfinite(point[axis]))
                    range = {std::min(range.low, point[axis]), std::max(range.high, point[axis])};
            }
        }
        const double middle = range.low <= range.high ? std::clamp(range.low, -1e200, 1e200) : 0;
        const double margin = std::max(std::abs(middle) / 10, 1.0);
        box_[axis] = isDrawable(range) ? partOf(range, -0.04, 1.04) : Axis{middle - margin, middle + margin};
    }
    update();
}

void SpacePlot::setViewpoint(Viewpoint viewpoint) {
    if (!std::isfinite(viewpoint.azimuth + viewpoint.elevation + viewpoint.zoom)) viewpoint = {};
    viewpoint_ = {std::remainder(viewpoint.azimuth, 360), std::clamp(viewpoint.elevation, -90.0, 90.0),
                  std::clamp(viewpoint.zoom, 0.3, 20.0)};
    update();
}

QPointF SpacePlot::pixelOf(const Point& point) const {
    const Camera camera(viewpoint_, rect(), box_);
    return camera.pixel(camera.inCube(point));
}

/// The three far walls, with their grids.
void SpacePlot::drawWalls(QPainter& painter, const Camera& camera) const {
    const Theme& theme = Theme::current();
    for (int wall = 0; wall < 3; ++wall) {
        const auto pixel = [&](int axis, double place, double other) {
            Point corner{other, other, other};
            corner[wall] = camera.farEnd(wall);
            corner[axis] = place;
            return camera.pixel(corner);
        };
        const int first = (wall + 1) % 3;
        painter.setPen(QPen(theme.line, 1));
        painter.setBrush(withAlpha(theme.muted, wall == 2 ? 20 : 10));
        painter.drawPolygon(
            QPolygonF({pixel(first, -1, -1), pixel(first, 1, -1), pixel(first, 1, 1), pixel(first, -1, 1)}));
        painter.setPen(QPen(theme.line, 0.7));
        for (const int axis : {first, (wall + 2) % 3}) {
            for (const double tick : ticksOf(box_[axis]))
                painter.drawLine(pixel(axis, camera.inCube(axis, tick), -1),
                                 pixel(axis, camera.inCube(axis, tick), 1));
        }
    }
}

/// Along a near edge of the floor, or for the upright axis along the edge on the left.
void SpacePlot::drawScale(QPainter& painter, const Camera& camera, int axis) const {
    const Theme& theme = Theme::current();
    const Point edge = axis == 2 ? Point{camera.leftEnd(0), camera.leftEnd(1), 0}
                                 : Point{-camera.farEnd(0), -camera.farEnd(1), camera.farEnd(2)};
    const auto pixel = [&](double place) {
        Point point = edge;
        point[axis] = place;
        return camera.pixel(point);
    };
    const QLineF line(pixel(-1), pixel(1));
    const double height = painter.fontMetrics().height();
    // Seen end on, it has no room for numbers.
    if (line.length() < 4 * height) return;
    QPointF out = QPointF(line.dy(), -line.dx()) / line.length();
    if (QPointF::dotProduct(out, line.center() - camera.pixel({0, 0, 0})) < 0) out = -out;
    const auto write = [&](QPointF at, const QString& text) {
        const QSizeF size(painter.fontMetrics().horizontalAdvance(text) + 2, height);
        const QPointF middle = at + QPointF(out.x() * size.width(), out.y() * size.height()) * 0.6;
        painter.drawText(QRectF(middle - QPointF(size.width(), size.height()) / 2, size), Qt::AlignCenter,
                         text);
        return std::abs(out.x()) * size.width() + std::abs(out.y()) * size.height();
    };
    painter.setPen(QPen(theme.muted, 1));
    painter.drawLine(line);
    double room = 0;
    const int digits = std::clamp(3 - static_cast<int>(std::log10(relativeWidth(box_[axis]))), 6, 16);
    for (const double tick : ticksOf(box_[axis])) {
        const QPointF at = pixel(camera.inCube(axis, tick));
        painter.drawLine(at, at + 4 * out);
        room = std::max(room, write(at + 5 * out, numberText(tick + 0.0, digits)));
    }
    painter.setPen(theme.text);
    write(line.center() + (room + 10) * out, names_[axis]);
}

void SpacePlot::drawThread(QPainter& painter, const Camera& camera, const Thread& thread, const QColor& ink,
                           bool isFigure) const {
    std::array<QList<QLineF>, depthSteps> layers;
    std::optional<QPointF> last;
    for (const Point& point : thread.points) {
        const Point place = camera.inCube(point);
        const QPointF pixel = camera.pixel(place);
        if (!std::isfinite(pixel.x() + pixel.y())) {
            last.reset();
            continue;
        }
        const int depth =
            std::clamp(static_cast<int>(camera.nearness(place) * depthSteps), 0, depthSteps - 1);
        if (thread.kind == Thread::Kind::dots || last) layers[depth].append({last.value_or(pixel), pixel});
        if (thread.kind != Thread::Kind::dots) last = pixel;
    }
    const bool isLong = thread.points.size() > mostWideSegments;
    const double width = thread.kind == Thread::Kind::boldLine ? 2.6 : !isLong ? 1.2 : isFigure ? 0.5 : 0;
    const QColor ground = Theme::current().surface;
    for (int depth = 0; depth < depthSteps; ++depth) {
        const float share = std::min(1.0F, 0.25F + 0.22F * static_cast<float>(depth));
        const QColor colour = QColor::fromRgbF(std::lerp(ground.redF(), ink.redF(), share),
                                               std::lerp(ground.greenF(), ink.greenF(), share),
                                               std::lerp(ground.blueF(), ink.blueF(), share));
        if (thread.kind == Thread::Kind::dots) {
            for (const QLineF& dot : layers[depth]) drawMarker(painter, dot.p2(), Marker::dot, colour);
            continue;
        }
        painter.setPen(QPen(colour, width));
        painter.drawLines(layers[depth]);
    }
}

void SpacePlot::draw(QPainter& painter, const QRectF& area, Palette palette, bool isFigure) const {
    painter.setClipRect(area);
    painter.setRenderHint(QPainter::Antialiasing);
    const Camera camera(viewpoint_, area, box_);
    drawWalls(painter, camera);
    for (int axis = 0; axis < 3; ++axis) drawScale(painter, camera, axis);
    for (const Thread& thread : threads_)
        drawThread(painter, camera, thread, attractorInk(thread.colour, palette), isFigure);
    for (const Thread& thread : threads_) {
        if (thread.points.empty()) continue;
        drawMarker(painter, camera.pixel(camera.inCube(thread.points.front())), thread.marker,
                   thread.colour < 0 ? markerInk : QColor(root_colour(thread.colour, palette)),
                   thread.marker == Marker::square ? 2.5 : 4.5);
    }
}

Key SpacePlot::key(Palette palette) const {
    Key entries;
    for (const Thread& thread : threads_) {
        if (!thread.name.isEmpty())
            entries.push_back({.label = thread.name, .line = QPen(attractorInk(thread.colour, palette), 3)});
    }
    return entries;
}

void SpacePlot::print(const PlotLayout& layout, const std::function<void(Printed)>& done) {
    Printed printed;
    {
        const LightPaper paper;
        QPainter painter(&printed.drawing);
        painter.setFont(layout.font);
        // It has no use for the margins of flat axes.
        const double line = QFontMetrics(layout.font).height();
        draw(painter, layout.map.rect.adjusted(-2 * line, 0, 0, 2 * line), layout.palette, true);
    }
    done(std::move(printed));
}

void SpacePlot::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.fillRect(rect(), Theme::current().surface);
    draw(painter, rect(), Palette::standard, false);
}

void SpacePlot::turn(double across, double down) {
    setViewpoint({viewpoint_.azimuth + across * degreesAPixel, viewpoint_.elevation + down * degreesAPixel,
                  viewpoint_.zoom});
}

void SpacePlot::mousePressEvent(QMouseEvent* event) {
    grabbed_ = event->position();
}

void SpacePlot::mouseMoveEvent(QMouseEvent* event) {
    if (!event->buttons().testFlag(Qt::LeftButton)) return;
    const QPointF way = event->position() - std::exchange(grabbed_, event->position());
    turn(way.x(), way.y());
}

void SpacePlot::mouseDoubleClickEvent(QMouseEvent* /*event*/) {
    setViewpoint({});
}

void SpacePlot::wheelEvent(QWheelEvent* event) {
    setViewpoint({viewpoint_.azimuth, viewpoint_.elevation,
                  viewpoint_.zoom * std::pow(1.15, event->angleDelta().y() / 120.0)});
}

void SpacePlot::keyPressEvent(QKeyEvent* event) {
    switch (event->key()) {
        case Qt::Key_Left:
            return turn(-pixelsAKey, 0);
        case Qt::Key_Right:
            return turn(pixelsAKey, 0);
        case Qt::Key_Up:
            return turn(0, -pixelsAKey);
        case Qt::Key_Down:
            return turn(0, pixelsAKey);
        case Qt::Key_Plus:
        case Qt::Key_Equal:
        case Qt::Key_Minus:
            return setViewpoint({viewpoint_.azimuth, viewpoint_.elevation,
                                 viewpoint_.zoom * (event->key() == Qt::Key_Minus ? 0.8 : 1.25)});
        case Qt::Key_Home:
            return setViewpoint({});
        default:
            PlotWidget::keyPressEvent(event);
    }
}

}  // namespace rootsweep::gui
