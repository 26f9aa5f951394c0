#include "sweep/engine.hpp"

#include <atomic>
#include <bit>
#include <cmath>
#include <mutex>

#include "backend/cpu/cpu_device.hpp"
#include "base/floating_point.hpp"
#include "base/interruption.hpp"
#include "base/memo.hpp"
#include "base/parallel.hpp"
#include "codegen/objective_text.hpp"
#include "model/data.hpp"
#include "sweep/failover.hpp"
#include "sweep/homotopy.hpp"
#include "sweep/launcher.hpp"
#include "sweep/lazy_device.hpp"
#include "sweep/mixed.hpp"
#include "sweep/note_list.hpp"
#include "sweep/settings.hpp"
#include "sweep/watchdog.hpp"

namespace rootsweep {
namespace {

constexpr std::size_t plans_kept = 16;
/// Finishing more operations than this is worth compiling a kernel in doubles.
constexpr double most_builtin_finishing = 2e7;

/// A system has this long on the built-in kernel before a device is opened or a compiler started for it.
constexpr double seconds_before_waking = 0.08;
/// The built-in tracker is in SIMD, so only a homotopy that would take it longer than this gains by a GPU.
constexpr double most_builtin_tracking_seconds = 1.5;

/// A host's compiler takes many seconds over such straight-line code, which a search would seldom win back.
bool compiles_slowly(const Problem& problem) {
    return problem.unknown_count() <= 24 && problem.linearization().steps.size() > 1500;
}

Job with_iteration(Job job, Iteration iteration) {
    job.iteration = std::move(iteration);
    return job;
}

/// Makes a plan on a thread of its own. The device must outlive it.
class Compile {
public:
    Compile(Device& device, const Problem& problem, const KernelChoice& choice)
        : plan_(std::async(std::launch::async, [&device, problem, choice, stop = Stop(cancel_.get_token())] {
              const FloatingPointScope scope(FE_DFL_ENV);
              const Interruptible interruptible(stop);
              return make_plan(device, problem, choice, Layout::best, stop);
          })) {}
    Compile(const Compile&) = delete;
    Compile& operator=(const Compile&) = delete;
    ~Compile() { cancel(); }

    void cancel() { cancel_.request_stop(); }
    /// Null if `stop` falls due first, or if the caller is hurried and it is not ready. Throws what
    /// `make_plan` threw.
    std::shared_ptr<const Plan> plan(const Stop& stop, bool is_hurried) const {
        return wait_for(plan_, is_hurried ? stop.within(0) : stop) ? plan_.get() : nullptr;
    }

private:
    std::stop_source cancel_;
    std::shared_future<std::shared_ptr<const Plan>> plan_;
};

class LocalEngine final : public Engine {
public:
    LocalEngine(LazyDevice::Opened opened, int threads) : device_(std::move(opened)), threads_(threads) {
        device();
    }

    /// It opens the device when work turns out long.
    explicit LocalEngine(const DeviceChoice& choice)
        : device_(choice), threads_(choice.threads), is_lazy_(true) {}

    Preparation prepare(const Problem& problem, const Job& job, const Stop& stop) override {
        if (is_for_builtin(problem, job, UINT32_MAX)) return builtin().prepare(problem, job, stop);
        const Stopwatch clock;
        Preparation preparation;
        if (job.may_stand_in && !is_ready(problem, job, stop)) {
            preparation = builtin().prepare(problem, job, stop);
            preparation.stands_in = true;
        } else {
            preparation = choose(problem, job, stop);
            const auto plan = plan_for(problem, with_iteration(job, preparation.iteration), stop);
            if (plan && !plan->note.empty()) preparation.notes.push_back(plan->note);
        }
        preparation.compile_seconds = clock.seconds();
        return preparation;
    }

    std::uint64_t run(const Problem& problem, const Job& job, IndexRange range, const LaunchSink& sink,
                      const Stop& stop) override {
        if (is_for_builtin(problem, job, range.count)) return builtin().run(problem, job, range, sink, stop);
        if (job.may_stand_in && !is_ready(problem, job, stop))
            return stand_in(problem, job, range, sink, stop);
        const Job chosen = with_iteration(job, choose(problem, job, stop).iteration);
        const auto plan = plan_for(problem, chosen, stop);
        if (!plan) return stand_in(problem, job, range, sink, stop);
        is_in_use_ = true;
        const auto launch = [&](const LaunchSink& receiver) {
            return opened().info().has_watchdog
                       ? launch_watched(*plan, problem, chosen, range, receiver, stop)
                       : launch_all(*plan, problem, chosen, range, receiver, stop);
        };
        if (chosen.iteration.precision != Precision::mixed || !plan->single_precision) return launch(sink);
        std::uint64_t done = 0;
        launch([&](const LaunchResult& result) {
            if (finish(*plan, problem, chosen, result, sink, stop)) done += result.range.count;
        });
        return done;
    }

