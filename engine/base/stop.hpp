#pragma once

#include <algorithm>
#include <limits>
#include <stop_token>
#include <utility>
#include <vector>

#include "base/stopwatch.hpp"

namespace rootsweep {

/// Tells long work when to end early: on request, or at a deadline. Cheap to copy, safe to poll from any
/// thread.
class Stop {
public:
    Stop() = default;
    explicit Stop(std::stop_token token) : token_(std::move(token)) {}

    /// The same stop, due also `seconds` from now at the latest.
    Stop within(double seconds) const {
        Stop sooner = *this;
        const double deadline = clock_.seconds() + seconds;
        if (deadline < deadline_) sooner.deadline_ = deadline;
        return sooner;
    }

    /// The same stop, due also once `enough` is signalled. That is no request: it cancels no compile.
    Stop until(std::stop_token enough) const {
        Stop sooner = *this;
        sooner.enough_.push_back(std::move(enough));
        return sooner;
    }

    bool requested() const { return token_.stop_requested(); }
    bool due() const {
        const auto is_signalled = [](const std::stop_token& token) { return token.stop_requested(); };
        return requested() || std::any_of(enough_.begin(), enough_.end(), is_signalled) ||
               seconds_left() <= 0;
    }
    double seconds_left() const { return deadline_ - clock_.seconds(); }

private:
    std::stop_token token_;
    std::vector<std::stop_token> enough_;
    Stopwatch clock_;
    double deadline_ = std::numeric_limits<double>::infinity();
};

}  // namespace rootsweep
