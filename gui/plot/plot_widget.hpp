#pragma once

#include <QPen>
#include <QPicture>
#include <QWidget>

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "gui/models/axis_math.hpp"
#include "gui/plot/key.hpp"
#include "report/colour.hpp"

namespace rootsweep::gui {

class Chart;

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
    /// With one range widened so that a unit is as long across as up. A logarithmic axis stays as it is.
    PlotMap withEqualScale() const;
};

struct Series {
    enum class Kind { line, steps, bars, points };

    Kind kind = Kind::line;
    std::vector<QPointF> points;  ///< A line joins them in this order; a NaN leaves a gap.
    QColor colour;  ///< Invalid: the theme's accent. Any other colour of a theme follows the theme too.
    Qt::PenStyle style = Qt::SolidLine;
    double width = 1.6;  ///< Of the line in pixels, or of a bar in data units.
    Marker marker = Marker::none;
    QString name;           ///< A series with a name is in the legend.
    bool isListed = true;   ///< If not, the name only says whose colour and marker it has in a figure.
    bool isFilled = false;  ///< Its marker.
    double markerScale = 1;
    /// None, or a low and a high value for each point: error bars, or a band about a line.
    std::vector<std::pair<double, double>> spans;
};

/// What a figure changes of a series with a name, and of those with none that are drawn like it.
struct SeriesLook {
    QColor colour;  ///< Invalid: its own.
    Marker marker = Marker::none;
    bool isFilled = false;
};

/// Where and how a plot is drawn: on its widget, or as one pane of a figure.
struct PlotLayout {
    QSize size;  ///< Of the whole surface. What lies around `map.rect` is margin for the axes.
    PlotMap map;
    QFont font;
    QString xLabel;
    QString yLabel;
    // The rest is for figures.
    double scale = 1;  ///< The file's pixels for each of the layout's.
    Palette palette = Palette::standard;
    bool fitsVertically = true;  ///< No vertical limits were typed, so a graph may choose them.
    bool labelsAcross = true;    ///< If not, the pane below has this axis's numbers and title.
    bool labelsUp = true;        ///< Or the pane to the left.
    int tickRoom = 0;  ///< For the vertical axis's numbers, so that titles line up. 0: what they take.
    bool grid = true;  ///< Where the plot has one.
    double lineScale = 1;
    double markerScale = 1;
    std::map<QString, SeriesLook> looks;  ///< By the names of the series.
};

/// A pane of a figure, recorded so that any thread can draw it.
struct Printed {
    struct Image {
        QImage pixels;
        QRectF target;
        QRectF source;
    };

    std::vector<Image> images;  ///< They lie under the rest.
    QPicture drawing;
    ColourBar bar;
    QString error;  ///< Why there is nothing, as after a Stop.
};

/// A themed plot with axes, which draws alike on screen and into files. QCustomPlot does the drawing behind
/// it. Give it series, or override the paint hooks. Its accessible name names its exports.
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
    /// For a plot above another with the same horizontal axis, which shows its numbers and title.
    void setHorizontalLabelsVisible(bool visible);
    /// Shown in the middle of the plot while it is not empty.
    void setPlaceholder(const QString& text);

    /// What is on screen.
    PlotMap map() const { return mapFor(size()); }
    PlotMap mapFor(QSize size) const;

    /// The room that axes need around their area.
    static QMargins axisMargins(const QFontMetrics& metrics);
    const QString& xLabel() const { return xLabel_; }
    const QString& yLabel() const { return yLabel_; }
    bool hasEqualScale() const { return equalScale_; }
    /// The ranges that were set, with nothing added for the shape of the widget. `whole` ignores any zoom.
    virtual std::pair<Axis, Axis> figureRanges(bool whole) const;
    /// A figure's legend. By default, the series that have names.
    virtual Key key(Palette palette) const;
    virtual bool hasColourBar() const { return false; }
    /// Calls `done` at once or later: a plot that holds a picture computes it again at the figure's
    /// resolution. A later call may take the place of this one.
    virtual void print(const PlotLayout& layout, const std::function<void(Printed)>& done);

    /// Plots that a widget of this name holds are exported as one figure, each under its pane's name.
    static void groupPanes(QWidget* holder, const QString& figureName);
    void setPaneName(const QString& name) { paneName_ = name; }
    const QString& paneName() const { return paneName_; }
    /// Above 0: the panes stand one above another, with heights in these proportions.
    void setPaneShare(int share) { paneShare_ = share; }
    int paneShare() const { return paneShare_; }
    /// Those of its figure that are not hidden, in the order in which they were made.
    QList<PlotWidget*> panes();
    QString figureName() const;

    /// Writes the plot's data to a CSV file. It may run on any thread, so it holds copies of what it needs.
    using CsvWriter = std::function<void(const std::string& path)>;
    /// Null unless the owner has set one; an exporter can then write `series()`.
    CsvWriter csvWriter() const { return csvSource_ ? csvSource_() : CsvWriter(); }
    void setCsvSource(std::function<CsvWriter()> source) { csvSource_ = std::move(source); }

    QSize sizeHint() const override { return {320, 200}; }
    QSize minimumSizeHint() const override { return {140, 90}; }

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
    void drawPicture(QPainter& painter, const PlotMap& map, const QImage& image, const Axis& x, const Axis& y,
                     bool smooth = false);

    /// A place beside `anchor` for a label that covers no series and nothing that is `taken`, if there is
    /// one.
    std::optional<QRectF> placeLabel(QPointF anchor, QSizeF size, const PlotMap& map,
                                     const std::vector<QRectF>& taken) const;

    Printed record(const PlotLayout& layout, std::vector<Series> series);
    /// Null unless the paint hooks are drawing a figure.
    const PlotLayout* figure() const { return figure_; }
    /// A colour of a plot that has no palette of its own, in the manner of this one.
    static QColor inPalette(const QColor& colour, Palette palette);

    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;

private:
    /// On screen the legend stands above the axes, where it covers nothing.
    std::vector<QRect> legendPlaces(int width) const;
    int legendHeight(int width) const;

    std::unique_ptr<Chart> chart_;
    Axis x_{0, 1};
    Axis y_{0, 1};
    bool equalScale_ = false;
    bool labelsAcross_ = true;
    int paneShare_ = 0;
    std::vector<Series> series_;
    Key legend_;
    mutable std::pair<int, std::vector<QRect>> legendPlaces_{-1, {}};  // For the width that was asked last.
    QString xLabel_;
    QString yLabel_;
    QString paneName_;
    QString placeholder_;
    const PlotLayout* figure_ = nullptr;
    std::vector<Printed::Image> printedImages_;
    bool hasBentPicture_ = false;  // A figure's axis has another scale than a picture in it.
    std::function<CsvWriter()> csvSource_;
};

}  // namespace rootsweep::gui
