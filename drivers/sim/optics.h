#pragma once

#include "drivers/sim/vec2.h"

namespace handgate::sim {

inline constexpr int frameWidth = 640;
inline constexpr int frameHeight = 480;

/// The camera above the table. By default it is mounted a little askew, as a real one would be, and a pixel
/// spans about half a millimetre.
struct Optics {
    Vec2 position{3, -2};                    ///< The point of the table that is under the lens.
    double height = 400;                     ///< Of the lens above the glass, in millimetres.
    Vec2 tilt{degrees(-0.8), degrees(0.6)};  ///< Of the view, toward the table's x and y.
    double roll = degrees(0.5);

    // Brown and Conrady's lens.
    double focalLength = 800;  ///< In pixels.
    Vec2 centre{323.4, 236.8};
    double k1 = -0.22;
    double k2 = 0.09;
    double k3 = -0.02;
    Vec2 tangential{0.0004, -0.0003};

    double blur = 0.8;   ///< The standard deviation of a point's image, in pixels.
    double noise = 2.0;  ///< The standard deviation of a bright pixel, in grey levels.
};

/// The pixel that shows a point `height` millimetres above `place`. Pixel centres are whole numbers.
Vec2 project(const Optics& optics, Vec2 place, double height = 0);
Polygon project(const Optics& optics, const Polygon& places, double height = 0);

}  // namespace handgate::sim
