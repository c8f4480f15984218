#pragma once

#include <compare>
#include <map>

#include "pipeline/calibration/target.h"
#include "pipeline/geometry.h"
#include "pipeline/image.h"

namespace handgate {

struct Cell {
    int column = 0;
    int row = 0;

    friend auto operator<=>(Cell, Cell) = default;
    friend Cell operator+(Cell a, Cell b) { return {a.column + b.column, a.row + b.row}; }
    friend Cell operator-(Cell a, Cell b) { return {a.column - b.column, a.row - b.row}; }

    [[nodiscard]] Point place() const { return {static_cast<double>(column), static_cast<double>(row)}; }
};

/// The inner corners of as much of a chessboard as could be found. Columns and rows count from 0, and are
/// turned, but never mirrored, so that the longer side is the same as the target's.
struct CornerGrid {
    int columns = 0;
    int rows = 0;
    std::map<Cell, Point> corners;

    [[nodiscard]] bool isWhole(const Target& target) const {
        return columns == target.columns && rows == target.rows && std::ssize(corners) == columns * rows;
    }
};

/// The grid that is the whole target, with its corners to a fraction of a pixel, or else the largest one.
CornerGrid findChessboard(GreyView frame, const Target& target);

}  // namespace handgate
