#pragma once

#include "gui/files/models/figure_settings.hpp"
#include "gui/plot/plot_widget.hpp"

namespace rootsweep::gui {

/// A figure is drawn in memory, so it may have at most this many pixels.
inline constexpr qint64 mostPlotPixels = qint64{16'384} * 16'384;

/// A figure that is laid out and recorded. It refers to no widget, so any one thread may draw it.
struct Figure {
    QString name;
    QSizeF size;  ///< In the units of the layout.
    QSizeF inches;
    QSize pixels;
    std::vector<Printed> layers;
    QString error;  ///< Why there is no figure.

    /// Throws std::bad_alloc.
    QImage image() const;
    /// The bytes of a file: "png", "pdf" or "svg".
    QByteArray file(const QString& suffix) const;
};

/// Makes one figure of the plot and the panes that go with it, and hands it to `done`, at once or later.
/// `pixels` takes the place of the settings' resolution, and of their height.
void composeFigure(PlotWidget& plot, const FigureSettings& settings, std::optional<QSize> pixels,
                   const std::function<void(Figure)>& done);

}  // namespace rootsweep::gui
