#include "gui/studies/axis_chooser.hpp"

#include <fmt/core.h>
#include <QBoxLayout>
#include <QComboBox>
#include <QLineEdit>

#include "gui/models/axis_math.hpp"
#include "gui/models/text.hpp"
#include "gui/widgets/controls.hpp"

namespace rootsweep::gui {

AxisChooser::AxisChooser(const QString& name, const std::function<void(const std::string&)>& chosen)
    : parameter_(makeChoice(name, tr("The parameter to vary"))),
      range_(described(new QLineEdit, tr("%1 range").arg(name),
                       tr("Another range than the text's: 0:200, or 1e-3:1:log"))) {
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(3);
    layout->addWidget(parameter_);
    layout->addWidget(range_);
    range_->setMaximumWidth(fontMetrics().horizontalAdvance("-0.125:12.5:log"));

    connect(parameter_, &QComboBox::textActivated, this,
            [chosen](const QString& text) { chosen(text.toStdString()); });
    connect(range_, &QLineEdit::editingFinished, this, [this, chosen] {
        if (!range_->isModified()) return;
        range_->setModified(false);
        const QString range = range_->text().trimmed();
        chosen((parameter_->currentText() + (range.isEmpty() ? "" : '=' + range)).toStdString());
    });
}

void AxisChooser::present(const System& system, const std::string& setting) {
    std::vector<std::string> names;
    QString declared = tr("low:high");
    for (const Parameter& parameter : system.parameters) {
        names.push_back(parameter.name);
        if (parameter.name == name_in(setting) && parameter.range) {
            declared =
                numberText(parameter.range->low.value, 4) + ':' + numberText(parameter.range->high.value, 4);
        }
    }
    setItems(parameter_, names);
    parameter_->setCurrentText(toQt(name_in(setting)));
    range_->setPlaceholderText(declared);
    if (!range_->isModified()) range_->setText(toQt(setting).section('=', 1));
    setEnabled(!setting.empty());
}

std::string axisSetting(const std::string& name, const Axis& range) {
    const double size = std::max(std::abs(range.low), std::abs(range.high));
    const int digits =
        std::min(17, 3 + static_cast<int>(std::ceil(std::log10(size / (range.high - range.low)))));
    return fmt::format("{}={:.{}g}:{:.{}g}{}", name, range.low, digits, range.high, digits,
                       range.log ? ":log" : "");
}

double clickedValue(const Axis& shown, double value) {
    const double pixel = std::abs(valueAt(shown, shareOf(shown, value) + 1e-3) - value);
    if (std::abs(value) < pixel / 2) return 0;
    const double digits = std::floor(std::log10(std::abs(value))) - std::floor(std::log10(pixel)) + 1;
    return QString::number(value, 'g', static_cast<int>(std::clamp(digits, 1.0, 17.0))).toDouble();
}

}  // namespace rootsweep::gui
