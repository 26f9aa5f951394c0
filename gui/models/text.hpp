#pragma once

#include <QString>

#include <string_view>

namespace rootsweep::gui {

inline QString toQt(std::string_view text) {
    return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}

/// As the equation language spells numbers, whatever the locale.
inline QString numberText(double value, int digits = 6) {
    return QString::number(value, 'g', digits).replace("e+0", "e").replace("e+", "e").replace("e-0", "e-");
}

inline QString percentText(double share) {
    return QString::number(100 * share, 'g', 3) + " %";
}

/// A tooltip that shows the text as it is, wrapped, whatever markup it seems to hold.
inline QString plainTip(const QString& text) {
    return "<qt>" + text.toHtmlEscaped().replace('\n', "<br>") + "</qt>";
}

}  // namespace rootsweep::gui
