#pragma once

#include <QSlider>
#include <QString>

#include "sweep/job.hpp"

class QComboBox;
class QLabel;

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

/// Replaces the items unless they are the same, which would close an open list.
void setItems(QComboBox* choice, const std::vector<std::string>& items);

/// A slider over a range of real numbers, linear or by decades.
class NumberSlider : public QSlider {
    Q_OBJECT

public:
    explicit NumberSlider(const QString& name);

    /// Does not signal. It leaves a handle that is being dragged where it is.
    void present(const Axis& range, double number);
    const Axis& range() const { return range_; }

signals:
    /// The user moved it. The number has no more digits than the slider can tell apart.
    void numberChosen(double number);

private:
    double number() const;

    Axis range_{0, 1};
};

}  // namespace rootsweep::gui
