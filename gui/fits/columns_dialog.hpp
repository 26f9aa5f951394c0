#pragma once

#include <QDialog>

#include "gui/fits/models/data_import.hpp"
#include "gui/fits/models/model_library.hpp"

class QComboBox;
class QLabel;

namespace rootsweep::gui {

/// Shows a table, and asks which of its columns to fit with which model.
class ColumnsDialog : public QDialog {
    Q_OBJECT

public:
    /// `present` are the roles in the text, whose model may then be kept. Those that the table lacks are
    /// guessed.
    ColumnsDialog(QWidget* parent, const QString& name, const TablePreview& table,
                  const std::optional<ColumnRoles>& present);

    ColumnRoles roles() const;
    /// Null: the text keeps its own.
    const LibraryModel* model() const;

private:
    void offerModels();
    void check();

    std::optional<ColumnRoles> present_;
    std::array<QComboBox*, 5> choices_{};
    QComboBox* model_;
    QLabel* fault_;
    QWidget* accept_ = nullptr;
};

}  // namespace rootsweep::gui
