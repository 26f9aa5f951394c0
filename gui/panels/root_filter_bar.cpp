#include "gui/panels/root_filter_bar.hpp"

#include <QCheckBox>
#include <QComboBox>
#include <QLineEdit>

#include "gui/models/text.hpp"
#include "gui/studies/settings_bar.hpp"
#include "gui/widgets/controls.hpp"
#include "report/root_values.hpp"
#include "roots/stability.hpp"

namespace rootsweep::gui {

RootFilterBar::RootFilterBar(Document& document)
    : document_(document),
      bar_(new SettingsBar(document)),
      stable_(bar_->addSwitch(tr("Stable only"), tr("List only the stable steady states"),
                              &RootFilter::stable_only)),
      where_(described(new QLineEdit, tr("Condition on the roots"),
                       tr("List only the roots where this holds. It may use any name of the text"))),
      groups_(makeChoice(tr("Group by"), tr("Gather the roots that share a show value"))) {
    setLayout(bar_);
    setFocusProxy(where_);
    bar_->setContentsMargins(6, 0, 4, 0);
    bar_->addWidget(where_, 1);
    bar_->addWidget(groups_);
    where_->setPlaceholderText(tr("where, as in x > 0"));
    groups_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    groups_->setMinimumContentsLength(9);

    connect(where_, &QLineEdit::editingFinished, this, [this] {
        if (!where_->isModified()) return;
        where_->setModified(false);
        bar_->change(&RootFilter::where, where_->text().trimmed().toStdString());
    });
    connect(groups_, &QComboBox::activated, this, [this](int index) {
        bar_->change(&RootFilter::group_by, index == 0 ? "" : groups_->currentText().toStdString());
    });
    connect(bar_, &SettingsBar::settingsChanged, this, &RootFilterBar::changed);
    connect(&document, &Document::problemChanged, this, &RootFilterBar::present);
    connect(&document, &Document::studiesRestored, this, &RootFilterBar::present);
}

RootFilter RootFilterBar::filter() const {
    return bar_->settings<RootFilter>();
}

void RootFilterBar::present() {
    if (document_.problem() == nullptr) return;
    const System& system = document_.problem()->system();
    const RootFilter shown = filter();
    std::vector<std::string> names = value_names(system);
    names.erase(names.begin(), names.begin() + std::ssize(system.unknowns));
    names.insert(names.begin(), tr("No groups").toStdString());
    setItems(groups_, names);
    groups_->setCurrentIndex(std::max(0, groups_->findText(toQt(shown.group_by))));
    groups_->setVisible(names.size() > 1);
    stable_->setVisible(has_dynamics(system));
    stable_->setChecked(shown.stable_only);
    if (!where_->isModified()) where_->setText(toQt(shown.where));
}

}  // namespace rootsweep::gui
