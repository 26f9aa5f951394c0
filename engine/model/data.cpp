#include "model/data.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <random>

namespace rootsweep {

void Column::append(double value, std::string_view decimal) {
    if (!decimal.empty()) {
        digits += decimal;
        long_cells.push_back(
            {static_cast<std::uint32_t>(own.size()), static_cast<std::uint32_t>(digits.size())});
    }
    own.push_back(value);
}

std::string Column::decimal(std::size_t at) const {
    const auto cell = std::ranges::lower_bound(long_cells, at, {}, &LongCell::row);
    if (cell == long_cells.end() || cell->row != at) return fmt::format("{}", own[at]);
    const std::size_t begin = cell == long_cells.begin() ? 0 : (cell - 1)->end;
    return digits.substr(begin, cell->end - begin);
}

std::size_t Data::rows() const {
    std::size_t count = 0;
    for (const DataTable& table : tables) count += table.rows;
    return count;
}

Data thinned(const Data& data, std::size_t most_rows) {
    // Every table keeps the same share of its rows, and so its weight in the sum.
    std::size_t longest = 0;
    for (const DataTable& table : data.tables) longest = std::max(longest, table.rows);
    const std::size_t stretch = (longest + most_rows - 1) / most_rows;
    // Evenly spaced rows would turn one frequency into another.
    std::minstd_rand random;  // NOLINT(cert-msc32-c,cert-msc51-cpp): every run must take the same rows
    Data thin;
    for (const DataTable& table : data.tables) {
        DataTable& kept = thin.tables.emplace_back(DataTable{std::vector<Column>(table.columns.size())});
        for (std::size_t first = 0; first < table.rows; first += stretch, ++kept.rows) {
            const std::size_t row = first + random() % std::min(stretch, table.rows - first);
            for (std::size_t column = 0; column < table.columns.size(); ++column)
                kept.columns[column].append(table.columns[column][row]);
        }
    }
    return thin;
}

Data chosen_fits(const Data& data, std::span<const std::size_t> fits) {
    Data chosen{.fits = fits.size()};
    for (const DataTable& table : data.tables) {
        DataTable& kept = chosen.tables.emplace_back(DataTable{.rows = table.rows});
        if (!table.starts.empty()) {
            kept.starts = {0};
            for (const std::size_t fit : fits)
                kept.starts.push_back(kept.starts.back() + table.starts[fit + 1] - table.starts[fit]);
        }
        for (const Column& column : table.columns) {
            Column& copy = kept.columns.emplace_back(column.is_shared ? column : Column());
            if (column.is_shared) continue;
            for (const std::size_t fit : fits) {
                for (std::size_t row = table.first_row(fit); row < table.first_row(fit + 1); ++row)
                    copy.append(column[row]);
            }
        }
    }
    return chosen;
}

}  // namespace rootsweep
