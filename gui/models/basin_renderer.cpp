#include "gui/models/basin_renderer.hpp"

#include <QScopeGuard>

#include <algorithm>
#include <future>

#include "base/errors.hpp"
#include "gui/models/axis_math.hpp"
#include "gui/models/compute.hpp"
#include "gui/models/text.hpp"

namespace rootsweep::gui {
namespace {

constexpr int idleMs = 300;
/// A job may keep a newer request waiting this long for its first frame.
constexpr int longestDeferralMs = 80;
constexpr int longestWaitForTurnMs = 1500;
/// A full frame that is quicker than this needs no coarse one before it.
constexpr double instantSeconds = 0.025;
constexpr double coarseSeconds = 0.008;
constexpr double longestSmoothedSeconds = 4;
constexpr double firstGuessOfRate = 1e6;
constexpr std::size_t mostLayers = 4;

QSize sizeOf(const Starts& plane) {
    return {plane.width, plane.height};
}

double pixelCount(QSize size) {
    return 1.0 * size.width() * size.height();
}

/// The size shrunk by a power of two, to this many pixels or fewer.
QSize shrunk(QSize size, double mostPixels) {
    while (pixelCount(size) > std::max(mostPixels, 256.0))
        size = {(size.width() + 1) / 2, (size.height() + 1) / 2};
    return size;
}

/// The width of a pixel, in the plane.
double grainOf(const Frame& frame) {
    const Axis& across = acrossOf(frame.scene.plane);
    return (across.log ? std::log(across.high / across.low) : across.high - across.low) / frame.image.width();
}

}  // namespace

/// The part that lives on the worker thread, and what it remembers from job to job.
class BasinRenderer::Worker {
public:
    Worker(BasinRenderer& owner, RootColours& colours, std::mutex* turns)
        : owner_(owner), colours_(colours), turns_(turns) {}

    void draw(JobContext& job, const Scene& scene) {
        if (scene.isBare) return deliverFull(job, std::make_shared<Frame>(Frame{.scene = scene}));
        // Roots are the same to every solver, but attractors belong to one iteration.
        const bool hasAttractors = isDynamical(scene) || scene.iteration.attractors;
        const std::pair subject(scene.revision, hasAttractors ? scene.iteration : Iteration());
        if (!table_ || tableSubject_ != subject) {
            table_.emplace(scene.problem, scene.iteration, scene.device.threads);
            tableSubject_ = subject;
        }
        const Kernel kernel{scene.shape, scene.iteration, scene.device, scene.plane.parameters};
        if (kernel != kernel_) prepare(job, scene, kernel);

        FramePainter painter(job.engine(), *table_, colours_, scene, job.stop());
        if (full_ && full_->scene.hasSamePixels(scene) && full_->scene.colouring != scene.colouring)
            return deliverFull(job, painter.recoloured(*full_));

        const QSize size = sizeOf(scene.plane);
        const double pixels = pixelCount(size);
        if (pixels > rate_ * instantSeconds) {
            for (QSize coarse = shrunk(size, rate_ * coarseSeconds); coarse != size;) {
                const auto frame = pass(job, painter, coarse);
                if (!frame) return;
                deliver(job, frame);
                if (pixels < 20 * pixelCount(coarse) || pixels < rate_ * 0.15) break;
                coarse = shrunk(size, std::min(pixels / 3, 17 * pixelCount(coarse)));
            }
        }
        if (const auto frame = pass(job, painter, size)) deliverFull(job, frame);
    }

    void smooth(JobContext& job, const FramePointer& full) {
        const auto turn = takeTurn(job);
        FramePainter painter(job.engine(), *table_, colours_, full->scene, job.stop());
        auto frame = std::make_shared<Frame>(*full);
        frame->quality = Frame::Quality::smooth;
        frame->image = painter.image(full->image.size(), 2,
                                     [&](double share) { job.reportProgress(share, tr("smoothing")); });
        if (!frame->image.isNull()) deliver(job, frame);
    }

private:
    struct Kernel {
        std::size_t shape = 0;
        Iteration iteration;
        DeviceChoice device;
        std::vector<int> planeParameters;

        bool operator==(const Kernel&) const = default;
    };

    /// Opens the device and compiles on another thread, while the built-in kernel sketches the picture here.
    void prepare(JobContext& job, const Scene& scene, const Kernel& kernel) {
        std::stop_source sketching;
        std::future<Preparation> preparing = std::async(std::launch::async, [&] {
            const auto done = qScopeGuard([&] { sketching.request_stop(); });
            return tableFor(scene).endpoints().prepare(job.engine(), {scene.iteration, scene.plane},
                                                       job.stop());
        });
        if (preparing.wait_for(std::chrono::milliseconds(10)) != std::future_status::ready) {
            job.reportProgress(-1, tr("compiling"));
            sketch(job, scene, Stop(sketching.get_token()));
        }
        preparation_ = preparing.get();
        kernel_ = kernel;
        rate_ = firstGuessOfRate;
    }

    void sketch(JobContext& job, const Scene& scene, const Stop& stop) {
        if (!builtin_) builtin_ = open_builtin_engine();
        preparation_ = {.iteration = scene.iteration};
        FramePainter painter(*builtin_, *table_, colours_, scene, stop);
        for (const double pixels : {4e3, 4e4}) {
            const auto frame = painter.frame(shrunk(sizeOf(scene.plane), pixels));
            if (!frame) return;
            deliver(job, frame);
        }
    }

