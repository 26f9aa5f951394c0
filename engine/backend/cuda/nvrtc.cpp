#include "backend/cuda/nvrtc.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <clocale>
#include <mutex>
#include <shared_mutex>

#include "base/errors.hpp"

namespace rootsweep::cuda {
namespace {

using platform::SharedLibrary;

constexpr int oldest_version = 11080;
constexpr int first_version_with_cpp20 = 12000;
constexpr int first_version_that_keeps_locale = 12070;  // It is 12.6.2, but NVRTC tells no third number.
constexpr int first_version_with_own_cache = 12090;
constexpr int oldest_driver = 11000;
constexpr int oldest_card = 50;
constexpr int oldest_card_of_version_13 = 75;
constexpr int newest_major_version = 13;
/// Code for the chips of Jetson and Drive boards runs on no other, whatever their numbers suggest.
constexpr std::array tegra_architectures{53, 62, 72, 87, 88, 101, 110};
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

[[maybe_unused]] const bool is_exit_guarded = (guard_exit(), true);

/// Puts back the locale that an older NVRTC leaves set to "C". The process's own waits for the last of the
/// running compiles, since the others would then read numbers in it.
class LocaleGuard {
public:
    LocaleGuard() {
        const std::scoped_lock lock(shared().mutex);
        if (shared().compiles++ == 0) shared().locale = std::setlocale(LC_ALL, nullptr);
    }
    LocaleGuard(const LocaleGuard&) = delete;
    LocaleGuard& operator=(const LocaleGuard&) = delete;
    ~LocaleGuard() {
        uselocale(of_thread_);
        const std::scoped_lock lock(shared().mutex);
        if (--shared().compiles == 0 && shared().locale != std::setlocale(LC_ALL, nullptr))
            std::setlocale(LC_ALL, shared().locale.c_str());
    }

private:
    struct Shared {
        std::mutex mutex;
        int compiles = 0;
        std::string locale;
    };
    static Shared& shared() {
        static Shared state;
        return state;
    }

    locale_t of_thread_ = uselocale(nullptr);
};

/// 0 if there is none.
int nearest_architecture(const CompilerTraits& compiler, int card) {
    int nearest = 0;
    for (const int architecture : compiler.architectures) {
        const bool is_portable = std::ranges::count(tegra_architectures, architecture) == 0;
        if (architecture == card || (architecture < card && is_portable))
            nearest = std::max(nearest, architecture);
    }
    return nearest;
}

}  // namespace

void guard_exit() {
    thread_local const ExitGuard guard;
}

std::string dotted(int version) {
    return fmt::format("{}.{}", major_of(version), version % 1000 / 10);
}

std::optional<Target> target_for(const CompilerTraits& compiler, int card, int driver_version) {
    const int nearest = nearest_architecture(compiler, card);
    if (nearest == 0 || major_of(compiler.version) > major_of(driver_version)) return std::nullopt;
    if (nearest / 10 == card / 10) return Target{nearest, false};  // A CUBIN runs on later minor versions.
    if (compiler.version <= driver_version) return Target{nearest, true};
    return std::nullopt;
}

std::string why_no_target(const CompilerTraits& compiler, int card, int driver_version) {
    if (nearest_architecture(compiler, card) == 0)
        return fmt::format("NVRTC {} no longer supports sm_{}", dotted(compiler.version), card);
    return fmt::format("NVRTC {} is too new for this driver, which is for CUDA {}", dotted(compiler.version),
                       dotted(driver_version));
}

int wanted_version(int card, int driver_version) {
    if (card < oldest_card || driver_version < oldest_driver) return 0;
    return std::min(major_of(driver_version), card < oldest_card_of_version_13 ? 12 : newest_major_version);
}

std::string installation_advice(int card, int driver_version) {
    if (card < oldest_card) return "this card is older than the GTX 750, the oldest that NVRTC 12 supports";
    const int wanted = wanted_version(card, driver_version);
    if (wanted == 0) return "the NVIDIA driver is too old. Install driver 525 or later";
    return fmt::format(
        "no NVRTC that works with this card (sm_{}) and driver was found. rootsweep-get-nvrtc gets one, or "
        "in a checkout packaging/start.sh. So does `pip install nvidia-cuda-nvrtc{}` or `conda install -c "
        "conda-forge {}`",
        card, wanted < 13 ? fmt::format("-cu{}", wanted) : "==13.*",
        wanted < 12 ? "cudatoolkit=11.8" : fmt::format("cuda-nvrtc={}", wanted));
}

std::shared_ptr<const Nvrtc> Nvrtc::open(const std::string& path) {
    try {
        return std::make_shared<const Nvrtc>(path);
    } catch (const MachineError& error) {
        // A bare name is only a question to the loader.
        const bool is_bare = path.find('/') == std::string::npos;
        if (is_bare && std::string_view(error.what()).starts_with(path + ": cannot open")) return nullptr;
        throw;
    }
}

Nvrtc::Nvrtc(const std::string& path) : library_(path, SharedLibrary::Lifetime::until_exit) {
    int (*version)(int*, int*) = nullptr;
    int (*architecture_count)(int*) = nullptr;
    int (*architectures)(int*) = nullptr;
    library_.bind(version, "nvrtcVersion");
    int major = 0;
    int minor = 0;
    version(&major, &minor);
    traits_.version = major * 1000 + minor * 10;
    if (traits_.version < oldest_version) {
        throw MachineError(fmt::format("NVRTC {} is older than {}, the oldest that works",
                                       dotted(traits_.version), dotted(oldest_version)));
    }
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

    int count = 0;
    architecture_count(&count);
    traits_.architectures.resize(count);
    architectures(traits_.architectures.data());
    load_builtins();
}

/// NVRTC asks the loader for this library by name, and the loader may not look beside NVRTC.
void Nvrtc::load_builtins() {
    const std::string name = "libnvrtc-builtins.so." + dotted(traits_.version);
    const std::string loaded = library_.path();
    for (const std::string& place : {loaded.substr(0, loaded.rfind('/') + 1) + name, name}) {
        try {
            builtins_.emplace(place, SharedLibrary::Lifetime::until_exit);
            return;
        } catch (const MachineError&) {
            continue;
        }
    }
    try {
        compile("", {traits_.architectures.at(0)});  // Some builds have it inside.
    } catch (const MachineError&) {
        throw MachineError(fmt::format("NVRTC {} lacks its {}", dotted(traits_.version), name));
    }
}

std::vector<std::string> Nvrtc::options(const Target& target) const {
    std::vector<std::string> words{
        fmt::format("-arch={}_{}", target.is_ptx ? "compute" : "sm", target.architecture),
        traits_.version < first_version_with_cpp20 ? "-std=c++17" : "-std=c++20", "-default-device",
        "--fmad=true", "-w"};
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
    std::optional<LocaleGuard> keep_locale;
    if (traits_.version < first_version_that_keeps_locale) keep_locale.emplace();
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
