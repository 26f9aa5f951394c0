#pragma once

#include <QObject>
#include <QProcess>

#include <functional>
#include <vector>

#include "backend/device.hpp"
#include "gui/models/job_runner.hpp"

namespace rootsweep::gui {

class Workbench;

/// Offers to get NVRTC if a GPU lacks only that. Nothing is downloaded until the user asks.
class NvrtcOffer : public QObject {
    Q_OBJECT

public:
    /// `getter` is the program that gets it. Where that is missing there is no offer.
    NvrtcOffer(Workbench& workbench, Compute& compute, const QString& getter,
               std::function<std::vector<DeviceInfo>()> devices = list_devices);

private:
    void offer(const QString& card);
    void report();

    Workbench& workbench_;
    QProcess getter_;
    JobRunner lister_;
};

}  // namespace rootsweep::gui
