#pragma once

#include "model/data.hpp"
#include "search/box_search.hpp"

// What the search of a global fit learns from a few of its groups.

namespace rootsweep {

/// Evenly spread groups, each with no more rows than its share. Null if that would be nearly all the data.
std::shared_ptr<const Data> sample_of_groups(const Problem& problem);

struct Seeds {
    Points points;          ///< Of the text's unknowns.
    double step_allowance;  ///< What the model turned out to need.
};

/// Starts for the groups of a fit with a simulation. One descent on all groups costs as much as hundreds on a
/// single one, so tournaments find the rates first: on some groups pooled, and on two by themselves, in case
/// they are too unlike to be pooled. A stop leaves what has been found. Throws InputError.
Seeds seeds_from_groups(Engine& engine, const Problem& groups, const Options& options, Random& random,
                        const Stop& stop);

}  // namespace rootsweep
