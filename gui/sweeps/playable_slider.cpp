#include "gui/sweeps/playable_slider.hpp"

#include <QAction>
#include <QBoxLayout>
#include <QToolButton>

#include "gui/models/workspace.hpp"
#include "gui/shell/theme.hpp"
#include "gui/sweeps/sweep_actions.hpp"
#include "gui/widgets/controls.hpp"

namespace rootsweep::gui {
namespace {

constexpr int tickMs = 16;
/// From one end to the other, where the results come at once.
constexpr int sweepMs = 8000;
/// It moves on after this long with no result, and then by no more than this time's share.
constexpr int longestWaitMs = 300;

}  // namespace

PlayableSlider::PlayableSlider(NumberSlider* slider, Workspace& workspace)
    : slider_(slider),
      workspace_(workspace),
      button_(described(new QToolButton, tr("Play %1").arg(slider->accessibleName()),
                        tr("Sweep it to and fro. A right click exports the sweep as frames"))) {
    button_->setCheckable(true);
    button_->setAutoRaise(true);
    button_->setIcon(themedIcon("play"));
    button_->setIconSize({14, 14});
    button_->setFixedSize(20, 20);
    setContextMenuPolicy(Qt::ActionsContextMenu);
    addAction(tr("Export &Frames…"), this, [this] {
        if (auto* actions = SweepActions::of(this)) actions->exportFrames(slider_);
    });
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(0, 0, 6, 0);
    layout->setSpacing(2);
    layout->addWidget(button_);
    layout->addWidget(slider, 1);

    connect(button_, &QToolButton::toggled, this, &PlayableSlider::setPlaying);
    connect(&ticks_, &QTimer::timeout, this, &PlayableSlider::advance);
    connect(slider, &QSlider::sliderPressed, this, &PlayableSlider::pause);
    connect(&workspace.compute, &Compute::stopRequested, this, &PlayableSlider::pause);
    connect(&workspace.document, &Document::loaded, this, &PlayableSlider::pause);
    connect(&workspace.document, &Document::editRefused, this, &PlayableSlider::pause);
}

void PlayableSlider::pause() {
    button_->setChecked(false);
}

void PlayableSlider::setPlaying(bool playing) {
    button_->setIcon(themedIcon(playing ? "pause" : "play"));
    if (!playing) {
        ticks_.stop();
        return workspace_.document.endGesture();
    }
    workspace_.document.beginGesture();
    sinceStep_.start();
    ticks_.start(tickMs);
}

/// That is the picture where one is in sight, and otherwise the search, which then need not wait for it.
bool PlayableSlider::hasAnswer() {
    if (workspace_.document.isReading()) return false;
    const std::optional<Scene>& scene = workspace_.picture.scene();
    if (scene && scene->revision == workspace_.document.revision()) return workspace_.picture.isComplete();
    workspace_.search.hurry();
    return workspace_.search.isCurrent();
}

void PlayableSlider::advance() {
    if (!isVisible()) return pause();
    const auto waited = static_cast<int>(std::min<qint64>(sinceStep_.elapsed(), longestWaitMs));
    if (!hasAnswer() && waited < longestWaitMs) return;
    sinceStep_.start();
    if (slider_->value() == slider_->maximum()) direction_ = -1;
    if (slider_->value() == slider_->minimum()) direction_ = 1;
    slider_->setValue(slider_->value() + direction_ * std::max(2, slider_->maximum() * waited / sweepMs));
}

}  // namespace rootsweep::gui
