#pragma once

#include <QImage>

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "gui/models/root_colours.hpp"
#include "gui/models/scene.hpp"
#include "sweep/sweep.hpp"

namespace rootsweep::gui {

/// On a plain ground, for the starts that reach no attractor.
inline constexpr Rgb uncaughtColour = 0xff9aa0a8;

/// One picture of a scene. Immutable once it is handed to the GUI thread.
struct Frame {
    enum class Quality {
        coarse,  ///< Fewer pixels than were asked for, or only the first rows.
        full,    ///< One start for each pixel.
        smooth,  ///< Four starts for each pixel. The fates and counts are those of the full frame.
    };

    Scene scene;  ///< Its plane has the size of the image.
    Quality quality = Quality::coarse;
    QImage image;  ///< Rows that are not done yet are transparent.
    Shading shading;
    Tally tally;
    Preparation preparation;

    std::shared_ptr<const Fate[]> storage;
    std::span<const Fate> fates;  ///< Row by row from the top, as far as done.
    std::vector<int> colours;     ///< Of the roots that the fates name, by id.
    std::vector<RootMark> marks;
    /// Of a flow or a map, whose attractors then stand for the roots; or a solver's cycles. Otherwise null.
    std::shared_ptr<const AttractorTable> table;
    std::vector<Attractor> attractors;

    bool isWhole() const { return std::ssize(fates) == qsizetype{image.width()} * image.height(); }
    /// The fate of the pixel that holds this point of the plane; null where there is none.
    const Fate* fateAt(QPointF point) const;
};

using FramePointer = std::shared_ptr<const Frame>;

/// Makes the pictures of one scene with one engine, on the calling thread.
class FramePainter {
public:
    /// All of these must outlive it.
    FramePainter(Engine& engine, PictureTable& table, RootColours& colours, const Scene& scene, Stop stop);

    /// One start a pixel. While that takes long, `partial` gets the rows so far. Null if it was stopped.
    std::shared_ptr<Frame> frame(QSize size, const std::function<void(std::shared_ptr<Frame>)>& partial = {});
    /// The frame's fates in the colours of this scene.
    std::shared_ptr<Frame> recoloured(const Frame& frame);
    /// `samples` squared starts a pixel, in bands, so that only the image takes memory. Null if stopped.
    QImage image(QSize size, int samples, const std::function<void(double)>& progress = {});
    /// The same for every size. The first call may sweep a few starts.
    Shading shading();

private:
    Tally run(const Starts& plane, IndexRange range, Fate* fates,
              const std::function<void(const Tally&)>& progress);
    void finish(Frame& frame);
    void paint(std::span<const Fate> fates, std::span<const int> colours, Rgb* pixels) const;

    Engine& engine_;
    PictureTable& table_;
    RootColours& colours_;
    const Scene& scene_;
    Stop stop_;
    std::optional<Shading> shading_;
    std::size_t delivered_ = 0;  // Fates of the sweep under way.
};

}  // namespace rootsweep::gui
