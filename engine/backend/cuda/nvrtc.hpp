#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/platform.hpp"

namespace rootsweep::cuda {

/// Versions are CUDA's own: 12040 is 12.4. Architectures are ten times the compute capability: 61 is sm_61.
struct CompilerTraits {
    int version = 0;
    std::vector<int> architectures;
};

struct Target {
    int architecture = 0;
    bool is_ptx = false;  ///< The driver finishes the compile, for a card newer than NVRTC.

    bool operator==(const Target&) const = default;
};

/// What this compiler should make for the card; nothing if the card or its driver could not run it.
std::optional<Target> target_for(const CompilerTraits& compiler, int card, int driver_version);

/// Why there is no such target.
std::string why_no_target(const CompilerTraits& compiler, int card, int driver_version);

/// The major version of the NVRTC that suits the card and its driver best; 0 if none does.
int wanted_version(int card, int driver_version);
/// Which NVRTC or driver to install for a card that none here serves.
std::string installation_advice(int card, int driver_version);

/// "12.4".
std::string dotted(int version);

/// Makes `exit` wait for running compiles. Loading this code does so, unless another thread than the main one
/// loads it: then the main thread must call this.
void guard_exit();

/// One copy of NVIDIA's run-time compiler. It needs no GPU. Thread-safe.
class Nvrtc {
public:
    /// Where copies may be, the most wanted first. ROOTSWEEP_NVRTC names the only one to try.
    static std::vector<std::string> candidate_paths();
    /// Null if nothing is at `path`. Throws MachineError, with the reason, for what is there and does not
    /// work.
    static std::shared_ptr<const Nvrtc> open(const std::string& path);

    explicit Nvrtc(const std::string& path);

    const CompilerTraits& traits() const { return traits_; }
    std::string path() const { return library_.path(); }
    std::vector<std::string> options(const Target& target) const;
    /// A CUBIN, or PTX. Throws MachineError with the compiler's log.
    std::string compile(const std::string& source, const Target& target) const;

private:
    using Handle = void*;
    struct Output {
        int (*size)(Handle, std::size_t*) = nullptr;
        int (*copy)(Handle, char*) = nullptr;

        std::string of(Handle program) const;
    };

    void load_builtins();

    platform::SharedLibrary library_;
    std::optional<platform::SharedLibrary> builtins_;
    CompilerTraits traits_;
    int (*create_)(Handle*, const char*, const char*, int, const char* const*, const char* const*) = nullptr;
    int (*compile_)(Handle, int, const char* const*) = nullptr;
    int (*destroy_)(Handle*) = nullptr;
    Output log_;
    Output cubin_;
    Output ptx_;
};

}  // namespace rootsweep::cuda
