#include "base/parallel_tbb.hpp"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include "base/parallel.hpp"

namespace rootsweep {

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
