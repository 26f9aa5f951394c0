#pragma once

#include "report/root_json.hpp"

// What the JSON of a root and that of a summary share.

namespace rootsweep {

template <class Value>
Json by_unknown(const System* system, std::span<const Value> values) {
    Json json = Json::array();
    for (std::size_t position = 0; position < values.size(); ++position) {
        const Part part = system != nullptr ? system->unknowns[position].part : Part::whole;
        if (part == Part::whole) json.push_back(values[position]);
        if (part == Part::real) json.push_back(Json::array({values[position], values[position + 1]}));
    }
    return json;
}

void add_verdict(Json& json, const Root& root, const RootDetail& detail);

}  // namespace rootsweep
