#pragma once

#include <QHBoxLayout>
#include <functional>

#include "gui/models/document.hpp"

class QCheckBox;
class QSpinBox;

namespace rootsweep::gui {

/// A study's row of controls, which write its settings into the document.
class SettingsBar : public QHBoxLayout {
    Q_OBJECT

public:
    explicit SettingsBar(Document& document);

    template <class Settings>
    Settings settings() const {
        return document_.studies().get<Settings>();
    }
    template <class Settings, class Value>
    void change(Value Settings::*member, const std::type_identity_t<Value>& value) {
        auto changed = settings<Settings>();
        changed.*member = value;
        store(changed);
    }
    template <class Settings>
    void store(const Settings& changed) {
        Studies studies = document_.studies();
        studies.set(changed);
        if (!signalsBlocked() && document_.setStudies(studies)) emit settingsChanged();
    }

    template <class Settings>
    QSpinBox* addCount(const QString& name, const QString& tip, int least, int most, int Settings::*member) {
        return addCount(name, tip, least, most, [this, member](int value) { change(member, value); });
    }
    template <class Settings>
    QCheckBox* addSwitch(const QString& name, const QString& tip, bool Settings::*member) {
        return addSwitch(name, tip, [this, member](bool on) { change(member, on); });
    }

signals:
    /// Block it while the controls change without the user: nothing is stored then.
    void settingsChanged();

private:
    QSpinBox* addCount(const QString& name, const QString& tip, int least, int most,
                       const std::function<void(int)>& store);
    QCheckBox* addSwitch(const QString& name, const QString& tip, const std::function<void(bool)>& store);

    Document& document_;
};

}  // namespace rootsweep::gui
