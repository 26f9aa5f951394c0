#pragma once

#include <algorithm>

#include "base/stopwatch.hpp"

namespace rootsweep {

/// Keeps progress reports `pause` seconds apart. The first is due after `wait` seconds.
class Pacer {
public:
    explicit Pacer(double pause = 0.1, double wait = 0) : pause_(pause), next_(wait) {}

    bool due() {
        if (clock_.seconds() < next_) return false;
        next_ = clock_.seconds() + pause_;
        return true;
    }

    /// Calls `report` if it is due. A slow one earns a longer pause, so that it cannot take over the work.
    template <class Report>
    void when_due(const Report& report) {
        constexpr double work_per_report = 20;
        if (!due()) return;
        const Stopwatch took;
        report();
        next_ = std::max(next_, clock_.seconds() + work_per_report * took.seconds());
    }

private:
    Stopwatch clock_;
    double pause_;
    double next_;
};

}  // namespace rootsweep
