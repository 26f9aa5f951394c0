#pragma once

#include <future>
#include <map>
#include <optional>

#include "roots/speculation.hpp"

namespace rootsweep {

/// Endpoints that wait for high precision. The first few are judged meanwhile on threads of their own, beside
/// the sweep: the rest usually lie at the same roots or on the same curves. The problem must outlive it.
class Postponed {
public:
    Postponed(const Problem& problem, std::size_t threads) : problem_(problem), threads_(threads) {}
    Postponed(const Postponed&) = delete;
    Postponed& operator=(const Postponed&) = delete;
    ~Postponed() { cancel_.request_stop(); }

    std::size_t size() const { return points_.size() / problem_.unknown_count(); }
    void add(const std::vector<double>& x);
    void keep_first(std::size_t count) { points_.resize(count * problem_.unknown_count()); }
    /// One after another.
    const std::vector<double>& points() const { return points_; }

    bool has_begun(const std::vector<double>& x) const { return begun_.contains(x); }
    /// The work on a point, if that was begun and ends before `stop` falls due.
    std::optional<SpeculativeResult> take_result(const std::vector<double>& x, const Stop& stop);

private:
    const Problem& problem_;
    std::size_t threads_;
    std::vector<double> points_;
    std::stop_source cancel_;
    std::map<std::vector<double>, std::future<SpeculativeResult>> begun_;
};

}  // namespace rootsweep
