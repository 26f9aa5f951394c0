#pragma once

#include <QString>

#include "sweep/options.hpp"

// What the engine's values are called on screen.

namespace rootsweep {
struct Attractor;
struct Summary;
struct System;
}  // namespace rootsweep

namespace rootsweep::gui {

/// `isOrbit` is for a start of a flow or a map.
QString outcomeText(Outcome outcome, bool isOrbit = false);
/// "Damped Newton", or the name of an iteration of the text's.
QString methodText(const Iteration& iteration);
QString precisionText(Precision precision);
/// "x = 1.5, z = 1 - 2i".
QString pointText(const System& system, std::span<const double> x);
/// A point's place, or "cycle of period 6.663".
QString attractorText(const System& system, const Attractor& attractor);
/// "3 roots", with whether that is proved to be all.
QString rootCountText(const Summary& summary);
/// The same in the words that suit the system, such as "3 maxima: 3 certified".
QString rootCountText(const Summary& summary, const System& system);
/// What may be concluded from a search and its proof, and its notes.
QString conclusionText(const Summary& summary);
/// The gist of that in one line, which always says so when the list is not proved.
QString caveatText(const Summary& summary);
/// A count or a rate in three digits, such as "12.4 k".
QString countText(double count);

}  // namespace rootsweep::gui
