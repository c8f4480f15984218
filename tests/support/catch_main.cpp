#if __has_include(<catch2/catch_session.hpp>)
#include <catch2/catch_session.hpp>
#else
#define CATCH_CONFIG_RUNNER
#include <catch2/catch.hpp>
#endif

#include <opencv2/core/utility.hpp>

int main(int argc, char** argv) {
    // As in the product. ThreadSanitizer could not see how OpenCV's own threads take turns.
    cv::setNumThreads(0);
    return Catch::Session().run(argc, argv);
}
