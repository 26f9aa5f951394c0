#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <utility>

#include "base/errors.hpp"
#include "formats/table_reader.hpp"

namespace {

using namespace rootsweep;

void require(bool holds) {
    if (!holds) std::abort();
}

/// Every row's number and cells. The numbers must ascend, and no cell may read as infinite.
std::string contents(const std::string& bytes, const TableQuery& query, std::size_t rows_at_a_time) {
    TableReader reader([rest = bytes]() mutable { return std::exchange(rest, {}); }, "fuzz", query);
    for (std::size_t wanted = 0; wanted < query.columns.size(); ++wanted) {
        for (const int column : reader.columns(wanted)) require(column < std::ssize(reader.titles()));
    }
    std::string all;
    std::uint64_t last = 0;
    for (auto rows = reader.next(rows_at_a_time); !rows.empty(); rows = reader.next(rows_at_a_time)) {
        for (const TableRow& row : rows) {
            require(row.number > std::exchange(last, row.number));
            all += std::to_string(last) + reader.shape_error(row);
            for (std::size_t column = 0; column < reader.titles().size(); ++column) {
                require(std::isfinite(read_cell_number(row[column], reader.style(column)).value));
                all.append("|").append(row[column]);
            }
        }
    }
    return all;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const std::string bytes(reinterpret_cast<const char*>(data), size);
    const TableQuery queries[] = {{{{"a"}, {"b"}, {"K"}, {"k"}, {"θ"}, {"u[1]"}}, TableQuery::Use::batch},
                                  {{{"t", 0, true}, {"y", 0, true}, {"id", 0, false, true}}},
                                  {{{"t", 2}, {"y", 0, true}}},
                                  {}};
    for (const TableQuery& query : queries) {
        try {
            require(contents(bytes, query, 1) == contents(bytes, query, 1000));
        } catch (const InputError&) {
            // A refusal is a right answer.
        }
    }
    return 0;
}
