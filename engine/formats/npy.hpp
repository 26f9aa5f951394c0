#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/file.hpp"

namespace rootsweep {

struct NpyField {
    std::string name;
    std::string type;  ///< As NumPy spells it: "<f8", "<i4", "|u1".
    int count = 1;     ///< More than 1 makes the field an array.
};

/// Streams a NumPy array of packed records, in row-major order, to a file that appears on `commit`.
class NpyWriter {
public:
    /// Field names are the program's own, never the user's: NumPy reads the header as Python source.
    NpyWriter(std::string path, const std::vector<NpyField>& fields, std::span<const std::uint64_t> shape);

    /// The next field's value, which must be of the declared type.
    template <class T>
    void write(T value) {
        file_.write({reinterpret_cast<const char*>(&value), sizeof value});
    }
    void commit() { file_.commit(); }

private:
    OutputFile file_;
};

}  // namespace rootsweep
