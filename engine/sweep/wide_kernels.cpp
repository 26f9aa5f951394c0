#include "sweep/wide_kernels.hpp"

namespace rootsweep {

const WideKernels* wide_kernels() {
#if defined(__x86_64__)
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return nullptr;
    static const WideKernels widest =
        __builtin_cpu_supports("avx512dq") ? kernels_with_avx512() : kernels_with_avx2();
    return &widest;
#else
    return nullptr;
#endif
}

}  // namespace rootsweep
