#include "gui/models/frame.hpp"

#include <algorithm>

#include "base/parallel.hpp"
#include "gui/models/axis_math.hpp"
#include "report/basin_grid.hpp"

namespace rootsweep::gui {
namespace {

constexpr double partialSeconds = 0.35;
constexpr std::size_t pixelsPerTask = 1 << 16;
constexpr int startsPerBand = 1 << 21;

constexpr int probeSide = 32;

/// Whether the view is so small a part of the box that all its starts may be slow.
bool mayHoldNoRoot(const Scene& scene) {
    constexpr double zoomedShare = 0.1;
    if (!scene.plane.parameters.empty()) return true;
    const Axis whole = search_box(scene.problem)[scene.plane.x_axis];
    return shareOf(whole, acrossOf(scene.plane).high) - shareOf(whole, acrossOf(scene.plane).low) <
           zoomedShare;
}

QImage blankImage(int width, int height, QImage::Format format) {
    QImage image(width, height, format);
    if (image.isNull()) throw std::bad_alloc();
    return image;
}

Rgb* pixelsOf(QImage& image) {
    return reinterpret_cast<Rgb*>(image.bits());
}

void inTasks(std::span<const Fate> fates, int threads,
             const std::function<void(std::size_t offset, std::span<const Fate> part)>& work) {
    parallel_for((fates.size() + pixelsPerTask - 1) / pixelsPerTask, threads, [&](std::size_t task) {
        const std::size_t offset = task * pixelsPerTask;
        work(offset, fates.subspan(offset, std::min(pixelsPerTask, fates.size() - offset)));
    });
}

/// Averages each square of `samples` by `samples` pixels, up to 16 by 16, of `samples` rows into one row.
void averageRows(const Rgb* rows, int samples, int width, Rgb* result) {
    const auto count = static_cast<Rgb>(samples * samples);
    for (int x = 0; x < width; ++x) {
        Rgb redAndBlue = 0;
        Rgb green = 0;
        for (int row = 0; row < samples; ++row) {
            for (const Rgb pixel : std::span(rows + (row * width + x) * samples, samples)) {
                redAndBlue += pixel & 0xff00ff;
                green += pixel >> 8 & 0xff;
            }
        }
        result[x] = 0xff000000 | (redAndBlue >> 16) / count << 16 | green / count << 8 |
                    (redAndBlue & 0xffff) / count;
    }
}

}  // namespace

const Fate* Frame::fateAt(QPointF point) const {
    const double across = shareOf(acrossOf(scene.plane), point.x());
    const double down = isLine(scene.plane) ? 0 : 1 - shareOf(upOf(scene.plane), point.y());
    if (!(across >= 0 && across < 1 && down >= 0 && down < 1)) return nullptr;
    const auto index = static_cast<std::size_t>(down * image.height()) * image.width() +
                       static_cast<std::size_t>(across * image.width());
    return index < fates.size() ? &fates[index] : nullptr;
}

FramePainter::FramePainter(Engine& engine, PictureTable& table, RootColours& colours, const Scene& scene,
                           Stop stop)
    : engine_(engine), table_(table), colours_(colours), scene_(scene), stop_(std::move(stop)) {}

std::shared_ptr<Frame> FramePainter::frame(QSize size,
                                           const std::function<void(std::shared_ptr<Frame>)>& partial) {
    shading();
    Scene scene = scene_;
    scene.plane = resized(scene.plane, size);
    const std::uint64_t count = std::uint64_t{1} * scene.plane.width * scene.plane.height;
    const std::shared_ptr<Fate[]> fates = std::make_unique_for_overwrite<Fate[]>(count);

    const auto frameOf = [&](const Tally& tally) {
        auto result = std::make_shared<Frame>(
            Frame{.scene = scene, .tally = tally, .storage = fates, .fates = {fates.get(), delivered_}});
        finish(*result);
        return result;
    };
    Stopwatch sinceShown;
    const Tally tally = run(scene.plane, {0, count}, fates.get(), [&](const Tally& soFar) {
        if (!partial || sinceShown.seconds() < partialSeconds || delivered_ == count) return;
        partial(frameOf(soFar));
        sinceShown = {};
    });
    if (delivered_ < count && stop_.due()) return nullptr;
    return frameOf(tally);
}

std::shared_ptr<Frame> FramePainter::recoloured(const Frame& frame) {
    auto result = std::make_shared<Frame>(frame);
    result->scene.colouring = scene_.colouring;
    shading_ = frame.shading;
    finish(*result);
    return result;
}

QImage FramePainter::image(QSize size, int samples, const std::function<void(double)>& progress) {
    shading();
    const Starts plane = resized(scene_.plane, size);
    Starts fine = plane;
    fine.width *= samples;
    fine.height *= samples;
    const std::size_t startsPerRow = std::size_t{1} * fine.width * samples;
    const int rowsPerBand = std::clamp(startsPerBand / static_cast<int>(startsPerRow), 1, plane.height);
    std::vector<Fate> fates(rowsPerBand * startsPerRow);
    std::vector<Rgb> samplePixels(fates.size());

    QImage result = blankImage(plane.width, plane.height, QImage::Format_RGB32);
    Rgb* const pixels = pixelsOf(result);
    for (int top = 0; top < plane.height; top += rowsPerBand) {
        const std::size_t rows = std::min(rowsPerBand, plane.height - top);
        run(fine, {top * startsPerRow, rows * startsPerRow}, fates.data(), {});
        if (delivered_ < rows * startsPerRow) return {};
        paint({fates.data(), delivered_}, colours_.assign(scene_.revision, scene_.problem, basinsOf(table_)),
              samplePixels.data());
        parallel_for(rows, engine_.threads(), [&](std::size_t row) {
            averageRows(&samplePixels[row * startsPerRow], samples, plane.width,
                        pixels + (top + row) * plane.width);
        });
        if (progress) progress(static_cast<double>(top + rows) / plane.height);
    }
    return result;
}

Shading FramePainter::shading() {
    if (table_.goal() == Goal::attractors) shading_ = shading_for(table_.endpoints(), {scene_.palette});
    if (shading_) return *shading_;
    shading_ = {scene_.palette};
    if (!scene_.rescalesShades || !mayHoldNoRoot(scene_)) return *shading_;
    const Starts probe = resized(scene_.plane, {probeSide, probeSide});
    std::vector<Fate> fates(std::size_t{1} * probe.width * probe.height);
    run(probe, {0, fates.size()}, fates.data(), {});
    shading_->skipped = iterations_to_skip({fates.data(), delivered_});
    return *shading_;
}

Tally FramePainter::run(const Starts& plane, IndexRange range, Fate* fates,
                        const std::function<void(const Tally&)>& progress) {
    delivered_ = 0;
    const auto keep = [&](std::uint64_t first, std::span<const Fate> batch) {
        // On a GPU, one thread would take longer to copy the fates than the sweep took to make them.
        inTasks(batch, engine_.threads(), [&](std::size_t offset, std::span<const Fate> part) {
            std::ranges::copy(part, fates + (first - range.first) + offset);
        });
        delivered_ += batch.size();
    };
    return sweep(engine_, table_.endpoints(),
                 {.iteration = scene_.iteration, .starts = plane, .range = range},
                 {.progress = progress, .fates = keep}, stop_);
}

void FramePainter::finish(Frame& frame) {
    const std::vector<Basin> basins = basinsOf(table_);
    frame.colours = colours_.assign(scene_.revision, scene_.problem, basins);
    frame.shading = shading();
    frame.marks = marksOf(scene_.problem, basins, frame.colours);
    if (table_.attractors() != nullptr) {
        frame.table = std::make_shared<const AttractorTable>(*table_.attractors());
        frame.attractors = frame.table->attractors();
    }

    const Starts& plane = frame.scene.plane;
    const std::size_t count = std::size_t{1} * plane.width * plane.height;
    frame.image =
        blankImage(plane.width, plane.height,
                   frame.fates.size() == count ? QImage::Format_RGB32 : QImage::Format_ARGB32_Premultiplied);
    Rgb* const pixels = pixelsOf(frame.image);
    paint(frame.fates, frame.colours, pixels);
    std::fill(pixels + frame.fates.size(), pixels + count, 0);
}

void FramePainter::paint(std::span<const Fate> fates, std::span<const int> colours, Rgb* pixels) const {
    if (hasPlainGround(scene_)) {
        return inTasks(fates, engine_.threads(), [&](std::size_t offset, std::span<const Fate> part) {
            std::ranges::transform(part, pixels + offset, [&](const Fate& fate) {
                const bool isCaught =
                    fate.outcome == Outcome::root && fate.root >= 0 && fate.root < std::ssize(colours);
                return isCaught ? root_colour(colours[fate.root], scene_.palette) : uncaughtColour;
            });
        });
    }
    const Colourer colourer(scene_.colouring, scene_.iteration.max_iterations, colours,
                            shading_for(table_.endpoints(), *shading_));
    inTasks(fates, engine_.threads(),
            [&](std::size_t offset, std::span<const Fate> part) { colourer.paint(part, pixels + offset); });
}

}  // namespace rootsweep::gui
