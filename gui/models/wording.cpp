#include "gui/models/wording.hpp"

#include <QObject>
#include <QStringList>

#include "gui/models/text.hpp"
#include "io/colour.hpp"
#include "io/comparison.hpp"
#include "search/solve.hpp"

namespace rootsweep::gui {
namespace {

/// A value that has no title yet goes by its name on the command line.
template <class Enum>
QString titleOf(Enum value, const QStringList& titles) {
    return titles.value(static_cast<int>(value), toQt(name_of(value)));
}

}  // namespace

QString outcomeText(Outcome outcome) {
    static const std::vector<LegendEntry> entries = Colourer(Colouring::failure, 1).legend();
    return toQt(entries[static_cast<std::size_t>(outcome)].label);
}

QString methodText(Method method) {
    return titleOf(method, {QObject::tr("Automatic"), QObject::tr("Newton"), QObject::tr("Damped Newton"),
                            QObject::tr("Powell's hybrid"), QObject::tr("Levenberg-Marquardt"),
                            QObject::tr("Halley"), QObject::tr("Your 'next' lines")});
}

QString precisionText(Precision precision) {
    return titleOf(precision, {QObject::tr("Automatic"), QObject::tr("Double"), QObject::tr("Single"),
                               QObject::tr("Mixed")});
}

QString samplerText(Sampler sampler) {
    return titleOf(sampler, {QObject::tr("Automatic"), QObject::tr("Sobol"), QObject::tr("Random"),
                             QObject::tr("Grid")});
}

QString rootCountText(const Summary& summary) {
    const std::size_t count = summary.roots.size();
    QString text = count == 0   ? QObject::tr("No root")
                   : count == 1 ? QObject::tr("1 root")
                                : QObject::tr("%1 roots").arg(count);
    if (summary.non_isolated())
        return count == 0 ? QObject::tr("Solutions are not isolated")
                          : text + QObject::tr(", and solutions that are not isolated");
    if (!summary.complete()) return text + QObject::tr(" found");
    return text + (count == 0 ? QObject::tr(", proved") : QObject::tr(", proved to be all"));
}

QString conclusionText(const Summary& summary) {
    QStringList sentences{toQt(summary.conclusion)};
    if (summary.complete()) {
        sentences = {QObject::tr("Interval arithmetic has proved that the box holds no other root.")};
    } else if (summary.proof && !summary.proof->obstacle.empty() &&
               !sentences[0].contains(toQt(summary.proof->obstacle))) {
        sentences = {QObject::tr("Not proved: %1").arg(toQt(summary.proof->obstacle))};
    }
    if (summary.proof && !summary.proof->undecided.empty())
        sentences << QObject::tr("What is undecided is shaded in the plot.");
    for (const std::string& note : summary.notes) sentences << toQt(note);
    sentences.removeAll(QString());
    for (QString& sentence : sentences) {
        if (!sentence.endsWith('.')) sentence += '.';
    }
    return sentences.join(' ');
}

QString countText(double count) {
    return toQt(short_count(count));
}

}  // namespace rootsweep::gui
