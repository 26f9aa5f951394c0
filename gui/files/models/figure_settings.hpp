#pragma once

#include <QSize>
#include <QString>

#include "report/colour.hpp"
#include "task/field.hpp"

namespace rootsweep::gui {

enum class LengthUnit { centimetres, inches };

/// How a plot is exported. A project keeps one for each figure.
struct FigureSettings {
    std::string title;
    std::string x_label;  ///< Empty: the plot's own.
    std::string y_label;
    bool exact_box = false;  ///< The whole ranges, whatever the zoom on screen.
    std::string x_low;       ///< Constants such as 2*pi. Empty: as the plot has it.
    std::string x_high;
    std::string y_low;
    std::string y_high;
    double width = 16;
    double height = 14;
    LengthUnit unit = LengthUnit::centimetres;
    int resolution = 300;  ///< Pixels an inch.
    double font_size = 9;  ///< Points.
    Palette palette = Palette::standard;
    bool legend = true;
    bool colour_bar = true;

    double unitsAnInch() const { return unit == LengthUnit::inches ? 1 : 2.54; }
    QSizeF inches() const { return QSizeF(width, height) / unitsAnInch(); }
    QSize pixels() const { return (inches() * resolution).toSize(); }
    /// Throws InputError, naming the setting and its allowed values.
    void validate() const;
    bool operator==(const FigureSettings&) const = default;
};

Fields rows_of(FigureSettings& settings);

/// "bifurcation-diagram" from "Bifurcation diagram".
QString slugOf(const QString& name);
/// Where a project's studies keep the settings of the figure of this name.
std::string figureKey(const QString& name);

}  // namespace rootsweep::gui
