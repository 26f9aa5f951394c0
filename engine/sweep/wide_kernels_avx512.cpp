#include "sweep/wide_kernels.hpp"

namespace avx512 {
#include "sweep/wide_kernel_set.hpp"
}  // namespace avx512

rootsweep::WideKernels rootsweep::kernels_with_avx512() {
    return ::avx512::rootsweep::kernel::wide_kernel_set<WideKernels>();
}
