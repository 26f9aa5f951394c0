#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "backend/device.hpp"
#include "backend/kernel_cache.hpp"

namespace rootsweep {

/// The host's C++ compiler, which turns kernel source into a library for this very processor.
class Compiler {
public:
    /// ROOTSWEEP_CXX if set, or else the one that the build names, or the first of the usual ones in PATH.
    static std::optional<Compiler> find();

    const std::string& path() const { return command_.front(); }
    const KernelCache& cache() const { return cache_; }
    std::shared_ptr<const Program> compile(const std::string& source, const Stop& stop) const;

private:
    explicit Compiler(const std::string& path);

    std::vector<std::string> command_;
    std::vector<std::string> libraries_{"-lm"};
    std::string signature_;
    KernelCache cache_;
};

}  // namespace rootsweep
