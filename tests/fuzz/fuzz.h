#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <span>

namespace handgate::fuzz {

/// Makes a broken promise a finding, as a crash is.
inline void require(bool holds, const char* promise) {
    if (!holds) {
        std::fprintf(stderr, "Broken promise: %s\n", promise);
        std::abort();
    }
}

/// Reads the fuzzer's input as a series of choices, one byte each. Past its end, every byte is zero.
class Choices {
public:
    explicit Choices(std::span<const std::uint8_t> bytes) : bytes_(bytes) {}

    [[nodiscard]] bool empty() const { return bytes_.empty(); }

    std::uint8_t byte() {
        const std::uint8_t next = empty() ? 0 : bytes_.front();
        bytes_ = bytes_.subspan(empty() ? 0 : 1);
        return next;
    }
    bool flag() { return byte() % 2 != 0; }
    int whole(int least, int most) { return least + byte() % (most - least + 1); }
    /// Zero gives `usual`, so that a short input describes an ordinary case.
    double about(double usual, double reach) {
        return usual + reach * static_cast<std::int8_t>(byte()) / 128;
    }

private:
    std::span<const std::uint8_t> bytes_;
};

}  // namespace handgate::fuzz
