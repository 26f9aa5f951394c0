#include "gui/dynamics/models/trajectories.hpp"

#include <algorithm>

#include "base/stopwatch.hpp"
#include "gui/models/axis_math.hpp"
#include "gui/models/document.hpp"
#include "gui/models/root_colours.hpp"
#include "gui/models/text.hpp"
#include "model/initial_values.hpp"
#include "report/root_values.hpp"
#include "task/request.hpp"

namespace rootsweep::gui {
namespace {

constexpr std::uint64_t mostHoveredSteps = 2500;
/// An orbit that reaches no attractor, as in a conservative system, takes far longer than this to give up on.
constexpr double secondsWithoutSketch = 0.15;
constexpr std::size_t mostPointsDrawn = 40'000;
/// Chaos is recognised soon, but takes this many points to show its shape.
constexpr double pointsOfChaos = 3000;

/// The middle of a range is often a steady state, so an unknown with no guess starts off it.
Trajectories::Start firstStart(const Problem& problem) {
    constexpr double shares[] = {0.8, 0.65, 0.3};
    const System& system = problem.system();
    Trajectories::Start start = starting_point(problem, problem.parameter_values());
    if (has_initial_values(system)) return start;
    const std::vector<Axis> box = search_box(problem);
    for (std::size_t k = 0; k < start.size(); ++k) {
        const bool isGiven =
            system.unknowns[k].guess || (!system.start.empty() && system.start[k] != no_node);
        if (!isGiven) start[k] = valueAt(box[k], shares[k % std::size(shares)]);
    }
    return start;
}

std::shared_ptr<const TrajectoryReport> followed(JobContext& job, const Problem& problem, Iteration iteration,
                                                 const Trajectories::Start& start) {
    auto report = std::static_pointer_cast<const TrajectoryReport>(
        run(TraceRequest{.start = start}, job.task(problem, {.iteration = iteration})));
    const Trajectory& trajectory = report->trajectory;
    const auto points = static_cast<double>(trajectory.path.size());
    const std::optional<Time>& time = problem.system().time;
    if (iteration.until || (time && time->end != no_node) || !trajectory.attractor ||
        trajectory.attractor->kind != Attractor::Kind::other || 2 * points > pointsOfChaos ||
        problem.system().is_map)
        return report;
    const double first = trajectory.times.front();
    iteration.until = first + std::ceil((trajectory.times.back() - first) * pointsOfChaos / points);
    return followed(job, problem, iteration, start);
}

std::shared_ptr<const TrajectoryReport> sketched(JobContext& job, const Problem& problem,
                                                 const Iteration& iteration,
                                                 const Trajectories::Start& start) {
    return std::make_shared<const TrajectoryReport>(
        job.task(problem, {.iteration = iteration}), TraceRequest{.start = start},
        follow_start(DynamicalSystem(problem, iteration, start), nullptr, start, mostHoveredSteps));
}

}  // namespace

Trajectories::Trajectories(Document& document, Compute& compute, RootColours& colours)
    : document_(document), colours_(colours), hoverRunner_(compute, {}), runner_(compute, tr("Following")) {
    for (const auto signal :
         {&Document::problemChanged, &Document::optionsChanged, &Document::studiesChanged})
        connect(&document, signal, this, &Trajectories::trace);
    for (const auto signal : {&Document::loaded, &Document::systemReplaced}) {
        connect(&document, signal, this, [this] {
            runner_.cancel();
            starts_.clear();
            asked_.reset();
            areSlow_ = true;
            traced_.clear();
            emit changed();
        });
    }
    connect(&runner_, &JobRunner::failed, this, [this](const QString& message) {
        error_ = sentenceOf(message);
        traced_.clear();
        emit changed();
    });
}

Iteration Trajectories::iteration() const {
    Iteration iteration = document_.options().iteration;
    iteration.method = Method::flow;
    const std::optional<double> duration = document_.studies().get<DynamicsSettings>().duration;
    if (const Problem* problem = document_.problem(); problem != nullptr && duration > 0)
        iteration.until = problem->system().start_time + *duration;
    return iteration;
}

void Trajectories::setStarts(std::vector<Start> starts, int chosen) {
    starts_ = std::move(starts);
    chosen_ = std::max(chosen, 0);
    trace();
}

void Trajectories::add(Start start) {
    starts_.push_back(std::move(start));
    chosen_ = static_cast<int>(starts_.size()) - 1;
    trace();
}

void Trajectories::addGuess() {
    if (const Problem* problem = document_.problem())
        add(starting_point(*problem, problem->parameter_values()));
}

void Trajectories::restart() {
    asked_.reset();
    trace();
}

void Trajectories::choose(int position) {
    if (std::exchange(chosen_, position) != position) emit changed();
}

std::shared_ptr<const TrajectoryReport> Trajectories::chosenReport() const {
    return traced_.empty() ? nullptr : traced_[chosen()].report;
}

void Trajectories::trace() {
    const Problem* problem = document_.problem();
    if (problem == nullptr || document_.work() != Work::dynamics) {
        runner_.cancel();
        asked_.reset();
        if (!std::exchange(traced_, {}).empty()) emit changed();
        return;
    }
    std::erase_if(starts_, [&](const Start& start) { return std::ssize(start) != problem->unknown_count(); });
    const std::pair subject(document_.revision(), iteration());
    const std::tuple asked(subject.first, subject.second, starts_);
    if (std::exchange(asked_, asked) == asked) return;
    endHover();
    error_.clear();
    // Quick ones are let finish, or a moving slider would show nothing.
    if (areSlow_) runner_.stop();
    runner_.startAfterCurrent(
        [this, problem = *problem, subject, sketches = areSlow_, old = traced_,
         oldHold = subject == tracedFor_,
         starts = starts_.empty() ? std::vector<Start>(1, firstStart(*problem)) : starts_](JobContext& job) {
            std::vector<Traced> all;
            const auto publish = [&](bool isSlow) {
                job.post([this, all, subject, isSlow] {
                    traced_ = all;
                    tracedFor_ = subject;
                    areSlow_ = isSlow;
                    emit changed();
                });
            };
            for (const Start& start : starts) {
                const auto known = std::ranges::find(old, start, &Traced::start);
                Traced& one = all.emplace_back(known != old.end() ? *known : Traced{start});
                if (known != old.end() && oldHold) continue;
                one.isSketch = true;
                if (sketches) one.report = sketched(job, problem, subject.second, start);
            }
            if (sketches) publish(true);

            const Stopwatch clock;
            for (Traced& one : all) {
                if (!one.isSketch) continue;
                one = {one.start, followed(job, problem, subject.second, one.start)};
                if (job.stop().due()) return;
                if (const std::optional<Attractor>& end = one.report->trajectory.attractor)
                    one.colour = colours_.assign(subject.first, problem, basinsOf({*end}))[end->id];
            }
            publish(clock.seconds() > secondsWithoutSketch);
        });
}

void Trajectories::hover(Start start, std::shared_ptr<const AttractorTable> table) {
    const Problem* problem = document_.problem();
    if (problem == nullptr || std::ssize(start) != problem->unknown_count()) return;
    hoverRunner_.startAfterCurrent([this, problem = *problem, iteration = iteration(),
                                    table = std::move(table), start = std::move(start)](JobContext& job) {
        const auto orbit = std::make_shared<const Trajectory>(
            table ? follow_start(table->dynamics(), table.get(), start, mostHoveredSteps, job.stop())
                  : follow_start(DynamicalSystem(problem, iteration, start), nullptr, start, mostHoveredSteps,
                                 job.stop()));
        job.post([this, orbit] {
            hovered_ = orbit;
            emit hoveredChanged();
        });
    });
}

void Trajectories::endHover() {
    hoverRunner_.cancel();
    if (std::exchange(hovered_, nullptr)) emit hoveredChanged();
}

std::function<void(const std::string&)> chosenTrajectoryCsv(const Trajectories& trajectories) {
    const std::shared_ptr<const TrajectoryReport> report = trajectories.chosenReport();
    if (!report) return {};
    return [report](const std::string& path) { report->write_csv(path); };
}

bool wrapsBetween(const System& system, std::size_t position, double from, double to) {
    if (position >= system.unknowns.size()) return false;
    const Unknown& unknown = system.unknowns[position];
    return unknown.declared_periodic && std::abs(to - from) > unknown.range.width() / 2;
}

std::vector<std::vector<double>> valuesAlong(const Problem& problem, const Trajectory& trajectory,
                                             const std::vector<std::size_t>& positions) {
    const System& system = problem.system();
    const std::size_t count = value_names(system).size();
    const auto isComputed = [&](std::size_t at) { return at >= system.unknowns.size() && at < count; };
    std::optional<RootValues> computed;
    if (std::ranges::any_of(positions, isComputed)) computed.emplace(problem);

    std::vector<std::vector<double>> columns(positions.size());
    const std::size_t stride = trajectory.path.size() / mostPointsDrawn + 1;
    for (std::size_t point = 0; point < trajectory.path.size(); point += stride) {
        const double time = trajectory.times[point];
        if (computed && system.time)
            computed->set_parameters({&system.time->parameter, 1}, {&time, 1}, false);
        const std::span<const double> values =
            computed ? computed->at(trajectory.path[point]) : std::span(trajectory.path[point]);
        for (std::size_t column = 0; column < positions.size(); ++column)
            columns[column].push_back(positions[column] < values.size() ? values[positions[column]] : time);
    }
    return columns;
}

}  // namespace rootsweep::gui
