#include "sweep/wide_paths.hpp"

namespace avx2 {
#include "kernel/lanes.hpp"
#include "kernel/paths/sweep.hpp"
}  // namespace avx2

void rootsweep::track_paths_with_avx2(const void* untyped) {
    using namespace ::avx2::rootsweep::kernel;
    sweep_paths<PolynomialHomotopy<Lanes<double, 1>>>(*static_cast<const Arguments<double>*>(untyped));
}
