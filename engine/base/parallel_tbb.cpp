#include "base/parallel_tbb.hpp"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include "base/cores.hpp"
#include "base/parallel.hpp"

namespace rootsweep {
namespace {

/// oneTBB reads the main thread's cores once, for all its threads. The binding is then put back, since the
/// program that loads the library may want it. Our own programs undo it for good.
[[maybe_unused]] const bool was_bound = [] {
    const std::vector<int> before = platform::allowed_cores();
    if (!platform::undo_openmp_binding()) return false;
    available_threads();
    platform::allow_cores(before);
    return true;
}();

}  // namespace

int available_threads() {
    return tbb::this_task_arena::max_concurrency();
}

void detail::run_workers(int workers, void (*work)(void*), void* context) {
    // Isolation keeps a waiting thread from taking up unrelated work while its caller holds a lock.
    tbb::this_task_arena::isolate([=] {
        tbb::parallel_for(
            0, workers, [=](int) { work(context); }, tbb::simple_partitioner());
    });
}

}  // namespace rootsweep
