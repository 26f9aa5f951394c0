#pragma once

#include "kernel/watch.hpp"

namespace rootsweep::kernel {

/// What a method knows of one unknown.
template <class Scalar>
struct Scale {
    Scalar
        negligible_step;  ///< The tolerance times a share of the range. It lets a coordinate converge to 0.
    Scalar low;           ///< With `keep_in_box`, iterates stay between these.
    Scalar high;
};

template <class Scalar>
struct Settings {
    const Scale<Scalar>* scales;
    Scalar tolerance;
    Scalar relaxation;
    int max_iterations;
    bool keep_in_box;
    WatchTableOf<Scalar> watch;
};

}  // namespace rootsweep::kernel
