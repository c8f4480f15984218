#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "hal/display.h"
#include "ui/box.h"

struct FT_LibraryRec_;

namespace handgate::ui {

/// 0xRRGGBB.
using Colour = std::uint32_t;

/// `under` where `coverage` is 0, and `over` where it is 255.
constexpr Colour blend(Colour under, Colour over, unsigned coverage) {
    // Red and blue have room to be multiplied side by side in one word.
    const unsigned weight = coverage + (coverage >> 7);
    const Colour redBlue = (under & 0xFF00FF) * (256 - weight) + (over & 0xFF00FF) * weight;
    const Colour green = (under & 0x00FF00) * (256 - weight) + (over & 0x00FF00) * weight;
    return ((redBlue & 0xFF00FF00) | (green & 0x00FF0000)) >> 8;
}

/// How much of each pixel a shape covers, from 0 to 255, in packed rows.
struct Mask {
    int width = 0;
    int height = 0;
    std::vector<std::uint8_t> coverage;
};

/// Anti-aliased shapes on a surface, by FreeType's rasteriser. Whatever falls outside is clipped.
class Canvas {
public:
    Canvas(FT_LibraryRec_* freeType, hal::Surface surface);

    /// Pixels to the unit of layout.
    [[nodiscard]] float scale() const { return scale_; }
    [[nodiscard]] Box bounds() const;

    void clear(Colour colour);
    /// Its sides are moved to whole pixels, to be sharp.
    void roundedBox(Box box, float radius, Colour colour);
    void disc(Position centre, float radius, Colour colour);
    void ring(Position centre, float radius, float thickness, Colour colour);
    /// With round ends.
    void line(Position from, Position to, float thickness, Colour colour);
    void polygon(std::span<const Position> corners, Colour colour);
    /// Stretches packed rows of grey to fill the box, which must lie inside the bounds.
    void picture(Box box, int width, int height, std::span<const std::uint8_t> grey);
    /// `left` and `top` are in pixels.
    void stamp(const Mask& mask, int left, int top, Colour colour);

private:
    void addArc(std::vector<Position>& corners, Position centre, float radius, float from, float sweep) const;

    FT_LibraryRec_* freeType_;
    hal::Surface surface_;
    float scale_;
};

}  // namespace handgate::ui
