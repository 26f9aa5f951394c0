// Lets the host run a kernel whose threads work together, as CUDA code. The stand-in NVRTC puts this before
// it.
//
// Each thread is a coroutine that runs until it must wait for others, upwards and downwards by turns. So they
// are as far from lockstep as CUDA allows, and a missing barrier gives a wrong result.

#include <ucontext.h>

#include <cmath>
#include <cstdlib>
#include <cstring>

namespace stand_in {

constexpr unsigned warp_size = 32;
constexpr unsigned most_threads = 256;

struct Index {
    unsigned x;
};

struct Barrier {
    unsigned waiting = 0;
    unsigned long long openings = 0;
};

struct Block {
    Index thread, number, size;
    ucontext_t scheduler, threads[most_threads];
    bool has_ended[most_threads];
    char stacks[most_threads][1 << 16];
    unsigned long long words[most_threads];
    Barrier all, of_warp[most_threads / warp_size];
    long long cycles;
    void (*body)(const void*);
    const void* arguments;
};

static Block block;
alignas(16) thread_local char dynamic_shared_memory[1 << 17] asm("workspace");

static void wait_at(Barrier& barrier, unsigned count) {
    const auto openings = barrier.openings;
    if (++barrier.waiting == count) barrier = {0, openings + 1};
    do {
        block.cycles += 32;
        swapcontext(&block.threads[block.thread.x], &block.scheduler);
    } while (barrier.openings == openings);
}

/// Shows `read` the values of all `count` threads that share the barrier.
template <class Value, class Read>
Value exchange(Value value, Barrier& barrier, unsigned count, const Read& read) {
    std::memcpy(&block.words[block.thread.x], &value, sizeof value);
    wait_at(barrier, count);
    value = read([&](unsigned member) {
        Value other;
        std::memcpy(&other, &block.words[block.thread.x / count * count + member], sizeof other);
        return other;
    });
    wait_at(barrier, count);
    return value;
}

static Barrier& warp() {
    return block.of_warp[block.thread.x / warp_size];
}

static bool all_of(bool holds, Barrier& barrier, unsigned count) {
    return exchange(holds, barrier, count, [&](const auto& of) {
        bool all = true;
        for (unsigned member = 0; member < count; ++member) all = all && of(member);
        return all;
    });
}

static void run_thread() {
    block.body(block.arguments);
    block.has_ended[block.thread.x] = true;
}

static void run_block(void (*body)(const void*), const void* arguments, unsigned number, unsigned size) {
    block.body = body;
    block.arguments = arguments;
    block.number = {number};
    block.size = {size};
    for (unsigned thread = 0; thread < size; ++thread) {
        ucontext_t& context = block.threads[thread];
        getcontext(&context);
        context.uc_stack = {block.stacks[thread], 0, sizeof block.stacks[thread]};
        context.uc_link = &block.scheduler;
        makecontext(&context, run_thread, 0);
        block.has_ended[thread] = false;
    }
    for (unsigned pass = 0, ended = 0; ended < size; ++pass) {
        for (unsigned turn = 0; turn < size; ++turn) {
            block.thread = {pass % 3 == 0 ? size - 1 - turn : turn};
            if (block.has_ended[block.thread.x]) continue;
            swapcontext(&block.scheduler, &block.threads[block.thread.x]);
            ended += block.has_ended[block.thread.x];
        }
    }
}

template <class Arguments>
Arguments arguments_of(void (*)(Arguments));

}  // namespace stand_in

// clang-format off
static const stand_in::Index &threadIdx = stand_in::block.thread, &blockIdx = stand_in::block.number, &blockDim = stand_in::block.size;
static void __syncwarp() { wait_at(stand_in::warp(), stand_in::warp_size); }
static void __syncthreads() { wait_at(stand_in::block.all, blockDim.x); }
static bool __all_sync(unsigned, bool holds) { return all_of(holds, stand_in::warp(), stand_in::warp_size); }
static bool __syncthreads_and(bool holds) { return all_of(holds, stand_in::block.all, blockDim.x); }
template <class Value> Value __shfl_sync(unsigned, Value value, int lane) { return exchange(value, stand_in::warp(), stand_in::warp_size, [&](const auto& of) { return of(lane); }); }
template <class Value> Value __shfl_xor_sync(unsigned all, Value value, int bits) { return __shfl_sync(all, value, threadIdx.x % stand_in::warp_size ^ bits); }
template <class Count> Count atomicAdd(Count* counter, Count amount) { return (*counter += amount) - amount; }
static long long clock64() { return stand_in::block.cycles; }
static unsigned max(unsigned a, unsigned b) { return a > b ? a : b; }
static double __longlong_as_double(long long bits) { return __builtin_bit_cast(double, bits); }
static int __double2hiint(double value) { return __builtin_bit_cast(long long, value) >> 32; }
static unsigned __float_as_uint(float value) { return __builtin_bit_cast(unsigned, value); }
static unsigned long long __umul64hi(unsigned long long a, unsigned long long b) { return __uint128_t(a) * b >> 64; }
static unsigned __brev(unsigned bits) { unsigned turned = 0; for (int k = 0; k < 32; ++k) turned |= (bits >> k & 1) << (31 - k); return turned; }
// clang-format on

#define __CUDACC__
#define __device__
#define __global__
#define __forceinline__ inline
#define __noinline__ __attribute__((noinline))
#define __launch_bounds__(...)
#define __shared__ thread_local
#define __align__(bytes) __attribute__((aligned(bytes)))
#define asm(...) rough = 1 / a  // These kernels have assembly only for reciprocals.

/// Follows the kernel.
#define STAND_IN_BLOCK_ENTRY                                                                        \
    extern "C" void stand_in_block(const void* arguments, unsigned number, unsigned size) {         \
        using Arguments = decltype(stand_in::arguments_of(rootsweep_entry));                        \
        const auto body = [](const void* untyped) { rootsweep_entry(*(const Arguments*)untyped); }; \
        stand_in::run_block(body, arguments, number, size);                                         \
    }
