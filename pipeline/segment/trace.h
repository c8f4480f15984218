#pragma once

#include <array>
#include <optional>

#include "pipeline/geometry.h"
#include "pipeline/image.h"
#include "pipeline/segment/silhouette.h"

namespace handgate {

struct Region {
    Outline edge;  ///< The outer one, with a point wherever the grey level crosses the threshold.
    double area = 0;
};

/// The two largest 4-connected regions on the hand's side of `threshold`, the larger first; either may be
/// empty. Nothing, if the frame has far more edge than any hand, which bounds the time that it takes.
///
/// It reads a few dozen rows and the pixels along the edges that those cross, never the whole frame.
std::optional<std::array<Region, 2>> traceLargestRegions(GreyView frame, double threshold, Polarity polarity);

}  // namespace handgate
