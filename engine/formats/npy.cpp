#include "formats/npy.hpp"

#include <fmt/core.h>

#include <bit>

namespace rootsweep {

static_assert(std::endian::native == std::endian::little, "values are written as they lie in memory");

// Format version 1.0: a magic string, the header's length in two bytes, and a Python dictionary, padded so
// that the data start at a multiple of 64 bytes.
NpyWriter::NpyWriter(std::string path, const std::vector<NpyField>& fields,
                     std::span<const std::uint64_t> shape)
    : file_(std::move(path)) {
    std::string header = "{'descr': [";
    for (const NpyField& field : fields) {
        header += field.count == 1
                      ? fmt::format("('{}', '{}'), ", field.name, field.type)
                      : fmt::format("('{}', '{}', ({},)), ", field.name, field.type, field.count);
    }
    header += "], 'fortran_order': False, 'shape': (";
    for (const std::uint64_t length : shape) header += fmt::format("{}, ", length);
    header += ")}";

    constexpr std::string_view magic("\x93NUMPY\x01\x00", 8);
    constexpr std::size_t alignment = 64;
    while ((magic.size() + sizeof(std::uint16_t) + header.size() + 1) % alignment != 0) header += ' ';
    header += '\n';

    file_.write(magic);
    write(static_cast<std::uint16_t>(header.size()));
    file_.write(header);
}

}  // namespace rootsweep
