#include "backend/kernel_cache.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>
#include <filesystem>
#include <vector>

#include "base/file.hpp"
#include "base/platform.hpp"

namespace rootsweep {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t digest_length = 32;
constexpr std::string_view extension = ".kernel";

std::string digest(std::string_view bytes) {
    const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
    return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

/// Covers the recipe too, so that a whole entry under the wrong name is not taken.
std::string checksum(std::string_view recipe, std::string_view image) {
    return digest(digest(recipe) + digest(image));
}

std::string default_folder() {
    if (auto chosen = platform::environment("ROOTSWEEP_CACHE_DIR")) return *chosen;
    const auto caches = platform::user_cache_folder();
    return caches ? *caches + "/rootsweep" : "";
}

}  // namespace

KernelCache::KernelCache() : KernelCache(default_folder()) {}

KernelCache::KernelCache(std::string folder, std::uintmax_t capacity_bytes)
    : folder_(std::move(folder)), capacity_(capacity_bytes) {
    if (!platform::make_private_folder(folder_)) {
        fault_ = fmt::format(
            "kernels are compiled anew each run: the cache '{}' cannot be made, or others can write to it. "
            "Set ROOTSWEEP_CACHE_DIR to a private folder",
            folder_);
    }
}

std::string KernelCache::path_for(std::string_view recipe) const {
    return fmt::format("{}/{}{}", folder_, digest(recipe), extension);
}

std::optional<KernelCache::Entry> KernelCache::find(std::string_view recipe) const {
    if (!fault_.empty()) return std::nullopt;
    Entry entry{.path = path_for(recipe)};
    const std::string stored = platform::read_file(entry.path).value_or("");
    if (stored.size() <= digest_length) return std::nullopt;
    entry.image = stored.substr(0, stored.size() - digest_length);
    if (!stored.ends_with(checksum(recipe, entry.image))) return std::nullopt;
    std::error_code ignored;
    fs::last_write_time(entry.path, fs::file_time_type::clock::now(), ignored);
    return entry;
}

void KernelCache::store(std::string_view recipe, std::string_view image) const {
    if (!fault_.empty()) return;
    try {
        write_file(path_for(recipe), std::string(image) + checksum(recipe, image), OutputFile::Kind::cache);
    } catch (const std::runtime_error&) {
        return;  // The kernel is then compiled again next time.
    }
    trim();
}

void KernelCache::trim() const {
    struct Stored {
        fs::file_time_type used;
        std::uintmax_t size;
        fs::path path;
    };
    std::vector<Stored> entries;
    std::error_code error;
    for (fs::directory_iterator file(folder_, error); !error && file != fs::directory_iterator();
         file.increment(error)) {
        // The folder may be one that the user keeps other files in.
        if (file->path().filename().string().find(extension) != digest_length) continue;
        std::error_code vanished;
        Stored entry{file->last_write_time(vanished), file->file_size(vanished), file->path()};
        if (!vanished) entries.push_back(std::move(entry));
    }
    std::sort(entries.begin(), entries.end(),
              [](const Stored& a, const Stored& b) { return a.used > b.used; });
    std::uintmax_t total = 0;
    for (const Stored& entry : entries) {
        total += entry.size;
        if (total > capacity_) fs::remove(entry.path, error);
    }
}

}  // namespace rootsweep
