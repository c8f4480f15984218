#pragma once

#include "hal/clock.h"
#include "hal/device.h"

namespace handgate::hal {

/// The door's lock. There is no way to leave it open: an output line keeps its level when the process that
/// set it dies, so the device times each pulse itself. Opening or closing the driver never releases it.
class Lock : public Device {
public:
    /// Releases the lock for this long from now, in place of any pulse that is running. Throws DeviceFault.
    virtual void pulse(Duration length) = 0;
    /// Ends a pulse early; harmless without one. Throws DeviceFault.
    virtual void relock() = 0;
};

}  // namespace handgate::hal
