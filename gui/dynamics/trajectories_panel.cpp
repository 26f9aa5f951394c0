#include "gui/dynamics/trajectories_panel.hpp"

#include <QAction>
#include <QBoxLayout>
#include <QHeaderView>
#include <QToolButton>

#include "gui/models/text.hpp"
#include "gui/models/text_table_model.hpp"
#include "gui/models/wording.hpp"
#include "gui/models/workspace.hpp"
#include "gui/shell/workbench.hpp"
#include "gui/widgets/controls.hpp"
#include "gui/widgets/table.hpp"
#include "model/print.hpp"
#include "study/parameter_axis.hpp"

namespace rootsweep::gui {
namespace {

std::vector<Trajectories::Start> tracedStarts(const Trajectories& trajectories) {
    std::vector<Trajectories::Start> starts;
    for (const Trajectories::Traced& one : trajectories.traced()) starts.push_back(one.start);
    return starts;
}

}  // namespace

/// A number, the start's coordinates, and the end.
class TrajectoriesPanel::Model : public TextTableModel {
public:
    Model(Trajectories& trajectories, Workbench& workbench, QObject* parent)
        : TextTableModel(parent), trajectories_(trajectories), workbench_(workbench) {}

    void refresh() {
        const std::vector<Trajectories::Traced>& traced = trajectories_.traced();
        if (traced.empty()) return setTable({}, {});
        QStringList titles{"#"};
        for (const std::string& name : coordinate_names(traced.front().report->problem.system()))
            titles << toQt(name);
        QList<QStringList> rows;
        QList<QColor> colours;
        for (const Trajectories::Traced& one : traced) {
            QStringList cells{QString::number(rows.size() + 1)};
            for (const double coordinate : one.start) cells << numberText(coordinate, 4);
            const Trajectory& trajectory = one.report->trajectory;
            rows << (cells << (one.isSketch ? "…"
                               : trajectory.attractor
                                   ? attractorText(one.report->problem.system(), *trajectory.attractor)
                               : !trajectory.knew_attractors ? toQt(one.report->conclusion())
                                                             : outcomeText(trajectory.outcome, true)));
            colours << QColor(one.colour < 0 ? uncaughtColour : root_colour(one.colour));
        }
        setSwatches(colours);
        setTable(titles << TrajectoriesPanel::tr("goes to"), rows);
    }

    Qt::ItemFlags flags(const QModelIndex& index) const override {
        return TextTableModel::flags(index) | (isCoordinate(index) ? Qt::ItemIsEditable : Qt::NoItemFlags);
    }

    QVariant data(const QModelIndex& index, int role) const override {
        if (role != Qt::EditRole || !isCoordinate(index)) return TextTableModel::data(index, role);
        return toQt(format_number(trajectories_.traced()[index.row()].start[index.column() - 1]));
    }

    bool setData(const QModelIndex& index, const QVariant& value, int role) override {
        if (role != Qt::EditRole || !isCoordinate(index)) return false;
        std::vector<Trajectories::Start> starts = tracedStarts(trajectories_);
        try {
            starts[index.row()][index.column() - 1] = read_constant(value.toString().toStdString());
        } catch (const InputError& error) {
            workbench_.notify(
                sentenceOf(TrajectoriesPanel::tr("the start is not changed: %1").arg(toQt(error.what()))));
            return false;
        }
        trajectories_.setStarts(starts, index.row());
        return true;
    }

private:
    bool isCoordinate(const QModelIndex& index) const {
        return index.column() > 0 && index.column() < columnCount() - 1 &&
               index.row() < std::ssize(trajectories_.traced());
    }

    Trajectories& trajectories_;
    Workbench& workbench_;
};

TrajectoriesPanel::TrajectoriesPanel(Workbench& workbench, Workspace& workspace)
    : workspace_(workspace),
      model_(new Model(workspace.trajectories, workbench, this)),
      table_(new Table(tr("Starts of the trajectories"), model_)) {
    Trajectories* trajectories = &workspace.trajectories;
    setFocusProxy(table_);
    table_->setIconSize({11, 11});
    table_->horizontalHeader()->setStretchLastSection(true);
    table_->setEditTriggers(QAbstractItemView::DoubleClicked | QAbstractItemView::EditKeyPressed |
                            QAbstractItemView::AnyKeyPressed);
    workbench.addCommand(Workbench::Menu::run, "clearTrajectories", tr("C&lear the Trajectories"),
                         tr("Remove all the trajectories"), {}, [trajectories] { trajectories->clear(); });
    QAction* remove =
        table_->addAction(tr("&Remove"), QKeySequence::Delete, this, &TrajectoriesPanel::removeSelected);
    remove->setShortcutContext(Qt::WidgetShortcut);

    auto* bar = new QHBoxLayout;
    bar->setContentsMargins(2, 2, 2, 0);
    bar->setSpacing(3);
    const auto addButton = [&](const QString& text, const QString& tip, const std::function<void()>& run) {
        auto* button = described(new QToolButton, tip, tip);
        button->setText(text);
        connect(button, &QToolButton::clicked, this, run);
        bar->addWidget(button);
    };
    addButton(tr("Add"), tr("Add a start, and then type its values"), [trajectories] {
        std::vector<Trajectories::Start> starts = tracedStarts(*trajectories);
        if (starts.empty()) return;
        starts.push_back(Trajectories::Start(starts[trajectories->chosen()]));
        trajectories->setStarts(starts, static_cast<int>(starts.size()) - 1);
    });
    addButton(tr("Remove"), tr("Remove the selected trajectories"), [this] { removeSelected(); });
    addButton(tr("Clear"), tr("Remove all the trajectories"), [trajectories] { trajectories->clear(); });
    bar->addStretch();
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(3);
    layout->addLayout(bar);
    layout->addWidget(table_, 1);

    connect(trajectories, &Trajectories::changed, this, [this, trajectories] {
        model_->refresh();
        table_->fitColumns();
        if (table_->currentIndex().row() != trajectories->chosen()) table_->selectRow(trajectories->chosen());
    });
    connect(table_->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            [trajectories](const QModelIndex& row) {
                if (row.isValid()) trajectories->choose(row.row());
            });
}

void TrajectoriesPanel::removeSelected() {
    std::vector<Trajectories::Start> starts = tracedStarts(workspace_.trajectories);
    const std::vector<int> rows = table_->selectedRows();
    if (rows.empty()) return;
    for (auto row = rows.rbegin(); row != rows.rend(); ++row) starts.erase(starts.begin() + *row);
    workspace_.trajectories.setStarts(starts, rows.front());
}

}  // namespace rootsweep::gui
