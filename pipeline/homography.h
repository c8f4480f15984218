#pragma once

#include <array>
#include <span>

#include "pipeline/geometry.h"

namespace handgate {

/// The perspective between two views of a plane: a 3x3 matrix, by rows, whose scale does not matter.
using Homography = std::array<double, 9>;

inline Point mapPoint(const Homography& h, Point p) {
    return Point{h[0] * p.x + h[1] * p.y + h[2], h[3] * p.x + h[4] * p.y + h[5]} /
           (h[6] * p.x + h[7] * p.y + h[8]);
}

Homography inverse(const Homography& h);

/// `second` after `first`.
Homography compose(const Homography& second, const Homography& first);

/// The homography that takes four or more points nearest to their partners, by linear least squares.
Homography fitHomography(std::span<const Point> from, std::span<const Point> to);

}  // namespace handgate
