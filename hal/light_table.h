#pragma once

#include "hal/device.h"

namespace handgate::hal {

/// The light under the glass. It cannot tell that it has failed; only the camera can.
class LightTable : public Device {
public:
    /// From 0, dark, to 1, full. A light that cannot be dimmed is on at any level above 0.
    /// Throws DeviceFault.
    virtual void setLevel(double level) = 0;
};

}  // namespace handgate::hal
