#pragma once

#include <memory>

#include "gui/studies/study_view.hpp"

class QComboBox;
class QLineEdit;
class QTemporaryDir;

namespace rootsweep::gui {

class NavigablePlot;
class Table;
class TextTableModel;

/// Solves each row of a table. It shows the first rows, and keeps all of them on disk for the export.
class BatchView : public StudyView {
    Q_OBJECT

public:
    explicit BatchView(Workspace& workspace);

protected:
    void present(const Problem& problem) override;
    StudyOrder order(const Problem& problem) override;
    void accept(const std::shared_ptr<const Report>& report, bool isLast) override;
    void clearResult() override;
    PlotWidget::CsvWriter csvWriter() const override;

private:
    struct Preview;

    void browse();
    void chooseTable(const QString& path);
    void showRows(const BatchReport& report);
    void draw();

    QLineEdit* path_;
    QCheckBox* fromGuess_;
    QComboBox* decimal_;
    QComboBox* vertical_;
    QComboBox* horizontal_;
    TextTableModel* rows_;
    Table* table_;
    NavigablePlot* plot_;
    std::shared_ptr<const Preview> preview_;
    std::shared_ptr<const QTemporaryDir> folder_;  // For the results.
    std::string chosenTable_;                      // By the user, and not by whoever wrote the project.
    bool hasEnded_ = false;
};

}  // namespace rootsweep::gui
