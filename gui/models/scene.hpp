#pragma once

#include <QSize>

#include "model/problem.hpp"
#include "report/view.hpp"
#include "task/picture_table.hpp"

namespace rootsweep::gui {

/// All that a basin picture depends on.
struct Scene {
    Problem problem;
    std::uint64_t revision = 0;  ///< The Document's, as is `shape`.
    std::size_t shape = 0;
    Iteration iteration;
    DeviceChoice device;
    Starts plane;
    Colouring colouring = Colouring::root;
    Palette palette = Palette::standard;
    /// Deep in a zoom, the shades begin at the fewest steps in view. Off where pictures are compared.
    bool rescalesShades = true;
    bool isBare = false;  ///< A portrait without basins: no start is swept, and its frame has no image.

    /// Whether a point of the plane has one fate in both, whatever their ranges and sizes.
    bool hasSameFates(const Scene& other) const;
    bool hasSamePixels(const Scene& other) const;
    bool operator==(const Scene& other) const;
};

/// For the starts of a scene. Throws InputError when its flow cannot be followed.
inline PictureTable tableFor(const Scene& scene) {
    return {scene.problem, scene.iteration, scene.device.threads};
}

/// The view without what the problem has no use for: names that an edit removed, ranges of the wrong kind.
View usableView(const Problem& problem, View view);

/// The iteration with `automatic` replaced by the method that pictures use, and its name matched to the
/// text's iterations. A name that has no match is left for the sweep to refuse.
Iteration pictureIteration(const Problem& problem, Iteration iteration);

/// The same for a picture over parameters, which is always a solver's.
Iteration solverIteration(const Problem& problem, Iteration iteration);

/// The picture is of a flow's or a map's own basins.
inline bool isDynamical(const Scene& scene) {
    return scene.iteration.method == Method::flow;
}
/// Its basins are flat colours, which are shown as a light tint under the trajectories.
inline bool hasPlainGround(const Scene& scene) {
    return scene.isBare || (isDynamical(scene) && scene.colouring == Colouring::root);
}
inline bool isLine(const Starts& plane) {
    return plane.y_axis == Starts::no_axis;
}
inline const Axis& acrossOf(const Starts& plane) {
    return plane.box[plane.x_axis];
}
/// Whether its picture is only a light tint, under trajectories or under a curve of solutions.
bool isTinted(const Scene& scene);
/// From 0 to 1 for a line.
Axis upOf(const Starts& plane);
/// The same plane with other pixels. A line stays one pixel high.
Starts resized(Starts plane, QSize size);
/// The start at these values of the two axes.
std::vector<double> startAt(const Starts& plane, double across, double up);

}  // namespace rootsweep::gui
