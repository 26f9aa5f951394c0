#include "formats/png.hpp"

#include <png.h>

#include <fmt/core.h>
#include <algorithm>
#include <csetjmp>
#include <new>
#include <stdexcept>
#include <vector>

#include "base/errors.hpp"
#include "base/file.hpp"

namespace rootsweep {

class PngWriter::Encoder {
public:
    Encoder(std::string path, int width, int height)
        : file_(std::move(path)), row_(3 * static_cast<std::size_t>(width)), rows_left_(height) {
        if (library_.info == nullptr) throw std::bad_alloc();
        guarded([&] {
            png_set_write_fn(library_.png, &encoded_, collect, [](png_structp) {});
            png_set_IHDR(library_.png, library_.info, width, height, 8, PNG_COLOR_TYPE_RGB,
                         PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
            // Basins are runs of a few flat colours, which filters only make less regular.
            png_set_filter(library_.png, 0, PNG_FILTER_NONE);
            png_set_compression_level(library_.png, 3);
            png_write_info(library_.png, library_.info);
        });
    }

    void write(std::span<const Rgb> pixels) {
        for (const Rgb pixel : pixels) {
            for (const int shift : {16, 8, 0}) row_[filled_++] = static_cast<png_byte>(pixel >> shift);
            if (filled_ < row_.size()) continue;
            guarded([this] { png_write_row(library_.png, row_.data()); });
            filled_ = 0;
            --rows_left_;
        }
    }

    void commit() {
        if (rows_left_ != 0 || filled_ != 0) throw std::logic_error("a PNG got the wrong number of pixels");
        guarded([this] { png_write_end(library_.png, library_.info); });
        file_.commit();
    }

private:
    struct Library {
        png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
        png_infop info = png_create_info_struct(png);

        ~Library() { png_destroy_write_struct(&png, &info); }
    };

    // The file is written outside libpng's calls, since a full disk throws and libpng is C.
    static void collect(png_structp png, png_bytep bytes, std::size_t count) {
        static_cast<std::string*>(png_get_io_ptr(png))->append(reinterpret_cast<const char*>(bytes), count);
    }

    /// libpng reports errors by longjmp, so `calls` must make nothing that has a destructor.
    template <class Calls>
    void guarded(const Calls& calls) {
        if (setjmp(png_jmpbuf(library_.png)) != 0) throw MachineError("the PNG encoder failed");
        calls();
        file_.write(encoded_);
        encoded_.clear();
    }

    OutputFile file_;
    Library library_;
    std::string encoded_;
    std::vector<png_byte> row_;
    std::size_t filled_ = 0;
    int rows_left_;
};

PngWriter::PngWriter(std::string path, int width, int height) {
    check_image_size(width, height);
    encoder_ = std::make_unique<Encoder>(std::move(path), width, height);
}

PngWriter::~PngWriter() = default;

void PngWriter::write(std::span<const Rgb> pixels) {
    encoder_->write(pixels);
}

void PngWriter::commit() {
    encoder_->commit();
}

void check_image_size(long long width, long long height) {
    if (std::min(width, height) >= 1 && std::max(width, height) <= longest_image_side) return;
    throw InputError(fmt::format("a picture of {}x{} pixels cannot be made: each side must be from 1 to {}",
                                 width, height, longest_image_side));
}

}  // namespace rootsweep
