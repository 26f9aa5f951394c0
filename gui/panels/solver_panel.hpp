#pragma once

#include <QScrollArea>

#include <functional>
#include <vector>

#include "gui/models/job_runner.hpp"
#include "sweep/options.hpp"

class QComboBox;
class QFormLayout;
class QLabel;

namespace rootsweep::gui {

class Document;
class Workspace;

/// Every option of the engine. An empty field means automatic.
class SolverPanel : public QScrollArea {
    Q_OBJECT

public:
    explicit SolverPanel(Workspace& workspace);

protected:
    void showEvent(QShowEvent* event) override;

private:
    template <class Value>
    using Member = std::function<Value&(Options&)>;

    template <class Enum>
    void addChoice(const QString& label, const QString& tip, QString (*title)(Enum),
                   const Member<Enum>& member);
    template <class Value>
    void addNumber(const QString& label, const QString& tip, const QString& automatic,
                   const Member<Value>& member);
    void addSwitch(const QString& label, const QString& tip, const Member<bool>& member);
    void addDevice();
    void addDeviceItem(const QString& title, Backend backend, int ordinal);
    void change(const std::function<void(Options&)>& edit);
    void refresh();

    Document& document_;
    QFormLayout* form_;
    QLabel* error_;
    QComboBox* device_ = nullptr;
    bool devicesListed_ = false;
    std::vector<std::function<void(Options&)>> presenters_;
    JobRunner lister_;
};

}  // namespace rootsweep::gui
