#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "gui/studies/study_view.hpp"

class QGridLayout;
class QLineEdit;

namespace rootsweep::gui {

class Legend;
class Table;
class TextTableModel;

/// Two to four methods or precisions side by side. Their table is of a stated region and grid, which neither
/// the zoom nor the size of the window changes.
class CompareView : public StudyView {
    Q_OBJECT

public:
    explicit CompareView(Workspace& workspace);
    ~CompareView() override;

    /// Draws every pane afresh.
    void restart();
    bool isSettled() const;

protected:
    void present(const Problem& problem) override;
    StudyOrder order(const Problem& problem) override;
    void accept(const std::shared_ptr<const Report>& report, bool isLast) override;
    void clearResult() override;
    void beginRun() override;
    PlotWidget::CsvWriter csvWriter() const override;

private:
    class Pane;

    /// The saved ones, or the defaults, less those that the text no longer has.
    std::vector<std::string> methodsFor(const Problem& problem, std::size_t count = 0) const;
    void storeMethods(const std::function<void(std::vector<std::string>&)>& edit, std::size_t count = 0);
    void setPaneCount(std::size_t count);
    void takeVisibleRegion();
    void showRows(const TextRows& rows);

    std::shared_ptr<std::mutex> turns_ = std::make_shared<std::mutex>();
    std::vector<std::unique_ptr<Pane>> panes_;
    QSpinBox* count_;
    QLineEdit* region_;
    QSpinBox* starts_;
    QGridLayout* grid_;
    TextTableModel* figures_;
    Table* table_;
    Legend* legend_ = nullptr;
    std::shared_ptr<const BasinsReport> report_;
};

}  // namespace rootsweep::gui
