#pragma once

#include <QFont>
#include <QPainterPath>
#include <QString>

#include <vector>

namespace rootsweep::gui {

/// A piece of mathematics as outlines, with its baseline at y = 0 and its left edge at x = 0.
struct Formula {
    QPainterPath outline;
    double width = 0;
    double ascent = 0;
    double descent = 0;
};

/// Sets one line of the language as a book would: with fractions, powers, indices, roots, sums and Greek
/// letters. It comes in pieces, between which the line may be broken. Empty if the line is too long to gain
/// from it. `font` needs a size in pixels.
std::vector<Formula> typeset(const QString& line, const QFont& font);
/// How far a fraction's bar lies above the baseline.
double mathAxis(const QFont& font);

/// The text with "α" for each whole word "alpha", and so on.
QString withGreekLetters(const QString& text);

}  // namespace rootsweep::gui
