#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "report/colour.hpp"
#include "sweep/job.hpp"

namespace rootsweep {

/// The name of each real unknown: "x", or "re(z)" and "im(z)" for the parts of a complex one.
std::vector<std::string> coordinate_names(const System& system);

/// The position of `name` among them, spaces aside. Throws InputError, listing the names.
int coordinate_named(const std::vector<std::string>& names, const std::string& name);

struct ViewAxis {
    std::string name;           ///< One of `coordinate_names`. Empty: the first that is free.
    std::optional<Axis> range;  ///< Absent: the unknown's own range.

    bool operator==(const ViewAxis&) const = default;
};

/// What the app draws over a basin picture.
struct Overlays {
    bool roots = true;
    bool zero_curves = false;
    bool cursor_path = true;
    bool portrait = true;  ///< Of a flow: its direction field, nullclines and separatrices.

    bool operator==(const Overlays&) const = default;
};

/// What a basin plot shows. It names its unknowns, so that it outlives edits to the text.
struct View {
    ViewAxis x;
    ViewAxis y;
    /// Where the unknowns on neither axis start. One not listed follows its `start` line or its
    /// guess, or else starts mid-range.
    std::map<std::string, double> slice;
    Colouring colouring = Colouring::root;
    Overlays overlays;
    std::string unknown_members;  ///< As in a Project.

    bool operator==(const View&) const = default;
};

/// Reads "x" or "x=-pi:pi". Throws InputError.
ViewAxis read_view_axis(const System& system, const std::string& text);
/// Adds the coordinates of "x=1.5,y=pi/2" to `point`. Throws InputError.
void read_coordinates(const System& system, const std::string& text, std::map<std::string, double>& point);

/// The view less the axes and slices whose unknowns the system no longer has.
View fitted_view(View view, const System& system);

/// The longest side of a picture, in pixels.
struct ImageSize {
    int width = 0;
    int height = 0;
};

/// Reads and checks "1920x1080", or "512" for a square.
ImageSize parse_image_size(std::string_view text);

/// One start at each pixel's centre. With one real unknown there is no y axis.
/// Throws InputError for a name that is no unknown, or a bad size.
Starts plane_starts(const Problem& problem, const View& view, int width, int height);

/// The name of each range in the box of these starts: the coordinates, then a parameter plane's parameters.
std::vector<std::string> axis_names(const System& system, const Starts& starts);

/// "x=-2:2,y=0:1", as `--axes` takes it.
std::string axes_text(const System& system, const Starts& plane);

/// Sets the view's axes from "x,y", "x=-1:1,y" or a complex "z". Throws InputError.
void read_view_axes(const System& system, const std::string& list, View& view);

/// The two real parameters of "a,b", "a=0:1,b" or a complex "c", each as `ParameterAxis::read` takes it.
/// Empty when the list is not two parameters.
std::vector<std::string> plane_parameters(const System& system, const std::string& list);

/// One start at each pixel of the plane of two parameters, which `plane_parameters` finds in `axes`. The
/// unknowns start as on the view's slice. Throws InputError.
Starts parameter_plane(const Problem& problem, const std::string& axes, const View& view, int width,
                       int height);

/// The starts of `scan_basins`: `length` of them along the view's x axis, with the other unknowns on its
/// slice.
Starts line_starts(const Problem& problem, View view, int length);

}  // namespace rootsweep
