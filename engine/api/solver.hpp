#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <stop_token>

#include "api/engines.hpp"
#include "api/result.hpp"
#include "study/many_fits.hpp"
#include "task/data.hpp"
#include "task/request.hpp"

/// What stands behind a C handle. Thread-safe: each run works on a snapshot of the settings.
/// Its methods throw what the engine throws.
struct rootsweep_solver {
public:
    /// Returns whether to go on.
    using Progress = std::function<bool(const rootsweep::Progress&)>;

    struct FitData {
        std::vector<rootsweep::NamedArray> arrays;
        rootsweep::FitArrays results;

        /// `fits` may be null.
        static FitData of(std::span<const rootsweep_array> arrays, const rootsweep_fits* fits);
    };

    explicit rootsweep_solver(std::string_view text);
    /// `source_name` starts each message about the text.
    rootsweep_solver(rootsweep::Setup setup, std::string source_name,
                     std::shared_ptr<rootsweep::Engines> engines);
    rootsweep_solver(const rootsweep_solver& other);

    const std::vector<std::string>& unknown_names() const { return unknown_names_; }
    const std::vector<std::string>& parameter_names() const { return parameter_names_; }

    rootsweep::Problem problem() const { return snapshot().problem; }

    void set_parameter(std::string_view name, double value);
    void set_option(std::string_view name, std::string_view value);
    void set_progress(Progress progress);
    void cancel();

    void run(const rootsweep::Request& request, rootsweep_result& result) const;
    void run_json(std::string_view text, rootsweep_result& result, const FitData& data) const;
    /// Runs what `choose` gives, with these common options laid over the solver's.
    using RequestSource =
        std::function<rootsweep::Request(const rootsweep::Project&, const rootsweep::Problem&)>;
    void run_with(const rootsweep::Arguments& arguments, const RequestSource& choose, const FitData& data,
                  rootsweep_result& result) const;

private:
    struct Settings {
        rootsweep::Setup setup;
        std::string source_name;
        rootsweep::Problem problem;
        std::map<std::string, double, std::less<>> assigned;  // By `set_parameter`.
        std::shared_ptr<rootsweep::Engines> engines;
        Progress progress;
        std::stop_source cancellation;

        void apply_assigned();
        void run(const rootsweep::Request& request, rootsweep_result& result,
                 const rootsweep::FitArrays* fits = nullptr) const;
    };

    Settings snapshot() const;

    mutable std::mutex mutex_;
    Settings settings_;
    std::vector<std::string> unknown_names_;
    std::vector<std::string> parameter_names_;
};
