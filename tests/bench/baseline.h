#pragma once

#include "pipeline/image.h"

namespace handgate::bench {

struct BaselineRun {
    double seconds = 0;
    double momentSeconds = 0;  ///< The share of the six parts' moments.
    double checksum = 0;       ///< Depends on every moment, so that none is optimised away.
};

/// The yardstick for speed: Amayeh et al.'s pipeline in plain OpenCV on one thread, with Eq. 7 per pixel.
/// It stops at the common terms of Eq. 7, and neither names the fingers nor matches.
BaselineRun runBaseline(GreyView frame);

}  // namespace handgate::bench
