#pragma once

#include <span>

#include "pipeline/calibration/calibration.h"

namespace handgate {

/// The calibration that takes `places` on a plane nearest to the `pixels` at which they were seen. It has
/// 14 parameters: eight of the homography, the centre of distortion, and two radial and two tangential terms.
/// The result is in the places' own unit and axes.
Calibration fitLens(std::span<const Point> places, std::span<const Point> pixels, int frameWidth,
                    int frameHeight);

/// Whether every pixel of the frame gets a place of its own, on the near side of the plane's horizon.
bool mapsWholeFrame(const Calibration& calibration);

}  // namespace handgate
