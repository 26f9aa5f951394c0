#pragma once

#include <cmath>
#include <string>
#include <vector>

#include "base/row_set.hpp"
#include "expr/tape.hpp"
#include "model/system.hpp"

// What a text asks to have minimised: a sum F of terms, one for each row of data and one that has no data.
// In these expressions the columns of a row are the unknowns that follow the system's own.

namespace rootsweep {

struct Simulation;

/// A `data` line.
struct DataSource {
    std::vector<std::string> names;
    std::vector<std::string> titles;
    std::string path;
    std::string by;           ///< The title of the column that tells many fits apart.
    NodeId filter = no_node;  ///< The truth of the conditions on its columns, which choose rows.
    int line = 0;
    std::vector<int> numbers;  ///< Of each column that is given by number, from 1, and 0 for the others.
    int by_number = 0;
    /// The points after `omit`. They count the table's rows of data from 1, and each replicate in a row.
    RowSet omitted;
    std::string rows;  ///< Of a table that stands in the text, with tabs between its cells and titles on top.
    bool keeps_gaps = false;  ///< A row with a missing cell stays, with NaN there, for the sake of a forcing.
    /// The lines that name a table, if there are several. Their dates count from one day.
    std::shared_ptr<const std::vector<DataSource>> dated_with;

    /// Its columns come as arrays.
    bool awaits_arrays() const { return path.empty() && rows.empty(); }

    bool operator==(const DataSource& other) const {
        return titles == other.titles && numbers == other.numbers && by_number == other.by_number &&
               path == other.path && by == other.by && omitted == other.omitted && rows == other.rows &&
               keeps_gaps == other.keeps_gaps;
    }
};

inline constexpr int no_table = -1;

/// What a line adds to F for each row, where r is the residual.
enum class Loss {
    squares,  ///< r^2/2.
    poisson,  ///< Half of the deviance.
    huber,
    normal,  ///< r^2/2 + log(sigma sqrt(2 pi)), where sigma holds unknowns.
    loglik,  ///< Minus the right side. The left is zero.
    term,    ///< The right side, which is a part of a formula that sums over rows. The left is zero.
};

/// A `fit` or `loglik` line, or one part of a complex `fit` line.
struct FitLine {
    std::string text;
    std::string left_text;
    std::string right_text;
    NodeId left = no_node;
    NodeId right = no_node;
    NodeId sigma = no_node;
    NodeId threshold = no_node;  ///< Of Huber's loss.
    Loss loss = Loss::squares;
    int table = no_table;
    int line = 0;
    /// Outputs: the two sides, sigma, whether the row is chosen, and the right side's gradient. A weight w
    /// counts as a sigma of 1/sqrt(w) there.
    Tape curve;
    NodeId weight = no_node;  ///< Of the squared residual, in relation to the other rows'.

    bool has_residual() const { return loss < Loss::loglik; }
    bool states_noise() const { return sigma != no_node || loss == Loss::poisson || loss == Loss::loglik; }
};

/// The sums that may be asked for. kernel/minima/layout.hpp has their layouts.
enum class Sum {
    value,
    descent,  ///< An expansion, which for a fit has Gauss and Newton's matrix in place of the Hessian.
    exact,    ///< An expansion.
    statistics,
};

/// What one row adds to one of the sums.
struct Terms {
    std::vector<NodeId> nodes;
    Tape tape;
};

/// The terms of one table, or those that have none.
struct Summand {
    int table = no_table;
    std::vector<Terms> terms;

    const Terms& operator[](Sum sum) const { return terms[static_cast<std::size_t>(sum)]; }
};

/// A function that must not be negative, or must be zero.
struct Constraint {
    Summand function;
    bool is_equation = false;
};

struct Objective {
    enum class Kind { fit, minimize, maximize };

