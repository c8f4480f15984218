#pragma once

#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

namespace handgate {

struct Point {
    double x = 0;
    double y = 0;

    friend bool operator==(Point, Point) = default;
};

inline Point operator+(Point a, Point b) {
    return {a.x + b.x, a.y + b.y};
}
inline Point operator-(Point a, Point b) {
    return {a.x - b.x, a.y - b.y};
}
inline Point operator*(Point a, double factor) {
    return {a.x * factor, a.y * factor};
}
inline Point operator/(Point a, double divisor) {
    return a * (1 / divisor);
}
inline double dot(Point a, Point b) {
    return a.x * b.x + a.y * b.y;
}
inline double cross(Point a, Point b) {
    return a.x * b.y - a.y * b.x;
}
inline double squaredLength(Point a) {
    return dot(a, a);
}
inline double length(Point a) {
    return std::sqrt(dot(a, a));
}
inline double distance(Point a, Point b) {
    return length(a - b);
}
/// The direction of `a`, or the zero vector if it has none.
inline Point unit(Point a) {
    const double size = length(a);
    return size > 0 ? a / size : a;
}
/// `a` turned a quarter, from the x axis toward the y axis.
inline Point perpendicular(Point a) {
    return {-a.y, a.x};
}
inline Point between(Point from, Point to, double fraction) {
    return from + (to - from) * fraction;
}
/// The signed angle that turns the direction `from` into `to`.
inline double angleBetween(Point from, Point to) {
    return std::atan2(cross(from, to), dot(from, to));
}

struct Circle {
    Point centre;
    double radius = 0;
};

/// A closed polygon whose last point joins its first. It runs in the sense that makes `area` positive,
/// so the inside lies toward `perpendicular` of the way ahead.
using Outline = std::vector<Point>;

/// The signed area, by the shoelace formula.
double area(std::span<const Point> outline);
double perimeter(std::span<const Point> outline);
/// The centre of mass of the region inside.
Point centroid(std::span<const Point> outline);
/// The paper's unit disc: about the centroid, out to the farthest point.
Circle enclosingCircle(std::span<const Point> outline);
/// The part of the outline on the side of the line through `origin` that `keep` points to.
Outline clip(std::span<const Point> outline, Point origin, Point keep);
/// `count` points at equal steps along the closed outline, from its first point on.
Outline resample(std::span<const Point> outline, std::size_t count);

}  // namespace handgate
