#pragma once

#include <vector>

#include "drivers/sim/vec2.h"

namespace handgate::sim {

/// Finds the exact share of each of the frame's pixels that polygons cover. Each edge notes by how much it
/// changes the cover from one pixel to the next below, so a sum down the columns gives the cover itself.
class Coverage {
public:
    Coverage();

    /// A clockwise polygon, in pixels, that stops the share `opacity` of the light. Shares add up.
    void add(const Polygon& polygon, double opacity);

    /// Packed rows of shares from 0 to 1.
    [[nodiscard]] std::vector<float> finish() &&;

private:
    void addEdge(Vec2 from, Vec2 to, double opacity);
    void addWithinColumn(int column, double top, double bottom, double amount);

    std::vector<float> changes_;
};

}  // namespace handgate::sim
