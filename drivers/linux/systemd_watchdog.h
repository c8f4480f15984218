#pragma once

#include <chrono>
#include <optional>

#include "hal/watchdog.h"

namespace handgate::board {

/// systemd's watchdog. The service's status reads "Serving" while it is, which is what an update waits for.
/// Outside systemd it does nothing.
class SystemdWatchdog : public hal::Watchdog {
public:
    void feed(bool serving) override;

private:
    std::optional<bool> serving_;
    std::chrono::steady_clock::time_point nextAt_;
};

}  // namespace handgate::board
