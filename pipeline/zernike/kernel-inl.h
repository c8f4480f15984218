// The one kernel, for any arithmetic. Highway includes it once for each instruction set.
//
// An arithmetic has the types Scalar and Vector, the number of `lanes` in a vector, how many vectors
// to work on `together`, and the functions that are called on it below.

#if defined(HANDGATE_ZERNIKE_KERNEL_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef HANDGATE_ZERNIKE_KERNEL_INL_H
#undef HANDGATE_ZERNIKE_KERNEL_INL_H
#else
#define HANDGATE_ZERNIKE_KERNEL_INL_H
#endif

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include <hwy/highway.h>

#include "pipeline/zernike/kernel.h"

HWY_BEFORE_NAMESPACE();
namespace handgate::zernike::HWY_NAMESPACE {

/// One vector's worth of numbers in memory.
template <typename Arithmetic>
struct alignas(Arithmetic::alignment) Slot {
    typename Arithmetic::Scalar lane[Arithmetic::lanes];
};

/// Evaluates weight · V(n, m) = R(n, m)(ρ) · weight · exp(imθ) at a few vectors of nodes at a time.
template <typename Arithmetic>
class Basis {
    using A = Arithmetic;
    using Vector = typename A::Vector;

public:
    static constexpr std::size_t batchSize = A::together * A::lanes;

    /// What belongs to one repetition m.
    struct Column {
        Slot<A> radial[A::together];  ///< R(n, m) for the latest n.
        Slot<A> re[A::together];      ///< weight · exp(imθ).
        Slot<A> im[A::together];
    };

    explicit Basis(int order) : order_(order), columns_(static_cast<std::size_t>(order) + 1) {}

    /// Calls visit(radial, column) for each n and m in turn, for the first `batchSize` nodes.
    /// Lanes for which there is no node have the weight 0.
    template <typename Visit>
    HWY_INLINE void evaluate(std::span<const Node> nodes, Visit visit) {
        Vector rho[A::together];
        start(nodes, rho);

        // R(n, m) = ρ · (R(n-1, |m-1|) + R(n-1, m+1)) - R(n-2, m), where R is 0 for m > n. Unlike the terms
        // of the power series, every value stays in [-1, 1]. Rows of odd and of even n use different columns.
        Column* const columns = columns_.data();
        const int order = order_;
        Vector radial[A::together];
        Vector left[A::together];
        for (std::size_t v = 0; v < A::together; ++v) {
            radial[v] = A::one();
            A::store(radial[v], columns[0].radial[v].lane);
        }
        visit(radial, columns[0]);
        for (int n = 1; n <= order; ++n) {
            for (std::size_t v = 0; v < A::together; ++v) {
                left[v] = A::load(columns[1 - n % 2].radial[v].lane);
            }
            for (int m = n % 2; m < n; m += 2) {
                for (std::size_t v = 0; v < A::together; ++v) {
                    const Vector right = A::load(columns[m + 1].radial[v].lane);
                    radial[v] = A::mulSub(rho[v], A::add(left[v], right), A::load(columns[m].radial[v].lane));
                    A::store(radial[v], columns[m].radial[v].lane);
                    left[v] = right;
                }
                visit(radial, columns[m]);
            }
            for (std::size_t v = 0; v < A::together; ++v) {
                radial[v] = A::mul(rho[v], left[v]);
                A::store(radial[v], columns[n].radial[v].lane);
            }
            visit(radial, columns[n]);
        }
    }

private:
    /// Takes the nodes to polar form, and fills in weight · exp(imθ) for every m.
    HWY_INLINE void start(std::span<const Node> nodes, Vector (&rho)[A::together]) {
        Slot<A> x[A::together];
        Slot<A> y[A::together];
        Column* const columns = columns_.data();
        for (std::size_t i = 0; i < batchSize; ++i) {
            const Node node = i < nodes.size() ? nodes[i] : Node{};
            const std::size_t v = i / A::lanes;
            const std::size_t lane = i % A::lanes;
            x[v].lane[lane] = A::fromDouble(node.at.x);
            y[v].lane[lane] = A::fromDouble(node.at.y);
            columns[0].re[v].lane[lane] = A::fromDouble(node.weight.real());
            columns[0].im[v].lane[lane] = A::fromDouble(node.weight.imag());
        }

        Vector cosine[A::together];
        Vector sine[A::together];
        for (std::size_t v = 0; v < A::together; ++v) {
            rho[v] = A::hypotenuse(A::load(x[v].lane), A::load(y[v].lane));
            cosine[v] = A::divideOrZero(A::load(x[v].lane), rho[v]);
            sine[v] = A::divideOrZero(A::load(y[v].lane), rho[v]);
        }
        const int order = order_;
        for (int m = 1; m <= order; ++m) {
            for (std::size_t v = 0; v < A::together; ++v) {
                const Vector re = A::load(columns[m - 1].re[v].lane);
                const Vector im = A::load(columns[m - 1].im[v].lane);
                A::store(A::mulSub(re, cosine[v], A::mul(im, sine[v])), columns[m].re[v].lane);
                A::store(A::mulAdd(re, sine[v], A::mul(im, cosine[v])), columns[m].im[v].lane);
            }
        }
    }

    int order_;
    std::vector<Column> columns_;
};

template <typename A>
BasisSums sumBasis(std::span<const Node> nodes, int order) {
    struct Sum {
        Slot<A> re;
        Slot<A> im;
    };
    std::vector<Sum> sums(momentCount(order));
    Basis<A> basis(order);
    for (std::size_t first = 0; first < nodes.size(); first += basis.batchSize) {
        Sum* sum = sums.data();
        basis.evaluate(nodes.subspan(first), [&sum](const auto& radial, const auto& column) HWY_ATTR {
            auto re = A::load(sum->re.lane);
            auto im = A::load(sum->im.lane);
            for (std::size_t v = 0; v < A::together; ++v) {
                re = A::mulAdd(radial[v], A::load(column.re[v].lane), re);
                im = A::mulAdd(radial[v], A::load(column.im[v].lane), im);
            }
            A::store(re, sum->re.lane);
            A::store(im, sum->im.lane);
            ++sum;
        });
    }

    BasisSums totals(sums.size());
    for (std::size_t i = 0; i < sums.size(); ++i) {
        totals[i] = {A::total(A::load(sums[i].re.lane)), A::total(A::load(sums[i].im.lane))};
    }
    return totals;
}

}  // namespace handgate::zernike::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
