#pragma once

#include <map>

#include "language/meaning/names.hpp"

namespace rootsweep::language {

struct Override {
    std::string option;  ///< As typed, for messages.
    std::string value;
    bool is_used = false;
};

/// The options --set, --fix and --free, which change what a text declares. Its methods throw Fault.
class Overrides {
public:
    explicit Overrides(const ReadOptions& options);

    /// Null when `flag` was not given for this name.
    const Override* take(std::string_view flag, const std::string& name);
    /// Refuses those that were never taken.
    void check_all_taken(Names& names) const;

private:
    std::map<std::pair<std::string_view, std::string>, Override> by_flag_and_name_;
};

}  // namespace rootsweep::language
