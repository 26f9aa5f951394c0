#include "gui/widgets/controls.hpp"

#include <QComboBox>
#include <QHeaderView>
#include <QLabel>
#include <QStyle>
#include <QTableView>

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

QTableView* makeTable(const QString& name, QAbstractItemModel* model) {
    auto* table = new QTableView;
    table->setAccessibleName(name);
    table->setModel(model);
    table->setFrameShape(QFrame::NoFrame);
    table->setShowGrid(false);
    table->setWordWrap(false);
    table->setTabKeyNavigation(false);
    table->setHorizontalScrollMode(QAbstractItemView::ScrollPerPixel);
    table->verticalHeader()->hide();
    table->verticalHeader()->setSectionResizeMode(QHeaderView::Fixed);
    table->verticalHeader()->setDefaultSectionSize(table->fontMetrics().height() + 9);
    table->horizontalHeader()->setHighlightSections(false);
    table->horizontalHeader()->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    table->horizontalHeader()->setResizeContentsPrecision(20);
    return table;
}

void fitHeightToRows(QTableView* table) {
    const int header = table->horizontalHeader()->sizeHint().height();
    const int row = table->verticalHeader()->defaultSectionSize();
    const int rows = table->model()->rowCount();
    table->setMinimumHeight(header + row * std::min(rows, 2) + 2);
    table->setMaximumHeight(header + row * std::min(rows, 1000) + 2);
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
