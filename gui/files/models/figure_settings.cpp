#include "gui/files/models/figure_settings.hpp"

#include <QFontDatabase>
#include <QRegularExpression>

#include "base/errors.hpp"

namespace rootsweep {

template <>
std::span<const std::string_view> names_of<gui::LengthUnit>() {
    static constexpr std::string_view names[] = {"cm", "in"};
    return names;
}

template <>
std::span<const std::string_view> names_of<gui::AxisScale>() {
    static constexpr std::string_view names[] = {"shown", "linear", "log"};
    return names;
}

template <>
std::span<const std::string_view> names_of<gui::Arrangement>() {
    static constexpr std::string_view names[] = {"auto", "column", "row"};
    return names;
}

template <>
std::span<const std::string_view> names_of<gui::PanelLetters>() {
    static constexpr std::string_view names[] = {"none", "lower", "bracketed", "upper"};
    return names;
}

template <>
std::span<const std::string_view> names_of<gui::LegendPlace>() {
    static constexpr std::string_view names[] = {"below", "above", "right"};
    return names;
}

template <>
std::span<const std::string_view> names_of<gui::MarkerShape>() {
    static constexpr std::string_view names[] = {
        "shown",    "circle",          "filled-circle", "square",         "filled-square",
        "triangle", "filled-triangle", "diamond",       "filled-diamond", "cross",
        "dot"};
    return names;
}

namespace gui {
namespace {

Field figureRow(std::string_view name, Field::Target target, std::string_view title, std::string help = {},
                std::string_view automatic = {}) {
    return {name, std::move(target), {}, std::move(help), Field::Role::saved, {}, title, automatic};
}

/// An entry that is malformed leaves the default, as in the rest of a project's studies.
template <class Part>
Part readPart(const std::vector<std::string>& entries, const std::string& owner) {
    Part part;
    for (const Field& field : fields_of(part)) {
        const std::string start = owner + '\t' + std::string(field.name) + '\t';
        for (const std::string& entry : entries) {
            try {
                if (entry.starts_with(start)) field.set(std::string_view(entry).substr(start.size()));
            } catch (const InputError&) {
                continue;
            }
        }
    }
    return part;
}

template <class Part>
void writePart(std::vector<std::string>& entries, const std::string& owner, Part part) {
    std::erase_if(entries, [&owner](const std::string& entry) { return entry.starts_with(owner + '\t'); });
    for (const Field& field : fields_of(part)) {
        if (field.text() != field.usual)
            entries.push_back(owner + '\t' + std::string(field.name) + '\t' + field.text());
    }
    std::ranges::sort(entries);
}

}  // namespace

PaneSettings FigureSettings::pane(int position) const {
    if (position == 0) return static_cast<const PaneSettings&>(*this);
    return readPart<PaneSettings>(later_panes, std::to_string(position + 1));
}

void FigureSettings::setPane(int position, const PaneSettings& settings) {
    if (position == 0) static_cast<PaneSettings&>(*this) = settings;
    if (position > 0) writePart(later_panes, std::to_string(position + 1), settings);
}

SeriesSettings FigureSettings::series(const QString& name) const {
    return readPart<SeriesSettings>(styled_series, name.toStdString());
}

void FigureSettings::setSeries(const QString& name, const SeriesSettings& settings) {
    writePart(styled_series, name.toStdString(), settings);
}

void FigureSettings::validate() const {
    const auto within = [](double value, double low, double high) { return value >= low && value <= high; };
    if (!within(inches().width(), 1, 100) || !within(inches().height(), 1, 100))
        throw InputError("the width and the height must be from 1 to 100 inches, or 2.54 to 254 cm");
    if (!within(resolution, 30, 2400))
        throw InputError("the resolution must be from 30 to 2,400 pixels an inch");
    if (!within(font_size, 4, 72)) throw InputError("the font size must be from 4 to 72 points");
    if (!within(line_scale, 0.1, 10) || !within(marker_scale, 0.1, 10))
        throw InputError("lines and markers may be from 0.1 to 10 times their usual size");
    if (!font.empty() && !fontFamilies().contains(QString::fromStdString(font), Qt::CaseInsensitive))
        throw InputError("this machine has no font named '" + font + "'. Install it, or choose another");
}

Fields rows_of(PaneSettings& settings) {
    static constexpr std::string_view scales[] = {"As shown", "Linear", "Logarithmic"};
    const char* const limit = "A number, or a constant such as 2*pi";
    const std::string mathematics = ". Mathematics stands between dollar signs, as in $z^5$";
    return {figureRow("heading", &settings.heading, "Heading", "Stands over this pane" + mathematics),
            figureRow("x-label", &settings.x_label, "Horizontal label",
                      "The title of the horizontal axis" + mathematics),
            figureRow("x-scale", Choice(&settings.x_scale, scales), "Horizontal scale"),
            figureRow("x-low", &settings.x_low, "Left limit", limit),
            figureRow("x-high", &settings.x_high, "Right limit", limit),
            figureRow("y-label", &settings.y_label, "Vertical label",
                      "The title of the vertical axis" + mathematics),
            figureRow("y-scale", Choice(&settings.y_scale, scales), "Vertical scale"),
            figureRow("y-low", &settings.y_low, "Bottom limit", limit),
            figureRow("y-high", &settings.y_high, "Top limit", limit)};
}

Fields rows_of(SeriesSettings& settings) {
    static constexpr std::string_view shapes[] = {
        "As shown", "Circle",          "Filled circle", "Square",         "Filled square",
        "Triangle", "Filled triangle", "Diamond",       "Filled diamond", "Cross",
        "Dot"};
    return {figureRow("label", &settings.label, "Label", "What the legend calls it"),
            figureRow("colour", &settings.colour, "Colour", "Such as #d55e00 or navy"),
            figureRow("marker", Choice(&settings.marker, shapes), "Marker")};
}

Fields rows_of(FigureSettings& settings) {
    static constexpr std::string_view units[] = {"Centimetres", "Inches"};
    static constexpr std::string_view palettes[] = {"Standard", "Vivid", "Pastel", "Greys"};
    static constexpr std::string_view places[] = {"Below", "Above", "To the right"};
    static constexpr std::string_view arrangements[] = {"Automatic", "In a column", "In a row"};
    static constexpr std::string_view letters[] = {"None", "a, b, c", "(a), (b), (c)", "A, B, C"};
    Fields fields{
        figureRow("title", &settings.title, "Title", "Stands over the figure", "none"),
        figureRow("width", &settings.width, "Width", "Of the whole figure, as printed"),
        figureRow("height", &settings.height, "Height", "Of the whole figure, as printed"),
        figureRow("unit", Choice(&settings.unit, units), "Unit", "Of the width and the height"),
        figureRow("resolution", &settings.resolution, "Pixels an inch",
                  "Of a PNG, and of a picture in a PDF or an SVG"),
        figureRow("arrangement", Choice(&settings.arrangement, arrangements), "Panes",
                  "How they are arranged"),
        figureRow("letters", Choice(&settings.letters, letters), "Panel letters",
                  "At the top left of each pane"),
        figureRow("share-axes", &settings.shares_axes, "Share axes",
                  "Neighbours with the same axis show its numbers and title once"),
        figureRow("exact-box", &settings.exact_box, "The exact box",
                  "The whole ranges and no more, whatever the zoom"),
        figureRow("font", &settings.font, "Font", "A family that this machine has", "the window's"),
        figureRow("font-size", &settings.font_size, "Font size",
                  "In points, as printed. Lines and markers grow with it"),
        figureRow("line-scale", &settings.line_scale, "Line width", "As a multiple of the usual"),
        figureRow("marker-scale", &settings.marker_scale, "Marker size", "As a multiple of the usual"),
        figureRow("palette", Choice(&settings.palette, palettes), "Palette",
                  "The standard one suits red-green colour blindness"),
        figureRow("grid", &settings.grid, "Grid", "Faint lines at the ticks, where the plot has them"),
        figureRow("colour-bar", &settings.colour_bar, "Colour bar", "Show the scale of a picture's shades"),
        figureRow("legend", &settings.legend, "Legend", "Say what the colours, lines and markers mean"),
        figureRow("legend-place", Choice(&settings.legend_place, places), "Legend's place",
                  "It is always outside the axes"),
        figureRow("panes", &settings.later_panes, {}),
        figureRow("series", &settings.styled_series, {})};
    std::ranges::move(rows_of(static_cast<PaneSettings&>(settings)), back_inserter(fields));
    return fields;
}

QStringList fontFamilies() {
    return QStringList{"sans-serif", "serif", "monospace"} + QFontDatabase::families();
}

QString slugOf(const QString& name) {
    return name.toLower().replace(QRegularExpression("[^\\p{L}\\p{N}]+"), "-");
}

std::string figureKey(const QString& name) {
    return "figure-" + slugOf(name).toStdString();
}

}  // namespace gui
}  // namespace rootsweep
