#pragma once

#include <opencv2/core/mat.hpp>

#include "pipeline/image.h"

namespace handgate {

/// The frame's own pixels, for OpenCV to read. It has no type for a picture that must not be written.
inline cv::Mat asMat(GreyView frame) {
    return {frame.height, frame.width, CV_8U, const_cast<std::uint8_t*>(frame.pixels),
            static_cast<std::size_t>(frame.stride)};
}

}  // namespace handgate