    Device& device() override {
        is_in_use_ = true;
        return opened();
    }

    const DeviceInfo& info() override { return is_in_use_ ? opened().info() : builtin().info(); }
    const DeviceInfo* best_device() override { return device_.opens_soon() ? &opened().info() : nullptr; }
    Engine& for_short_job() override { return is_lazy_ ? builtin() : *this; }
    const std::vector<std::string>& notes() const override { return notes_.all(); }
    void add_note(const std::string& text) override { notes_.add(text); }
    int threads() const override { return threads_; }

private:
    using Identity = std::shared_ptr<const void>;

    std::uint64_t launch_all(const Plan& plan, const Problem& problem, const Job& job, IndexRange range,
                             const LaunchSink& sink, const Stop& stop) {
        // A launcher that an exception passes through is not used again: its launches may still be in flight.
        std::unique_ptr<Launcher> launcher = take_launcher();
        const std::uint64_t done = launcher->run(plan, problem, job, range, sink, stop);
        const std::scoped_lock lock(mutex_);
        idle_launchers_.push_back(std::move(launcher));
        return done;
    }

    std::uint64_t launch_watched(const Plan& plan, const Problem& problem, const Job& job, IndexRange range,
                                 const LaunchSink& sink, const Stop& stop) {
        if (range.count == 0) return 0;
        WatchedGpu gpu{.run = [&](const auto&... rest) { return launch_all(plan, problem, rest...); },
                       .width = std::min(range.count, plan.width(opened().info(), problem))};
        const KernelChoice choice = kernel_choice(job);
        const std::size_t rows = problem.data() ? problem.data()->rows() : 0;
        gpu.iteration_seconds =
            iteration_seconds_.get({problem.identity(), choice, std::bit_width(gpu.width), rows}, [&] {
                const double speed = plan.speed;  // The probe's short starts must not size the real launches.
                const double seconds = seconds_an_iteration(gpu.run, job, {range.first, gpu.width});
                plan.speed = speed;
                return seconds;
            });
        if (gpu.affordable_iterations() < job.iteration.max_iterations)
            add_note(
                "this GPU drives a display, which limits a launch's time, so the CPU runs the longest "
                "starts");
        const RunStarts cpu = [&](const auto&... rest) {
            return host(HostCompiler::find).run(problem, rest...);
        };
        return run_under_watchdog(gpu, cpu, threads_, job, range, sink, stop);
    }

    /// Passes on a launch in floats, once doubles have mended it. False if `stop` fell due first.
    bool finish(const Plan& plan, const Problem& problem, const Job& job, const LaunchResult& launch,
                const LaunchSink& sink, const Stop& stop) {
        constexpr double iterations_of_an_orbit = 10;  // Against those that finish a root.
        const double cost = job.descends ? descent_cost(problem)
                                         : plan.iteration_cost * (job.watch ? iterations_of_an_orbit : 1);
        const bool is_little = static_cast<double>(launch.candidates.size()) * cost <= most_builtin_finishing;
        Engine& engine = is_little ? builtin() : *this;
        if (job.watch) return follow_again_in_doubles(engine, problem, job, launch, sink, stop);
        finish_in_doubles(engine, problem, job, launch, sink);
        return true;
    }

    Device& opened() {
        const LazyDevice::Opened& opened = device_.get();
        std::call_once(has_notes_, [&] {
            for (const std::string& note : opened.notes) notes_.add(note);
        });
        return *opened.device;
    }

    bool is_builtin() { return !is_lazy_ && !opened().info().can_compile; }

    /// Whether no other kernel would serve it, or be worth its start.
    bool is_for_builtin(const Problem& problem, const Job& job, std::uint64_t starts) {
        if (is_builtin()) return false;
        if (!job.homotopy) return job.descends && !suits_generated_code(problem);
        const double seconds = static_cast<double>(starts) * job.homotopy->step_cost() *
                               Homotopy::usual_steps / Homotopy::core_speed / thread_count(threads_);
        return job.homotopy->terms.empty() || (job.may_stand_in && seconds < most_builtin_tracking_seconds);
    }

