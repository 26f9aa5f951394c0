// usage: labels_bench FILE STARTS
//
// Prints what labelling and counting cost: the time of a sweep against a table that holds the system's roots,
// over that of the same starts with no labels.

#include <fmt/core.h>

#include <algorithm>

#include "roots/root_table.hpp"
#include "support/problems.hpp"
#include "sweep/sweep.hpp"

using namespace rootsweep;

int main(int argc, char** argv) try {
    if (argc != 3) throw InputError("usage: labels_bench FILE STARTS");
    const Problem problem = testing::problem_in(argv[1]);
    const IndexRange range{0, static_cast<std::uint64_t>(std::stod(argv[2]))};
    const Sweep request{{.method = Method::newton, .precision = Precision::double_, .max_iterations = 64},
                        Starts::sampled(Sampler::random, search_box(problem), 0, range.count),
                        range};
    const auto engine = open_engine({});
    RootTable table(problem);
    const double first = sweep(*engine, table, request).sweep_seconds;

    double labelled = first;
    double bare = first;
    for (int run = 0; run < 3; ++run) {
        labelled = std::min(labelled, sweep(*engine, table, request).sweep_seconds);
        const Stopwatch clock;
        engine->run(problem, {request.iteration, request.starts}, range, [](const LaunchResult&) {}, {});
        bare = std::min(bare, clock.seconds());
    }
    fmt::print(
        "{}: {} roots; {:.3f} s unlabelled; labelled {:.3f} times that, or {:.3f} with finding and judging "
        "the roots\n",
        engine->device().info().name, table.size(), bare, labelled / bare, first / bare);
    return 0;
} catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 2;
}