    std::shared_ptr<Frame> pass(JobContext& job, FramePainter& painter, QSize size) {
        const auto turn = takeTurn(job);
        const Stopwatch clock;
        auto frame = painter.frame(size, [&](const std::shared_ptr<Frame>& partial) {
            job.reportProgress(static_cast<double>(partial->fates.size()) / pixelCount(size));
            deliver(job, partial);
        });
        if (!frame) return nullptr;
        // Fixed costs make a small pass look slow, so only a long one may lower the estimate.
        const double rate = pixelCount(size) / clock.seconds();
        if (rate > rate_ || clock.seconds() > instantSeconds) rate_ = rate;
        return frame;
    }

    /// After a long wait it goes on without: a picture that stands still is worse than a time that is off.
    std::unique_lock<std::mutex> takeTurn(const JobContext& job) const {
        constexpr int pauseMs = 4;
        if (turns_ == nullptr) return {};
        std::unique_lock turn(*turns_, std::try_to_lock);
        for (int waited = 0; !turn && waited < longestWaitForTurnMs && job.pause(pauseMs); waited += pauseMs)
            turn = std::unique_lock(*turns_, std::try_to_lock);
        return turn;
    }

    void deliver(JobContext& job, const std::shared_ptr<Frame>& frame) {
        frame->preparation = preparation_;
        job.post([owner = &owner_, frame] { owner->accept(frame); });
    }

    void deliverFull(JobContext& job, const std::shared_ptr<Frame>& frame) {
        frame->quality = Frame::Quality::full;
        deliver(job, frame);
        full_ = frame;
    }

    BasinRenderer& owner_;
    RootColours& colours_;
    std::mutex* turns_;
    std::unique_ptr<Engine> builtin_;
    std::optional<PictureTable> table_;  // Kept while only the view moves, so that no root is judged twice.
    std::pair<std::uint64_t, Iteration> tableSubject_;
    std::optional<Kernel> kernel_;
    Preparation preparation_;
    double rate_ = firstGuessOfRate;  // Pixels a second.
    FramePointer full_;
};

BasinRenderer::BasinRenderer(Compute& compute, RootColours& colours, std::mutex* turns)
    : worker_(std::make_unique<Worker>(*this, colours, turns)), runner_(compute, tr("Drawing")) {
    idle_.setSingleShot(true);
    deferral_.setSingleShot(true);
    connect(&idle_, &QTimer::timeout, this, &BasinRenderer::smooth);
    connect(&deferral_, &QTimer::timeout, this, &BasinRenderer::launch);
    connect(&runner_, &JobRunner::busyChanged, this, [this](bool busy) {
        if (!busy && !isComplete()) emit changed();
    });
    connect(&runner_, &JobRunner::failed, this, [this](const QString& message) {
        error_ = withoutFlags(message);
        emit changed();
    });
    connect(&compute, &Compute::stopRequested, this, [this] {
        idle_.stop();
        deferral_.stop();
    });
}

BasinRenderer::~BasinRenderer() = default;

void BasinRenderer::request(const Scene& scene) {
    if (scene_ == scene) return;
    scene_ = scene;
    idle_.stop();
    // If every move of a slider cancelled the frame before, a fast drag would show nothing at all.
    if (runner_.isBusy() && unanswered_.isValid() && !unanswered_.hasExpired(longestDeferralMs)) {
        deferral_.start(longestDeferralMs - static_cast<int>(unanswered_.elapsed()));
    } else {
        launch();
    }
}

void BasinRenderer::restart() {
    if (scene_) launch();
}

void BasinRenderer::clear() {
    runner_.cancel();
    idle_.stop();
    deferral_.stop();
    unanswered_.invalidate();
    scene_.reset();
    layers_.clear();
    latest_.reset();
    error_.clear();
    emit changed();
}

bool BasinRenderer::isComplete() const {
    return latest_ && latest_->quality != Frame::Quality::coarse && scene_ == latest_->scene;
}

void BasinRenderer::launch() {
    idle_.stop();
    deferral_.stop();
    unanswered_.start();
    error_.clear();
    runner_.start([worker = worker_.get(), scene = *scene_](JobContext& job) { worker->draw(job, scene); });
}

void BasinRenderer::smooth() {
    if (!isComplete() || scene_->isBare) return;
    runner_.startAfterCurrent(
        [worker = worker_.get(), full = latest_](JobContext& job) { worker->smooth(job, full); });
}

void BasinRenderer::accept(const FramePointer& frame) {
    const bool covers = frame->quality != Frame::Quality::coarse;
    std::erase_if(layers_, [&](const FramePointer& old) {
        if (covers || !old->scene.hasSameFates(frame->scene) ||
            old->scene.colouring != frame->scene.colouring)
            return frame->isWhole() || !old->isWhole();
        return old->scene.plane.box == frame->scene.plane.box && (!old->isWhole() || frame->isWhole()) &&
               grainOf(*old) >= grainOf(*frame);
    });
    if (layers_.size() >= mostLayers) layers_.erase(layers_.begin());
    // Finer frames of the same fates stay on top.
    const auto finer = std::ranges::find_if(layers_, [&](const FramePointer& old) {
        return old->scene.hasSameFates(frame->scene) && grainOf(*old) < grainOf(*frame);
    });
    layers_.insert(finer, frame);
    latest_ = frame;
    unanswered_.invalidate();

    if (deferral_.isActive()) launch();
    const bool justCompleted = isComplete() && frame->quality == Frame::Quality::full;
    if (justCompleted && frame->tally.sweep_seconds < longestSmoothedSeconds) idle_.start(idleMs);
    emit changed();
    if (justCompleted) emit completed();
}

}  // namespace rootsweep::gui
