#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "roots/stability.hpp"
#include "sweep/endpoint_table.hpp"

namespace rootsweep {
struct Attractor;
class PictureTable;
}  // namespace rootsweep

namespace rootsweep::gui {

/// Gives each root a place in the palette that it keeps as parameters move, and that is the same in every
/// picture and table. A colour is thus a root's identity too. Thread-safe.
class RootColours {
public:
    struct Known {
        std::vector<double> place;  ///< Each coordinate as a share of its range.
        int colour = 0;
        double handicap = 0;  ///< Added to its distance: a root that was not seen last time matches last.
    };

    /// The colour of each root, by its id. `revision` is the Document's, for `problem`.
    std::vector<int> assign(std::uint64_t revision, const Problem& problem, std::span<const Basin> roots);
    /// Later revisions than this one start again from the first colour.
    void forget(std::uint64_t revision);
    /// The colours in use, for a project to keep. Empty when there are too many to follow.
    std::vector<Known> known();
    /// After `forget`: the roots nearest to these places get their colours.
    void inherit(std::vector<Known> known);

private:
    class Assignment;

    void advance(std::uint64_t revision);

    std::atomic<std::uint64_t> forgetUpTo_ = 0;  // Apart from the lock, so that the GUI thread never waits.
    std::mutex mutex_;
    std::uint64_t revision_ = 0;
    std::vector<Known> current_;
    std::unordered_multimap<std::size_t, int> cells_;  // Rounded places, and their positions in `current_`.
    std::vector<Known> earlier_;                       // Those whose colours `current_` does not use.
    std::vector<Known> bequest_;
    int nextColour_ = 0;
};

/// For `RootColours`, which knows an attractor that is no point by its size as well as its middle. So its `x`
/// has the low ends of its ranges, and then the high ends.
std::vector<Basin> basinsOf(const std::vector<Attractor>& attractors);
std::vector<Basin> basinsOf(const PictureTable& table);

/// What a plot needs to draw a root.
struct RootMark {
    std::vector<double> x;
    int colour = 0;
    Status status = Status::unverified;
    std::optional<Stability> stability;
};

/// Marks for those that are points; of a very large number, those with the most hits. `colours` is by id.
std::vector<RootMark> marksOf(const Problem& problem, std::span<const Basin> roots,
                              std::span<const int> colours);

}  // namespace rootsweep::gui
