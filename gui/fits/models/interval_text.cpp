#include "gui/fits/models/interval_text.hpp"

#include <QObject>

#include <cmath>

#include "gui/models/text.hpp"
#include "report/rounding.hpp"

namespace rootsweep::gui {

QString endText(double end, double value, double error) {
    if (!std::isfinite(end)) return std::isnan(end) ? QString() : QObject::tr("open");
    // A profile's end may be far nearer than the error suggests, far nearer to zero, or far beyond it.
    const double reach = std::abs(end - value) / 2;
    const double grain = error > reach / 4 && error < 4 * reach ? error : reach;
    return toQt(known_digits(end, end * value > 0 && std::abs(end) < grain ? std::abs(end) : grain));
}

QString intervalText(Bounds ends, double value, double error) {
    if (std::isnan(ends.low) || std::isnan(ends.high)) return {};
    if (std::isinf(ends.low) && std::isinf(ends.high)) return QObject::tr("unbounded");
    const QString low = endText(ends.low, value, error);
    const QString high = endText(ends.high, value, error);
    return std::isinf(ends.low)    ? QObject::tr("below %1").arg(high)
           : std::isinf(ends.high) ? QObject::tr("above %1").arg(low)
                                   : QObject::tr("%1 to %2").arg(low, high);
}

}  // namespace rootsweep::gui
