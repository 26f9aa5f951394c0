#pragma once

#include "task/task.hpp"

namespace rootsweep {

/// How the text was read. It opens no device.
struct CheckRequest {
    static constexpr Goal goals[] = {Goal::roots, Goal::minima, Goal::attractors};
    static constexpr std::string_view key = "check";
    static constexpr Command command{"check", "Validate the text, and say how it was read", "csv"};

    bool operator==(const CheckRequest&) const = default;
};

inline Fields rows_of(CheckRequest&) {
    return {};
}

std::shared_ptr<Report> perform(const CheckRequest& request, const Task& task);

}  // namespace rootsweep
