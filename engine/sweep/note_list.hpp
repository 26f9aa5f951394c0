#pragma once

#include <algorithm>
#include <list>
#include <mutex>
#include <string>
#include <vector>

namespace rootsweep {

/// An engine's notes, each once. Thread-safe: a list that was handed out never changes.
class NoteList {
public:
    explicit NoteList(std::vector<std::string> first = {}) : editions_{std::move(first)} {}

    const std::vector<std::string>& all() const {
        const std::scoped_lock lock(mutex_);
        return editions_.back();
    }

    void add(const std::string& text) {
        const std::scoped_lock lock(mutex_);
        if (std::ranges::count(editions_.back(), text) == 0)
            editions_.emplace_back(editions_.back()).push_back(text);
    }

private:
    mutable std::mutex mutex_;
    std::list<std::vector<std::string>> editions_;
};

}  // namespace rootsweep
