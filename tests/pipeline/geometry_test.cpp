#include "pipeline/geometry.h"

#include "tests/support/catch.h"

using namespace handgate;

TEST_CASE("a 3-4-5 triangle has its textbook area, perimeter and centroid") {
    const Outline triangle{{10, 20}, {14, 20}, {10, 23}};
    CHECK(area(triangle) == Approx(6));
    CHECK(perimeter(triangle) == Approx(12));
    CHECK(distance(centroid(triangle), {10 + 4.0 / 3, 21}) < 1e-12);
    CHECK(enclosingCircle(triangle).radius == Approx(std::hypot(8.0 / 3, 1)));
}

TEST_CASE("resampling takes equal steps along the outline") {
    const Outline rectangle{{0, 0}, {3, 0}, {3, 1}, {0, 1}};
    CHECK(resample(rectangle, 4) == Outline{{0, 0}, {2, 0}, {3, 1}, {1, 1}});
}
