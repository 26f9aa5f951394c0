#pragma once

#include <QColor>

class QIcon;
class QString;

namespace rootsweep::gui {

/// The app's colours. Ask for them when painting, since the user can switch at any time.
struct Theme {
    bool dark = false;
    QColor window;
    QColor surface;  ///< Behind text, tables and plots.
    QColor text;
    QColor muted;  ///< Secondary text and axes.
    QColor line;   ///< Borders and grids.
    QColor accent;
    QColor good;
    QColor warning;
    QColor error;

    static const Theme& of(bool dark);
    static const Theme& current();
    /// Restyles the whole application.
    void apply() const;
};

/// While one lives, the current theme is the light one: figures are on light paper.
class LightPaper {
public:
    LightPaper();
    ~LightPaper();
    LightPaper(const LightPaper&) = delete;
    LightPaper& operator=(const LightPaper&) = delete;
};

/// resources/icons/<name>.svg, drawn in the colour of the text.
QIcon themedIcon(const QString& name);

inline QColor withAlpha(QColor colour, int alpha) {
    colour.setAlpha(alpha);
    return colour;
}

}  // namespace rootsweep::gui
