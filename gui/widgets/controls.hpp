#pragma once

#include <QSlider>
#include <QString>

#include "sweep/job.hpp"

class QAbstractItemModel;
class QComboBox;
class QLabel;
class QTableView;

// Small controls that several panels share.

namespace rootsweep::gui {

/// A wrapping label that never takes its text for markup. `role` is one of the style sheet's.
QLabel* makeLabel(const QString& text = {}, const char* role = "");
void setRole(QWidget* widget, const char* role);

/// Names a control for screen readers, and explains it in a tooltip.
template <class Widget>
Widget* described(Widget* widget, const QString& name, const QString& tip = {}) {
    widget->setAccessibleName(name);
    widget->setToolTip(tip);
    return widget;
}

QComboBox* makeChoice(const QString& name, const QString& tip, const QStringList& items = {});

/// Every value of an enum, in order, so that the index is the value.
template <class Enum>
QStringList titlesOf(QString (*title)(Enum)) {
    QStringList titles;
    for (std::size_t value = 0; value < names_of<Enum>().size(); ++value)
        titles << title(static_cast<Enum>(value));
    return titles;
}

/// A quiet table with rows of one height, which the Tab key leaves.
QTableView* makeTable(const QString& name, QAbstractItemModel* model);
/// Makes the table no taller than its rows.
void fitHeightToRows(QTableView* table);

/// A slider over a range of real numbers, linear or by decades.
class NumberSlider : public QSlider {
    Q_OBJECT

public:
    explicit NumberSlider(const QString& name);

    /// Does not signal. It leaves a handle that is being dragged where it is.
    void present(const Axis& range, double number);

signals:
    /// The user moved it. The number has no more digits than the slider can tell apart.
    void numberChosen(double number);

private:
    double number() const;

    Axis range_{0, 1};
};

}  // namespace rootsweep::gui
