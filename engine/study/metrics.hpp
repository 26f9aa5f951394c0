#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "kernel/outcome.hpp"

namespace rootsweep {

struct BasinShare {
    int root = no_root;  ///< The id in the fates; `no_root` for all the pixels that reach no isolated root.
    std::uint64_t pixels = 0;
    double share = 0;
    double low = 0;  ///< Wilson's 95% interval.
    double high = 0;
};

/// The share of pairs of pixels at one distance that lie in different basins.
struct Uncertainty {
    int distance = 1;  ///< In pixels.
    double share = 0;
};

/// A measure is absent where the picture has no boundary, or is too small for it.
struct BasinMetrics {
    std::vector<BasinShare> shares;  ///< By root id.
    int box = 5;
    std::optional<double> entropy;  ///< Daza et al. 2016, with the natural logarithm.
    std::optional<double> boundary_entropy;
    std::vector<Uncertainty> uncertainty;
    /// The fit of share = prefactor * distance^exponent. The boundary's dimension is 2 - exponent.
    std::optional<double> uncertainty_exponent;
    double uncertainty_prefactor = 0;
    std::optional<double> wada;  ///< The share of boundary pixels that have every root's basin nearby.
};

/// Measures a picture as it streams by, keeping only a few rows.
class BasinMeter {
public:
    /// Throws InputError when `box` is not from 2 to 64.
    explicit BasinMeter(int width, int box = 5);

    /// The next pixels, row by row, in pieces of any length.
    void add(std::span<const Fate> fates);
    /// Of the whole rows so far.
    BasinMetrics metrics() const;

private:
    struct Pairs {
        int distance = 1;
        std::uint64_t all = 0;
        std::uint64_t unlike = 0;
    };

    const int* row(std::int64_t y) const;
    void finish_row();
    void count_pairs();
    void count_boxes();
    void count_boundary();

    int width_;
    int box_;
    int kept_rows_;
    std::vector<int> labels_;  // A ring of the latest rows.
    std::int64_t rows_ = 0;
    int column_ = 0;

    std::map<int, std::uint64_t> pixels_;
    std::vector<Pairs> pairs_;
    std::uint64_t boxes_ = 0;
    std::uint64_t boundary_boxes_ = 0;
    double entropy_sum_ = 0;
    std::map<std::size_t, std::uint64_t> boundary_by_basins_nearby_;
};

}  // namespace rootsweep
