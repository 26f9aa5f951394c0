#pragma once

#include <QString>

#include "sweep/options.hpp"

// What the engine's values are called on screen.

namespace rootsweep {
struct Summary;
}

namespace rootsweep::gui {

QString outcomeText(Outcome outcome);
QString methodText(Method method);
QString precisionText(Precision precision);
/// "3 roots", with whether that is proved to be all.
QString rootCountText(const Summary& summary);
/// What may be concluded from a search and its proof, and its notes.
QString conclusionText(const Summary& summary);
/// A count or a rate in three digits, such as "12.4 k".
QString countText(double count);

}  // namespace rootsweep::gui
