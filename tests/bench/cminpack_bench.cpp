// usage: cminpack_bench FILE SECONDS
//
// Prints, as JSON, the starts a second of cminpack's hybrj1 and of our methods on one core. cminpack gets the
// same generated equations, compiled with the same flags. The contestants take turns, so that noise hits them
// alike.

#include <fmt/core.h>

#include <cmath>
#include <ctime>
#include <random>

#include "backend/cpu_program.hpp"
#include "codegen/kernel_text.hpp"
#include "kernel/embedded.hpp"
#include "roots/root_table.hpp"
#include "support/cminpack.hpp"
#include "support/problems.hpp"
#include "sweep/sweep.hpp"

using namespace rootsweep;

namespace {

struct Score {
    double starts = 0;
    double converged = 0;
    double seconds = 0;
};

struct Contestant {
    std::string name;
    /// Runs `count` starts, and returns how many converged.
    std::function<std::uint64_t(std::uint64_t count)> run;
    Score score;
};

struct Call {
    const double* x;
    double* values;
    bool with_jacobian;
};

std::shared_ptr<const Program> compile_equations(Device& device, const Problem& problem) {
    return device.compile(kernel_source({"kernel/small_space.hpp"}) + "namespace rootsweep::kernel {\n" +
                              equations_text(lower(problem, Method::lm), Method::lm) + R"(}
        struct Call { const double* x; double* values; bool with_jacobian; };
        RS_ENTRY(Call, call) {
            using rootsweep::kernel::Equations;
            if (call.with_jacobian) return Equations::linearize(call.x, call.x, call.values, call.values + Equations::equations);
            Equations::residuals(call.x, call.x, call.values);
        })",
                          {});
}

double cpu_seconds() {
    return static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
}

void take_turns(std::vector<Contestant>& contestants, double seconds) {
    constexpr int turns = 5;
    for (int turn = 0; turn <= turns; ++turn) {
        for (Contestant& contestant : contestants) {
            // The first turn compiles, finds the roots and sizes the others.
            Score& score = contestant.score;
            const double count =
                turn == 0 ? 64 : std::max(64.0, seconds / turns * score.starts / score.seconds);
            for (double size = count; true; size *= 4) {
                if (turn <= 1) score = {};
                const double began = cpu_seconds();
                score.converged += static_cast<double>(contestant.run(static_cast<std::uint64_t>(size)));
                score.seconds += cpu_seconds() - began;
                score.starts += std::floor(size);
                if (turn > 0 || (score.seconds > seconds / turns && size > 16 * count)) break;
            }
        }
    }
}

void compare(const Problem& problem, double seconds) {
    const auto engine = open_engine({.backend = Backend::cpu, .threads = 1});
    const auto equations = compile_equations(engine->device(), problem);
    std::vector<double> values(problem.linearization().outputs.size());
    testing::Hybrj minpack(problem, [&](const double* x, bool with_jacobian) {
        const Call call{x, values.data(), with_jacobian};
        static_cast<const CpuProgram&>(*equations).run(&call);
        return values.data();
    });

    const std::vector<Axis> box = search_box(problem);
    std::mt19937_64 random;
    const auto run_minpack = [&](std::uint64_t count) {
        std::uint64_t converged = 0;
        std::vector<double> x(box.size());
        for (std::uint64_t start = 0; start < count; ++start) {
            for (std::size_t i = 0; i < x.size(); ++i)
                x[i] = box[i].at(static_cast<double>(random()) * 0x1p-64);
            converged += minpack.solve(x) < 1e-6 ? 1 : 0;
        }
        return converged;
    };
    std::vector<Contestant> contestants{{"cminpack", run_minpack}};

    RootTable table(problem, 1);
    const Sampler sampler = box.size() <= 2 ? Sampler::grid : Sampler::random;
    for (const Method method : {Method::newton, Method::hybrid}) {
        const auto run_ours = [&, method](std::uint64_t count) {
            const Iteration iteration{
                .method = method, .precision = Precision::double_, .max_iterations = 64};
            const Tally tally = sweep(
                *engine, table, {iteration, Starts::sampled(sampler, box, random(), count), {0, count}});
            return tally.outcomes[static_cast<int>(Outcome::root)] +
                   tally.outcomes[static_cast<int>(Outcome::outside)];
        };
        contestants.push_back({std::string(name_of(method)), run_ours});
    }
    take_turns(contestants, seconds);
    for (const Contestant& contestant : contestants) {
        const Score& score = contestant.score;
        fmt::print(R"({}"{}": {{"speed": {:.4g}, "share": {:.4f}}})",
                   &contestant == contestants.data() ? "{" : ", ", contestant.name,
                   score.starts / score.seconds, score.converged / score.starts);
    }
    fmt::print("}}\n");
}

}  // namespace

int main(int argc, char** argv) try {
    if (argc != 3) throw InputError("usage: cminpack_bench FILE SECONDS");
    const Problem problem = testing::problem_in(argv[1]);
    if (!problem.parameters().empty()) throw InputError("the system must have no parameters");
    compare(problem, std::stod(argv[2]));
    return 0;
} catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 2;
}