    /// On the built-in kernel, by all the jobs of this system.
    std::shared_ptr<std::atomic<double>> seconds_spent_on(const Problem& problem) {
        return seconds_spent_.get(problem.identity(),
                                  [] { return std::make_shared<std::atomic<double>>(0); });
    }

    /// Whether the job's own kernel can run at once. If it is worth having, this sets about getting it.
    bool is_ready(const Problem& problem, const Job& job, const Stop& stop) {
        if (is_builtin()) return true;
        if (*seconds_spent_on(problem) < seconds_before_waking || !device_.wake()) return false;
        return plan_for(problem, with_iteration(job, choose(problem, job, stop).iteration), stop) != nullptr;
    }

    Preparation choose(const Problem& problem, const Job& job, const Stop& stop) {
        Preparation choice{with_method_chosen(job.iteration, problem, Method::newton)};
        Precision& precision = choice.iteration.precision;
        const bool was_asked_for = precision != Precision::automatic;
        if (!was_asked_for) precision = opened().info().slow_doubles ? Precision::mixed : Precision::double_;
        if (job.watch && precision == Precision::single) precision = Precision::mixed;
        if (precision != Precision::mixed) return choice;

        if (job.watch && !floats_can_follow(job)) {
            precision = Precision::double_;
            if (was_asked_for)
                choice.notes.emplace_back(
                    "using double precision: these orbits need more digits than a float has");
        } else if (job.watch) {
            return choice;
        } else if (!job.labels || job.wants_endpoints || !job.points.values.empty() ||
                   !job.starts.parameters.empty() || (job.descends && is_builtin())) {
            // Floats save work only where a point that was polished in doubles stands in for most endpoints.
            precision = Precision::double_;
        } else if (!fits_floats(problem, with_iteration(job, choice.iteration), stop)) {
            precision = Precision::double_;
            choice.notes.emplace_back(
                "using double precision: the scale of this system does not fit a float");
        }
        return choice;
    }

    /// The built-in kernels descend, and compute special functions, only in doubles. So there the trial waits
    /// for the compiled one, and until then the answer is yes.
    bool fits_floats(const Problem& problem, const Job& job, const Stop& stop) {
        const bool needs_own_kernel = job.descends || problem.system().graph.holds(Op::special);
        if (needs_own_kernel && !plan_for(problem, job, stop)) return true;
        const auto values = problem.parameter_values();
        const Iteration& iteration = job.iteration;
        return float_verdicts_.get(
            {problem.identity(), problem.data().get(), {values.begin(), values.end()}, iteration}, [&] {
                const double cost =
                    job.descends
                        ? descent_cost(problem)
                        : iteration_cost(lower(problem, iteration.method, iteration.name), iteration.method);
                return floats_suffice(builtin(), needs_own_kernel ? *this : builtin(), problem, job, cost);
            });
    }

    /// Null while the built-in kernel should stand in.
    std::shared_ptr<const Plan> plan_for(const Problem& problem, const Job& job, const Stop& stop) {
        const bool may_stand_in = job.may_stand_in;
        KernelChoice choice = kernel_choice(job);
        choice.is_hurried = may_stand_in && opened().info().backend == Backend::cpu && !job.descends &&
                            !job.watch && compiles_slowly(problem);
        // Later jobs need not earn a kernel that is there.
        if (!may_stand_in && !is_builtin()) *seconds_spent_on(problem) = HUGE_VAL;
        const std::pair key(problem.identity(), choice);
        if (!opened().info().can_compile)
            return plans_.get(key, [&] { return make_plan(opened(), problem, choice, Layout::best, stop); });
        while (true) {
            const auto compile =
                compiles_.get(key, [&] { return std::make_shared<Compile>(opened(), problem, choice); });
            try {
                if (auto plan = compile->plan(stop, may_stand_in); plan || !stop.due()) return plan;
                if (stop.requested()) compile->cancel();
            } catch (const Cancelled&) {
                compiles_.forget(key);  // By another caller.
                continue;
            } catch (...) {
                compiles_.forget(key);
                throw;
            }
            throw Cancelled();
        }
    }

