#pragma once

#include <QWidget>

#include <functional>
#include <string>

#include "study/parameter_axis.hpp"

class QComboBox;
class QLineEdit;

namespace rootsweep::gui {

/// A parameter and a range for it, as the text that `ParameterAxis::read` takes.
class AxisChooser : public QWidget {
public:
    /// `chosen` is called when the user changes either.
    AxisChooser(const QString& name, const std::function<void(const std::string&)>& chosen);

    void present(const System& system, const std::string& setting);

private:
    QComboBox* parameter_;
    QLineEdit* range_;
};

/// The setting for this stretch of a parameter.
std::string axisSetting(const std::string& name, const Axis& range);
/// A click's value along an axis, with no more digits than a pixel can tell apart.
double clickedValue(const Axis& shown, double value);

}  // namespace rootsweep::gui
