#include "api/solver.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "api/named_options.hpp"
#include "model/read.hpp"
#include "study/batch.hpp"

using namespace rootsweep;

/// An engine that is opened on first use, and shared by a solver's copies.
class rootsweep_solver::SharedEngine {
public:
    std::shared_ptr<Engine> get(const DeviceChoice& choice) {
        const std::scoped_lock lock(mutex_);
        if (!engine_) engine_ = open_engine(choice);
        return engine_;
    }

    void discard() {
        const std::scoped_lock lock(mutex_);
        engine_.reset();
    }

private:
    std::mutex mutex_;
    std::shared_ptr<Engine> engine_;
};

/// One solve. Its progress function cancels it alone, and the solver's `cancel` all of them.
class rootsweep_solver::Run {
public:
    explicit Run(Settings snapshot) : settings(std::move(snapshot)) {}

    void report(std::uint64_t done, std::uint64_t roots) {
        if (settings.progress && !own_.stop_requested() && !settings.progress(done, roots))
            own_.request_stop();
    }

    /// `work` fills the result, and says whether it came to its end.
    rootsweep_result perform(const std::function<bool(Engine&, const Stop&, rootsweep_result&)>& work) {
        const std::stop_callback forward(settings.cancellation.get_token(), [this] { own_.request_stop(); });
        rootsweep_result result;
        bool finished = false;
        try {
            const std::shared_ptr<Engine> engine = settings.engine->get(settings.options.device);
            result.add_lines(settings.problem.system().notes);
            result.add_lines(engine->notes());
            finished = work(*engine, Stop(own_.get_token()), result);
        } catch (const Cancelled&) {
            finished = false;
        } catch (const MachineError&) {
            settings.engine->discard();
            throw;
        }
        if (!finished && result.stopped_by.empty())
            result.stopped_by = own_.stop_requested() ? "cancelled" : "the time limit was reached";
        return result;
    }

    const Settings settings;

private:
    std::stop_source own_;
};

namespace {

void require_finite(std::span<const double> values, std::size_t width, std::string_view what) {
    const auto bad =
        std::find_if(values.begin(), values.end(), [](double value) { return !std::isfinite(value); });
    if (bad == values.end()) return;
    throw InputError(fmt::format("the {} of set {}, counted from 0, hold {}. Give finite numbers", what,
                                 (bad - values.begin()) / width, *bad));
}

}  // namespace

rootsweep_solver::rootsweep_solver(std::string_view text)
    : settings_{.problem = Problem(read_system(text, {.source_name = "<text>"})),
                .engine = std::make_shared<SharedEngine>()} {
    const System& system = settings_.problem.system();
    for (const Unknown& unknown : system.unknowns) {
        const char* part = unknown.part == Part::real ? "re" : "im";
        unknown_names_.push_back(unknown.part == Part::whole ? unknown.name
                                                             : fmt::format("{}({})", part, unknown.name));
    }
    for (const Parameter& parameter : system.parameters) parameter_names_.push_back(parameter.name);
}

rootsweep_solver::rootsweep_solver(const rootsweep_solver& other)
    : settings_(other.snapshot()),
      unknown_names_(other.unknown_names_),
      parameter_names_(other.parameter_names_) {
    settings_.progress = nullptr;
    settings_.cancellation = {};
}

rootsweep_solver::Settings rootsweep_solver::snapshot() const {
    const std::scoped_lock lock(mutex_);
    return settings_;
}

void rootsweep_solver::set_parameter(std::string_view name, double value) {
    const auto found = std::find(parameter_names_.begin(), parameter_names_.end(), name);
    if (found == parameter_names_.end())
        throw InputError(fmt::format("'{}' is no parameter. Declare it with 'param'", name));
    if (!std::isfinite(value))
        throw InputError(fmt::format("'{}' cannot be {}. Give a finite number", name, value));
    const std::scoped_lock lock(mutex_);
    std::vector<Number> values = settings_.problem.parameters();
    values[found - parameter_names_.begin()] = {value};
    settings_.problem = settings_.problem.with_parameters(std::move(values));
}

void rootsweep_solver::set_option(std::string_view name, std::string_view value) {
    const std::scoped_lock lock(mutex_);
    const Options options = api::with_option(settings_.options, name, value);
    if (options.device != settings_.options.device) settings_.engine = std::make_shared<SharedEngine>();
    settings_.options = options;
}

void rootsweep_solver::set_progress(Progress progress) {
    const std::scoped_lock lock(mutex_);
    settings_.progress = std::move(progress);
}

void rootsweep_solver::cancel() {
    const std::scoped_lock lock(mutex_);
    std::exchange(settings_.cancellation, {}).request_stop();
}

rootsweep_result rootsweep_solver::solve() {
    Run run(snapshot());
    rootsweep_result outcome = run.perform([&](Engine& engine, const Stop& stop, rootsweep_result& result) {
        const auto progress = [&](const Summary& so_far) {
            run.report(so_far.tally.starts, so_far.roots.size());
        };
        const Summary summary =
            rootsweep::solve(engine, run.settings.problem, run.settings.options, progress, stop);
        result.add_set(summary);
        if (summary.ending == Ending::table_full) result.stopped_by = "the table of roots is full";
        return summary.ending == Ending::finished;
    });
    if (outcome.outcomes.empty()) outcome.add_set(Summary{});
    return outcome;
}

rootsweep_result rootsweep_solver::solve_sets(std::span<const double> values, std::span<const double> starts,
                                              std::size_t count) {
    require_finite(values, parameter_names_.size(), "parameter values");
    require_finite(starts, unknown_names_.size(), "starts");
    Run run(snapshot());
    const Problem& problem = run.settings.problem;
    const Options& options = run.settings.options;
    std::vector<int> varied(values.empty() ? 0 : parameter_names_.size());
    std::iota(varied.begin(), varied.end(), 0);
    const std::size_t start_width = starts.empty() ? 0 : unknown_names_.size();

    return run.perform([&](Engine& engine, const Stop& cancelled, rootsweep_result& result) {
        constexpr std::size_t sets_at_a_time = 10'000;
        const Stop stop = options.time_limit ? cancelled.within(*options.time_limit) : cancelled;
        for (std::size_t done = 0; done < count && !stop.due(); done = result.outcomes.size()) {
            const std::size_t taken = std::min(sets_at_a_time, count - done);
            const ParameterSets sets{varied, values.subspan(done * varied.size(), taken * varied.size()),
                                     taken};
            const std::vector<PointResult> points =
                starts.empty()
                    ? solve_batch(engine, problem, options, sets, stop)
                    : solve_batch_from_guesses(engine, problem, options, sets,
                                               starts.subspan(done * start_width, taken * start_width), stop);
            for (const PointResult& point : points) result.add_set(point);
            run.report(result.outcomes.size(), result.verdicts.size());
        }
        return result.outcomes.size() == count;
    });
}
