#include "gui/dynamics/inks.hpp"

#include "gui/shell/theme.hpp"

namespace rootsweep::gui {

QColor attractorInk(int colour, Palette palette) {
    const Theme& theme = Theme::current();
    if (colour < 0) return theme.muted;
    // A thin line of a pale colour is lost on white.
    constexpr int palest = 150;
    const QColor own(root_colour(colour, palette));
    return theme.dark ? own : own.darker(100 * std::max(qGray(own.rgb()), palest) / palest);
}

QColor variableInk(int position) {
    static constexpr QRgb inks[] = {0xd1344f, 0x6f52d9, 0x12868a, 0x9a6a2f,
                                    0xc23fb0, 0x5c8a1c, 0x56657d, 0xd9661f};
    const QColor ink(inks[position % std::ssize(inks)]);
    return Theme::current().dark ? QColor::fromHslF(ink.hslHueF(), ink.hslSaturationF(), 0.68F) : ink;
}

}  // namespace rootsweep::gui
