#include "task/points.hpp"

#include "io/root_json.hpp"
#include "task/root_arrays.hpp"

namespace rootsweep {

PointsReport::PointsReport(const Task& task, Engine& engine, std::vector<int> varied_parameters)
    : Report(task),
      varied(std::move(varied_parameters)),
      backend(engine.device().info().backend),
      unprinted_(task.observer.json == nullptr ? task.observer.arrays : nullptr) {
    ending = Ending::interrupted;
    threads = engine.threads();
}

void PointsReport::end(const Task& task, bool finished) {
    ending = task.ending(finished);
    seconds = task.clock.seconds();
}

void PointsReport::begin_points(JsonWriter& json) const {
    if (json.has_begun()) return;
    const System& system = problem.system();
    const auto name = [&system](int position) { return system.parameters[position].name; };
    json.members({{"unknowns", unknowns_json(system)}, {"parameters", array_of(varied, name)}});
    json.begin_list("points");
}

void PointsReport::write_points(JsonWriter& json, const ParameterSets& sets,
                                std::span<const PointResult> results) const {
    begin_points(json);
    const RootDetail detail{is_brief ? RootDetail::Level::map : RootDetail::Level::study};
    json.items(results.size(), threads, [&] {
        return [&, describe = RootJson(problem, detail)](std::size_t set) mutable {
            Json point = roomy_object();
            describe.add_point(point, sets, set, results[set]);
            return point;
        };
    });
}

void PointsReport::stream(const Task& task, const ParameterSets& sets,
                          std::span<const PointResult> results) const {
    if (task.observer.json != nullptr) write_points(*task.observer.json, sets, results);
    if (task.observer.arrays) task.observer.arrays->add(sets, results);
}

void PointsReport::write_json(JsonWriter& json) const {
    constexpr std::size_t sets_at_a_time = 1 << 15;
    begin_points(json);
    for (std::size_t first = 0; unprinted_ && first < unprinted_->outcomes.size(); first += sets_at_a_time) {
        const std::size_t count = std::min(sets_at_a_time, unprinted_->outcomes.size() - first);
        write_points(json, unprinted_->sets(first, count), unprinted_->results(problem, first, count));
    }
    json.members({{"events", Json::array()}});
    write_ending(json);
}

void PointsReport::write_ending(JsonWriter& json) const {
    json.members({{"finished", ending == Ending::finished},
                  {"backend", name_of(backend)},
                  {"seconds", {{"total", seconds}}}});
}

}  // namespace rootsweep
