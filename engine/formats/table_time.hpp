#pragma once

#include <optional>
#include <string_view>

namespace rootsweep {

/// How a column spells its times.
enum class TimeForm {
    none,
    clock,          ///< "10:15:30", or "10:15" for hours and minutes.
    minutes_first,  ///< The same, but "10:15" is minutes and seconds.
    date,           ///< It is not known whether "3/4/2024" has its day or its month first.
    day_first,
    month_first,
};

struct Moment {
    std::optional<int> day;  ///< From 1970. A clock time has none.
    double seconds = 0;      ///< From midnight. Those of a date with a time zone are in UTC.
    bool is_ambiguous = false;
};

/// A clock time, a date or both: "9:05 PM", "01:30.5", "2024-03-04T10:15:30Z", "4.3.2024", "4-Mar-24".
std::optional<Moment> read_moment(std::string_view cell, TimeForm form);

}  // namespace rootsweep
