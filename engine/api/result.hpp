#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "api/include/rootsweep.h"
#include "formats/json.hpp"
#include "task/root_arrays.hpp"
#include "task/task.hpp"

/// What stands behind a C result. Once it is handed out, it is safe to read from any thread.
struct rootsweep_result {
public:
    std::shared_ptr<rootsweep::RootArrays> arrays = std::make_shared<rootsweep::RootArrays>();
    std::shared_ptr<const rootsweep::Report> report;  ///< Null when it was cancelled before there was one.
    std::optional<rootsweep::Problem> problem;
    bool complete = false;
    std::string lines;                 ///< The notes and the conclusion.
    const char* stopped_by = nullptr;  ///< Null when the work ran to its end.
    mutable rootsweep::JsonWriter writer{[this](std::string_view text) { json_ += text; }};

    /// Ignores a line that is there already.
    void add_line(const std::string& line);
    /// Finishes what `writer` has begun.
    const std::string& json() const;

private:
    mutable std::once_flag json_is_made_;
    mutable std::string json_;
};
