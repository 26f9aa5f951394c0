#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "io/file.hpp"
#include "study/point.hpp"
#include "verdict/digits.hpp"

namespace rootsweep {

/// The real quantities of a root that a table lists and a diagram can plot: each unknown, then each `show`
/// value, a complex one as re(z) and im(z). The problem must outlive it. Use a copy for each thread.
class Quantities {
public:
    explicit Quantities(const Problem& problem);

    const std::vector<std::string>& names() const { return *names_; }
    /// The `values` of the `varied` parameters hold from now on.
    void set_parameters(std::span<const int> varied, std::span<const double> values);
    /// Valid until the next call. NaN where undefined.
    std::span<const double> at(const Root& root) { return joined(root.x, shown_.at(root)); }
    std::span<const double> at(std::span<const double> x) { return joined(x, shown_.at(x)); }

private:
    std::span<const double> joined(std::span<const double> x, std::span<const double> shown);

    std::shared_ptr<const std::vector<std::string>> names_;
    ShownValues shown_;
    std::vector<double> values_;
};

/// Appends digits that read back exactly.
void append_number(std::string& text, double value);

/// Writes the results of parameter studies as text. A million rows go through it, so it builds no Json
/// values. The problem must outlive it. Use a copy for each thread.
class PointFormat {
public:
    PointFormat(const Problem& problem, std::vector<int> varied);

    /// Of the cells that `append_csv` adds.
    std::vector<std::string> titles() const;
    /// The cells of one root, or of the want of one if `root` is `no_root`, separated by commas.
    void append_csv(std::string& text, std::span<const double> values, const PointResult& result, int root);
    /// The members "values" and "roots", and "outcomes" where there is no root. `brief` leaves out residuals
    /// and eigenvalues.
    void append_json(std::string& text, std::span<const double> values, const PointResult& result,
                     bool brief = false);

private:
    void append_json_root(std::string& text, const PointRoot& root, bool brief);

    const System* system_;
    std::vector<int> varied_;
    bool has_dynamics_;
    Quantities quantities_;
    std::vector<std::string> shown_keys_;
};

/// Has `append(format, text, index)` make the text for each index below `count` on several threads, and
/// writes it in order.
void write_in_parallel(OutputFile& file, const PointFormat& format, std::size_t count, int threads,
                       const std::function<void(PointFormat&, std::string&, std::size_t)>& append);

/// "[-1+2i -1-2i -3]", with digits that read back exactly. The brackets keep a spreadsheet from running it.
std::string exact_eigenvalues(const Spectrum& spectrum);

}  // namespace rootsweep
