#include "gui/basins/compare_view.hpp"

#include <QComboBox>
#include <QGridLayout>
#include <QHeaderView>
#include <QLabel>
#include <QSpinBox>
#include <QTableView>

#include "gui/basins/basin_plot.hpp"
#include "gui/models/text.hpp"
#include "gui/models/text_table_model.hpp"
#include "gui/models/wording.hpp"
#include "gui/widgets/controls.hpp"

namespace rootsweep::gui {
namespace {

constexpr Method firstMethods[] = {Method::newton, Method::damped, Method::hybrid, Method::lm};

}  // namespace

class CompareView::Pane : public QWidget {
public:
    Pane(Workspace& workspace, std::mutex& turns, int number)
        : renderer(workspace.compute, workspace.colours, &turns),
          plot_(workspace, renderer),
          method_(
              makeChoice(tr("Method %1").arg(number), tr("The method of this pane"), titlesOf(methodText))),
          precision_(makeChoice(tr("Precision %1").arg(number), tr("The precision of this pane"),
                                titlesOf(precisionText))) {
        plot_.setAccessibleName(tr("Comparison %1").arg(number));
        method_->setCurrentIndex(static_cast<int>(firstMethods[number - 1]));
        precision_->setCurrentIndex(static_cast<int>(Precision::double_));
        auto* layout = new QGridLayout(this);
        layout->setContentsMargins({});
        layout->setSpacing(2);
        layout->addWidget(method_, 0, 1);
        layout->addWidget(precision_, 0, 2);
        layout->addWidget(&plot_, 1, 0, 1, 4);
        layout->setColumnStretch(0, 1);
        layout->setColumnStretch(3, 1);

        const auto choose = [this] {
            plot_.setVariant({static_cast<Method>(method_->currentIndex()),
                              static_cast<Precision>(precision_->currentIndex())});
        };
        for (QComboBox* choice : {method_, precision_}) {
            choice->setMinimumWidth(60);
            connect(choice, &QComboBox::currentIndexChanged, this, choose);
        }
        choose();
    }

    QStringList row() const {
        QStringList cells;
        if (renderer.isComplete() && renderer.figures().method.starts > 0) {
            for (const std::string& cell : renderer.figures().method.row()) cells << toQt(cell);
        } else {
            cells = {QString(), renderer.error().isEmpty() ? "…" : tr("cannot run")};
        }
        cells[0] = method_->currentText() + ", " + precision_->currentText().toLower();
        return cells;
    }

    BasinRenderer renderer;

private:
    BasinPlot plot_;
    QComboBox* method_;
    QComboBox* precision_;
};

CompareView::CompareView(Workspace& workspace)
    : workspace_(workspace), grid_(new QGridLayout), figures_(new TextTableModel(this)) {
    setBackgroundRole(QPalette::Base);
    setAutoFillBackground(true);

    auto* count =
        described(new QSpinBox, tr("Number of panes"), tr("How many methods or precisions to compare"));
    count->setRange(2, 4);
    count->setSuffix(tr(" panes"));
    setFocusProxy(count);
    auto* bar = new QHBoxLayout;
    bar->setContentsMargins(10, 6, 10, 2);
    bar->addWidget(count);
    bar->addWidget(makeLabel(tr("The same starts in each. Pan and zoom are linked."), "muted"), 1);

    QTableView* table = makeTable(tr("Comparison of methods"), figures_);
    table->horizontalHeader()->setSectionResizeMode(QHeaderView::ResizeToContents);
    table->horizontalHeader()->setStretchLastSection(true);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 0, 0, 4);
    layout->addLayout(bar);
    layout->addLayout(grid_, 1);
    layout->addWidget(table);

    const auto resizePanes = [this, table](int panes) {
        setPaneCount(panes);
        fitHeightToRows(table);
        table->setFixedHeight(table->maximumHeight());
    };
    connect(count, &QSpinBox::valueChanged, this, resizePanes);
    resizePanes(count->value());
}

CompareView::~CompareView() = default;

void CompareView::setPaneCount(int count) {
    panes_.resize(std::min<std::size_t>(panes_.size(), count));
    for (int index = static_cast<int>(panes_.size()); index < count; ++index) {
        Pane& pane = *panes_.emplace_back(std::make_unique<Pane>(workspace_, turns_, index + 1));
        grid_->addWidget(&pane, index / 2, index % 2);
        connect(&pane.renderer, &BasinRenderer::figuresChanged, this, &CompareView::tabulate);
        connect(&pane.renderer, &BasinRenderer::changed, this, [this, &pane] {
            if (!pane.renderer.isComplete()) tabulate();
        });
    }
    // Panes of one size have the same starts.
    for (const int index : {0, 1}) {
        grid_->setColumnStretch(index, 1);
        grid_->setRowStretch(index, 2 * index < count ? 1 : 0);
    }
    tabulate();
}

void CompareView::tabulate() {
    QStringList titles;
    for (const std::string& title : MethodFigures::titles()) titles << toQt(title);
    QList<QStringList> rows;
    for (const auto& pane : panes_) rows << pane->row();
    figures_->setTable(titles, rows);
}

void CompareView::restart() {
    if (!isVisible()) return;
    for (const auto& pane : panes_) pane->renderer.restart();
}

bool CompareView::isSettled() const {
    return std::ranges::all_of(panes_, [](const auto& pane) { return pane->renderer.isSettled(); });
}

}  // namespace rootsweep::gui
