#include "drivers/sim/coverage.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <utility>

#include "drivers/sim/optics.h"

namespace handgate::sim {

// One spare row takes the changes that fall below the frame.
Coverage::Coverage() : changes_(std::size_t{frameWidth} * (frameHeight + 1)) {}

void Coverage::add(const Polygon& polygon, double opacity) {
    constexpr Vec2 toCorner{0.5, 0.5};  // From here on, pixel i spans i to i + 1.
    for (std::size_t i = 0; i < polygon.size(); ++i) {
        addEdge(polygon[i] + toCorner, polygon[(i + 1) % polygon.size()] + toCorner, opacity);
    }
}

void Coverage::addEdge(Vec2 from, Vec2 to, double opacity) {
    if (from.x > to.x) {
        std::swap(from, to);
        opacity = -opacity;
    }
    const double end = std::min<double>(to.x, frameWidth);
    for (double left = std::max(from.x, 0.0); left < end;) {
        const double right = std::min(std::floor(left) + 1, end);
        const double slope = (to.y - from.y) / (to.x - from.x);
        const double first = from.y + (left - from.x) * slope;
        const double second = from.y + (right - from.x) * slope;
        addWithinColumn(static_cast<int>(left), std::min(first, second), std::max(first, second),
                        opacity * (right - left));
        left = right;
    }
}

void Coverage::addWithinColumn(int column, double top, double bottom, double amount) {
    bottom = std::max(bottom, top + 1e-6);
    const double density = amount / (bottom - top);
    float* const changes = changes_.data() + column;
    if (top < 0) {
        changes[0] += static_cast<float>(density * (std::min(bottom, 0.0) - top));
        top = 0;
    }
    bottom = std::min<double>(bottom, frameHeight);
    while (top < bottom) {
        const auto row = static_cast<std::ptrdiff_t>(top);
        const double next = std::min(std::floor(top) + 1, bottom);
        const double part = density * (next - top);
        const double above = (top + next) / 2 - std::floor(top);
        changes[row * frameWidth] += static_cast<float>(part * (1 - above));
        changes[(row + 1) * frameWidth] += static_cast<float>(part * above);
        top = next;
    }
}

std::vector<float> Coverage::finish() && {
    changes_.resize(std::size_t{frameWidth} * frameHeight);
    std::array<float, frameWidth> sums{};
    for (std::size_t start = 0; start < changes_.size(); start += frameWidth) {
        float* const row = changes_.data() + start;
        for (std::size_t x = 0; x < frameWidth; ++x) {
            sums[x] += row[x];
            row[x] = std::min(std::max(sums[x], 0.0F), 1.0F);
        }
    }
    return std::move(changes_);
}

}  // namespace handgate::sim
