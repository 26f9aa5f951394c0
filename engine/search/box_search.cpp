#include "search/box_search.hpp"

#include <algorithm>
#include "base/interruption.hpp"

namespace rootsweep {
namespace {

void add_discovery(std::vector<Discovery>& record, Discovery now) {
    constexpr double least_growth = 1.05;  // Keeps the record short.
    const std::size_t size = record.size();
    const bool is_close = size >= 2 && static_cast<double>(now.starts) <
                                           least_growth * static_cast<double>(record[size - 2].starts);
    if (is_close || (size > 0 && record.back().starts == now.starts)) record.pop_back();
    record.push_back(now);
}

}  // namespace

BoxSearch::BoxSearch(Engine& engine, EndpointTable& table, const Options& options, Stop stop)
    : Search(options.starts && !options.prove
                 ? engine_for_exactly(engine, table.problem(), options.iteration, *options.starts)
                 : engine,
             options, std::move(stop)),
      iteration_(options.iteration),
      endpoints_(table),
      box_(search_box(table.problem())),
      may_stand_in_(!options.starts) {}

void BoxSearch::prepare() {
    if (!stands_in_) return;
    const Sweep request{iteration_, {.box = box_}, {}, true, may_stand_in_};
    const Preparation preparation = endpoints_.prepare(engine_, request, stop());
    record_.tally.compile_seconds += preparation.compile_seconds;
    stands_in_ = preparation.stands_in;
    stand_in_seconds_ = record_.tally.sweep_seconds;
    for (const std::string& note : preparation.notes) {
        if (std::ranges::count(record_.notes, note) == 0) record_.notes.push_back(note);
    }
}

void BoxSearch::sample(std::uint64_t count) {
    if (count == 0) return;
    prepare();
    const Tally before = record_.tally;
    const auto count_so_far = [&](const Tally& tally) {
        (record_.tally = before) += tally;
        report();
    };
    // A grid cannot be continued, so each round has a finer one.
    const IndexRange range{options_.sampler == Sampler::grid ? 0 : before.starts, count};
    const Starts starts = Starts::sampled(options_.sampler, box_, options_.seed, count);
    count_so_far(sweep(engine_, endpoints_, {iteration_, starts, range, true, may_stand_in_}, {count_so_far},
                       stop().until(finished_.get_token())));
}

Tally BoxSearch::sweep_from(const Points& starts, const Iteration& iteration) {
    const std::size_t count = starts.size() / box_.size();
    if (count == 0) return {};
    const Sweep request{iteration, Starts::listed(starts), {0, count}, false, may_stand_in_};
    const Tally tally =
        sweep(may_stand_in_ ? engine_for(problem(), count) : engine_, endpoints_, request, {}, stop());
    record_.aimed_starts += tally.starts;
    record_.tally.compile_seconds += tally.compile_seconds;
    return tally;
}

void BoxSearch::report() {
    const std::uint64_t starts = record_.tally.starts;
    if (const std::size_t count = found(); count > found_so_far_) {
        found_so_far_ = count;
        starts_at_last_find_ = starts;
        on_find();
    }
    if (starts > 0) add_discovery(record_.discoveries, {starts, endpoints_.size()});
    const Interruptible unhurried({});
    pacer_.when_due([this] { show_progress(); });
}

Ending BoxSearch::ending(const Stop& limit) const {
    if (endpoints_.full()) return Ending::table_full;
    if (limit.requested()) return Ending::interrupted;
    return limit.due() && options_.starts != record_.tally.starts ? Ending::time_limit : Ending::finished;
}

SearchRecord BoxSearch::snapshot() const {
    SearchRecord record = record_;
    record.uniform_starts = record.tally.starts;
    record.backend = engine_.info().backend;
    record.total_seconds = clock_.seconds();
    return record;
}

}  // namespace rootsweep
