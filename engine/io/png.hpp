#pragma once

#include <memory>
#include <span>
#include <string>

#include "io/colour.hpp"

namespace rootsweep {

/// Streams a picture to a PNG file that appears on `commit`. It holds one row in memory.
class PngWriter {
public:
    PngWriter(std::string path, int width, int height);
    ~PngWriter();

    /// The next pixels, row by row from the top, in pieces of any length.
    void write(std::span<const Rgb> pixels);
    /// Every pixel must have been written.
    void commit();

private:
    class Encoder;
    std::unique_ptr<Encoder> encoder_;
};

}  // namespace rootsweep
