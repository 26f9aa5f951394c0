#include "gui/models/wording.hpp"

#include <QObject>
#include <QRegularExpression>
#include <QStringList>

#include "formats/numbers.hpp"
#include "gui/models/text.hpp"
#include "model/objective.hpp"
#include "report/attractor_format.hpp"
#include "report/colour.hpp"
#include "report/minima_tables.hpp"
#include "report/table.hpp"
#include "roots/solve.hpp"
#include "task/setup.hpp"

namespace rootsweep::gui {

QString outcomeText(Outcome outcome, bool isOrbit) {
    if (isOrbit) return toQt(orbit_phrase(outcome));
    static const std::vector<LegendEntry> entries = Colourer(Colouring::failure, 1).legend();
    return toQt(entries[static_cast<std::size_t>(outcome)].label);
}

QString methodText(const Iteration& iteration) {
    return toQt(iteration.name.empty() ? title_of(iteration.method) : iteration.name);
}

QString pointText(const System& system, std::span<const double> x) {
    QStringList parts;
    for (std::size_t position = 0; position < x.size(); ++position) {
        const Unknown& unknown = system.unknowns[position];
        if (unknown.part == Part::imaginary) continue;
        std::string value = rounded_text(x[position], 5);
        if (unknown.part == Part::real) value = complex_text(value, rounded_text(x[position + 1], 5));
        parts << toQt(unknown.name + " = " + value);
    }
    return parts.join(", ");
}

QString attractorText(const System& system, const Attractor& attractor) {
    return attractor.kind == Attractor::Kind::point ? pointText(system, attractor.x)
                                                    : toQt(describe(attractor, DynamicalSystem::Kind::flow));
}

QString precisionText(Precision precision) {
    return toQt(title_of(precision));
}

QString rootCountText(const Summary& summary) {
    const std::size_t count = summary.roots.size();
    if (count == 0 && !summary.minima.empty() && !summary.non_isolated()) {
        const QString found =
            toQt(counted(summary.minima.size(), "minimum", "minima")) + QObject::tr(" found");
        if (summary.complete() && summary.proof->bound) return found + QObject::tr("; the best is proved");
        return found + (summary.complete() ? QObject::tr("; no root, proved") : QObject::tr(", and no root"));
    }
    QString text = count == 0   ? QObject::tr("No root")
                   : count == 1 ? QObject::tr("1 root")
                                : QObject::tr("%1 roots").arg(count);
    if (summary.non_isolated())
        return count == 0 ? QObject::tr("Solutions are not isolated")
                          : text + QObject::tr(", and solutions that are not isolated");
    if (!summary.complete()) return text + QObject::tr(" found");
    return text + (count == 0 ? QObject::tr(", proved") : QObject::tr(", proved to be all"));
}

QString rootCountText(const Summary& summary, const System& system) {
    if (!system.objective) return rootCountText(summary);
    if (const DataSource* grouped = system.objective->grouped())
        return (system.objective->shared > 0 ? QObject::tr("One global fit, by %1")
                                             : QObject::tr("One fit for each %1"))
            .arg(toQt(grouped->by));
    return toQt(minima_heading(*system.objective, summary.minima));
}

QString conclusionText(const Summary& summary) {
    QStringList sentences{toQt(summary.conclusion)};
    if (summary.complete() && !summary.proof->bound && (!summary.roots.empty() || summary.minima.empty())) {
        sentences = {
            summary.proof->by_count
                ? QObject::tr("The certified roots reach a bound on their number, so there is no other.")
                : QObject::tr("Interval arithmetic has proved that the box holds no other root.")};
    }
    if (summary.proof && !summary.proof->undecided.empty())
        sentences << QObject::tr("What is undecided is shaded in the plot.");
    for (const std::string& note : summary.notes) sentences << toQt(note);
    sentences.removeAll(QString());
    for (QString& sentence : sentences) {
        if (!sentence.endsWith('.')) sentence += '.';
    }
    return withoutFlags(sentences.join(' '));
}

QString caveatText(const Summary& summary) {
    QString first = conclusionText(summary);
    if (const qsizetype stop = first.indexOf(". "); stop >= 0) first.truncate(stop + 1);
    if (summary.complete() || first.isEmpty() || first.contains(QRegularExpression("no proof|[Nn]ot proved")))
        return first;
    return first + QObject::tr(" Not proved complete.");
}

QString countText(double count) {
    return toQt(short_count(count));
}

}  // namespace rootsweep::gui
