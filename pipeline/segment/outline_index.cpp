#include "pipeline/segment/outline_index.h"

#include <algorithm>

namespace handgate {
namespace {

constexpr int blockSize = 24;

}  // namespace

OutlineIndex::OutlineIndex(std::span<const Point> outline) : points_(outline) {
    double reach = 0;
    for (int first = 0; first < size(); first += blockSize) {
        const int end = std::min(first + blockSize, size());
        const Point centre = points_[(first + end) / 2];
        blockCentres_.push_back(centre);
        for (int i = first; i < end; ++i) {
            reach = std::max(reach, squaredLength(points_[i] - centre));
        }
    }
    blockRadius_ = std::sqrt(reach);
}

std::optional<int> OutlineIndex::nearestWithin(Circle circle, int first, int last) const {
    const double blockReach = (circle.radius + blockRadius_) * (circle.radius + blockRadius_);
    double least = circle.radius * circle.radius;
    int nearest = -1;
    for (const int lap : {0, size()}) {
        const int begin = std::max(first - lap, 0);
        const int end = std::min(last + 1 - lap, size());
        for (int block = begin / blockSize; begin < end && block * blockSize < end; ++block) {
            if (squaredLength(blockCentres_[block] - circle.centre) >= blockReach) {
                continue;
            }
            for (int i = std::max(begin, block * blockSize); i < std::min(end, (block + 1) * blockSize);
                 ++i) {
                const double squared = squaredLength(points_[i] - circle.centre);
                nearest = squared < least ? lap + i : nearest;
                least = std::min(least, squared);
            }
        }
    }
    return nearest < 0 ? std::nullopt : std::optional(nearest);
}

}  // namespace handgate