    /// Runs on the built-in kernel until the compiled one can take the rest.
    std::uint64_t stand_in(const Problem& problem, const Job& job, IndexRange range, const LaunchSink& sink,
                           const Stop& stop) {
        const auto spent = seconds_spent_on(problem);
        const bool is_awake = *spent >= seconds_before_waking;
        Stopwatch launch_clock;
        std::stop_source enough;
        const LaunchSink watchful_sink = [&](const LaunchResult& launch) {
            *spent += launch_clock.seconds();
            sink(launch);
            if (launch.range.end() < range.end() &&
                (is_awake ? is_ready(problem, job, {}) : *spent >= seconds_before_waking))
                enough.request_stop();
            launch_clock = {};
        };
        Engine& engine = is_awake ? beside_compiler() : builtin();
        const std::uint64_t done =
            engine.run(problem, job, range, watchful_sink, stop.until(enough.get_token()));
        if (done == range.count || stop.due()) return done;
        return done + run(problem, job, {range.first + done, range.count - done}, sink, stop);
    }

    Engine& builtin() { return host(HostCompiler::none); }

    /// A compiler that must compete for a core takes twice as long, so this leaves it one, and its twin.
    Engine& beside_compiler() {
        constexpr int fewest_to_spare_any = 6;
        const int threads = thread_count(threads_);
        if (threads < fewest_to_spare_any) return builtin();
        const std::scoped_lock lock(mutex_);
        if (!beside_compiler_) beside_compiler_ = open_builtin_engine(threads - 2);
        return *beside_compiler_;
    }

    Engine& host(HostCompiler compiler) {
        const std::scoped_lock lock(mutex_);
        std::unique_ptr<Engine>& engine = compiler == HostCompiler::none ? builtin_ : compiling_host_;
        if (!engine) {
            engine = std::make_unique<LocalEngine>(LazyDevice::Opened{open_cpu_device(threads_, compiler)},
                                                   threads_);
        }
        return *engine;
    }

    std::unique_ptr<Launcher> take_launcher() {
        const std::scoped_lock lock(mutex_);
        if (idle_launchers_.empty()) return std::make_unique<Launcher>(opened());
        std::unique_ptr<Launcher> launcher = std::move(idle_launchers_.back());
        idle_launchers_.pop_back();
        return launcher;
    }

    LazyDevice device_;
    NoteList notes_;
    int threads_;
    bool is_lazy_ = false;
    std::once_flag has_notes_;
    std::atomic<bool> is_in_use_ = false;
    Memo<Identity, std::shared_ptr<std::atomic<double>>> seconds_spent_{plans_kept};
    Memo<std::pair<Identity, KernelChoice>, std::shared_ptr<Compile>> compiles_{plans_kept};
    Memo<std::pair<Identity, KernelChoice>, std::shared_ptr<const Plan>> plans_{
        plans_kept};  // That need no compiler.
    Memo<std::tuple<Identity, const Data*, std::vector<double>, Iteration>, bool> float_verdicts_{plans_kept};
    Memo<std::tuple<Identity, KernelChoice, int, std::size_t>, double> iteration_seconds_{4 * plans_kept};
    std::mutex mutex_;
    std::unique_ptr<Engine> builtin_;
    std::unique_ptr<Engine> beside_compiler_;
    std::unique_ptr<Engine> compiling_host_;
    std::vector<std::unique_ptr<Launcher>> idle_launchers_;
};

}  // namespace

std::unique_ptr<Engine> open_engine(const DeviceChoice& choice) {
    if (choice.backend == Backend::automatic)
        return with_failover(std::make_unique<LocalEngine>(choice), true);
    LazyDevice::Opened opened;
    opened.device = open_device(choice, opened.notes);
    auto engine = std::make_unique<LocalEngine>(std::move(opened), choice.threads);
    return choice.backend == Backend::cpu ? std::move(engine) : with_failover(std::move(engine), false);
}

std::unique_ptr<Engine> open_builtin_engine(int threads) {
    return std::make_unique<LocalEngine>(LazyDevice::Opened{open_cpu_device(threads, HostCompiler::none)},
                                         threads);
}

std::string generated_source(const Problem& problem, const Iteration& iteration) {
    const KernelChoice choice = kernel_choice({with_method_chosen(iteration, problem, Method::newton)});
    const Lowered lowered = lower(problem, choice.method, choice.iteration);
    return fits_small_layout(lowered, choice.method)
               ? small_kernel_text(lowered, choice)
               : large_kernel_text(lowered, choice, Group::for_system(lowered, choice.method));
}

}  // namespace rootsweep
