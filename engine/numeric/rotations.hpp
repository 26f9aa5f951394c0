#pragma once

#include <cmath>
#include <span>
#include <vector>

namespace rootsweep {

/// A QR factorisation of a small matrix by Givens rotations, whose determinant is 1.
class Rotations {
public:
    /// Makes the first `pivots` columns of a matrix, which is given row after row, upper triangular.
    void triangularize(std::span<double> matrix, int width, int pivots) {
        rotations_.clear();
        const int rows = static_cast<int>(matrix.size()) / width;
        for (int column = 0; column < pivots; ++column) {
            double* const top = &matrix[std::size_t(column) * width];
            for (int row = column + 1; row < rows; ++row) {
                double* const other = &matrix[std::size_t(row) * width];
                if (other[column] == 0) continue;
                const double square = top[column] * top[column] + other[column] * other[column];
                const double length =
                    std::isnormal(square) ? std::sqrt(square) : std::hypot(top[column], other[column]);
                const Rotation& rotation = rotations_.emplace_back(
                    Rotation{column, row, top[column] / length, other[column] / length});
                for (int k = column; k < width; ++k) rotation.apply(top[k], other[k]);
                other[column] = 0;
            }
        }
    }

    /// Does the same to one more column.
    void apply(std::span<double> column) const {
        for (const Rotation& rotation : rotations_)
            rotation.apply(column[rotation.first], column[rotation.second]);
    }

private:
    struct Rotation {
        int first;
        int second;
        double cosine;
        double sine;

        void apply(double& a, double& b) const {
            const double turned = cosine * a + sine * b;
            b = cosine * b - sine * a;
            a = turned;
        }
    };

    std::vector<Rotation> rotations_;
};

}  // namespace rootsweep
