#pragma once

#include <memory>

#include "model/data.hpp"
#include "sweep/job.hpp"

namespace rootsweep::cluster {

/// Of many fits, a rank gets only the data of those in its range.
bool is_dealt_with_its_data(const Problem& problem);
/// Whether even a few are worth a message.
bool has_dear_starts(const Problem& problem);

/// A range of starts, as a rank runs it.
struct Share {
    IndexRange range;
    /// Null unless it is of many fits. Then these are just its own, and the starts are numbered from the
    /// first's.
    std::shared_ptr<const Data> data;
    std::uint64_t starts_before = 0;
};

/// It views the problem's data.
Share share_for(const Problem& problem, const Job& job, IndexRange range);

}  // namespace rootsweep::cluster
