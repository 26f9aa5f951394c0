#include "gui/widgets/controls.hpp"

#include <QComboBox>
#include <QLabel>
#include <QStyle>

#include "gui/models/axis_math.hpp"

namespace rootsweep::gui {
namespace {

constexpr int sliderSteps = 1000;

}  // namespace

QLabel* makeLabel(const QString& text, const char* role) {
    auto* label = new QLabel(text);
    label->setTextFormat(Qt::PlainText);
    label->setWordWrap(true);
    label->setProperty("role", role);
    return label;
}

void setRole(QWidget* widget, const char* role) {
    if (widget->property("role").toString() == role) return;
    widget->setProperty("role", role);
    widget->style()->unpolish(widget);
    widget->style()->polish(widget);
}

QComboBox* makeChoice(const QString& name, const QString& tip, const QStringList& items) {
    auto* choice = described(new QComboBox, name, tip);
    choice->addItems(items);
    choice->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    return choice;
}

void setItems(QComboBox* choice, const std::vector<std::string>& items) {
    QStringList texts;
    for (const std::string& item : items) texts << QString::fromStdString(item);
    if (choice->property("items").toStringList() == texts) return;
    choice->setProperty("items", texts);
    choice->clear();
    choice->addItems(texts);
}

NumberSlider::NumberSlider(const QString& name) : QSlider(Qt::Horizontal) {
    setAccessibleName(name);
    setRange(0, sliderSteps);
    setSingleStep(sliderSteps / 200);
    setPageStep(sliderSteps / 10);
    connect(this, &QSlider::valueChanged, this, [this] { emit numberChosen(number()); });
}

void NumberSlider::present(const Axis& range, double number) {
    if (isSliderDown()) return;
    range_ = range;
    const double share = shareOf(range, number);
    const QSignalBlocker blocker(this);
    setValue(std::isnan(share) ? 0
                               : static_cast<int>(std::lround(std::clamp(share, 0.0, 1.0) * sliderSteps)));
}

double NumberSlider::number() const {
    const auto at = [this](int step) { return valueAt(range_, static_cast<double>(step) / sliderSteps); };
    const double exact = at(value());
    const double step = std::abs(at(value() + 1) - exact);
    if (std::abs(exact) < step / 2) return std::clamp(0.0, range_.low, range_.high);
    if (!(step > 0)) return exact;
    const double digits = std::floor(std::log10(std::abs(exact))) - std::floor(std::log10(step * 1.001)) + 1;
    const double rounded =
        QString::number(exact, 'g', static_cast<int>(std::clamp(digits, 1.0, 17.0))).toDouble();
    return std::clamp(rounded, range_.low, range_.high);
}

}  // namespace rootsweep::gui
