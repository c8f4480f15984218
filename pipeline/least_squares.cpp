#include "pipeline/least_squares.h"

#include <Eigen/Cholesky>
#include <Eigen/Core>

namespace handgate {

void LeastSquares::add(std::span<const double> coefficients, double value, double weight) {
    const std::size_t size = right_.size();
    for (std::size_t i = 0; i < size; ++i) {
        const double weighted = weight * coefficients[i];
        right_[i] += weighted * value;
        for (std::size_t j = 0; j < size; ++j) {
            normal_[i * size + j] += weighted * coefficients[j];
        }
    }
}

std::vector<double> LeastSquares::solve(double damping) const {
    const auto size = static_cast<Eigen::Index>(right_.size());
    Eigen::MatrixXd normal = Eigen::MatrixXd::Map(normal_.data(), size, size);
    normal.diagonal() *= 1 + damping;
    const Eigen::VectorXd solution = normal.ldlt().solve(Eigen::VectorXd::Map(right_.data(), size));
    return {solution.begin(), solution.end()};
}

}  // namespace handgate
