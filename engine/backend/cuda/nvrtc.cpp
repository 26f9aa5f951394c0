#include "backend/cuda/nvrtc.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <shared_mutex>

#include "base/errors.hpp"

namespace rootsweep::cuda {
namespace {

using platform::SharedLibrary;

constexpr int oldest_version = 12000;
constexpr int first_version_with_own_cache = 12090;
constexpr int oldest_card = 50;
constexpr int oldest_card_of_version_13 = 75;
constexpr std::size_t longest_log_shown = 2000;

int major_of(int version) {
    return version / 1000;
}

std::shared_mutex compiling;
std::atomic<bool> is_exiting = false;

/// A compile that `exit` overtakes crashes, since NVRTC's statics go before any of ours that could wait for
/// it. Only the main thread's thread-local objects go sooner.
struct ExitGuard {
    ~ExitGuard() {
        if (gettid() != getpid()) return;
        is_exiting = true;
        const std::scoped_lock wait_for_compiles(compiling);
    }
};

[[maybe_unused]] const bool is_exit_guarded = [] {
    thread_local const ExitGuard guard;
    return true;
}();

}  // namespace

std::optional<Target> target_for(const CompilerTraits& compiler, int card, int driver_version) {
    if (major_of(compiler.version) > major_of(driver_version)) return std::nullopt;
    int nearest = 0;
    for (const int architecture : compiler.architectures) {
        if (architecture <= card) nearest = std::max(nearest, architecture);
    }
    if (nearest == 0) return std::nullopt;
    if (nearest / 10 == card / 10) return Target{nearest, false};  // A CUBIN runs on later minor versions.
    if (compiler.version <= driver_version) return Target{nearest, true};
    return std::nullopt;
}

std::string installation_advice(int card, int driver_version) {
    if (card < oldest_card) return "this card is older than the GTX 750, the oldest that NVRTC 12 supports";
    if (driver_version < oldest_version) return "the NVIDIA driver is too old. Install driver 525 or later";
    const int wanted = card < oldest_card_of_version_13 ? 12 : major_of(driver_version);
    return fmt::format(
        "no NVRTC for this card (sm_{0}) and driver was found. Install NVRTC {1}: NVIDIA's package "
        "cuda-nvrtc-{1}-*, or `conda install -c conda-forge cuda-nvrtc={1}`. ROOTSWEEP_NVRTC can name its "
        "libnvrtc.so.{1}",
        card, wanted);
}

std::vector<std::string> Nvrtc::candidate_paths() {
    if (const auto chosen = platform::environment("ROOTSWEEP_NVRTC")) return {*chosen};
    std::vector<std::string> folders;
    for (const char* variable : {"CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX", "VIRTUAL_ENV"}) {
        if (const auto prefix = platform::environment(variable)) {
            folders.push_back(*prefix + "/lib*");
            folders.push_back(*prefix + "/lib/python3*/site-packages/nvidia/*/lib");
        }
    }
    folders.insert(folders.end(), {"/usr/local/cuda*/lib64", "/opt/cuda/lib64"});

    std::vector<std::string> paths{"libnvrtc.so.13", "libnvrtc.so.12"};
    for (const std::string& folder : folders) {
        const std::vector<std::string> found = platform::matching_paths(folder + "/libnvrtc.so.[1-9][0-9]");
        paths.insert(paths.end(), found.rbegin(), found.rend());
    }
    return paths;
}

std::shared_ptr<const Nvrtc> Nvrtc::open(const std::string& path) {
    try {
        auto compiler = std::make_shared<const Nvrtc>(path);
        return compiler->traits().version >= oldest_version ? compiler : nullptr;
    } catch (const MachineError&) {
        return nullptr;
    }
}

Nvrtc::Nvrtc(const std::string& path) : library_(path, SharedLibrary::Lifetime::until_exit) {
    int (*version)(int*, int*) = nullptr;
    int (*architecture_count)(int*) = nullptr;
    int (*architectures)(int*) = nullptr;
    library_.bind(version, "nvrtcVersion");
    library_.bind(architecture_count, "nvrtcGetNumSupportedArchs");
    library_.bind(architectures, "nvrtcGetSupportedArchs");
    library_.bind(create_, "nvrtcCreateProgram");
    library_.bind(compile_, "nvrtcCompileProgram");
    library_.bind(destroy_, "nvrtcDestroyProgram");
    library_.bind(log_.size, "nvrtcGetProgramLogSize");
    library_.bind(log_.copy, "nvrtcGetProgramLog");
    library_.bind(cubin_.size, "nvrtcGetCUBINSize");
    library_.bind(cubin_.copy, "nvrtcGetCUBIN");
    library_.bind(ptx_.size, "nvrtcGetPTXSize");
    library_.bind(ptx_.copy, "nvrtcGetPTX");

    int major = 0;
    int minor = 0;
    int count = 0;
    version(&major, &minor);
    traits_.version = major * 1000 + minor * 10;
    architecture_count(&count);
    traits_.architectures.resize(count);
    architectures(traits_.architectures.data());

    // NVRTC asks the loader for this library by name, and the loader does not look beside NVRTC.
    const std::string loaded = library_.path();
    const std::string folder = loaded.substr(0, loaded.rfind('/'));
    for (const std::string& builtins :
         platform::matching_paths(fmt::format("{}/libnvrtc-builtins.so.{}.{}", folder, major, minor))) {
        builtins_.emplace(builtins, SharedLibrary::Lifetime::until_exit);
    }
}

std::vector<std::string> Nvrtc::options(const Target& target) const {
    std::vector<std::string> words{
        fmt::format("-arch={}_{}", target.is_ptx ? "compute" : "sm", target.architecture), "-std=c++20",
        "-default-device", "--fmad=true", "-w"};
    // Ours is the only cache, so that moving or clearing it does what it says.
    if (traits_.version >= first_version_with_own_cache) words.emplace_back("--no-cache");
    return words;
}

std::string Nvrtc::Output::of(Handle program) const {
    std::size_t length = 0;
    size(program, &length);
    std::string bytes(length, '\0');
    copy(program, bytes.data());
    return bytes;
}

std::string Nvrtc::compile(const std::string& source, const Target& target) const {
    const std::shared_lock lock(compiling);
    if (is_exiting) throw MachineError("no kernel can be compiled while the program exits");
    Handle program = nullptr;
    if (create_(&program, source.c_str(), "kernel.cu", 0, nullptr, nullptr) != 0) {
        throw MachineError("NVRTC is out of memory");
    }
    const std::unique_ptr<Handle, int (*)(Handle*)> release(&program, destroy_);
    const std::vector<std::string> words = options(target);
    std::vector<const char*> pointers;
    pointers.reserve(words.size());
    for (const std::string& word : words) pointers.push_back(word.c_str());
    if (compile_(program, static_cast<int>(pointers.size()), pointers.data()) != 0) {
        throw MachineError("NVRTC could not compile the kernel:\n" +
                           log_.of(program).substr(0, longest_log_shown));
    }
    return (target.is_ptx ? ptx_ : cubin_).of(program);
}

}  // namespace rootsweep::cuda
