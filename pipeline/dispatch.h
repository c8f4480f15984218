#pragma once

// Include this before any header of Highway.
//
// Highway's own HWY_DYNAMIC_DISPATCH is not used, because it calls into libhwy.so, whose version 1.0.3
// spends milliseconds calibrating a timer at every start of the program. On ARM it also wants the AES
// instructions, which the Raspberry Pi 4 lacks, before it reports NEON.

#include "pipeline/instruction_set.h"

#ifdef __x86_64__
// Lower bits are newer targets. Each target that is left out saves a compilation.
#define HWY_DISABLED_TARGETS ((HWY_AVX3 - 1) | HWY_SSE4 | HWY_SSSE3)
#else
#define HWY_COMPILE_ONLY_STATIC
#endif

/// The copy of the per-target `function` for the instruction set `set`.
#define HANDGATE_DISPATCH(set, function)                                                   \
    ::handgate::chooseCopy(set, &HWY_STATIC_DISPATCH(function), HWY_CHOOSE_AVX2(function), \
                           HWY_CHOOSE_AVX3(function))

namespace handgate {

/// A copy that was not compiled is null.
template <typename Function>
Function chooseCopy(InstructionSet set, Function baseline, decltype(baseline) avx2,
                    decltype(baseline) avx512) {
    if (set >= InstructionSet::Avx512 && avx512 != nullptr) {
        return avx512;
    }
    return set >= InstructionSet::Avx2 && avx2 != nullptr ? avx2 : baseline;
}

}  // namespace handgate
