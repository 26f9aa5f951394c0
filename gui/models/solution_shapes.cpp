#include "gui/models/solution_shapes.hpp"

#include <QPainter>
#include <QPolygon>
#include <algorithm>
#include <cmath>

#include "gui/models/thumbnail.hpp"
#include "model/families.hpp"

namespace rootsweep::gui {

std::vector<QPointF> profileLine(const BoundaryProfile& profile, std::size_t unknown) {
    const std::size_t size = profile.values.size() / profile.places.size();
    std::vector<QPointF> points;
    points.reserve(profile.places.size());
    for (const double place : profile.places)
        points.emplace_back(place, profile.values[points.size() * size + unknown]);
    return points;
}

Sheet::Sheet(std::vector<QPoint> indices, std::vector<double> values)
    : places(std::move(indices)),
      heights(std::move(values)),
      extent(QPolygon(QList(places.begin(), places.end())).boundingRect()) {}

QImage Sheet::image(double low, double high, Palette palette) const {
    // Indices that lie far apart, as the numbers of a network's nodes may, make no picture.
    constexpr qint64 mostPixels = 1 << 22;
    if (qint64{extent.width()} * extent.height() > mostPixels) return {};
    QImage pixels(extent.size(), QImage::Format_ARGB32);
    pixels.fill(Qt::transparent);
    for (std::size_t k = 0; k < places.size(); ++k) {
        if (!std::isfinite(heights[k])) continue;
        const double share = high > low ? (heights[k] - low) / (high - low) : 0.5;
        pixels.setPixel(places[k].x() - extent.left(), extent.bottom() - places[k].y(),
                        ramp_colour(share, palette));
    }
    return pixels;
}

QImage shapesThumbnail(const Problem& problem, const Summary& summary, int width) {
    QImage image(width, width * 2 / 3, QImage::Format_RGB32);
    image.fill(thumbnailPaper);
    if (summary.roots.empty()) return image;
    QPainter painter(&image);
    painter.setRenderHints(QPainter::Antialiasing | QPainter::SmoothPixmapTransform);
    const Family family = families_of(problem.system()).front();
    if (family.indices.size() == 2) {
        std::vector<QPoint> places;
        std::vector<double> heights;
        for (std::size_t k = 0; k < family.positions.size(); ++k) {
            places.emplace_back(static_cast<int>(family.indices[0][k]),
                                static_cast<int>(family.indices[1][k]));
            heights.push_back(summary.roots.back().x[family.positions[k]]);
        }
        const auto [low, high] = std::ranges::minmax(heights);
        painter.drawImage(image.rect(), Sheet(places, heights).image(low, high, Palette::standard));
        return image;
    }
    const int state = problem.system().boundary ? *problem.system().boundary->rates.front().rate_of : 0;
    std::vector<QPolygonF> lines;
    QRectF area;
    for (const Root& root : summary.roots) {
        QPolygonF& line = lines.emplace_back();
        for (const QPointF point : root.profile ? profileLine(*root.profile, state) : std::vector<QPointF>())
            line << point;
        for (std::size_t k = 0; !root.profile && k < family.positions.size(); ++k)
            line << QPointF(static_cast<double>(k), root.x[family.positions[k]]);
        area |= line.boundingRect();
    }
    const double unit = width / 200.0;
    QTransform onCard = QTransform::fromTranslate(10 * unit, image.height() - 10 * unit);
    onCard.scale(180 * unit / area.width(), (20 * unit - image.height()) / area.height())
        .translate(-area.left(), -area.top());
    for (int number = 0; const QPolygonF& line : lines) {
        painter.setPen(QPen(QColor(root_colour(number++)), 1.8 * unit));
        painter.drawPolyline(onCard.map(line));
    }
    return image;
}

}  // namespace rootsweep::gui
