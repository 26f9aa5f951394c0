// CPU time to read and to differentiate systems of a usual size and of ten times that.

#include <fmt/core.h>

#include <algorithm>
#include <ctime>
#include <functional>
#include <string>

#include "language/read.hpp"
#include "model/problem.hpp"

using namespace rootsweep;

namespace {

double best_milliseconds(const std::function<void()>& work) {
    double best = 1e300;
    for (int run = 0; run < 5; ++run) {
        const std::clock_t start = std::clock();
        work();
        best = std::min(best, 1e3 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
    }
    return best;
}

std::string written_out(int terms) {
    std::string text = "0";
    for (int k = 1; k <= terms; ++k) text += fmt::format(" + {0}.5*sin({0}*x + y)", k);
    return text + "\nx = y";
}

std::string definitions(int count) {
    std::string text = "let a0 = x\n";
    for (int k = 1; k <= count; ++k) text += fmt::format("let a{} = cos(a{})*y + {}\n", k, k - 1, k);
    return text + fmt::format("a{} = 0\nx = y", count);
}

std::string coupled(int unknowns) {
    return fmt::format("var u[1..{0}]\nfor k in 1..{0}: sum(j in 1..{0}, sin(u[j] - u[k])) = u[k]", unknowns);
}

void measure(std::string_view name, const std::string& text) {
    const System system = read_system(text);
    const double reading = best_milliseconds([&] { read_system(text); });
    const double differentiating = best_milliseconds([&] { const Problem problem(system); });
    fmt::print("{:<22}{:>9}{:>9}{:>10}{:>10.2f}{:>18.2f}\n", name, text.size(), system.graph.size(),
               system.unknowns.size(), reading, differentiating);
}

}  // namespace

int main() {
    fmt::print("{:<22}{:>9}{:>9}{:>10}{:>10}{:>18}\n", "system", "bytes", "nodes", "unknowns", "read ms",
               "differentiate ms");
    for (const int size : {1000, 10'000}) measure(fmt::format("{} terms", size), written_out(size));
    for (const int size : {1000, 10'000}) measure(fmt::format("{} definitions", size), definitions(size));
    for (const int size : {12, 40, 128}) measure(fmt::format("{} coupled unknowns", size), coupled(size));
}
