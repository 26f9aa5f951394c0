// Stands in for NVRTC. A copy's version is the end of its file's name, as in libnvrtc.so.12.4. It builds a
// kernel for the host with STAND_IN_CXX, into STAND_IN_FOLDER, and has the real one's habits: it needs its
// builtins, an old one resets the locale, and its statics must outlive a compile, which takes
// STAND_IN_COMPILE_SECONDS longer. Where a block's threads work together it builds the GPU's code, and
// otherwise the CPU's.

#include <dlfcn.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <clocale>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <thread>
#include <vector>

#include "settings.hpp"

namespace {

namespace fs = std::filesystem;

struct Program {
    std::string source;
    std::string output;
};

struct Statics {
    std::atomic<int> compiles = 0;

    ~Statics() {
        if (compiles > 0) std::abort();
    }
};

struct Identity {
    fs::path file;
    int major = 0;
    int minor = 0;
};

const Identity& identity() {
    static const Identity* const own = [] {
        Dl_info module{};
        dladdr(reinterpret_cast<void*>(&identity), &module);
        auto* const found = new Identity{fs::canonical(module.dli_fname)};
        std::sscanf(found->file.filename().c_str(), "libnvrtc.so.%d.%d", &found->major, &found->minor);
        return found;
    }();
    return *own;
}

int version() {
    return 100 * identity().major + identity().minor;
}

std::vector<int> architectures() {
    if (version() >= 1300) return {75, 80, 86, 87, 88, 89, 90, 100, 103, 110, 120, 121};
    std::vector<int> known{50, 52, 53, 60, 61, 62, 70, 72, 75, 80, 86, 87, 89, 90};
    if (version() >= 1208) known.insert(known.end(), {100, 101, 120});
    return known;
}

bool build(Program& program) {
    const std::string builtins =
        "libnvrtc-builtins.so." + std::to_string(identity().major) + "." + std::to_string(identity().minor);
    program.output = "failed to open " + builtins;
    if (!fs::exists(identity().file.parent_path() / builtins)) return false;
    const std::string path =
        text_setting("FOLDER") + "/" + std::to_string(std::hash<std::string>()(program.source));
    program.output =
        (program.source.find("ProofArguments") != std::string::npos ? "proof " : "sweep ") + path + ".so\n";
    if (fs::exists(path + ".so")) return true;
    const bool is_cooperative = program.source.find("__launch_bounds__") != std::string::npos;
    // Tests that run side by side may build the same kernel.
    const std::string own = path + "-" + std::to_string(gettid());
    std::ofstream(own + ".cpp") << (is_cooperative ? "#include \"" BLOCK_OF_THREADS "\"\n" : "")
                                << program.source << (is_cooperative ? "STAND_IN_BLOCK_ENTRY\n" : "");
    const std::string command = text_setting("CXX") + " -std=c++20 -O1 -march=native -w -shared -fPIC '" +
                                own + ".cpp' -o '" + own + ".new' && mv '" + own + ".new' '" + path + ".so'";
    return std::system(command.c_str()) == 0;
}

int size_of(const Program* program, std::size_t* size) {
    *size = program->output.size();
    return 0;
}

int copy_of(const Program* program, char* bytes) {
    program->output.copy(bytes, program->output.size());
    return 0;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are NVIDIA's
// clang-format off
EXPORTED int nvrtcVersion(int* major, int* minor) { *major = identity().major; *minor = identity().minor; return 0; }
EXPORTED int nvrtcGetNumSupportedArchs(int* count) { *count = int(architectures().size()); return 0; }
EXPORTED int nvrtcGetSupportedArchs(int* list) { for (const int one : architectures()) *list++ = one; return 0; }
EXPORTED int nvrtcCreateProgram(Program** program, const char* source) { *program = new Program{source}; return 0; }
EXPORTED int nvrtcDestroyProgram(Program** program) { delete *program; return 0; }
EXPORTED int nvrtcGetProgramLogSize(const Program* program, std::size_t* size) { return size_of(program, size); }
EXPORTED int nvrtcGetProgramLog(const Program* program, char* bytes) { return copy_of(program, bytes); }
EXPORTED int nvrtcGetCUBINSize(const Program* program, std::size_t* size) { return size_of(program, size); }
EXPORTED int nvrtcGetCUBIN(const Program* program, char* bytes) { return copy_of(program, bytes); }
EXPORTED int nvrtcGetPTXSize(const Program* program, std::size_t* size) { return size_of(program, size); }
EXPORTED int nvrtcGetPTX(const Program* program, char* bytes) { return copy_of(program, bytes); }
// clang-format on

EXPORTED int nvrtcCompileProgram(Program* program, int count, const char* const* options) {
    static Statics statics;
    ++statics.compiles;
    std::string line = "compile";
    for (int option = 0; option < count; ++option) line += std::string(" ") + options[option];
    log_line(line);
    if (version() < 1207) std::setlocale(LC_ALL, "C");
    std::this_thread::sleep_for(std::chrono::duration<double>(setting("COMPILE_SECONDS", 0)));
    const bool is_built = (version() >= 1200 || line.find("c++20") == std::string::npos) && build(*program);
    log_line("compiled");
    --statics.compiles;
    return is_built ? 0 : 6;
}
// NOLINTEND(readability-identifier-naming)
