#pragma once

#include <QPen>
#include <QWidget>

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "gui/models/axis_math.hpp"
#include "gui/plot/markers.hpp"

namespace rootsweep::gui {

class Chart;
struct Theme;

/// Maps between data and the pixels of one drawing, on screen or in a file.
struct PlotMap {
    QRectF rect;  ///< The area inside the axes.
    Axis x;
    Axis y;

    QPointF toPixel(QPointF point) const {
        return {rect.left() + shareOf(x, point.x()) * rect.width(),
                rect.bottom() - shareOf(y, point.y()) * rect.height()};
    }
    QPointF toData(QPointF pixel) const {
        return {valueAt(x, (pixel.x() - rect.left()) / rect.width()),
                valueAt(y, (rect.bottom() - pixel.y()) / rect.height())};
    }
    QRectF toPixels(const Axis& across, const Axis& up) const {
        return {toPixel({across.low, up.high}), toPixel({across.high, up.low})};
    }
};

struct Series {
    enum class Kind { line, steps, bars, points };

    Kind kind = Kind::line;
    std::vector<QPointF> points;  ///< A line joins them in this order; a NaN leaves a gap.
    QColor colour;                ///< Invalid: the theme's accent.
    Qt::PenStyle style = Qt::SolidLine;
    double width = 1.6;  ///< Of the line in pixels, or of a bar in data units.
    Marker marker = Marker::none;
    QString name;  ///< A series with a name is in the legend.
};

/// A themed plot with axes, which draws alike on screen and into files. QCustomPlot does the drawing behind
/// it. Give it series, or override the paint hooks. Its accessible name is its title in exports.
class PlotWidget : public QWidget {
    Q_OBJECT

public:
    explicit PlotWidget(const QString& title, QWidget* parent = nullptr);
    ~PlotWidget() override;

    void setLabels(const QString& x, const QString& y);
    /// An axis that cannot be drawn is widened until it can.
    void setRanges(const Axis& x, const Axis& y);
    void setSeries(std::vector<Series> series);
    const std::vector<Series>& series() const { return series_; }
    /// The ranges that hold all the series, with a margin.
    std::pair<Axis, Axis> seriesRanges(bool logX = false, bool logY = false) const;
    /// Widens one range so that a unit is as long across as up.
    void setEqualScale(bool equal);
    void setGridVisible(bool visible);
    /// Shown in the middle of the plot while it is not empty.
    void setPlaceholder(const QString& text);

    /// What is on screen.
    PlotMap map() const { return mapFor(size()); }
    PlotMap mapFor(QSize size) const;

    /// Calls `ready`, at once or later; inside it, `drawOn` with these arguments is sharp. A plot that holds
    /// a picture computes it again at that resolution. On a failure or a Stop, `error` says so.
    virtual void prepareDrawing(QSize size, double scale,
                                const std::function<void(const QString& error)>& ready);
    /// Draws the plot at `size` logical pixels, magnified by `scale`, on an image, a PDF or an SVG.
    void drawOn(QPaintDevice& device, QSize size, double scale = 1);

    /// Writes the plot's data to a CSV file. It may run on any thread, so it holds copies of what it needs.
    using CsvWriter = std::function<void(const std::string& path)>;
    /// Null unless the owner has set one; an exporter can then write `series()`.
    CsvWriter csvWriter() const { return csvSource_ ? csvSource_() : CsvWriter(); }
    void setCsvSource(std::function<CsvWriter()> source) { csvSource_ = std::move(source); }

    QSize sizeHint() const override { return {320, 200}; }
    QSize minimumSizeHint() const override { return {140, 110}; }

signals:
    /// The ranges or the size of `map()` changed.
    void mapChanged();

protected:
    /// Under the grid and the series, and over them. Both are clipped to the area inside the axes.
    virtual void paintBelow(QPainter& painter, const PlotMap& map);
    virtual void paintAbove(QPainter& painter, const PlotMap& map);
    /// Whether `paintBelow` will paint every pixel inside the axes, so that they need no background.
    virtual bool coversArea(const PlotMap& /*map*/) const { return false; }
    /// Over everything, on screen only: what follows the cursor, badges.
    virtual void paintTransient(QPainter& painter, const PlotMap& map);

    /// Draws an image that covers the two ranges, quickly at any zoom.
    static void drawPicture(QPainter& painter, const PlotMap& map, const QImage& image, const Axis& x,
                            const Axis& y, bool smooth = false);

    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;

private:
    std::unique_ptr<Chart> chart_;
    Axis x_{0, 1};
    Axis y_{0, 1};
    bool equalScale_ = false;
    std::vector<Series> series_;
    QString placeholder_;
    std::function<CsvWriter()> csvSource_;
};

}  // namespace rootsweep::gui
