#pragma once

#include <QString>

#include <algorithm>
#include <cmath>
#include <string_view>

namespace rootsweep::gui {

inline QString toQt(std::string_view text) {
    return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}

/// As the equation language spells numbers, whatever the locale.
inline QString numberText(double value, int digits = 6) {
    return QString::number(value, 'g', digits).replace("e+0", "e").replace("e+", "e").replace("e-0", "e-");
}

/// Three digits, or near 100 % three of what is missing, so that shares add up.
inline QString percentText(double share) {
    const double missing = 100 - 100 * share;
    const int more = missing > 0 && missing < 10 ? 1 - static_cast<int>(std::floor(std::log10(missing))) : 0;
    return QString::number(100 * share, 'g', std::min(3 + more, 15)) + " %";
}

/// One of the engine's messages, with the app's controls in place of the command line's flags.
QString withoutFlags(QString message);

/// An error's message for the window, with a capital and a full stop.
inline QString sentenceOf(QString message) {
    message = withoutFlags(message);
    return message.left(1).toUpper() + message.mid(1) +
           (message.endsWith('.') || message.endsWith('?') ? "" : ".");
}

/// A tooltip that shows the text as it is, wrapped, whatever markup it seems to hold.
inline QString plainTip(const QString& text) {
    return "<qt>" + text.toHtmlEscaped().replace('\n', "<br>") + "</qt>";
}

}  // namespace rootsweep::gui
