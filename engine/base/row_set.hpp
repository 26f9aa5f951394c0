#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace rootsweep {

/// Some row numbers, such as "4, 17..20".
class RowSet {
public:
    /// Both ends included.
    void add(std::uint64_t first, std::uint64_t last);
    void add(std::uint64_t row) { add(row, row); }
    void remove(std::uint64_t row);

    bool contains(std::uint64_t row) const;
    bool empty() const { return runs_.empty(); }
    std::uint64_t size() const;
    /// The highest, or 0.
    std::uint64_t last() const { return empty() ? 0 : runs_.back().last; }
    /// As a `data` line lists them.
    std::string text() const;

    bool operator==(const RowSet&) const = default;

private:
    struct Run {
        std::uint64_t first = 0;
        std::uint64_t last = 0;

        bool operator==(const Run&) const = default;
    };

    std::vector<Run> runs_;  // Ascending, with gaps between.
};

}  // namespace rootsweep
