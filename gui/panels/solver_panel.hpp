#pragma once

#include <QScrollArea>

#include <functional>

#include "gui/models/job_runner.hpp"
#include "gui/widgets/field_controls.hpp"
#include "task/setup.hpp"

class QComboBox;
class QFormLayout;
class QLabel;

namespace rootsweep::gui {

class Document;
class Workspace;

/// A control for each option whose row has a title. An empty field means automatic.
class SolverPanel : public QScrollArea {
    Q_OBJECT

public:
    explicit SolverPanel(Workspace& workspace);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void addDevice();
    void addDeviceItem(const QString& title, Backend backend, int ordinal);
    void change(const std::function<void(Setup&)>& edit);
    void refresh();
    void chooseRows();

    Document& document_;
    QFormLayout* form_;
    QLabel* error_;
    QComboBox* device_ = nullptr;
    bool devicesListed_ = false;
    Setup shown_;
    const Fields fields_ = fields_of(shown_);
    FieldControls controls_;
    std::vector<std::pair<const Field*, QWidget*>> rows_;
    JobRunner lister_;
};

}  // namespace rootsweep::gui
