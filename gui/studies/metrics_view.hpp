#pragma once

#include <array>
#include <memory>

#include "gui/studies/study_view.hpp"

namespace rootsweep::gui {

class Table;
class TextTableModel;

/// What a project keeps of this view.
struct MetricsSettings {
    static constexpr std::string_view key = "metrics";
    int size = 1000;  ///< Pixels a side.
    int box = BasinsRequest().metrics_box;

    friend Fields rows_of(MetricsSettings& settings) {
        return {{"size", &settings.size}, {"box", &settings.box}};
    }
};

/// Measures of the basins in the main plot's view.
class MetricsView : public StudyView {
    Q_OBJECT

public:
    explicit MetricsView(Workspace& workspace);

    /// Null while there is none.
    const BasinPicture* result() const { return report_ ? &report_->pictures.front() : nullptr; }

protected:
    void present(const Problem& problem) override;
    StudyOrder order(const Problem& problem) override;
    void accept(const std::shared_ptr<const Report>& report, bool isLast) override;
    void clearResult() override;

private:
    QLayout* makeFigures();
    void showShares(const std::vector<BasinShare>& shares);
    void showUncertainty(const BasinMetrics& metrics);

    QSpinBox* size_;
    QSpinBox* box_;
    std::array<QLabel*, 4> figures_{};
    TextTableModel* shares_;
    Table* table_;
    PlotWidget* plot_;
    std::shared_ptr<const BasinsReport> report_;
};

}  // namespace rootsweep::gui
