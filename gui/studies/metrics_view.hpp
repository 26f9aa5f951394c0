#pragma once

#include <array>
#include <memory>

#include "gui/studies/study_view.hpp"
#include "study/metrics.hpp"

class QTableView;

namespace rootsweep::gui {

class TextTableModel;

struct MetricsResult {
    Problem problem;
    BasinMetrics metrics;
    std::vector<Root> roots;  ///< Sorted.
    double doneShare = 1;
};

/// Measures of the basins in the main plot's view.
class MetricsView : public StudyView {
    Q_OBJECT

public:
    explicit MetricsView(Workspace& workspace);

    /// Null while there is none.
    const MetricsResult* result() const { return result_.get(); }

protected:
    void present(const Problem& problem, const StudySettings& settings) override;
    Plan plan(const Problem& problem, const StudySettings& settings) override;
    void clearResult() override;
    PlotWidget::CsvWriter csvWriter() const override;

private:
    QLayout* makeFigures();
    void accept(std::shared_ptr<const MetricsResult> result);
    void showShares();
    void showUncertainty(const BasinMetrics& metrics);

    QSpinBox* size_;
    QSpinBox* box_;
    std::array<QLabel*, 4> figures_{};
    TextTableModel* shares_;
    QTableView* table_;
    PlotWidget* plot_;
    std::shared_ptr<const MetricsResult> result_;
};

}  // namespace rootsweep::gui
