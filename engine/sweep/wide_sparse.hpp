#pragma once

namespace rootsweep {

/// The kernel of large systems for AVX2, which is kept apart as sweep/wide_paths.hpp explains. It waits for
/// memory, so wider vectors would gain little.
void sweep_sparse_with_avx2(const void* untyped);

}  // namespace rootsweep
