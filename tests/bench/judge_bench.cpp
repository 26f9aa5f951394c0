// Times the judge alone: finds a system's roots, then has a fresh table certify them from points a little
// off. usage: judge_bench FILE [THREADS]

#include <fmt/core.h>

#include <algorithm>
#include <ctime>
#include <fstream>
#include <iterator>
#include <string>

#include "language/read.hpp"
#include "roots/solve.hpp"

using namespace rootsweep;

int main(int argc, char** argv) try {
    std::ifstream file(argc > 1 ? argv[1] : "");
    if (!file) throw InputError("usage: judge_bench FILE [THREADS]");
    const Problem problem(read_system(std::string(std::istreambuf_iterator<char>(file), {})));
    std::vector<double> endpoints;
    for (const Root& root : solve(*open_engine({}), problem, {}).roots) {
        for (const double value : root.x) endpoints.push_back(value * (1 + 1e-10));
    }

    RootTable table(problem, argc > 2 ? std::stoi(argv[2]) : 0);
    const std::clock_t began = std::clock();
    const Stopwatch clock;
    table.absorb(endpoints, {});
    const double seconds = clock.seconds();
    const double cpu_seconds = static_cast<double>(std::clock() - began) / CLOCKS_PER_SEC;
    const std::vector<Root> roots = table.roots();
    const auto is_certified = [](const Root& root) { return root.status == Status::certified; };
    fmt::print("{} roots, {} certified, in {:.3f} s ({:.3f} s of CPU time)\n", roots.size(),
               std::count_if(roots.begin(), roots.end(), is_certified), seconds, cpu_seconds);
} catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 2;
}
