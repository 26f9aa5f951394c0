#include "sweep/wide_paths.hpp"

namespace avx512 {
#include "kernel/lanes.hpp"
#include "kernel/paths/sweep.hpp"
}  // namespace avx512

void rootsweep::track_paths_with_avx512(const void* untyped) {
    using namespace ::avx512::rootsweep::kernel;
    sweep_paths<PolynomialHomotopy<Lanes<double, 1>>>(*static_cast<const Arguments<double>*>(untyped));
}
