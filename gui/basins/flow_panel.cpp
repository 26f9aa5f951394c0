#include "gui/basins/flow_panel.hpp"

#include <QBoxLayout>
#include <QHeaderView>
#include <QLabel>

#include "gui/models/text.hpp"
#include "gui/models/text_table_model.hpp"
#include "gui/models/wording.hpp"
#include "gui/models/workspace.hpp"
#include "gui/plot/time_course.hpp"
#include "gui/widgets/controls.hpp"
#include "gui/widgets/table.hpp"
#include "report/attractor_format.hpp"

namespace rootsweep::gui {
namespace {

constexpr int panelWidth = 290;

QString briefConclusion(const Census& census) {
    QStringList parts;
    for (int code = 1; code < outcome_count && census.kind != DynamicalSystem::Kind::solver; ++code) {
        const auto outcome = static_cast<Outcome>(code);
        if (const std::uint64_t count = census.tally.outcomes[code]; count > 0 && outcome != Outcome::outside)
            parts << percentText(share_of(count, census.starts())) + ' ' + outcomeText(outcome, true) + ". ";
    }
    return (census.attractors.empty() ? FlowPanel::tr("None was found. ") : QString()) +
           parts.join(QString()) +
           FlowPanel::tr("Shares are of the whole box. They and the cycles are numerical, not proved.");
}

}  // namespace

/// Each row has the colour of its basin.
class FlowPanel::Attractors : public TextTableModel {
public:
    using TextTableModel::TextTableModel;

    QVariant data(const QModelIndex& index, int role) const override {
        if (index.column() == 0 && role == Qt::DecorationRole && index.row() < colours.size())
            return colours[index.row()];
        return TextTableModel::data(index, role == Qt::ToolTipRole ? Qt::DisplayRole : role);
    }

    QList<QColor> colours;
};

FlowPanel::FlowPanel(Workspace& workspace)
    : workspace_(workspace),
      attractors_(new Attractors(this)),
      table_(new Table(tr("Attractors"), attractors_)),
      conclusion_(makeLabel({}, "muted")),
      course_(new PlotWidget(tr("Time course"))) {
    setFixedWidth(panelWidth);
    conclusion_->setObjectName("attractors-conclusion");
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 8, 6, 0);
    layout->addWidget(table_);
    layout->addWidget(conclusion_);
    layout->addWidget(course_, 1);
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

    for (const auto signal : {&Document::problemChanged, &Document::optionsChanged})
        connect(&workspace.document, signal, this, &FlowPanel::followMethod);
    connect(&workspace.search, &RootSearch::resultChanged, this, &FlowPanel::listAttractors);
    connect(&workspace.search, &RootSearch::stateChanged, this,
            [this] { table_->setEnabled(workspace_.search.isCurrent()); });
    for (const auto signal : {&PathTracer::hoveredChanged, &PathTracer::pinnedChanged})
        connect(&workspace.paths, signal, this, &FlowPanel::showCourse);
    hide();
    showCourse();
}

void FlowPanel::followMethod() {
    const Problem* problem = workspace_.document.problem();
    if (problem == nullptr) return;
    const Iteration& iteration = workspace_.document.options().iteration;
    const bool moves = is_dynamical(problem->system(), iteration);
    setVisible(moves || iteration.attractors);
    course_->setVisible(moves);
    layout()->setAlignment(moves ? Qt::Alignment() : Qt::AlignTop);
}

void FlowPanel::listAttractors() {
    const std::shared_ptr<const SearchResult>& found = workspace_.search.result();
    // The roots come first. Until the attractors follow, the old ones stay.
    if (found && !found->report->census && !found->final) return;
    const Census census = found ? found->report->census.value_or(Census()) : Census();
    const bool areCycles = census.kind == DynamicalSystem::Kind::solver;
    QList<QStringList> rows;
    attractors_->colours.clear();
    for (const Attractor& attractor : census.attractors) {
        rows << QStringList{attractorText(found->problem.system(), attractor),
                            percentText(census.share(attractor))};
        if (!areCycles) attractors_->colours << QColor(root_colour(found->attractorColours[attractor.id]));
    }
    attractors_->setTable({tr("Attractor"), tr("Share")}, rows);
    table_->fitColumns();
    table_->horizontalHeader()->setSectionResizeMode(0, QHeaderView::Stretch);
    table_->horizontalHeader()->setStretchLastSection(false);
    table_->fitHeight();
    conclusion_->setText(found && found->report->census ? briefConclusion(census) : QString());
}

void FlowPanel::showCourse() {
    const PathTracer& paths = workspace_.paths;
    const Trajectory* trajectory = paths.hoveredOrbit()  ? paths.hoveredOrbit().get()
                                   : paths.pinnedOrbit() ? &paths.pinnedOrbit()->trajectory
                                                         : nullptr;
    const Problem* problem = workspace_.document.problem();
    const bool hasCourse = trajectory != nullptr && problem != nullptr;
    course_->setPlaceholder(hasCourse ? QString() : tr("Point at a start to see its time course"));
    if (hasCourse) return showTimeCourse(*course_, problem->system(), *trajectory);
    course_->setSeries({});
}

}  // namespace rootsweep::gui
