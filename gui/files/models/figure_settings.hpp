#pragma once

#include <QSize>
#include <QString>

#include "report/colour.hpp"
#include "task/field.hpp"

namespace rootsweep::gui {

enum class LengthUnit { centimetres, inches };
enum class AxisScale { shown, linear, log };
enum class Arrangement { automatic, column, row };
enum class PanelLetters { none, lower, bracketed, upper };
enum class LegendPlace { below, above, right };
enum class MarkerShape {
    shown,
    circle,
    filledCircle,
    square,
    filledSquare,
    triangle,
    filledTriangle,
    diamond,
    filledDiamond,
    cross,
    dot
};

/// Of one pane. What is left empty is as the plot has it; or on an axis that is the first pane's too, as
/// that pane's settings say.
struct PaneSettings {
    std::string heading;
    std::string x_label;
    std::string y_label;
    std::string x_low;  ///< Constants such as 2*pi.
    std::string x_high;
    std::string y_low;
    std::string y_high;
    AxisScale x_scale = AxisScale::shown;
    AxisScale y_scale = AxisScale::shown;

    bool operator==(const PaneSettings&) const = default;
};

/// Of one entry of the legend, and of what it stands for. What is left empty is as the plot has it.
struct SeriesSettings {
    std::string label;
    std::string colour;  ///< "#d55e00" or "navy".
    MarkerShape marker = MarkerShape::shown;
};

/// How a plot is exported. A project keeps one for each figure. Its base is the first pane's settings.
struct FigureSettings : PaneSettings {
    std::string title;
    bool exact_box = false;  ///< The whole ranges, whatever the zoom on screen.
    double width = 16;
    double height = 14;
    LengthUnit unit = LengthUnit::centimetres;
    int resolution = 300;  ///< Pixels an inch.
    std::string font;      ///< A family. Empty: the window's.
    double font_size = 9;  ///< Points.
    double line_scale = 1;
    double marker_scale = 1;
    Palette palette = Palette::standard;
    bool grid = true;
    bool legend = true;
    LegendPlace legend_place = LegendPlace::below;
    bool colour_bar = true;
    Arrangement arrangement = Arrangement::automatic;
    PanelLetters letters = PanelLetters::none;
    bool shares_axes = true;
    /// These two hold what differs from the default: a pane's number or a series's name, a field's name and
    /// its value, with tabs between.
    std::vector<std::string> later_panes;
    std::vector<std::string> styled_series;

    /// From 0.
    PaneSettings pane(int position) const;
    void setPane(int position, const PaneSettings& settings);
    SeriesSettings series(const QString& name) const;
    void setSeries(const QString& name, const SeriesSettings& settings);

    double unitsAnInch() const { return unit == LengthUnit::inches ? 1 : 2.54; }
    QSizeF inches() const { return QSizeF(width, height) / unitsAnInch(); }
    QSize pixels() const { return (inches() * resolution).toSize(); }
    /// Throws InputError, naming the setting and its allowed values.
    void validate() const;
    bool operator==(const FigureSettings&) const = default;
};

Fields rows_of(PaneSettings& settings);
Fields rows_of(SeriesSettings& settings);
/// With those of the first pane.
Fields rows_of(FigureSettings& settings);

/// The families that a figure's font may have.
QStringList fontFamilies();

/// "bifurcation-diagram" from "Bifurcation diagram".
QString slugOf(const QString& name);
/// Where a project's studies keep the settings of the figure of this name.
std::string figureKey(const QString& name);

}  // namespace rootsweep::gui
