// How fast fates become pixels, and the time and memory that a large basin PNG takes.
//
//   export_bench [SIDE [FILE]]    SIDE is 16384 by default, and FILE is basins.png

#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <cstdio>
#include <ctime>

#include "language/read.hpp"
#include "report/basin_grid.hpp"
#include "report/view.hpp"
#include "roots/root_table.hpp"

using namespace rootsweep;

namespace {

double cpu_seconds() {
    return static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
}

void time_colouring(Engine& engine, const Problem& problem) {
    std::vector<Fate> fates;
    const auto keep = [&fates](std::uint64_t, std::span<const Fate> more) {
        fates.insert(fates.end(), more.begin(), more.end());
    };
    RootTable table(problem);
    export_basins(engine, table, {}, plane_starts(problem, {}, 1920, 1080), {}, {.fates = keep});

    std::vector<Rgb> pixels(fates.size());
    for (const std::string_view name : names_of<Colouring>()) {
        const Colourer colourer(named<Colouring>(name), Iteration().max_iterations);
        double best = 1;
        for (int repeat = 0; repeat < 10; ++repeat) {
            const double began = cpu_seconds();
            colourer.paint(fates, pixels.data());
            best = std::min(best, cpu_seconds() - began);
        }
        fmt::print("colouring 1920x1080 by {}: {:.1f} ms\n", name, 1000 * best);
    }
}

void time_png(Engine& engine, const Problem& problem, ImageSize size, const std::string& path) {
    RootTable table(problem);
    const double began = cpu_seconds();
    export_basins(engine, table, {}, plane_starts(problem, {}, size.width, size.height), {.png = path});
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    fmt::print("{}x{} PNG: {:.1f} s of CPU, peak memory {} MB\n", size.width, size.height,
               cpu_seconds() - began, usage.ru_maxrss / 1024);
}

}  // namespace

int main(int argc, char** argv) try {
    const Problem problem(
        read_system("var x in [-2, 2]\nvar y in [-2, 2]\nx^3 - 3*x*y^2 = 1\n3*x^2*y = y^3"));
    const std::unique_ptr<Engine> engine = open_engine({});
    time_png(*engine, problem, parse_image_size(argc > 1 ? argv[1] : "16384"),
             argc > 2 ? argv[2] : "basins.png");
    time_colouring(*engine, problem);
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
