#pragma once

#include <QDialog>
#include <QPointer>
#include <QTimer>

#include <map>

#include "gui/files/figure.hpp"
#include "gui/widgets/field_controls.hpp"

class QComboBox;
class QFormLayout;
class QLabel;

namespace rootsweep::gui {

/// The settings of a plot's figure, beside a preview that follows them.
class FigureDialog : public QDialog {
    Q_OBJECT

public:
    enum Answer { closed = Rejected, exported, copied };

    FigureDialog(QWidget* parent, PlotWidget& plot, FigureSettings settings);

    /// The last that made a figure.
    const FigureSettings& settings() const { return valid_; }

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    QWidget* makePages();
    void addRows(QFormLayout& form, const Fields& fields, std::string_view first, std::string_view last);
    void addColourButton();
    /// Shows the settings of the pane and of the series that are chosen.
    void choosePart();
    void change(const Field& field, std::string_view text);
    void suggest();
    void preview();
    void showFault(const QString& fault);

    QPointer<PlotWidget> plot_;
    FigureSettings typed_;
    FigureSettings valid_;
    PaneSettings pane_;
    SeriesSettings series_;
    const Fields fields_ = fields_of(typed_);
    const Fields paneFields_ = fields_of(pane_);
    const Fields seriesFields_ = fields_of(series_);
    QComboBox* paneChoice_;
    QComboBox* seriesChoice_;
    FieldControls controls_;
    std::map<std::string_view, QWidget*> controlOf_;
    std::map<std::string_view, QString> unreadable_;  // Why, by the field's name.
    QLabel* preview_;
    QLabel* status_;
    QList<QWidget*> outputs_;
    QTimer pause_;
    int previews_ = 0;
};

}  // namespace rootsweep::gui
