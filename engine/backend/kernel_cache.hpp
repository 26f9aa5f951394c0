#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace rootsweep {

/// Compiled kernels on disk, named by a hash of all that went into them and checked when read.
/// Programs may share it. Any fault makes it miss, never fail. It holds code, so it is not used at all
/// unless its folder is private to this user.
class KernelCache {
public:
    static constexpr std::uintmax_t default_capacity = std::uintmax_t{256} << 20;

    struct Entry {
        std::string path;  ///< The image, followed by a checksum that loaders ignore.
        std::string image;
    };

    /// In ROOTSWEEP_CACHE_DIR, or else the user's cache folder.
    KernelCache();
    explicit KernelCache(std::string folder, std::uintmax_t capacity_bytes = default_capacity);

    /// Why the cache is not in use; empty when it is.
    const std::string& fault() const { return fault_; }

    std::optional<Entry> find(std::string_view recipe) const;
    /// Makes room by dropping the entries that were used longest ago.
    void store(std::string_view recipe, std::string_view image) const;

private:
    std::string path_for(std::string_view recipe) const;
    void trim() const;

    std::string folder_;
    std::uintmax_t capacity_;
    std::string fault_;
};

}  // namespace rootsweep
