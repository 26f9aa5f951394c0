#pragma once

#include "dynamics/census.hpp"
#include "minima/waterfall.hpp"
#include "roots/solve.hpp"
#include "task/task.hpp"

namespace rootsweep {

/// Every root in the box.
struct SolveRequest {
    static constexpr Goal goals[] = {Goal::roots, Goal::minima, Goal::attractors};
    static constexpr std::string_view key = "solve";
    static constexpr Command command{"solve", "List every root in the box"};

    int digits = 0;  ///< Above 0, roots are also given to this many correct digits.
    std::string csv;
    std::string curve;          ///< The file for a fit's rows, with the best model and its band.
    bool searches = false;      ///< Many fits all search the box.
    std::string waterfall;      ///< The file for the losses at which all starts ended.
    std::string petab;          ///< The file for the best fit as PEtab's table of parameters.
    bool is_for_plots = false;  ///< As in MinimaEffort.
    std::string profiles;       ///< The file for the whole solutions of a boundary-value problem.
    bool from_guess = false;

    bool operator==(const SolveRequest&) const = default;
};

Fields rows_of(SolveRequest& request);
Progress profile_progress(const std::vector<Profile>& profiles);
Field digits_field(int* digits);
/// Throws InputError.
void check_digits(int digits);

class SolveReport : public Report {
public:
    SolveReport(const Task& task, SolveRequest asked, Summary found);

    std::string text() const override;
    void write_json(JsonWriter& json) const override;
    void give_table(const std::function<void(const ResultTable&)>& take) const override;
    void write_csv(const std::string& path) const override;
    void write_files() const override;
    /// Hands the roots, or the minima that were sought, to the task's observer.
    void deliver(const Task& task) const;

    /// The losses at which a search for minima ended.
    std::vector<WaterfallStep> waterfall() const;

    SolveRequest request;
    bool shows_profiles = false;       ///< They were asked for.
    std::vector<double> stray_values;  ///< As for `waterfall_of`.
    Summary summary;
    std::optional<Census>
        census;  ///< If attractors were asked for. A flow's starts are then the summary's too.
    std::shared_ptr<RootTable> table;  ///< Of a search that has ended, for a proof to go on from.
};

/// A proof that a search has missed no root, or no better minimum.
struct ProveRequest {
    static constexpr Goal goals[] = {Goal::roots, Goal::minima};
    std::shared_ptr<const SolveReport> search;  ///< Of the same problem. Null: the proof finds all the roots.

    bool operator==(const ProveRequest&) const = default;
};

std::shared_ptr<SolveReport> perform(const SolveRequest& request, const Task& task);
std::shared_ptr<SolveReport> perform(const ProveRequest& request, const Task& task);

}  // namespace rootsweep
