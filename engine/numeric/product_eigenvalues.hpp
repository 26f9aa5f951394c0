#pragma once

#include <Eigen/Core>
#include <optional>

#include "numeric/eigenvalues.hpp"

namespace rootsweep {

/// Of a product of square matrices, of which the first acts first, by falling modulus. Absent if they cannot
/// be found.
///
/// The product is never formed, since an eigenvalue of 1e15 would drown the others. It is split by orthogonal
/// iteration (Lust 2001) into blocks whose eigenvalues are of about one size.
std::optional<Eigenvalues> eigenvalues_of_product(std::span<const Eigen::MatrixXd> factors);

}  // namespace rootsweep
