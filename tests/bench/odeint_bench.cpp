// The basins of the magnetic pendulum on one core, against Boost.Odeint's Dormand-Prince with the same
// generated equations, compiler flags and tolerance. Odeint runs twice: to t = 100, as its users would have
// it, and stopping in our traps.
//
// usage, from the project's root: odeint_bench [PIXELS_A_SIDE]    (prints a Markdown table)

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdlib>
#include <ctime>
#include <filesystem>

#include "base/file.hpp"
#include "codegen/kernel_text.hpp"
#include "codegen/special_text.hpp"
#include "dynamics/attractor_table.hpp"
#include "report/view.hpp"
#include "support/problems.hpp"
#include "sweep/sweep.hpp"

using namespace rootsweep;

namespace {

constexpr int peer_side = 96;

constexpr std::string_view peer_main = R"(
#include <array>
#include <boost/numeric/odeint.hpp>
#include <cstdio>
#include <ctime>

int main() {
    using State = std::array<double, 4>;
    namespace odeint = boost::numeric::odeint;
    const auto rates = [](const State& x, State& f, double) { Equations::residuals<double>(x.data(), nullptr, f.data()); };
    const auto is_caught = [](const State& x) {
        for (const auto& trap : traps) {
            double sum = 0;
            for (int i = 0; i < 4; ++i) sum += square((x[i] - trap[i][0]) * trap[i][1]);
            if (sum <= 1) return true;
        }
        return false;
    };
    for (const bool stops : {false, true}) {
        const std::clock_t began = std::clock();
        int caught = 0;
        for (int pixel = 0; pixel < side * side; ++pixel) {
            State x{6 * (pixel % side + 0.5) / side - 3, 6 * (pixel / side + 0.5) / side - 3, 0, 0};
            auto stepper = odeint::make_controlled<odeint::runge_kutta_dopri5<State>>(1e-6, 1e-6);
            double time = 0, length = 0.01;
            for (int step = 1; time < 100 && !(stops && step % 4 == 0 && is_caught(x)); ++step)
                stepper.try_step(rates, x, time, length);
            caught += is_caught(x);
        }
        const double speed = 1.0 * side * side * CLOCKS_PER_SEC / (std::clock() - began);
        std::printf("| Boost.Odeint, %s | %.0f | %.1f%% | %.1f |\n", stops ? "stopping in Rootsweep's traps" : "to t = 100",
                    speed, 100.0 * caught / (side * side), ours / speed);
    }
}
)";

std::string peer_source(const AttractorTable& table, double our_speed) {
    const Lowered lowered = lower(table.dynamics().moving(), Method::flow);
    std::vector<std::string> axes;
    for (const kernel::TrapAxis& axis : table.watch().trap_axes)
        axes.push_back(fmt::format("{}, {}", axis.centre, axis.inverse_radius));
    return fmt::format(
        "{}namespace rootsweep::kernel {{\n{}}}\nusing namespace rootsweep::kernel;\n"
        "constexpr int side = {};\nconstexpr double ours = {};\nconstexpr double traps[][4][2] = {{{}}};\n{}",
        kernel_source_for(lowered.graph, {"kernel/integrators.hpp"}), equations_text(lowered, Method::flow),
        peer_side, our_speed, fmt::join(axes, ", "), peer_main);
}

}  // namespace

int main(int argc, char** argv) try {
    const int side = argc > 1 ? std::stoi(argv[1]) : 512;
    const Problem problem = testing::problem_in("tests/bench/systems/pendulum.eqs");
    const auto engine = open_engine({.backend = Backend::cpu, .threads = 1});
    const Starts plane = plane_starts(problem, {}, side, side);
    const Iteration flow{.method = Method::flow};
    const AttractorTable blank(problem, flow);
    engine->prepare(blank.dynamics().moving(), blank.job({flow, plane}), {});

    const std::clock_t began = std::clock();
    AttractorTable table(problem, flow);
    const Tally tally = sweep(*engine, table, {.starts = plane, .range = {0, std::uint64_t(side) * side}});
    const double speed =
        static_cast<double>(tally.starts) * CLOCKS_PER_SEC / static_cast<double>(std::clock() - began);
    fmt::print(
        "| On one core | Starts a second | Reached an attractor | Rootsweep's speed-up "
        "|\n|---|---|---|---|\n");
    fmt::print("| Rootsweep | {:.0f} | {:.1f}% | |\n", speed,
               100 * share_of(tally.outcomes[0], tally.starts));
    std::fflush(stdout);

    const std::string program = std::filesystem::temp_directory_path() / "rootsweep-odeint";
    write_file(program + ".cpp", peer_source(table, speed));
    const std::string command = fmt::format(
        "c++ -std=c++20 -O2 -march=native -ffp-contract=fast -fno-math-errno -w '{0}.cpp' -o '{0}' && '{0}'",
        program);
    return std::system(command.c_str()) == 0 ? 0 : 1;  // NOLINT(cert-env33-c,concurrency-mt-unsafe)
} catch (const std::exception& error) {
    fmt::print(stderr, "odeint_bench: {}\n", error.what());
    return 1;
}
