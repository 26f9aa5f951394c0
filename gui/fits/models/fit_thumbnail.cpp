#include "gui/fits/models/fit_thumbnail.hpp"

#include <QPainter>

#include "gui/fits/models/data_sets.hpp"
#include "gui/models/axis_math.hpp"
#include "gui/models/thumbnail.hpp"
#include "minima/search.hpp"
#include "task/global_fit.hpp"

namespace rootsweep::gui {
namespace {

FitPicture bestPicture(Engine& engine, const Problem& problem, const DataFiles& files, const Stop& stop) {
    constexpr std::size_t mostGroups = 6;
    DataChoice choice;
    if (has_many_fits(problem)) {
        const Task task{.open_engine = [&]() -> Engine& { return engine; },
                        .problem = problem,
                        .stop = stop,
                        .files = files};
        const std::shared_ptr<FitsReport> fits = problem.system().objective->shared > 0
                                                     ? perform_global_fit({.is_for_plots = true}, task)
                                                     : perform_many_fits({}, task);
        for (std::size_t at = 0; at < std::min(fits->described.size(), mostGroups); ++at)
            choice.fits.emplace_back(static_cast<int>(at), fits->described[at]);
    } else {
        Options options;
        if (problem.system().objective->simulation) options.starts = 24;
        const MinimaSummary found =
            find_minima(engine, problem, options, {}, stop, {.share = 0.1, .proves = false});
        choice.fits.emplace_back(0,
                                 found.minima.empty() ? std::nullopt : std::optional(found.minima.front()));
    }
    PointTables tables;
    for (const DataSource& source : problem.system().objective->sources)
        tables.push_back(std::make_shared<const TablePoints>(read_points(source, files, mostGroups)));
    return {problem, tables, choice};
}

}  // namespace

QImage fitThumbnail(Engine& engine, const Problem& problem, const DataFiles& files, int width,
                    const Stop& stop) {
    if (!problem.data()) return {};
    const FitPicture picture = bestPicture(engine, problem, files, stop);
    const bool isLog = !picture.isComplex() && picture.suitsLogAxis();
    const auto placeOf = [&](double x, std::complex<double> value) {
        return picture.isComplex() ? QPointF(value.real(), -value.imag())
                                   : QPointF(isLog ? std::log(x) : x, value.real());
    };
    QPolygonF all;
    for (const DataSet& set : picture.sets) {
        for (const DataSet::Point& point : set.points) all << placeOf(point.x, point.data);
    }
    all.removeIf([](QPointF place) { return !std::isfinite(place.x() + place.y()); });
    const QRectF box = all.boundingRect();
    if (box.isEmpty()) return {};

    QImage image(width, width * 2 / 3, QImage::Format_RGB32);
    image.fill(thumbnailPaper);
    const double unit = width / 200.0;
    const auto pixelOf = [&](QPointF place) {
        return QPointF(width * (0.07 + 0.86 * shareOf({box.left(), box.right()}, place.x())),
                       image.height() * (0.9 - 0.8 * shareOf({box.top(), box.bottom()}, place.y())));
    };
    QPainter painter(&image);
    painter.setRenderHint(QPainter::Antialiasing);
    const auto drawCurve = [&](const auto& samples, const auto& place, int slot, double thickness) {
        QPolygonF line;
        for (const auto& sample : samples) line << pixelOf(place(sample));
        line.removeIf([](QPointF pixel) { return !std::isfinite(pixel.x() + pixel.y()); });
        painter.setPen(QPen(QColor(root_colour(slot)).darker(115), thickness * unit));
        painter.drawPolyline(line);
    };
    const double radius = (all.size() > 100 ? 1.1 : 1.9) * unit;
    for (const DataSet& set : picture.sets) {
        for (int slot = 0; const DataSet::Term& term : set.terms) {
            if (!term.isBaseline)
                drawCurve(
                    term.curve, [&](QPointF point) { return placeOf(point.x(), point.y()); }, ++slot, 1.1);
        }
        drawCurve(
            set.curve, [&](const DataSet::Sample& sample) { return placeOf(sample.x, sample.model); },
            set.slot, 1.8);
        painter.setPen(Qt::NoPen);
        painter.setBrush(picture.sets.size() > 1 ? QColor(root_colour(set.slot)).darker(150)
                                                 : QColor(0x3a, 0x42, 0x4e, 200));
        for (const DataSet::Point& point : set.points) {
            const QPointF pixel = pixelOf(placeOf(point.x, point.data));
            if (std::isfinite(pixel.x() + pixel.y())) painter.drawEllipse(pixel, radius, radius);
        }
    }
    return image;
}

}  // namespace rootsweep::gui
