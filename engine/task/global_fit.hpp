#pragma once

#include "minima/global_fit.hpp"
#include "task/fit_rows.hpp"
#include "task/fits.hpp"

namespace rootsweep {

/// Of `solve` on groups that share unknowns. As many fits, it has the groups of the best minimum. The minima
/// of its summary have the figures of the whole, with the text's unknowns as the first group has them.
class GlobalFitReport : public FitsReport {
public:
    GlobalFitReport(const Task& task, const SolveRequest& asked, const GlobalSummary& found,
                    const std::vector<std::string>& keys);

    std::string text() const override;
    void write_json(JsonWriter& json) const override;
    void write_csv(const std::string& path) const override;
    void write_files() const override;

private:
    ResultTable minima_columns() const;

    std::vector<std::string> names_;
    std::vector<Minimum> minima_;  // Each is a GlobalMinimum's whole.
    FitRows groups_;
};

std::shared_ptr<GlobalFitReport> perform_global_fit(const SolveRequest& request, const Task& task);

}  // namespace rootsweep
