#include "sweep/wide_kernels.hpp"

namespace avx2 {
#include "sweep/wide_kernel_set.hpp"
}  // namespace avx2

rootsweep::WideKernels rootsweep::kernels_with_avx2() {
    return ::avx2::rootsweep::kernel::wide_kernel_set<WideKernels>();
}
