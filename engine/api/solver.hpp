#pragma once

#include <memory>
#include <mutex>
#include <stop_token>

#include "api/result.hpp"

/// What stands behind a C handle. Thread-safe: each solve works on a snapshot of the settings.
/// Its methods throw what the engine throws.
struct rootsweep_solver {
public:
    /// Returns whether to go on.
    using Progress = std::function<bool(std::uint64_t done, std::uint64_t roots)>;

    explicit rootsweep_solver(std::string_view text);
    rootsweep_solver(const rootsweep_solver& other);

    const std::vector<std::string>& unknown_names() const { return unknown_names_; }
    const std::vector<std::string>& parameter_names() const { return parameter_names_; }

    void set_parameter(std::string_view name, double value);
    void set_option(std::string_view name, std::string_view value);
    void set_progress(Progress progress);
    void cancel();

    rootsweep_result solve();
    /// Without `values` the parameters keep theirs. Without `starts` each set gets all its roots.
    rootsweep_result solve_sets(std::span<const double> values, std::span<const double> starts,
                                std::size_t count);

private:
    class SharedEngine;

    struct Settings {
        rootsweep::Problem problem;
        rootsweep::Options options;
        std::shared_ptr<SharedEngine> engine;
        Progress progress;
        std::stop_source cancellation;
    };
    class Run;

    Settings snapshot() const;

    mutable std::mutex mutex_;
    Settings settings_;
    std::vector<std::string> unknown_names_;
    std::vector<std::string> parameter_names_;
};
