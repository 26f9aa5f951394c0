#pragma once

#include <span>
#include <string>
#include <vector>

#include "report/root_values.hpp"
#include "study/point.hpp"

namespace rootsweep {

/// "[-1+2i -1-2i -3]", with digits that read back exactly. The brackets keep a spreadsheet from running it.
std::string exact_eigenvalues(const Spectrum& spectrum);

/// The cells that a diagram and a batch have for each root, or for a point with none. Use one for each
/// thread.
class PointCsv {
public:
    PointCsv(const Problem& problem, std::vector<int> varied);

    const std::vector<std::string>& titles() const { return titles_; }

    /// Appends a line for each root, or one that says why there is none. `text` holds the cells that begin
    /// each line from `begin` on. The last cell is the root's branch, if it has one.
    void append_lines(std::string& text, std::size_t begin, std::span<const double> values,
                      const PointResult& result);

private:
    void append_root(std::string& text, const PointRoot& root);

    std::vector<int> varied_;
    bool has_dynamics_;
    RootValues values_;
    std::vector<std::string> titles_;
};

}  // namespace rootsweep
