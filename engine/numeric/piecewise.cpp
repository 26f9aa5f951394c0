#include "numeric/piecewise.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace rootsweep {

Piecewise::Weights Piecewise::value_weights(double share) {
    Weights weights;
    for (int k = 0; k < nodes_per_interval; ++k) {
        double top = 1;
        double bottom = 1;
        for (int other = 0; other < nodes_per_interval; ++other) {
            top *= other == k ? 1 : share - shares[other];
            bottom *= other == k ? 1 : shares[k] - shares[other];
        }
        weights[k] = top / bottom;
    }
    return weights;
}

Piecewise::Weights Piecewise::slope_weights(double share) {
    Weights weights;
    for (int k = 0; k < nodes_per_interval; ++k) {
        double value = 1;
        double slope = 0;
        for (int other = 0; other < nodes_per_interval; ++other) {
            if (other == k) continue;
            slope = (slope * (share - shares[other]) + value) / (shares[k] - shares[other]);
            value *= (share - shares[other]) / (shares[k] - shares[other]);
        }
        weights[k] = slope;
    }
    return weights;
}

std::vector<double> Piecewise::even_mesh(int intervals) {
    std::vector<double> mesh(intervals + 1);
    for (int k = 0; k <= intervals; ++k) mesh[k] = static_cast<double>(k) / intervals;
    return mesh;
}

Piecewise Piecewise::from(int states, std::vector<double> mesh, std::span<const double> constants,
                          const std::function<void(double, std::span<double>)>& fill) {
    Piecewise made{states, std::move(mesh)};
    made.x.resize(std::size_t(made.nodes()) * states);
    for (int k = 0; k < made.nodes(); ++k)
        fill(made.place_of(k), std::span(made.x).subspan(std::size_t(k) * states, states));
    made.x.insert(made.x.end(), constants.begin(), constants.end());
    return made;
}

double Piecewise::place_of(int node) const {
    const int interval = node / nodes_per_interval;
    return interval == intervals() ? 1 : mesh[interval] + width(interval) * shares[node % nodes_per_interval];
}

// By differences from the first node, so that a large offset costs no digits.
void Piecewise::combine(int interval, const Weights& weights, std::span<double> into) const {
    const double* const first = node(interval * nodes_per_interval).data();
    const double total = std::round(std::reduce(weights.begin(), weights.end()));
    for (int i = 0; i < states; ++i) {
        double sum = 0;
        for (int k = 1; k < nodes_per_interval; ++k) sum += weights[k] * (first[k * states + i] - first[i]);
        into[i] = sum + total * first[i];
    }
}

void Piecewise::evaluate(double place, std::span<double> into) const {
    if (place >= 1) return void(std::ranges::copy(node(nodes() - 1), into.begin()));
    const int interval =
        static_cast<int>(std::upper_bound(mesh.begin() + 1, mesh.end(), place) - mesh.begin()) - 1;
    combine(interval, value_weights((place - mesh[interval]) / width(interval)), into);
}

std::vector<double> Piecewise::at(double place) const {
    std::vector<double> values(states);
    evaluate(place, values);
    return values;
}

Piecewise Piecewise::slopes() const {
    std::array<Weights, nodes_per_interval + 1> weights;
    for (int k = 0; k <= nodes_per_interval; ++k)
        weights[k] = slope_weights(k < nodes_per_interval ? shares[k] : 1);
    Piecewise result = *this;
    for (int k = 0; k < nodes(); ++k) {
        const int interval = std::min(k / nodes_per_interval, intervals() - 1);
        const std::span<double> into = std::span(result.x).subspan(std::size_t(k) * states, states);
        combine(interval, weights[k - interval * nodes_per_interval], into);
        for (double& slope : into) slope /= width(interval);
    }
    return result;
}

Piecewise Piecewise::on(std::vector<double> other_mesh) const {
    return from(states, std::move(other_mesh), constants(),
                [&](double place, std::span<double> into) { evaluate(place, into); });
}

