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
std::string contents(const std::string& bytes, std::size_t rows_at_a_time) {
    TableReader reader([rest = bytes]() mutable { return std::exchange(rest, {}); }, "fuzz",
                       {"a", "b", "K", "k", "θ", "u[1]"});
    for (const int column : reader.columns()) require(column < std::ssize(reader.titles()));
    std::string all;
    std::uint64_t last = 0;
    for (const TableRows* rows = &reader.next(rows_at_a_time); rows->size() > 0;
         rows = &reader.next(rows_at_a_time)) {
        for (std::size_t row = 0; row < rows->size(); ++row) {
            require(rows->numbers[row] > std::exchange(last, rows->numbers[row]));
            all += std::to_string(last);
            for (const std::string_view cell : (*rows)[row]) {
                require(std::isfinite(read_cell_number(cell, reader.style(0)).value));
                all.append("|").append(cell);
            }
        }
    }
    return all;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const std::string bytes(reinterpret_cast<const char*>(data), size);
    try {
        require(contents(bytes, 1) == contents(bytes, 1000));
    } catch (const InputError&) {
        // A refusal is a right answer.
    }
    return 0;
}
