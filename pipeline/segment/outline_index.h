#pragma once

#include <optional>
#include <span>
#include <vector>

#include "pipeline/geometry.h"

namespace handgate {

/// An outline as a ring of points, with quick nearest-point queries. It stands in for a distance
/// transform, at the cost of a few hundred queries rather than of every pixel.
class OutlineIndex {
public:
    /// The outline must outlive the index.
    explicit OutlineIndex(std::span<const Point> outline);

    [[nodiscard]] int size() const { return static_cast<int>(points_.size()); }

    /// An index from one lap before the start to one lap after the end, brought into the first lap.
    [[nodiscard]] int wrap(int i) const { return i < 0 ? i + size() : (i >= size() ? i - size() : i); }
    [[nodiscard]] Point operator[](int i) const { return points_[wrap(i)]; }
    /// The steps forward from one index to another.
    [[nodiscard]] int steps(int from, int to) const { return wrap(wrap(to) - wrap(from)); }

    /// Among the points from `first` to `last`, which are less than a lap apart and within the first two
    /// laps, the index of the one nearest to the circle's centre, if any lies inside the circle.
    [[nodiscard]] std::optional<int> nearestWithin(Circle circle, int first, int last) const;

    /// The index of the point nearest to the centre of a circle that is known to reach the outline.
    [[nodiscard]] int contact(Circle reaching) const {
        return nearestWithin({reaching.centre, 1.01 * reaching.radius}, 0, size() - 1).value_or(0);
    }

private:
    std::span<const Point> points_;
    std::vector<Point> blockCentres_;  ///< One for each block of consecutive points.
    double blockRadius_ = 0;           ///< No point is farther than this from its block's centre.
};

}  // namespace handgate
