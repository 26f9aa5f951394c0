#include "task/picture_table.hpp"

#include "minima/judge.hpp"

namespace rootsweep {

PictureTable::PictureTable(const Problem& problem, const Iteration& iteration, int threads)
    : goal_(goal_of(problem.system(), iteration)), threads_(threads) {
    switch (goal_) {
        case Goal::roots:
            endpoints_ = &roots_.emplace(problem, threads);
            if (iteration.attractors && can_cycle(iteration))
                endpoints_ = &roots_and_cycles_.emplace(*roots_, attractors_.emplace(problem, iteration));
            break;
        case Goal::minima:
            endpoints_ = &minima_.emplace(problem, threads);
            break;
        case Goal::attractors:
            endpoints_ = &attractors_.emplace(problem, iteration);
    }
}

Summary PictureTable::summary(const SearchRecord& record, const Stop& judge_until) const {
    Summary summary{record};
    summary.uniform_starts = record.tally.starts;
    summary.discoveries = {{record.tally.starts, endpoints_->size()}};
    if (endpoints_->full()) summary.ending = Ending::table_full;
    if (roots_) return summarise(*roots_, summary, judge_until);
    if (!minima_) return summary;
    summary.minima = judge_minima(minima_->problem(), minima_->found(),
                                  {.threads = threads_, .stop = judge_until, .ranks = false})
                         .minima;
    summary.conclusion = "These are the minima that the picture's starts reach. 'solve' searches the box.";
    return summary;
}

}  // namespace rootsweep
