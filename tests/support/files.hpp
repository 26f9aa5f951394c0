#pragma once

#include <png.h>

#include <QDir>
#include <QProcess>
#include <QStringList>
#include <QTemporaryDir>
#include <QTest>

#include <optional>
#include <string>
#include <vector>

#include "report/colour.hpp"

namespace rootsweep::testing {

/// A folder that is removed with all it holds.
class Scratch {
public:
    std::string path() const { return folder_.path().toStdString(); }
    std::string file(const std::string& name) const { return path() + "/" + name; }
    QStringList entries() const {
        return QDir(folder_.path()).entryList(QDir::Files | QDir::Hidden, QDir::Name);
    }

private:
    QTemporaryDir folder_;
};

struct Image {
    unsigned width = 0;  ///< 0 when the file is no PNG.
    unsigned height = 0;
    std::vector<Rgb> pixels;

    Rgb at(unsigned x, unsigned y) const { return pixels.at(y * width + x); }
};

inline Image read_png(const std::string& path) {
    png_image png{.version = PNG_IMAGE_VERSION};
    if (png_image_begin_read_from_file(&png, path.c_str()) == 0) return {};
    png.format = PNG_FORMAT_BGRA;
    Image image{png.width, png.height, std::vector<Rgb>(std::size_t{png.width} * png.height)};
    return png_image_finish_read(&png, nullptr, image.pixels.data(), 0, nullptr) != 0 ? image : Image();
}

/// Runs a script with NumPy imported as `np`, in `folder`, and returns its errors: none when it passes.
/// Absent where no Python has NumPy.
inline std::optional<QString> numpy_errors(const std::string& folder, const QString& script) {
    for (const char* python : {"/usr/bin/python3", "python3"}) {
        QProcess process;
        process.setWorkingDirectory(QString::fromStdString(folder));
        process.start(python, {"-c", "import numpy as np\nprint('found', flush=True)\n" + script});
        process.waitForFinished(-1);
        if (!process.readAllStandardOutput().startsWith("found")) continue;
        return process.exitCode() == 0 ? QString() : "failed: " + QString(process.readAllStandardError());
    }
    return std::nullopt;
}

inline constexpr const char* german_locale = "de_DE.ISO-8859-1";

/// Compiles `german_locale` into a folder for LOCPATH, since few machines have it installed.
inline bool make_german_locale(const Scratch& folder) {
    const QString path = QString::fromStdString(folder.file(german_locale));
    return QProcess::execute("localedef", {"-i", "de_DE", "-f", "ISO-8859-1", path}) == 0;
}

/// The message of the `Error` that `action` throws, or "no error".
template <class Error, class Action>
QString message_of(const Action& action) {
    try {
        action();
    } catch (const Error& error) {
        return error.what();
    }
    return "no error";
}

}  // namespace rootsweep::testing

#define VERIFY_CONTAINS(text, part)                                      \
    do {                                                                 \
        const QString whole_text = (text);                               \
        QVERIFY2(whole_text.contains(part), qUtf8Printable(whole_text)); \
    } while (false)

#define VERIFY_WITH_NUMPY(folder, script)                                      \
    do {                                                                       \
        const auto errors = rootsweep::testing::numpy_errors(folder, script);  \
        if (!errors) QSKIP("no Python here has NumPy: install python3-numpy"); \
        QVERIFY2(errors->isEmpty(), qUtf8Printable(*errors));                  \
    } while (false)
