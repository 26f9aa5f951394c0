#include "gui/dynamics/attractors_panel.hpp"

#include <QBoxLayout>
#include <QHeaderView>
#include <QLabel>

#include "gui/models/text.hpp"
#include "gui/models/wording.hpp"
#include "gui/models/workspace.hpp"
#include "gui/widgets/controls.hpp"
#include "gui/widgets/table.hpp"
#include "report/attractor_format.hpp"

namespace rootsweep::gui {
namespace {

QString briefConclusion(const Census& census) {
    QString text;
    for (int code = 1; code < outcome_count && census.kind != DynamicalSystem::Kind::solver; ++code) {
        const auto outcome = static_cast<Outcome>(code);
        if (const std::uint64_t count = census.tally.outcomes[code]; count > 0 && outcome != Outcome::outside)
            text += percentText(share_of(count, census.starts())) + ' ' + outcomeText(outcome, true) + ". ";
    }
    return text + AttractorsPanel::tr("Found numerically, and not proved to be all.");
}

}  // namespace

AttractorsPanel::AttractorsPanel(Workspace& workspace)
    : workspace_(workspace),
      table_(new Table(tr("Attractors"), &attractors_)),
      headline_(makeLabel()),
      conclusion_(makeLabel({}, "muted")) {
    setAccessibleName(tr("Attractors of the box"));
    setFocusProxy(table_);
    table_->setIconSize({11, 11});
    headline_->setObjectName("attractors-headline");
    headline_->setStyleSheet("font-weight: bold");
    conclusion_->setObjectName("attractors-conclusion");
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(3);
    layout->addWidget(headline_);
    layout->addWidget(table_, 1);
    layout->addWidget(conclusion_);
    for (QLabel* label : {headline_, conclusion_}) label->setContentsMargins(6, 2, 6, 2);
    table_->setSource([this](const std::vector<int>& rows) -> TableExport::Rows {
        return [found = workspace_.search.result(), rows](bool exact, const Stop&) {
            const TextRows all = attractor_rows(std::make_shared<RootValues>(found->problem),
                                                found->report->census.value_or(Census()), exact);
            TextRows chosen{all.front()};
            for (const int row : rows) {
                if (row + 1 < std::ssize(all)) chosen.push_back(all[row + 1]);
            }
            return chosen;
        };
    });
    connect(&workspace.search, &RootSearch::resultChanged, this, &AttractorsPanel::list);
    connect(&workspace.search, &RootSearch::stateChanged, this, &AttractorsPanel::summarize);
}

void AttractorsPanel::list() {
    const std::shared_ptr<const SearchResult>& found = workspace_.search.result();
    // The roots come first. Until the attractors follow, the old ones stay.
    if (found && !found->report->census && !found->final) return;
    const Census census = found ? found->report->census.value_or(Census()) : Census();
    QList<QStringList> rows;
    QList<QColor> colours;
    for (const Attractor& attractor : census.attractors) {
        rows << QStringList{attractorText(found->problem.system(), attractor),
                            percentText(census.share(attractor))};
        colours << QColor(found->attractorColours.empty()
                              ? cycle_colour(attractor.id)
                              : root_colour(found->attractorColours[attractor.id]));
    }
    attractors_.setSwatches(colours);
    attractors_.setTable({tr("attractor"), tr("share of the box")}, rows);
    table_->fitColumns();
    table_->horizontalHeader()->setSectionResizeMode(0, QHeaderView::Stretch);
    conclusion_->setText(found && found->report->census ? briefConclusion(census) : QString());
}

void AttractorsPanel::summarize() {
    const RootSearch& search = workspace_.search;
    const bool isKnown = search.isCurrent() && search.result()->report->census;
    const int count = attractors_.rowCount();
    table_->setEnabled(isKnown);
    if (!search.error().isEmpty()) conclusion_->setText(sentenceOf(search.error()));
    setRole(conclusion_, search.error().isEmpty() ? "muted" : "error");
    headline_->setText(!search.error().isEmpty() ? tr("The search failed")
                       : !isKnown ? (search.isSettled() ? tr("Out of date. F5 runs again") : tr("Searching…"))
                       : count == 0 ? tr("No attractor found")
                                    : tr("%1 found").arg(toQt(counted(count, "attractor"))));
}

}  // namespace rootsweep::gui
