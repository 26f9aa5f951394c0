#pragma once

#include "formats/json.hpp"
#include "task/task.hpp"

namespace rootsweep::testing {

/// What `--json` would print.
inline Json json_of(const Report& report) {
    std::string text;
    JsonWriter json([&text](std::string_view part) { text += part; });
    report.write_json(json);
    json.finish();
    return parse_json(text);
}

}  // namespace rootsweep::testing
