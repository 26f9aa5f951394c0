#pragma once

#include "model/problem.hpp"
#include "numeric/box_evaluator.hpp"

namespace rootsweep {

/// Shows that the equations take no value twice in a box, so that it holds one root at most. The problem must
/// outlive it. Use one for each thread.
class UniquenessTest {
public:
    explicit UniquenessTest(const Problem& problem);

    /// True if the equations are continuous over the box and every matrix in their Jacobian's enclosure has
    /// full column rank.
    bool passes(const Box& box);

private:
    const Problem& problem_;
    std::vector<Bounds> parameters_;
    BoxEvaluator linearization_;
};

}  // namespace rootsweep
