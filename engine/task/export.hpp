#pragma once

#include "task/task.hpp"

namespace rootsweep {

/// A standalone CUDA solver. It opens no device.
struct ExportRequest {
    static constexpr Goal goals[] = {Goal::roots};
    static constexpr std::string_view key = "export";
    static constexpr Command command{
        "export", "Write a standalone CUDA solver",
        "backend, device, sampler, starts, seed, threads, time-limit, prove, csv"};

    std::string cuda;
    std::string name;  ///< Empty: after the file's.
    bool main = false;

    bool operator==(const ExportRequest&) const = default;
};

Fields rows_of(ExportRequest& request);

/// Writes the file. The report is empty.
std::shared_ptr<Report> perform(const ExportRequest& request, const Task& task);

}  // namespace rootsweep
