#include "gui/shell/status_bar.hpp"

#include <QLabel>
#include <QProgressBar>
#include <QToolButton>

#include "gui/dialogs/dialogs.hpp"
#include "gui/models/solution_shapes.hpp"
#include "gui/models/text.hpp"
#include "gui/models/wording.hpp"
#include "gui/models/workspace.hpp"
#include "gui/shell/theme.hpp"
#include "gui/widgets/controls.hpp"

namespace rootsweep::gui {
namespace {

/// Work that is over sooner than this is not worth a flicker.
constexpr int throttleMs = 150;

}  // namespace

StatusBar::StatusBar(Workspace& workspace)
    : workspace_(workspace),
      readout_(makeLabel({}, "muted")),
      activity_(makeLabel({}, "muted")),
      progress_(described(new QProgressBar, tr("Progress"))),
      speed_(makeLabel({}, "muted")),
      device_(described(new QToolButton, tr("Back end"))) {
    for (QLabel* label : {readout_, activity_, speed_}) label->setWordWrap(false);
    readout_->setObjectName("readout");
    readout_->setIndent(4);
    readout_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    activity_->setObjectName("activity");
    speed_->setObjectName("speed");
    speed_->setToolTip(tr("How fast the last full picture was swept"));
    progress_->setFixedSize(110, 10);
    progress_->setTextVisible(false);
    progress_->hide();
    device_->setAutoRaise(true);
    device_->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    setSizeGripEnabled(false);
    addWidget(readout_, 1);
    for (QWidget* widget : QWidgetList{activity_, progress_, speed_, device_}) addPermanentWidget(widget);
    setReadout({});

    throttle_.setSingleShot(true);
    connect(&throttle_, &QTimer::timeout, this, &StatusBar::showActivity);
    const auto soon = [this] {
        if (!throttle_.isActive()) throttle_.start(throttleMs);
    };
    connect(&workspace.compute, &Compute::activityChanged, this, soon);
    connect(&workspace.picture, &BasinRenderer::completed, this, soon);
    connect(&workspace.compute, &Compute::deviceChanged, this, &StatusBar::showDevice);
    for (const auto signal : {&Document::textRead, &Document::optionsChanged}) {
        connect(&workspace.document, signal, this, [this, work = Work::none]() mutable {
            setReadout({});
            if (std::exchange(work, workspace_.document.work()) != workspace_.document.work())
                speed_->clear();
        });
    }
    connect(device_, &QToolButton::clicked, this, [this] { showDevices(window(), workspace_.compute); });
}

void StatusBar::setReadout(const QString& text) {
    const QString hints[] = {tr("Type equations, paste a table, or drop a file here"),
                             tr("Wheel zooms, drag pans, Shift+drag zooms to a box, a click pins a path"),
                             tr("Drop or paste a table to fit other data"),
                             tr("A click on the portrait adds a trajectory. Wheel zooms, drag pans")};
    const Document& document = workspace_.document;
    if (text.isEmpty() && document.work() == Work::solve && document.problem() != nullptr &&
        (document.problem()->system().objective || hasOnlyShapes(document.problem()->system())))
        return readout_->setText(tr("Wheel zooms, drag pans, Shift+drag zooms to a box"));
    readout_->setText(text.isEmpty() ? hints[static_cast<int>(workspace_.document.work())] : text);
}

void StatusBar::showActivity() {
    QStringList jobs;
    double share = -1;
    for (const JobRunner* job : workspace_.compute.activeJobs()) {
        jobs << job->name() +
                    (job->progressDetail().isEmpty() ? QString() : " (" + job->progressDetail() + ')');
        if (job->progress() >= 0) share = share < 0 ? job->progress() : std::min(share, job->progress());
    }
    jobs.removeDuplicates();
    activity_->setText(jobs.join(", "));
    progress_->setVisible(!jobs.isEmpty());
    progress_->setRange(0, share < 0 && !jobs.isEmpty() ? 0 : 100);
    progress_->setValue(static_cast<int>(100 * share));

    if (!workspace_.picture.isComplete() || workspace_.picture.latest()->tally.starts == 0) return;
    const Tally& tally = workspace_.picture.latest()->tally;
    speed_->setText(
        tr("%1 starts/s").arg(countText(static_cast<double>(tally.starts) / tally.sweep_seconds)));
}

void StatusBar::showDevice() {
    const DeviceInfo& device = workspace_.compute.device();
    device_->setText(
        (device.backend == Backend::cuda ? tr("GPU: %1") : tr("CPU: %1")).arg(toQt(device.name)));
    device_->setIcon(device.advice.empty() ? QIcon() : themedIcon("manual"));
    device_->setToolTip(plainTip((toQt(device.detail) + '\n' + toQt(device.advice)).trimmed()));
}

}  // namespace rootsweep::gui
