#include "tests/bench/baseline.h"

#include <array>
#include <complex>

#include <opencv2/imgproc.hpp>

#include "tests/bench/stopwatch.h"

namespace handgate::bench {
namespace {

constexpr int palmOrder = 30;
constexpr int fingerOrder = 20;
constexpr double openingInPalmRadii = 0.42;

/// The magnitudes of every chi(m, k), the sum of rho^k exp(im theta) over a part's pixels, added up.
double sumOfCommonTerms(const cv::Mat& part, int order) {
    std::vector<cv::Point> pixels;
    cv::findNonZero(part, pixels);
    const cv::Scalar mean = cv::mean(pixels);
    const auto offset = [&](cv::Point pixel) {
        return std::complex<double>(pixel.x - mean[0], mean[1] - pixel.y);
    };
    double reachSquared = 1;
    for (const cv::Point pixel : pixels) {
        reachSquared = std::max(reachSquared, std::norm(offset(pixel)));
    }
    const double scale = 1 / std::sqrt(reachSquared);

    std::array<std::array<std::complex<double>, palmOrder + 1>, palmOrder + 1> chi{};
    for (const cv::Point pixel : pixels) {
        const std::complex<double> z = offset(pixel) * scale;
        const double rhoSquared = std::norm(z);
        std::complex<double> zToTheM = 1;
        for (int m = 0; m <= order; ++m) {
            std::complex<double> term = zToTheM;
            for (int k = m; k <= order; k += 2) {
                chi[m][k] += term;
                term *= rhoSquared;
            }
            zToTheM *= z;
        }
    }

    double total = 0;
    for (const auto& repetition : chi) {
        for (const std::complex<double> term : repetition) {
            total += std::abs(term);
        }
    }
    return total;
}

cv::Mat distanceToZero(const cv::Mat& mask) {
    cv::Mat distance;
    cv::distanceTransform(mask, distance, cv::DIST_L2, cv::DIST_MASK_PRECISE);
    return distance;
}

}  // namespace

BaselineRun runBaseline(GreyView frame) {
    cv::setNumThreads(0);
    const Stopwatch whole;
    const cv::Mat grey(frame.height, frame.width, CV_8U, const_cast<std::uint8_t*>(frame.pixels),
                       frame.stride);
    const cv::Mat hand = grey < 128;

    const cv::Mat depth = distanceToZero(hand);
    double palmRadius = 0;
    cv::minMaxLoc(depth, nullptr, &palmRadius);
    const double opening = openingInPalmRadii * palmRadius;
    const cv::Mat palm = distanceToZero(depth <= opening) <= opening;

    cv::Mat fingers = hand & ~palm;
    cv::morphologyEx(fingers, fingers, cv::MORPH_OPEN, cv::Mat::ones(4, 4, CV_8U));
    cv::Mat labels;
    cv::Mat_<int> boxes;
    cv::Mat centroids;
    const int count = cv::connectedComponentsWithStats(fingers, labels, boxes, centroids);

    const Stopwatch moments;
    double checksum = sumOfCommonTerms(palm, palmOrder);
    for (int label = 1; label < count; ++label) {
        if (boxes(label, cv::CC_STAT_AREA) > 0.1 * palmRadius * palmRadius) {
            const cv::Rect box(boxes(label, cv::CC_STAT_LEFT), boxes(label, cv::CC_STAT_TOP),
                               boxes(label, cv::CC_STAT_WIDTH), boxes(label, cv::CC_STAT_HEIGHT));
            checksum += sumOfCommonTerms(labels(box) == label, fingerOrder);
        }
    }
    return {.seconds = whole.seconds(), .momentSeconds = moments.seconds(), .checksum = checksum};
}

}  // namespace handgate::bench
