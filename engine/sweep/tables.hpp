#pragma once

#include <cstddef>
#include <cstring>
#include <vector>

namespace rootsweep {

/// Gathers a kernel's read-only arrays, so that they travel to the device in one transfer.
class Tables {
public:
    /// `pointer` must stay where it is until `bind` has aimed it at the copy.
    template <class T>
    void add(const T*& pointer, const std::vector<T>& values) {
        constexpr std::size_t alignment = 64;
        const std::size_t offset = (bytes_.size() + alignment - 1) / alignment * alignment;
        const auto* first = reinterpret_cast<const std::byte*>(values.data());
        bytes_.resize(offset);
        bytes_.insert(bytes_.end(), first, first + values.size() * sizeof(T));
        links_.push_back({&pointer, offset});
    }

    const std::vector<std::byte>& bytes() const { return bytes_; }

    /// `base` is where the device holds a copy of `bytes()`.
    void bind(const std::byte* base) const {
        for (const Link& link : links_) {
            const std::byte* address = base + link.offset;
            std::memcpy(link.pointer, &address, sizeof address);
        }
    }

private:
    struct Link {
        void* pointer;
        std::size_t offset;
    };

    std::vector<std::byte> bytes_;
    std::vector<Link> links_;
};

}  // namespace rootsweep
