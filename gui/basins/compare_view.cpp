#include "gui/basins/compare_view.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <QGridLayout>
#include <QLabel>
#include <QLineEdit>
#include <QSpinBox>
#include <QToolButton>

#include "base/file.hpp"
#include "formats/text_table.hpp"
#include "gui/basins/basin_plot.hpp"
#include "gui/basins/legend.hpp"
#include "gui/models/text.hpp"
#include "gui/models/text_table_model.hpp"
#include "gui/models/wording.hpp"
#include "gui/studies/axis_chooser.hpp"
#include "gui/widgets/controls.hpp"
#include "gui/widgets/method_chooser.hpp"
#include "gui/widgets/table.hpp"
#include "sweep/settings.hpp"

namespace rootsweep::gui {
namespace {

constexpr std::size_t fewestPanes = 2;
constexpr std::size_t mostPanes = 4;
constexpr int largestGrid = 8192;

bool isKnown(const std::string& method, const System& system) {
    try {
        const Iteration iteration = with_name_resolved(with_method({}, method), system);
        return iteration.method != Method::custom || !iteration.name.empty() || !system.next.empty();
    } catch (const InputError&) {
        return false;
    }
}

}  // namespace

class CompareView::Pane : public QWidget {
public:
    /// `chosen` gets what the user picks, as `with_method` takes it.
    Pane(Workspace& workspace, std::mutex& turns, std::size_t number,
         std::function<void(const std::string&)> chosen)
        : renderer(workspace.compute, workspace.colours, &turns),
          plot(tr("Comparison %1").arg(number), workspace, renderer),
          chosen_(std::move(chosen)),
          method_(new MethodChooser(tr("Method %1").arg(number), [this](const std::string&) { report(); })),
          precision_(makeChoice(tr("Precision %1").arg(number), tr("The precision of this pane"),
                                {tr("Solver's precision")})) {
        for (const Precision precision : {Precision::double_, Precision::single, Precision::mixed})
            precision_->addItem(precisionText(precision), ':' + toQt(name_of(precision)));
        connect(precision_, &QComboBox::activated, this, [this] { report(); });
        auto* layout = new QGridLayout(this);
        layout->setContentsMargins({});
        layout->setSpacing(2);
        layout->addWidget(method_, 0, 1);
        layout->addWidget(precision_, 0, 2);
        layout->addWidget(&plot, 1, 0, 1, 4);
        layout->setColumnStretch(0, 1);
        layout->setColumnStretch(3, 1);
        for (QComboBox* choice : std::initializer_list<QComboBox*>{method_, precision_})
            choice->setMinimumWidth(60);
    }

    void present(const System& system, const std::string& method) {
        const Iteration iteration = with_method({}, method);
        method_->present(&system, method_name(iteration));
        precision_->setCurrentIndex(static_cast<int>(iteration.precision));
        plot.setPaneName(method_->currentText() + (precision_->currentIndex() > 0
                                                       ? ", " + precision_->currentText().toLower()
                                                       : QString()));
        plot.setMethod(method);
    }

    BasinRenderer renderer;
    BasinPlot plot;

private:
    void report() const {
        chosen_((method_->currentData().toString() + precision_->currentData().toString()).toStdString());
    }

