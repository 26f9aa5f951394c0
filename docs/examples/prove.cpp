// The three real roots of a cubic, with a proof that there is no other.
//
//   c++ prove.cpp $(pkg-config --cflags --libs rootsweep)

#include <iostream>
#include <rootsweep.hpp>

int main() try {
    rootsweep::Solver solver("var x in [-5, 5]; x^3 - 7x + 6 = 0");
    solver.set_option("prove", "true");
    const rootsweep::Result result = solver.solve();
    for (const rootsweep::Solution& root : result.sets.front().roots) std::cout << root.x[0] << '\n';
    std::cout << (result.complete ? "complete" : "not proved") << '\n';
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
