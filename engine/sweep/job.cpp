#include "sweep/job.hpp"

#include <algorithm>
#include <cmath>

namespace rootsweep {

double Axis::at(double share) const {
    if (!log) return std::lerp(low, high, share);
    return std::copysign(std::exp(std::lerp(std::log(std::abs(low)), std::log(std::abs(high)), share)), low);
}

std::vector<Axis> search_box(const Problem& problem) {
    std::vector<Axis> box;
    for (const Unknown& unknown : problem.system().unknowns) {
        box.push_back({unknown.range.low.value, unknown.range.high.value, unknown.range.log});
    }
    return box;
}

Starts Starts::sampled(Sampler sampler, std::vector<Axis> box, std::uint64_t seed, std::uint64_t count) {
    const Kind kind = sampler == Sampler::grid     ? Kind::grid
                      : sampler == Sampler::random ? Kind::random
                                                   : Kind::sobol;
    return {.kind = kind, .box = std::move(box), .seed = seed, .grid_points = count};
}

bool has_guess(const Problem& problem) {
    return std::ranges::any_of(problem.system().unknowns,
                               [](const Unknown& unknown) { return unknown.guess.has_value(); });
}

std::vector<double> starting_guess(const Problem& problem) {
    const std::vector<Axis> box = search_box(problem);
    std::vector<double> guess;
    guess.reserve(box.size());
    for (const Unknown& unknown : problem.system().unknowns)
        guess.push_back(unknown.guess.value_or(box[guess.size()].at(0.5)));
    return guess;
}

std::vector<double> starting_point(const Problem& problem, std::span<const double> parameters) {
    const System& system = problem.system();
    std::vector<double> point = starting_guess(problem);
    std::vector<NodeId> formulas = system.start;
    std::erase(formulas, no_node);
    const Tape tape = make_tape(system.graph, formulas);
    Evaluator evaluate(tape);
    const double* value = evaluate(point, parameters).data();
    for (std::size_t position = 0; position < system.start.size(); ++position) {
        if (system.start[position] != no_node) point[position] = *value++;
    }
    return point;
}

}  // namespace rootsweep