    std::function<void(const std::string&)> chosen_;
    MethodChooser* method_;
    QComboBox* precision_;
};

CompareView::CompareView(Workspace& workspace)
    : StudyView(workspace, tr("Compare")),
      count_(described(new QSpinBox, tr("Number of panes"), tr("How many methods or precisions to compare"))),
      region_(described(new QLineEdit, tr("Region of the table"),
                        tr("Where the table's starts lie, as in x=-1:1,y=0:2"))),
      grid_(new QGridLayout),
      figures_(new TextTableModel(this)),
      table_(new Table(tr("Comparison of methods"), figures_)) {
    count_->setRange(fewestPanes, mostPanes);
    count_->setSuffix(tr(" panes"));
    region_->setPlaceholderText(tr("the whole box"));
    auto* takeView = described(new QToolButton, tr("Use the View"),
                               tr("Take the table's region from what the panes show now"));
    takeView->setText(takeView->accessibleName());
    QLabel* lead = makeLabel(tr("Table over"), "muted");
    lead->setWordWrap(false);
    bar()->addWidget(count_);
    bar()->addWidget(lead);
    bar()->addWidget(region_, 1);
    bar()->addWidget(takeView);
    starts_ = bar()->addCount(tr("Starts a side"), tr("The table's grid"), 2, largestGrid, &Comparison::grid);

    auto* body = new QWidget;
    PlotWidget::groupPanes(body, tr("Comparison"));
    auto* layout = new QVBoxLayout(body);
    layout->setContentsMargins(0, 2, 0, 0);
    layout->setSpacing(0);
    layout->addLayout(grid_, 1);
    setPaneCount(fewestPanes);
    legend_ = new Legend(panes_.front()->plot);
    legend_->follow(panes_.back()->plot);
    layout->addWidget(legend_);
    layout->addWidget(table_);
    setBody(body, &panes_.front()->plot);
    setFocusProxy(count_);

    table_->setSource([this](const std::vector<int>& rows) {
        return [report = report_, rows](bool exact, const Stop& /*stop*/) {
            if (!report) throw InputError("the comparison is not done yet");
            const TextRows all = report->comparison(exact);
            TextRows chosen{all.front()};
            for (const int row : rows) chosen.push_back(all.at(row + 1));
            return chosen;
        };
    });
    connect(count_, &QSpinBox::valueChanged, this, [this](int count) { storeMethods([](auto&) {}, count); });
    connect(takeView, &QToolButton::clicked, this, &CompareView::takeVisibleRegion);
    connect(region_, &QLineEdit::editingFinished, this, [this] {
        if (!region_->isModified()) return;
        region_->setModified(false);
        bar()->change(&Comparison::axes, region_->text().trimmed().toStdString());
    });
}

CompareView::~CompareView() = default;

std::vector<std::string> CompareView::methodsFor(const Problem& problem, std::size_t count) const {
    const System& system = problem.system();
    std::vector<std::string> methods = bar()->settings<Comparison>().listed_methods(system);
    if (count == 0) count = std::clamp(methods.size(), fewestPanes, mostPanes);
    std::erase_if(methods, [&](const std::string& method) { return !isKnown(method, system); });
    std::vector<std::string> spares = Comparison().listed_methods(system);
    spares.insert(spares.end(), {"damped", "hybrid", "lm", "halley"});
    for (const std::string& spare : spares) {
        if (std::ranges::count(methods, spare) == 0) methods.push_back(spare);
    }
    methods.resize(count);
    return methods;
}

void CompareView::storeMethods(const std::function<void(std::vector<std::string>&)>& edit,
                               std::size_t count) {
    if (document().problem() == nullptr) return;
    std::vector<std::string> methods = methodsFor(*document().problem(), count);
    edit(methods);
    bar()->change(&Comparison::methods, fmt::to_string(fmt::join(methods, ",")));
}

void CompareView::setPaneCount(std::size_t count) {
    panes_.resize(std::min(panes_.size(), count));
    for (std::size_t index = panes_.size(); index < count; ++index) {
        const auto chosen = [this, index](const std::string& method) {
            storeMethods([&](auto& methods) { methods[index] = method; });
        };
        panes_.push_back(std::make_unique<Pane>(workspace(), *turns_, index + 1, chosen));
        if (legend_ != nullptr) legend_->follow(panes_.back()->plot);
    }
    const int columns = count == mostPanes ? 2 : static_cast<int>(count);
    for (int index = 0; index < static_cast<int>(mostPanes); ++index) {
        if (index < std::ssize(panes_))
            grid_->addWidget(panes_[index].get(), index / columns, index % columns);
        grid_->setColumnStretch(index, index < columns ? 1 : 0);
        grid_->setRowStretch(index, index * columns < std::ssize(panes_) ? 1 : 0);
    }
}

void CompareView::takeVisibleRegion() {
    const BasinPlot& plot = panes_.front()->plot;
    if (document().problem() == nullptr) return;
    std::string axes = axisSetting(plot.xLabel().toStdString(), plot.map().x);
    if (document().problem()->unknown_count() > 1)
        axes += ',' + axisSetting(plot.yLabel().toStdString(), plot.map().y);
    bar()->change(&Comparison::axes, plot.isAtHome() ? "" : axes);
}

void CompareView::present(const Problem& problem) {
    const std::vector<std::string> methods = methodsFor(problem);
    const auto settings = bar()->settings<Comparison>();
    if (methods.size() != panes_.size()) setPaneCount(methods.size());
    for (std::size_t index = 0; index < methods.size(); ++index)
        panes_[index]->present(problem.system(), methods[index]);
    count_->setValue(static_cast<int>(methods.size()));
    starts_->setValue(settings.grid);
    if (!region_->isModified()) region_->setText(toQt(settings.axes));
}

StudyOrder CompareView::order(const Problem& problem) {
    const Comparison comparison{fmt::to_string(fmt::join(methodsFor(problem), ",")),
                                bar()->settings<Comparison>().axes, starts_->value()};
    const BasinsRequest request = comparison.request(problem, usableView(problem, document().view()));
    revealResult();
    return {.request = request, .turns = turns_};
}

void CompareView::beginRun() {
    clearResult();
}

void CompareView::accept(const std::shared_ptr<const Report>& report, bool isLast) {
    if (!isLast) return;
    report_ = std::static_pointer_cast<const BasinsReport>(report);
    const TextRows rows = report_->comparison(false);
    showRows(rows);
    table_->setNote(toQt(report_->region()));
    setStatus(sentenceOf(tr("the table is of %1").arg(toQt(report_->region()))));
}

void CompareView::showRows(const TextRows& rows) {
    QStringList titles;
    for (const std::string& title : rows.front()) titles << toQt(title);
    figures_->setTable(titles, static_cast<int>(rows.size()) - 1,
                       [rows](int row, int column) { return toQt(rows[row + 1][column]); });
    table_->fitColumns();
    table_->fitHeight(mostPanes);
    table_->setFixedHeight(table_->maximumHeight());
}

/// The table keeps its size, or the panes would be drawn again.
void CompareView::clearResult() {
    report_.reset();
    TextRows rows(panes_.size() + 1, {"", "…"});
    rows.front() = BasinsReport::comparison_titles();
    for (std::vector<std::string>& row : rows) row.resize(rows.front().size());
    showRows(rows);
}

PlotWidget::CsvWriter CompareView::csvWriter() const {
    if (!report_) return {};
    return [report = report_](const std::string& path) {
        write_file(path, separated_table(report->comparison(true)));
    };
}

void CompareView::restart() {
    if (!isVisible()) return;
    for (const auto& pane : panes_) pane->renderer.restart();
    run();
}

bool CompareView::isSettled() const {
    return std::ranges::all_of(panes_, [](const auto& pane) { return pane->renderer.isSettled(); });
}

}  // namespace rootsweep::gui
