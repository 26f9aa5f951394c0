#pragma once

// The tracker of polynomials for wider SIMD than every x86-64 processor has. Each is compiled with its own
// instructions, and with the kernel's headers in a namespace of its own: otherwise the linker could pick its
// copy of an inline function for a processor that cannot run it.

namespace rootsweep {

void track_paths_with_avx2(const void* untyped);
void track_paths_with_avx512(const void* untyped);

}  // namespace rootsweep