    Kind kind = Kind::fit;
    int unknowns = 0;
    std::vector<std::string> texts;  ///< How its lines were read.
    std::vector<DataSource> sources;
    std::vector<FitLine> lines;
    std::vector<Summand> summands;
    std::vector<Constraint> constraints;
    Summand allowed;  ///< The truth of the conditions that are no constraints, such as those with `||`.
    /// For each unknown, whether it is one of a set in which all residuals are linear together.
    std::vector<char> is_linear;
    double value_factor = 1;  ///< From F to the value that is reported.
    bool is_least_squares = false;
    bool scales_errors = false;  ///< The size of the noise is estimated from the residuals.
    bool mixes_errors = false;   ///< That is so for some lines, while others state it.
    bool has_kinks = false;
    /// F is the negative log-likelihood with all its constants, since some line is `loglik` or fits its
    /// noise.
    bool is_likelihood = false;
    /// Some line has residuals, whose slopes tell what the data determine. Otherwise F is judged as a
    /// formula.
    bool has_residuals = false;
    /// Of a global fit: so many of the first unknowns serve all groups, and the others are each group's own.
    int shared = 0;
    /// Not null if its lines use the states of a model in time.
    std::shared_ptr<const Simulation> simulation;

    bool is_fit() const { return kind == Kind::fit; }
    /// F is never negative, and is zero for a perfect fit.
    bool has_natural_zero() const { return is_fit() && !is_likelihood; }
    /// What a change of F is large or small against. A log-likelihood has a natural unit, but no zero.
    double size_of(double value) const { return std::abs(value) + (is_likelihood ? 1 : 0); }
    /// A sum of squares of linear functions, with no conditions. It is convex, so every minimum is global.
    bool is_linear_fit() const;
    /// The `data` line that has `by`, or null.
    const DataSource* grouped() const;
};

/// A formula to minimise, or none for the lines of a fit, with the constraints `inequalities >= 0` and
/// `equations = 0`.
struct Formulation {
    NodeId formula = no_node;
    std::vector<NodeId> inequalities;
    std::vector<NodeId> equations;
    NodeId allowed = no_node;
};

/// Whether the node uses an unknown that is no column of data.
bool uses_unknowns(const Objective& objective, const Graph& graph, NodeId node);

/// What one line adds to F for one row, and how the sums of a descent and of the errors follow from that.
struct RowLoss {
    /// With g for the gradient of `function`, it adds `slope` g to the gradient of F, `weight` g g^T to the
    /// descent's matrix, and `information` g g^T to Fisher's information.
    struct Part {
        NodeId function;
        NodeId slope;
        NodeId weight;
        NodeId information;
    };

    NodeId loss;
    std::vector<Part> parts;  ///< Together they give the gradient of `loss`.
    /// A `loglik` line has one part, with no weight. The Hessian of `loss` is added to both matrices instead.
    bool adds_hessian = false;
    /// By their positions in kernel::Statistic, from `rss` to `inliers`.
    std::vector<NodeId> statistics;
};

/// It reads the objective's `is_likelihood` and `mixes_errors`, which `classify_lines` sets. The conditions
/// that choose rows are not in it.
RowLoss row_loss(const Objective& objective, const FitLine& line, Graph& graph);

/// Sets the facts that follow from the lines' losses alone. `differentiate` calls it.
void classify_lines(Objective& objective);

/// Fills in all that follows from the objective's kind, sources and lines, and from the formulation.
void differentiate(Objective& objective, const Formulation& formulation, Graph& graph);

/// The equations as the lines of a fit, whose minima are those of their sum of squares. The conditions are
/// only tested, so that no minimum lies on their edge.
System as_least_squares(System equations);

/// Of a global fit: the lines and conditions that each group adds, and those that count once because they use
/// only the shared unknowns. `is_grouped` says for each table whether its rows differ between the groups.
std::pair<System, System> split_by_groups(const System& system, const std::vector<bool>& is_grouped);

/// Whether one kernel serves both.
bool same_sums(const Objective& one, const Objective& other);

}  // namespace rootsweep
