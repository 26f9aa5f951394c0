// Many small fits from arrays to arrays, and one long fit with no guess.
//
// usage: fits_bench cpu|cuda spots|long COUNT [THREADS]    (prints JSON)

#include <fmt/core.h>
#include <sys/resource.h>

#include <cmath>
#include <cstdio>
#include <ctime>
#include <random>

#include "base/parallel.hpp"
#include "formats/numbers.hpp"
#include "minima/fit_errors.hpp"
#include "minima/judge.hpp"
#include "minima/minimum_table.hpp"
#include "task/data.hpp"
#include "task/fits.hpp"
#include "task/request.hpp"

using namespace rootsweep;

namespace {

constexpr int side = 5;
constexpr std::size_t pixels = side * side;
constexpr std::size_t spot_unknowns = 5;

constexpr std::string_view spot_text = R"(data x, y, n
var A = 400 in [0, 2000]
var x0, y0 = 2 in [0, 4]
var s = 1.1 in [0.3, 3]
var b = 15 in [-100, 200]
fit n = A*exp(-((x - x0)^2 + (y - y0)^2)/(2*s^2)) + b)";

constexpr std::string_view long_text = R"(data t, y
var a in [0, 10]
var k in [0.001, 1] log
var w in [0.1, 12]
var p in [-pi, pi] periodic
var c in [-5, 5]
fit y = a*exp(-k*t)*sin(w*t + p) + c)";

struct Timing {
    double wall = HUGE_VAL;
    double cpu = HUGE_VAL;
};

/// The best of some runs. The first of them compiles.
Timing time_of(int runs, const std::function<void()>& work) {
    Timing best;
    for (int run = 0; run < runs; ++run) {
        const std::clock_t before = std::clock();
        const Stopwatch clock;
        work();
        best = {std::min(best.wall, clock.seconds()),
                std::min(best.cpu, static_cast<double>(std::clock() - before) / CLOCKS_PER_SEC)};
    }
    return best;
}

void fit_spots(Engine& engine, std::size_t count) {
    constexpr std::size_t block = 4096;
    std::vector<float> x;
    std::vector<float> y;
    for (int row = 0; row < side; ++row) {
        for (int column = 0; column < side; ++column) {
            x.push_back(static_cast<float>(column));
            y.push_back(static_cast<float>(row));
        }
    }
    std::vector<float> counts(count * pixels);
    std::vector<float> true_x(count);
    parallel_for((count + block - 1) / block, 0, [&](std::size_t part) {
        std::mt19937 random(static_cast<unsigned>(part));
        std::uniform_real_distribution<float> shift(-0.5, 0.5);
        std::normal_distribution<float> noise(0, 10);
        for (std::size_t fit = part * block; fit < std::min(count, (part + 1) * block); ++fit) {
            const float x0 = true_x[fit] = 2 + shift(random);
            const float y0 = 2 + shift(random);
            for (std::size_t at = 0; at < pixels; ++at)
                counts[fit * pixels + at] =
                    500 * std::exp(-((x[at] - x0) * (x[at] - x0) + (y[at] - y0) * (y[at] - y0)) / 2) + 10 +
                    noise(random);
        }
    });
    std::vector<double> estimates(count * spot_unknowns);
    std::vector<double> errors(count * spot_unknowns);
    std::vector<double> rss(count);
    std::vector<int> outcomes(count);
    std::vector<int> iterations(count);
    const FitArrays results{estimates.data(), errors.data(),   rss.data(),
                            nullptr,          outcomes.data(), iterations.data()};
    const std::vector<NamedArray> arrays{{"x", x.data(), true, 0, pixels},
                                         {"y", y.data(), true, 0, pixels},
                                         {"n", counts.data(), true, count, pixels}};
    const Problem problem(read_system(spot_text));
    // Otherwise all the runs could end on the built-in kernel, before the compiler does.
    const Problem spots = with_arrays(problem, arrays);
    engine.prepare(spots, descent_job(spots, {}), {});
    const Timing timing = time_of(4, [&] {
        run(SolveRequest(),
            {[&]() -> Engine& { return engine; }, with_arrays(problem, arrays), {}, {.fits = &results}});
    });
    double covered = 0;
    double steps = 0;
    const double quantile = quantile_95(pixels - spot_unknowns);
    for (std::size_t fit = 0; fit < count; ++fit) {
        covered += std::abs(estimates[fit * spot_unknowns + 1] - true_x[fit]) <
                           quantile * errors[fit * spot_unknowns + 1]
                       ? 1
                       : 0;
        steps += iterations[fit];
    }
    const auto fits = static_cast<double>(count);
    fmt::print(
        R"({{"fits_per_second": {:.3g}, "fits_per_cpu_second": {:.3g}, "converged": {}, "mean_iterations": {:.2f}, "within_95": {:.4f}}})"
        "\n",
        fits / timing.wall, fits / timing.cpu, share_of(std::ranges::count(outcomes, 0), count), steps / fits,
        covered / fits);
}

void fit_long(Engine& engine, std::size_t rows) {
    std::mt19937 random;  // NOLINT(cert-msc32-c,cert-msc51-cpp): every run must time the same data
    std::normal_distribution<double> noise(0, 0.5);
    std::vector<double> t(rows);
    std::vector<double> y(rows);
    for (std::size_t row = 0; row < rows; ++row) {
        t[row] = 30.0 * static_cast<double>(row) / static_cast<double>(rows);
        y[row] = 2.5 * std::exp(-0.08 * t[row]) * std::sin(4.2 * t[row] + 0.7) + 0.3 + noise(random);
    }
    const std::vector<NamedArray> arrays{{"t", t.data(), false, 0, rows}, {"y", y.data(), false, 0, rows}};
    Summary summary;
    const Timing timing = time_of(1, [&] {
        const Task task{[&]() -> Engine& { return engine; },
                        with_arrays(Problem(read_system(long_text)), arrays)};
        summary = static_cast<const SolveReport&>(*run(SolveRequest(), task)).summary;
    });
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    const Minimum& best = summary.minima.at(0);
    fmt::print(
        R"({{"seconds": {:.2f}, "cpu_seconds": {:.2f}, "compile_seconds": {:.2f}, "peak_megabytes": {}, "w": {:.6f}, "error": {:.2g}, "status": "{}"}})"
        "\n",
        timing.wall, timing.cpu, summary.tally.compile_seconds, usage.ru_maxrss >> 10, best.x[2],
        best.errors[2], name_of(best.status));
}

}  // namespace

int main(int argc, char** argv) try {
    if (argc < 4) throw InputError("usage: fits_bench cpu|cuda spots|long COUNT [THREADS]");
    const std::unique_ptr<Engine> engine =
        open_engine({.backend = named<Backend>(argv[1]), .threads = argc > 4 ? std::stoi(argv[4]) : 0});
    (std::string_view(argv[2]) == "spots" ? fit_spots : fit_long)(*engine, parse_count(argv[3]));
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
}
