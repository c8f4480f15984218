#include "drivers/linux/systemd_watchdog.h"

#include <systemd/sd-daemon.h>

namespace handgate::board {

void SystemdWatchdog::feed(bool serving) {
    const auto now = std::chrono::steady_clock::now();
    if (serving != serving_ || now >= nextAt_) {
        sd_notifyf(0, "%sWATCHDOG=1\nSTATUS=%s", serving_ ? "" : "READY=1\n",
                   serving ? "Serving" : "Out of service");
        serving_ = serving;
        nextAt_ = now + std::chrono::seconds(1);
    }
}

}  // namespace handgate::board
