#pragma once

#include <QPointer>

#include "gui/files/models/figure_settings.hpp"
#include "gui/plot/plot_widget.hpp"

namespace rootsweep::gui {

/// What a pane's axes show once the settings are applied.
struct PaneAxes {
    Axis x;
    Axis y;
    QString xLabel;
    QString yLabel;
    bool hasTypedX = false;  ///< A limit was typed.
    bool hasTypedY = false;
};

/// Of the pane at this position among `plots`. Throws InputError.
PaneAxes paneAxes(const QList<PlotWidget*>& plots, int position, const FigureSettings& settings);

/// Where everything in a figure goes. Titles, letters and the legend are all outside the axes.
class FigureLayout {
public:
    /// Text has this size in the layout. The font size decides how large a unit of the layout is on paper.
    static constexpr int fontUnits = 12;

    struct Pane {
        QPointer<PlotWidget> plot;
        QString heading;
        QString letter;
        QMargins margins;
        PlotLayout layout;
    };

    /// `scale` is the file's pixels for each unit of `size`. Throws InputError.
    FigureLayout(const QList<PlotWidget*>& plots, FigureSettings settings, QSize size, double scale);

    const std::vector<Pane>& panes() const { return panes_; }
    /// The title, the headings, the letters, the legend and the colour bar.
    void drawCaptions(QPainter& painter, const ColourBar& bar) const;

private:
    int line() const { return QFontMetrics(font_).height(); }
    void addPane(const QList<PlotWidget*>& plots, int position, double scale);
    void addToLegend(const PlotWidget& plot);
    int columnsFor(QSize room) const;
    void setMargins(int columns);
    void placePanes(const QRect& room, int columns);
    void placeLegend();

    FigureSettings settings_;
    QSize size_;
    QFont font_;
    std::vector<Pane> panes_;
    std::vector<PaneAxes> axes_;
    std::map<QString, SeriesLook> looks_;
    QRect block_;   // All the panes with their axes.
    QRectF areas_;  // The same without.
    Key key_;
    std::vector<QRect> keyPlaces_;
    QSize keySize_{0, 0};
    bool hasBar_ = false;
};

}  // namespace rootsweep::gui
