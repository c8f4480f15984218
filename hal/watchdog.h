#pragma once

#include "hal/device.h"

namespace handgate::hal {

/// Restarts the firmware unless it is fed every few seconds.
class Watchdog : public Device {
public:
    /// Says that the loop has made progress. Cheap enough to call for every frame. Never throws.
    /// `serving`: the store is open, the camera has given a frame, and no fault has it out of service.
    virtual void feed(bool serving) = 0;
};

}  // namespace handgate::hal
