#pragma once

#include <algorithm>
#include <list>
#include <mutex>
#include <utility>

namespace rootsweep {

/// Keeps the few values that were used last. Thread-safe; values are made outside the lock.
template <class Key, class Value>
class Memo {
public:
    explicit Memo(std::size_t capacity) : capacity_(capacity) {}

    template <class Make>
    Value get(const Key& key, Make make) {
        std::unique_lock lock(mutex_);
        const auto known = std::find_if(entries_.begin(), entries_.end(),
                                        [&](const auto& entry) { return entry.first == key; });
        if (known != entries_.end()) {
            entries_.splice(entries_.begin(), entries_, known);
            return known->second;
        }
        lock.unlock();
        Value value = make();
        lock.lock();
        entries_.emplace_front(key, value);
        if (entries_.size() > capacity_) entries_.pop_back();
        return value;
    }

    void forget(const Key& key) {
        const std::scoped_lock lock(mutex_);
        entries_.remove_if([&](const auto& entry) { return entry.first == key; });
    }

private:
    std::size_t capacity_;
    std::mutex mutex_;
    std::list<std::pair<Key, Value>> entries_;
};

}  // namespace rootsweep
