#include "base/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <vector>

#include "base/floating_point.hpp"
#include "base/interruption.hpp"
#include "base/parallel_tbb.hpp"

namespace rootsweep {
namespace {

/// Orders the caller and the workers through its own atomics, where ThreadSanitizer can see it.
class Loop {
public:
    Loop(std::size_t count, const std::function<void(std::size_t)>& body) : count_(count), body_(body) {
        handover_.store(0, std::memory_order_release);
    }

    void work() noexcept {
        handover_.load(std::memory_order_acquire);
        const FloatingPointScope scope(
            FE_DFL_ENV);  // oneTBB's threads have the mode of whoever first used them.
        const Interruptible interruptible(stop_);
        try {
            for (std::size_t item = next_++; item < count_; item = next_++) body_(item);
        } catch (...) {
            next_ = count_;
            const std::scoped_lock lock(failure_mutex_);
            if (!failure_) failure_ = std::current_exception();
        }
        handover_.fetch_add(1, std::memory_order_release);
    }

    void finish() {
        handover_.load(std::memory_order_acquire);
        if (failure_) std::rethrow_exception(failure_);
    }

private:
    std::size_t count_;
    const std::function<void(std::size_t)>& body_;
    Stop stop_ = Interruptible::current();
    std::atomic<std::size_t> next_ = 0;
    std::atomic<int> handover_;
    std::mutex failure_mutex_;
    std::exception_ptr failure_;
};

}  // namespace

int thread_count(int threads) {
    return threads > 0 ? threads : available_threads();
}

void parallel_for(std::size_t count, int threads, const std::function<void(std::size_t)>& body) {
    const std::size_t workers = std::min<std::size_t>(count, thread_count(threads));
    if (workers <= 1) {
        for (std::size_t item = 0; item < count; ++item) body(item);
        return;
    }
    Loop loop(count, body);
    detail::run_workers(
        static_cast<int>(workers), [](void* context) { static_cast<Loop*>(context)->work(); }, &loop);
    loop.finish();
}

void write_in_order(const std::function<void(std::string_view)>& sink, std::size_t count, int threads,
                    const std::function<void(std::string&, std::size_t, std::size_t)>& append) {
    constexpr std::size_t most_blocks = 64;
    const std::size_t block_size = std::clamp<std::size_t>(count / most_blocks, 1, 512);
    for (std::size_t done = 0; done < count; done += most_blocks * block_size) {
        std::vector<std::string> blocks(std::min(most_blocks, (count - done + block_size - 1) / block_size));
        parallel_for(blocks.size(), threads, [&](std::size_t block) {
            // Neighbours in `blocks` share a cache line, so the text grows elsewhere.
            std::string text;
            const std::size_t first = done + block * block_size;
            append(text, first, std::min(count, first + block_size));
            blocks[block] = std::move(text);
        });
        for (const std::string& block : blocks) sink(block);
    }
}

}  // namespace rootsweep
