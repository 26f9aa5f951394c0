#include "gui/studies/settings_bar.hpp"

#include <QCheckBox>
#include <QSpinBox>

#include "gui/widgets/controls.hpp"

namespace rootsweep::gui {

SettingsBar::SettingsBar(Document& document) : document_(document) {
    setContentsMargins(10, 6, 12, 2);
    setSpacing(6);
    connect(&document, &Document::studiesRestored, this, &SettingsBar::settingsChanged);
}

QSpinBox* SettingsBar::addCount(const QString& name, const QString& tip, int least, int most,
                                const std::function<void(int)>& store) {
    auto* count = described(new QSpinBox, name, tip);
    count->setRange(least, most);
    count->setKeyboardTracking(false);
    count->setButtonSymbols(QSpinBox::NoButtons);
    count->setSuffix(' ' + name.toLower());
    connect(count, &QSpinBox::valueChanged, this, store);
    addWidget(count);
    return count;
}

QCheckBox* SettingsBar::addSwitch(const QString& name, const QString& tip,
                                  const std::function<void(bool)>& store) {
    auto* box = described(new QCheckBox(name), name, tip);
    connect(box, &QCheckBox::clicked, this, store);
    addWidget(box);
    return box;
}

}  // namespace rootsweep::gui
