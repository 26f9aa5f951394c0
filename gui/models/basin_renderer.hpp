#pragma once

#include <QElapsedTimer>
#include <QObject>
#include <QTimer>

#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "gui/models/frame.hpp"
#include "gui/models/job_runner.hpp"

namespace rootsweep::gui {

/// Keeps a basin picture up to date: coarse at once, then full, then smooth when the user pauses.
class BasinRenderer : public QObject {
    Q_OBJECT

public:
    /// Renderers that share `turns` never sweep while another holds it, as one that is being timed does.
    BasinRenderer(Compute& compute, RootColours& colours, std::mutex* turns = nullptr);
    ~BasinRenderer() override;

    /// Does nothing if this is the scene already asked for.
    void request(const Scene& scene);
    /// Draws the scene afresh, as after a Stop.
    void restart();
    void clear();

    const std::optional<Scene>& scene() const { return scene_; }
    /// What to draw, bottom first. Frames of earlier views stay until a full one covers them.
    const std::vector<FramePointer>& layers() const { return layers_; }
    /// The frame that came last, or null.
    const FramePointer& latest() const { return latest_; }
    /// The latest frame is full or smooth, and of the scene asked for.
    bool isComplete() const;
    /// Nothing more will come unless something is asked for.
    bool isSettled() const { return !runner_.isBusy() && !idle_.isActive() && !deferral_.isActive(); }
    /// Why there is no picture of this scene; empty when there is no fault.
    const QString& error() const { return error_; }

signals:
    /// A frame came, or the error or `isSettled` changed.
    void changed();
    void completed();

private:
    class Worker;

    void launch();
    void smooth();
    void accept(const FramePointer& frame);

    std::optional<Scene> scene_;
    std::vector<FramePointer> layers_;
    FramePointer latest_;
    QString error_;
    QElapsedTimer unanswered_;  // Valid while the running job has shown nothing.
    QTimer deferral_;
    QTimer idle_;

    std::unique_ptr<Worker> worker_;
    JobRunner runner_;
};

}  // namespace rootsweep::gui
