#include "gui/shell/nvrtc_offer.hpp"

#include <QFileInfo>

#include <algorithm>

#include "gui/models/text.hpp"
#include "gui/shell/workbench.hpp"

namespace rootsweep::gui {

NvrtcOffer::NvrtcOffer(Workbench& workbench, Compute& compute, const QString& getter,
                       std::function<std::vector<DeviceInfo>()> devices)
    : workbench_(workbench), lister_(compute, {}) {
    if (!QFileInfo(getter).isExecutable()) return;
    getter_.setProgram(getter);
    getter_.setStandardInputFile(QProcess::nullDevice());
    connect(&getter_, &QProcess::finished, this, &NvrtcOffer::report);
    lister_.start([this, devices = std::move(devices)](JobContext& job) {
        const std::vector<DeviceInfo> all = devices();
        const auto card =
            std::ranges::find_if(all, [](const DeviceInfo& one) { return one.wanted_nvrtc > 0; });
        if (card != all.end()) job.post([this, name = toQt(card->name)] { offer(name); });
    });
}

void NvrtcOffer::offer(const QString& card) {
    workbench_.offer(tr("The %1 needs NVRTC, NVIDIA's run-time compiler, which comes under NVIDIA's licence. "
                        "Until then the CPU is used.")
                         .arg(card),
                     tr("Download It"), [this] {
                         workbench_.notify(tr("Getting NVRTC…"));
                         getter_.start();
                     });
}

void NvrtcOffer::report() {
    const bool hasIt = getter_.exitStatus() == QProcess::NormalExit && getter_.exitCode() == 0;
    workbench_.notify(
        hasIt ? tr("NVRTC is installed. Start Rootsweep again to use the GPU.")
              : tr("NVRTC could not be installed. To see why, run %1 in a terminal.").arg(getter_.program()));
}

}  // namespace rootsweep::gui
