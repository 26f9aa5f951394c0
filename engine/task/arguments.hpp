#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "task/setup.hpp"

namespace rootsweep {

/// The options that a command line or a JSON request gives, as text, by their names without the dashes.
class Arguments {
public:
    using Values = std::map<std::string, std::vector<std::string>, std::less<>>;

    void add(std::string_view name, std::string value) {
        values_[std::string(name)].push_back(std::move(value));
    }

    const Values& all() const { return values_; }
    bool has(std::string_view name) const { return values_.contains(name); }
    /// The last that was given, or empty.
    std::string text(std::string_view name) const {
        return has(name) ? values_.find(name)->second.back() : "";
    }

    /// Calls `use(value)` for each time that the option was given. An InputError gains its name.
    void each(std::string_view name, const std::function<void(const std::string&)>& use) const;

    /// Sets the field if it was given. A list loses what it held.
    void apply(const Field& field) const;
    /// Lays the common options over a project's. Of a list of methods or precisions it takes the first.
    void apply(Setup& setup) const;
    /// Throws InputError if any option is not one of those.
    void require_common() const;

private:
    void apply_changes(Setup& setup) const;

    Values values_;
};

/// Reads {"command": "scan", "param": "r", "steps": 12}, and returns the command too. Throws InputError.
std::pair<std::string, Arguments> read_json_request(std::string_view text);

}  // namespace rootsweep
