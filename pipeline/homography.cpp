#include "pipeline/homography.h"

#include <cmath>

#include "pipeline/least_squares.h"

namespace handgate {
namespace {

/// Moves points to about the unit circle, which keeps the equations well conditioned.
Homography normalising(std::span<const Point> points) {
    const auto count = static_cast<double>(points.size());
    Point mean;
    for (const Point point : points) {
        mean = mean + point / count;
    }
    double variance = 0;
    for (const Point point : points) {
        variance += squaredLength(point - mean) / count;
    }
    return {1, 0, -mean.x, 0, 1, -mean.y, 0, 0, std::sqrt(variance)};
}

}  // namespace

Homography inverse(const Homography& h) {
    // The adjugate, since the determinant is only a scale.
    return {h[4] * h[8] - h[5] * h[7], h[2] * h[7] - h[1] * h[8], h[1] * h[5] - h[2] * h[4],
            h[5] * h[6] - h[3] * h[8], h[0] * h[8] - h[2] * h[6], h[2] * h[3] - h[0] * h[5],
            h[3] * h[7] - h[4] * h[6], h[1] * h[6] - h[0] * h[7], h[0] * h[4] - h[1] * h[3]};
}

Homography compose(const Homography& second, const Homography& first) {
    Homography product{};
    for (std::size_t row = 0; row < 3; ++row) {
        for (std::size_t column = 0; column < 3; ++column) {
            for (std::size_t k = 0; k < 3; ++k) {
                product[3 * row + column] += second[3 * row + k] * first[3 * k + column];
            }
        }
    }
    return product;
}

Homography fitHomography(std::span<const Point> from, std::span<const Point> to) {
    const Homography before = normalising(from);
    const Homography after = normalising(to);
    LeastSquares equations(8);
    for (std::size_t i = 0; i < from.size(); ++i) {
        const Point p = mapPoint(before, from[i]);
        const Point q = mapPoint(after, to[i]);
        equations.add(std::array{p.x, p.y, 1.0, 0.0, 0.0, 0.0, -q.x * p.x, -q.x * p.y}, q.x);
        equations.add(std::array{0.0, 0.0, 0.0, p.x, p.y, 1.0, -q.y * p.x, -q.y * p.y}, q.y);
    }
    const std::vector<double> h = equations.solve();
    return compose(inverse(after), compose({h[0], h[1], h[2], h[3], h[4], h[5], h[6], h[7], 1}, before));
}

}  // namespace handgate
