#pragma once

#include <QWidget>

#include "gui/models/root_filter.hpp"

class QCheckBox;
class QComboBox;
class QLineEdit;

namespace rootsweep::gui {

class Document;
class SettingsBar;

/// The controls of the root table's filter and groups.
class RootFilterBar : public QWidget {
    Q_OBJECT

public:
    explicit RootFilterBar(Document& document);

    RootFilter filter() const;

signals:
    void changed();

private:
    void present();

    Document& document_;
    SettingsBar* bar_;
    QCheckBox* stable_;
    QLineEdit* where_;
    QComboBox* groups_;
};

}  // namespace rootsweep::gui
