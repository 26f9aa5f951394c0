#pragma once

// What the host passes to a sweep kernel. Nothing here needs a new compile when it changes.

#include "kernel/minima/layout.hpp"
#include "kernel/outcome.hpp"
#include "kernel/paths/layout.hpp"
#include "kernel/settings.hpp"
#include "kernel/sparse/layout.hpp"
#include "kernel/tape_format.hpp"

namespace rootsweep::kernel {

/// Divides by multiplying: a GPU has no instruction for it.
struct Divisor {
    u64 value;
    u64 inverse;  ///< (2^64 - 1) / value
};

enum class Sequence : int { sobol, random, grid, plane, given };

/// One coordinate of a start is origin + across * u + down * v, or its exponential times `log_sign`.
/// u is a share of the range, a grid position or a pixel's column, and v a pixel's row.
template <class Scalar>
struct StartAxis {
    Scalar origin;
    Scalar across;
    Scalar down;
    Scalar log_sign;  ///< 0 on a linear axis.
    Divisor grid_points;
    u32 scramble;
    bool by_formula;  ///< In a parameter plane, the unknown's `start` line takes the place of all this.
};

template <class Scalar>
struct StartPlan {
    static constexpr int sobol_table_size = 4 * 256;

    Sequence sequence;
    bool has_log;
    bool is_parameter_plane;  ///< Then the two parameters have axes, after those of the unknowns.
    const StartAxis<Scalar>* axes;
    u64 seed;
    u64 stride;
    Divisor width;
    const u32*
        sobol_tables;  ///< For each axis and each byte of the index, its bit-reversed share of the point.
    const Scalar* given;
    u64 first_given;

    bool has_points;
    Divisor starts_per_point;
    Divisor points;
    const Scalar* uniforms;
    int uniform_count;
};

template <class Scalar>
struct LabelAxis {
    Scalar low;  ///< The box, with a margin for roots on its edge.
    Scalar high;
    Scalar key_weight;
    Scalar period_start;
    Scalar period;  ///< 0 for an unknown that is not periodic.
};

template <class Scalar>
struct alignas(2 * sizeof(Scalar)) Extent {
    Scalar low;
    Scalar high;
};

struct RegionLabel {
    int root;
    Outcome outcome;
    bool takes_unconverged;
};

/// The known regions, hashed by a projection of their points onto one line.
template <class Scalar>
struct LabelTable {
    bool enabled;
    bool has_period;
    bool takes_unconverged;
    const LabelAxis<Scalar>* axes;
    u32 bucket_mask;
    const u32* bucket_starts;
    const u32* members;  ///< The regions of each bucket, smallest first.
    const Extent<Scalar>* extents;
    const RegionLabel* labels;
};

/// Positions in the array of counters, which starts at zero.
struct Counter {
    static constexpr int next_start = 0;
    static constexpr int next_workspace = 1;
    static constexpr int candidates = 2;
    static constexpr int outcomes = 16;  ///< A cache line away from the counters that hand out work.
    static constexpr int regions = outcomes + outcome_count;
};

template <class Scalar>
struct Results {
    u32* counters;
    u32 candidate_capacity;
    u32* candidate_offsets;
    Scalar* candidate_endpoints;
    Fate* fates;  ///< These three may be null.
    double* endpoints;
    double* path;  ///< Large layout, one start: after each iteration, x and the two counts of work.
};

template <class Scalar>
struct Arguments {
    u64 first;
    u32 count;
    u32 chunk;      ///< The starts that a worker takes at a time.
    int refill_at;  ///< A warp takes new starts once this many of its threads are idle.
    Settings<Scalar> settings;
    StartPlan<Scalar> starts;
    LabelTable<Scalar> table;
    Results<Scalar> results;
    TapeData<Scalar> tape;  ///< These two are for the large layout.
    Scalar* workspaces;
    DataPlan<Scalar> data;  ///< For fits and minima.
    PathPlan paths;         ///< For a homotopy, which uses the workspaces too.
    SparsePlan sparse;      ///< So does a large system.
};

}  // namespace rootsweep::kernel
