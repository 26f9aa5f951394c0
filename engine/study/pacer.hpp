#pragma once

#include "base/stopwatch.hpp"

namespace rootsweep {

/// Keeps progress reports to some ten a second.
class Pacer {
public:
    bool due() {
        constexpr double pause = 0.1;
        if (clock_.seconds() < next_) return false;
        next_ = clock_.seconds() + pause;
        return true;
    }

private:
    Stopwatch clock_;
    double next_ = 0;
};

}  // namespace rootsweep
