#include "numeric/walker.hpp"

#include <algorithm>
#include <cmath>

namespace rootsweep {
namespace {

/// A bend that is still sharp at this length is a kink.
constexpr double corner_step = 1e-9;
/// Passing a kink takes some dozens of steps this short. Many more in a row get nowhere.
constexpr double crawl = 1e-7;
constexpr int most_crawling_steps = 200;

}  // namespace

Walker::End Walker::run(CurvePoint here, const Pace& pace, const Visit& visit) {
    const CurvePoint start = here;
    position_ = here.u;
    end_ = End::none;
    double length = pace.first_step;
    for (int steps = 0, crawled = 0; !is_over() && !stop_.due(); ++steps) {
        if (length < pace.shortest_step || crawled > most_crawling_steps || steps == pace.most_steps)
            return end_ = curve_.ends_at_domain(here) ? End::domain : End::lost;
        length = std::min({length, pace.longest_step, pace.most_rise / std::abs(here.tangent.back())});
        const bool is_corner = pace.turns_corners && length < corner_step;
        std::optional<CurvePoint> next =
            curve_.advance(here, length, is_corner ? Curve::Stretch::corner : Curve::Stretch::new_);
        if (!next && is_corner && length / 2 < pace.shortest_step) next = curve_.turn_corner(here);
        const bool is_taken = next && visit(here, *next, is_corner);
        if (is_taken && move_to(next->u) && passes(start, here, *next)) end_ = End::closed;
        if (is_taken) here = *std::move(next);
        length *= is_taken ? 1.5 : 0.5;
        crawled = length < crawl ? crawled + 1 : 0;
    }
    return end_;
}

bool Walker::move_to(const Scaled& u) {
    if (!is_over() && u != position_ && !curve_.contains(u)) {
        outside_ = u;
        end_ = End::left;
    }
    if (!is_over()) position_ = u;
    return !is_over();
}

/// A step to the start's plane must land on the start itself, so a spiral is no loop. The level must rise as
/// it did there, which tells the far side of a thin hairpin.
bool Walker::passes(const CurvePoint& start, const CurvePoint& from, const CurvePoint& to) {
    const Scaled target = curve_.nearest_copy(start.u, from.u);
    if (distance(from.u, target) > distance(from.u, to.u)) return false;
    const double ahead = dot(from.tangent, chord_of(from.u, target));
    const auto there = ahead > 0 ? curve_.advance(from, ahead, Curve::Stretch::covered) : std::nullopt;
    return there && distance(there->u, target) <= 10 * Curve::blur &&
           std::abs(there->tangent.back() - start.tangent.back()) < 1e-3;
}

}  // namespace rootsweep
