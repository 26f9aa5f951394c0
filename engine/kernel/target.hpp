#pragma once

// What differs between the compilers that build a kernel: NVRTC, nvcc and the host's.

#if defined(__CUDACC__)
#define RS_GPU 1
#define RS_INLINE __device__ __forceinline__
#define RS_NOINLINE __device__ __noinline__
#define RS_ELSEWHERE __device__ __noinline__
#define RS_LAMBDA
#define RS_UNROLL _Pragma("unroll")
#define RS_ROLLED _Pragma("unroll 1")
#if !defined(RS_LAUNCH_BOUNDS)
#define RS_LAUNCH_BOUNDS
#endif
#define RS_ENTRY(Arguments, name) \
    extern "C" __global__ void RS_LAUNCH_BOUNDS rootsweep_entry(const Arguments name)
#else
#define RS_GPU 0
#define RS_INLINE inline __attribute__((always_inline))
#define RS_NOINLINE inline __attribute__((noinline))
#define RS_ELSEWHERE
#define RS_LAMBDA __attribute__((always_inline))
#define RS_UNROLL _Pragma("GCC unroll 128")
#define RS_ROLLED
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a type and a name
#define RS_ENTRY(Arguments, name)                                                                 \
    static void rootsweep_run(const Arguments& name);                                             \
    extern "C" __attribute__((visibility("default"))) void rootsweep_entry(const void* untyped) { \
        rootsweep_run(*static_cast<const Arguments*>(untyped));                                   \
    }                                                                                             \
    static void rootsweep_run(const Arguments& name)
// NOLINTEND(bugprone-macro-parentheses)
#endif

// A call would send a GPU's registers to memory. For the CPU it shortens the compile.
#if RS_GPU
#define RS_INLINE_ON_GPU RS_INLINE
#else
#define RS_INLINE_ON_GPU RS_NOINLINE
#endif

namespace rootsweep::kernel {

using u32 = unsigned int;
using u64 = unsigned long long;

/// Returns the value before the addition. `Count` is u32 or u64.
template <class Count>
RS_INLINE Count atomic_add(Count* counter, Count amount) {
#if RS_GPU
    return atomicAdd(counter, amount);
#else
    return __atomic_fetch_add(counter, amount, __ATOMIC_RELAXED);
#endif
}

}  // namespace rootsweep::kernel
