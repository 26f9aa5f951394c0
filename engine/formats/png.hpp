#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>

namespace rootsweep {

/// 0xffRRGGBB, the pixel of QImage::Format_RGB32.
using Rgb = std::uint32_t;

inline constexpr int longest_image_side = 32'768;

/// Throws InputError unless both sides are from 1 to `longest_image_side`.
void check_image_size(long long width, long long height);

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
