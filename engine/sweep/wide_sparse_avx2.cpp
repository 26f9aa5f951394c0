#include "sweep/wide_sparse.hpp"

namespace avx2 {
#include "kernel/lanes.hpp"
#include "kernel/sparse/sweep.hpp"
}  // namespace avx2

void rootsweep::sweep_sparse_with_avx2(const void* untyped) {
    using namespace ::avx2::rootsweep::kernel;
    sweep_sparse<Lanes<double, 2>>(*static_cast<const Arguments<double>*>(untyped));
}
