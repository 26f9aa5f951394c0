#pragma once

#include <Eigen/Core>

#include "minima/sums.hpp"

// The sums of a global fit. Its matrix is an arrowhead: a block for each group's own unknowns, and a border
// for the shared ones. Eliminating each block by itself leaves the Schur complement, a small matrix in the
// shared unknowns, at a cost that is linear in the groups.
//
// A point of such a fit has the shared unknowns, and then those of each group in turn.

namespace rootsweep {

/// The inverse of a symmetric matrix along the directions that some edges leave free.
struct ConfinedInverse {
    Eigen::MatrixXd inverse;     ///< Zero in the directions in which the matrix is flat.
    Eigen::MatrixXd flats;       ///< Those, as columns.
    Eigen::MatrixXd onto_edges;  ///< From the edges' levels to the shortest move that makes them.
    Eigen::VectorXd scales;      ///< A move of one unknown by this has about a unit effect.

    /// The rows of `edges` are their gradients. `sizes` are what each entry of the diagonal could be at most,
    /// if nothing had cancelled: its rounding is relative to that.
    ConfinedInverse(const Eigen::MatrixXd& matrix, const Eigen::VectorXd& sizes,
                    const Eigen::MatrixXd& edges);
};

/// A function of the shared unknowns, to second order.
struct Quadratic {
    double value = 0;
    Eigen::VectorXd gradient;
    Eigen::MatrixXd matrix;
    Eigen::VectorXd sizes;  ///< As for ConfinedInverse.

    explicit Quadratic(int shared);
    void add(const Quadratic& other, double factor = 1);
};

/// One group with its own unknowns eliminated.
struct Eliminated {
    Quadratic reduced;
    ConfinedInverse own;
    Eigen::MatrixXd following;  ///< The derivatives of its own unknowns' best values by the shared ones.
    std::vector<double> sums;   ///< All that were added up.
};

/// Thread-safe. The problem's data, which are many fits, must not change.
class GroupSums {
public:
    GroupSums(const Problem& problem, int threads);

    /// The same fit to other groups.
    GroupSums with_data(std::shared_ptr<const Data> data) const;
    /// One group, beside a quadratic about `centre` that stands for all the rest.
    GroupSums alone(std::size_t group, Quadratic rest, std::span<const double> centre) const;

    /// With a simulation: the same with the host's states at the point, where alone its sums then hold.
    GroupSums with_states_at(std::span<const double> point, double tolerance) const;

    bool is_simulated() const { return groups_.system().objective->simulation != nullptr; }
    /// What a change of F is large or small against, in a loss of so many groups.
    double size_of(double loss, std::size_t groups) const;

    int shared() const { return shared_; }
    int own() const { return groups_.unknown_count() - shared_; }
    std::size_t count() const { return singles_.size(); }
    int threads() const { return threads_; }
    /// Many fits, with the lines and conditions that each group adds.
    const Problem& groups() const { return groups_; }
    /// One of them, as a single fit.
    const Problem& group(std::size_t position) const { return singles_[position]; }
    /// The lines and conditions that count once.
    const Problem& common() const { return common_; }

    /// Where a group's own unknowns begin in a point.
    std::size_t offset(std::size_t group) const { return shared_ + group * own(); }
    /// Which of the text's unknowns is at this position of a point.
    int unknown_at(std::size_t position) const {
        return static_cast<int>(position < offset(0) ? position : shared_ + (position - shared_) % own());
    }
    /// The text's unknowns, for one group.
    std::vector<double> x_of(std::span<const double> point, std::size_t group) const;

    /// With `Sum::descent` or `Sum::statistics`. Its value is infinite where it is undefined or against a
    /// condition. `held` is a position in the point, or -1. `given` is empty, or has the sums from a kernel,
    /// which has then seen to the conditions. Unless `is_confined`, no bound or condition holds an unknown.
    Eliminated eliminate(std::span<const double> point, std::size_t group, Sum sum, int held = -1,
                         std::span<const double> given = {}, bool is_confined = true) const;
    /// What counts once. `sums` receives all that were added up.
    Quadratic common_part(std::span<const double> point, Sum sum, std::vector<double>* sums = nullptr) const;
    /// The descent's expansion of F in the shared unknowns. `values` receives each group's part of F.
    /// `expansions` is empty, or has what is `given` for each group.
    Quadratic reduce(std::span<const double> point, int held = -1, std::vector<double>* values = nullptr,
                     std::span<const double> expansions = {}) const;

private:
    GroupSums(Problem groups, Problem common, int shared, int threads)
        : groups_(std::move(groups)), common_(std::move(common)), shared_(shared), threads_(threads) {}
    void take_data(std::shared_ptr<const Data> data);

    Problem groups_;
    Problem common_;
    int shared_;
    int threads_;
    std::vector<Problem> singles_;
    std::optional<Quadratic> rest_;
    Eigen::VectorXd centre_;
};

/// The gradients of the bounds and conditions on which `x` lies, as rows. Bounds count for the unknowns from
/// `first` up to `end`, and the `held` one counts as at a bound.
Eigen::MatrixXd edges_at(const Problem& problem, std::span<const double> x, int first, int end,
                         int held = -1);

/// Each unknown's entry of the `diagonal`, but no less than it would take to change a loss of this size
/// visibly.
Eigen::VectorXd with_least_effects(Eigen::VectorXd diagonal, const Problem& problem,
                                   std::span<const double> x, int first, double loss);

}  // namespace rootsweep
