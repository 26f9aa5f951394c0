#include "gui/models/wording.hpp"

#include <QObject>
#include <QStringList>

#include "gui/models/text.hpp"
#include "io/colour.hpp"
#include "search/solve.hpp"
#include "task/setup.hpp"

namespace rootsweep::gui {

QString outcomeText(Outcome outcome) {
    static const std::vector<LegendEntry> entries = Colourer(Colouring::failure, 1).legend();
    return toQt(entries[static_cast<std::size_t>(outcome)].label);
}

QString methodText(Method method) {
    return toQt(title_of(method));
}

QString precisionText(Precision precision) {
    return toQt(title_of(precision));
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
