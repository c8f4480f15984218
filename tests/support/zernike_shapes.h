#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>
#include <vector>

#include "pipeline/zernike/moments.h"

namespace handgate::test {

/// The largest difference, or infinity if a value is not a number.
template <typename Values>
double largestDifference(const Values& a, const Values& b) {
    double largest = 0;
    for (std::size_t i = 0; i < a.size(); ++i) {
        const double difference = std::abs(a[i] - b[i]);
        largest = std::isnan(difference) ? INFINITY : std::max(largest, difference);
    }
    return largest;
}

/// A seeded lumpy shape about the origin, with no symmetry.
class Blob {
public:
    Blob(unsigned seed, double size) : size_(size) {
        std::mt19937 random(seed);
        for (double& phase : phases_) {
            phase = std::uniform_real_distribution<>(0, 2 * std::numbers::pi)(random);
        }
    }

    [[nodiscard]] Outline outline(int count) const {
        Outline points;
        for (int i = 0; i < count; ++i) {
            const double angle = 2 * std::numbers::pi * i / count;
            points.push_back(Point{std::cos(angle), std::sin(angle)} * reach(angle));
        }
        return points;
    }

    [[nodiscard]] std::vector<Point> pixels() const {
        std::vector<Point> inside;
        const double limit = std::ceil(2 * size_);
        for (double y = -limit; y <= limit; ++y) {
            for (double x = -limit; x <= limit; ++x) {
                if (std::hypot(x, y) < reach(std::atan2(y, x))) {
                    inside.push_back({x, y});
                }
            }
        }
        return inside;
    }

private:
    [[nodiscard]] double reach(double angle) const {
        return size_ * (1 + 0.3 * std::cos(2 * angle + phases_[0]) + 0.15 * std::cos(3 * angle + phases_[1]) +
                        0.1 * std::cos(7 * angle + phases_[2]));
    }

    double size_;
    double phases_[3] = {};
};

/// About the origin, with the farthest point on its rim.
inline Circle tightDisc(const std::vector<Point>& points) {
    return {{}, length(std::ranges::max(points, {}, squaredLength))};
}

}  // namespace handgate::test
