#pragma once

#include <cminpack.h>

#include <algorithm>
#include <functional>
#include <vector>

#include "model/problem.hpp"

namespace rootsweep::testing {

/// cminpack's hybrj1 at its usual tolerance, on a square problem.
class Hybrj {
public:
    /// Returns the residuals at x, followed by the Jacobian's entries if they are asked for.
    using Evaluate = std::function<const double*(const double* x, bool with_jacobian)>;

    Hybrj(const Problem& problem, Evaluate evaluate)
        : problem_(problem),
          evaluate_(std::move(evaluate)),
          n_(problem.unknown_count()),
          f_(n_),
          jacobian_(n_ * n_),
          work_(n_ * (n_ + 13) / 2) {}

    /// Moves `x` to the last iterate, and returns the Euclidean norm of the residuals there.
    double solve(std::vector<double>& x) {
        constexpr double root_of_epsilon = 0x1p-26;
        hybrj1(call, this, n_, x.data(), f_.data(), jacobian_.data(), n_, root_of_epsilon, work_.data(),
               static_cast<int>(work_.size()));
        return enorm(n_, f_.data());
    }

private:
    static int call(void* context, int n, const double* x, double* f, double* jacobian, int stride,
                    int request) {
        const auto& self = *static_cast<Hybrj*>(context);
        const double* values = self.evaluate_(x, request == 2);
        if (request != 2) {
            std::copy_n(values, n, f);
            return 0;
        }
        std::fill_n(jacobian, n * stride, 0.0);
        values += n;
        for (const JacobianEntry& entry : self.problem_.jacobian())
            jacobian[entry.column * stride + entry.row] = *values++;
        return 0;
    }

    const Problem& problem_;
    Evaluate evaluate_;
    int n_;
    std::vector<double> f_;
    std::vector<double> jacobian_;
    std::vector<double> work_;
};

}  // namespace rootsweep::testing
