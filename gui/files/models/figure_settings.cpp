#include "gui/files/models/figure_settings.hpp"

#include <QRegularExpression>

#include "base/errors.hpp"

namespace rootsweep {

template <>
std::span<const std::string_view> names_of<gui::LengthUnit>() {
    static constexpr std::string_view names[] = {"cm", "in"};
    return names;
}

namespace gui {

void FigureSettings::validate() const {
    const auto within = [](double value, double low, double high) { return value >= low && value <= high; };
    if (!within(inches().width(), 1, 100) || !within(inches().height(), 1, 100))
        throw InputError("the width and the height must be from 1 to 100 inches, or 2.54 to 254 cm");
    if (!within(resolution, 30, 2400))
        throw InputError("the resolution must be from 30 to 2,400 pixels an inch");
    if (!within(font_size, 4, 72)) throw InputError("the font size must be from 4 to 72 points");
}

Fields rows_of(FigureSettings& settings) {
    static constexpr std::string_view units[] = {"Centimetres", "Inches"};
    static constexpr std::string_view palettes[] = {"Standard", "Vivid", "Pastel", "Greys"};
    const auto row = [](std::string_view name, Field::Target target, std::string_view title, std::string help,
                        std::string_view automatic = {}) {
        return Field{name, std::move(target), {}, std::move(help), Field::Role::saved, {}, title, automatic};
    };
    const char* const limit = "A number, or a constant such as 2*pi";
    return {row("title", &settings.title, "Title", "Stands over the figure", "none"),
            row("x-label", &settings.x_label, "Horizontal label", "The title of the horizontal axis"),
            row("y-label", &settings.y_label, "Vertical label", "The title of the vertical axis"),
            row("exact-box", &settings.exact_box, "The exact box",
                "The whole ranges and no more, whatever the zoom"),
            row("x-low", &settings.x_low, "Left limit", limit),
            row("x-high", &settings.x_high, "Right limit", limit),
            row("y-low", &settings.y_low, "Bottom limit", limit),
            row("y-high", &settings.y_high, "Top limit", limit),
            row("width", &settings.width, "Width", "Of the whole figure, as printed"),
            row("height", &settings.height, "Height", "Of the whole figure, as printed"),
            row("unit", Choice(&settings.unit, units), "Unit", "Of the width and the height"),
            row("resolution", &settings.resolution, "Pixels an inch",
                "Of a PNG, and of a picture in a PDF or an SVG"),
            row("font-size", &settings.font_size, "Font size",
                "In points, as printed. Lines and markers grow with it"),
            row("palette", Choice(&settings.palette, palettes), "Palette",
                "The standard one suits red-green colour blindness"),
            row("legend", &settings.legend, "Legend", "Say what the colours, lines and markers mean"),
            row("colour-bar", &settings.colour_bar, "Colour bar", "Show the scale of a picture's shades")};
}

QString slugOf(const QString& name) {
    return name.toLower().replace(QRegularExpression("[^\\p{L}\\p{N}]+"), "-");
}

std::string figureKey(const QString& name) {
    return "figure-" + slugOf(name).toStdString();
}

}  // namespace gui
}  // namespace rootsweep
