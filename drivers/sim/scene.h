#pragma once

#include <cstdint>
#include <variant>
#include <vector>

#include "drivers/sim/hand.h"
#include "drivers/sim/optics.h"

namespace handgate::sim {

struct LiveHand {
    Identity identity;
    Placement placement;
};

/// A rigid copy of a hand's silhouette. The other members move it from where that hand lay.
struct CutOut {
    LiveHand original;
    Vec2 slide;
    double turn = 0;  ///< About the middle of the palm.
    /// The slope along the table's x and y, in radians. The shape rises as far as it must to clear the glass.
    Vec2 tilt;
    double lift = handEdgeHeight;  ///< Of its lowest point. At this default it looks just like the original.
    /// Above 0, it is a cast: round fingers, that lie up to this many millimetres either side of one plane.
    double relief = 0;
    double droop = 0;  ///< How many millimetres the fingertips of limp paper hang below its palm.
};

/// A printed sheet on the glass. The defaults are those of the product's own target.
struct Chessboard {
    int columns = 17;  ///< Of inner corners.
    int rows = 12;
    double square = 15;  ///< In millimetres.
    Vec2 position;       ///< Of its middle.
    double rotation = 0;
    double curl = 0;  ///< How far the left and right ends of the sheet rise from the glass.
};

/// Three keys and a fob on a ring, about 110 mm across.
struct Keys {
    Vec2 position;  ///< Of the ring.
    double rotation = 0;
};

/// A round patch with a soft edge.
struct Spot {
    Vec2 position;
    double radius = 10;
    double strength = 0.5;
};

/// `count` smudges and specks, strewn over the table. Twenty make a glass that needs cleaning.
std::vector<Spot> makeDirt(std::uint64_t seed, int count);

/// Sunlight on the table, and on whatever lies there, to one side of a shadow's edge.
struct Sunlight {
    double strength = 0;   ///< The light that it adds to the glass, relative to the full lamp.
    double direction = 0;  ///< From the shade toward the light. At 0 the right side is lit.
    Vec2 edge;             ///< A place on the shadow's edge.
    double softness = 20;  ///< The width of that edge, in millimetres.
};

struct Lighting {
    double level = 1;     ///< Of the table's lamp, from 0 to 1.
    double exposure = 1;  ///< Relative. At level 1 and exposure 1, the brightest glass is about grey 220.
    double unevenness = 0.25;  ///< About the share of the light that is missing in the corners.
    double ambient = 0.07;     ///< The room's light on whatever faces the camera, relative to the full lamp.
    /// The share of its light that the lamp has lost with age. The LEDs on the right, which run hotter, have
    /// lost a fifth more than that, and those on the left a fifth less.
    double wear = 0;
    Sunlight sun;
};

struct Scene {
    std::variant<std::monostate, LiveHand, CutOut, Chessboard> object;
    Vec2 motion;              ///< How far the object slides during the exposure, which smears it.
    std::vector<Spot> dirt;   ///< Strength is the share of the light that is stopped.
    std::vector<Spot> glare;  ///< Strength is the light that is added, relative to the full lamp.
    Lighting lighting;
    Optics optics;
    std::vector<std::variant<LiveHand, Keys>> clutter;  ///< What else lies on the glass. It does not move.
};

/// What the camera sees: `frameHeight` packed rows of `frameWidth` grey levels.
/// The same arguments give the same frame, and each `noiseSeed` gives other noise.
std::vector<std::uint8_t> render(const Scene& scene, std::uint64_t noiseSeed = 0);

}  // namespace handgate::sim