std::vector<double> Piecewise::means(bool of_magnitudes) const {
    std::vector<double> sums(states);
    for (int k = 0; k + 1 < nodes(); ++k) {
        const double weight = width(k / nodes_per_interval) * quadrature[k % nodes_per_interval];
        for (int i = 0; const double value : node(k))
            sums[i++] += weight * (of_magnitudes ? std::abs(value) : value);
    }
    return sums;
}

Box Piecewise::ranges(bool is_fine) const {
    constexpr int narrowings = 24;
    Box box(states);
    std::vector<double> values(states);
    for (int i = 0; i < states; ++i) {
        for (const double sign : {-1.0, 1.0}) {
            int best = 0;
            for (int k = 1; k < nodes(); ++k)
                best = sign * x[k * states + i] > sign * x[best * states + i] ? k : best;
            double extreme = sign * x[best * states + i];
            const auto height = [&](double place) {
                evaluate(place, values);
                extreme = std::max(extreme, sign * values[i]);
                return sign * values[i];
            };
            // An extreme at one end of a cycle may lie just inside the other.
            const bool is_at_end = best == 0 || best == nodes() - 1;
            for (const int centre : is_at_end ? std::vector{0, nodes() - 1} : std::vector{best}) {
                double low = place_of(std::max(centre - 1, 0));
                double high = place_of(std::min(centre + 1, nodes() - 1));
                for (int count = 0; is_fine && count < narrowings; ++count) {
                    const double left = std::lerp(low, high, 0.45);
                    const double right = std::lerp(low, high, 0.55);
                    height(left) < height(right) ? low = left : high = right;
                }
            }
            (sign < 0 ? box[i].low : box[i].high) = sign * extreme;
        }
    }
    return box;
}

std::vector<double> equidistributed(std::span<const double> mesh, std::span<const double> errors,
                                    const MeshRule& rule) {
    constexpr double safety = 4;
    constexpr double most_coarsening = 3;
    constexpr double most_parts = 1e6;
    const std::size_t count = errors.size();
    const auto width = [&](std::size_t j) { return mesh[j + 1] - mesh[j]; };
    std::vector<double> parts(count);  // That each interval is to become.
    for (std::size_t j = 0; j < count; ++j)
        parts[j] = std::fmin(
            most_parts, std::pow(safety * errors[j] / rule.tolerance, 1.0 / Piecewise::nodes_per_interval));
    const double shrink = std::min(1.0, rule.most / std::reduce(parts.begin(), parts.end()));
    for (std::size_t j = 0; j < count; ++j)
        parts[j] = std::max({shrink * parts[j], 1 / most_coarsening, rule.fewest * width(j)});
    // An error that happens to vanish must not leave a wide interval beside narrow ones.
    const auto grade = [&](std::size_t j, std::size_t beside) {
        parts[j] =
            std::max(parts[j], width(j) / (width(beside) / parts[beside] + (width(j) + width(beside)) / 4));
    };
    for (std::size_t j = 1; j < count; ++j) grade(j, j - 1);
    for (std::size_t j = count - 1; j > 0; --j) grade(j - 1, j);

    std::vector<double> sums(count + 1);
    std::partial_sum(parts.begin(), parts.end(), sums.begin() + 1);
    const auto mapped = [](std::span<const double> from, std::span<const double> to, double value) {
        const std::size_t j = std::upper_bound(from.begin() + 1, from.end() - 1, value) - from.begin() - 1;
        return std::lerp(to[j], to[j + 1], (value - from[j]) / (from[j + 1] - from[j]));
    };
    std::vector<double> made{0};
    std::vector<double> ends = rule.fixed;
    ends.push_back(1);
    for (const double end : ends) {
        const double first = mapped(mesh, sums, made.back());
        const double last = mapped(mesh, sums, end);
        const int pieces = static_cast<int>(std::ceil(last - first));
        for (int k = 1; k < pieces; ++k) {
            // An interval must hold enough doubles for its nodes.
            const double place = mapped(sums, mesh, std::lerp(first, last, static_cast<double>(k) / pieces));
            if (std::min(place - made.back(), end - place) > 1e-14 * place) made.push_back(place);
        }
        made.push_back(end);
    }
    return made;
}

}  // namespace rootsweep
