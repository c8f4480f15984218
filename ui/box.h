#pragma once

#include <algorithm>

namespace handgate::ui {

// Layout is in units of 1/240 of the screen's shorter side, so that one design serves every panel.

struct Position {
    float x = 0;
    float y = 0;
};

struct Box {
    float x = 0;
    float y = 0;
    float width = 0;
    float height = 0;

    [[nodiscard]] float right() const { return x + width; }
    [[nodiscard]] float bottom() const { return y + height; }
    [[nodiscard]] Position centre() const { return at(0.5F, 0.5F); }
    [[nodiscard]] Position at(float across, float down) const {
        return {x + across * width, y + down * height};
    }
    [[nodiscard]] bool contains(Position p) const {
        return p.x >= x && p.x < right() && p.y >= y && p.y < bottom();
    }

    [[nodiscard]] Box inset(float across, float down) const {
        return {x + across, y + down, width - 2 * across, height - 2 * down};
    }
    /// A box of this size about the same centre.
    [[nodiscard]] Box middle(float newWidth, float newHeight) const {
        return inset((width - newWidth) / 2, (height - newHeight) / 2);
    }
    /// The largest box of this width over height, about the same centre.
    [[nodiscard]] Box fitted(float aspect) const {
        const float newWidth = std::min(width, height * aspect);
        return middle(newWidth, newWidth / aspect);
    }
    [[nodiscard]] Box cell(int column, int columns, int row, int rows) const {
        return {x + width * column / columns, y + height * row / rows, width / columns, height / rows};
    }

    // Each of these takes a strip off one side, and returns the strip.
    Box cutTop(float size) {
        y += size;
        height -= size;
        return {x, y - size, width, size};
    }
    Box cutBottom(float size) {
        height -= size;
        return {x, bottom(), width, size};
    }
    Box cutLeft(float size) {
        x += size;
        width -= size;
        return {x - size, y, size, height};
    }
    Box cutRight(float size) {
        width -= size;
        return {right(), y, size, height};
    }
};

}  // namespace handgate::ui
