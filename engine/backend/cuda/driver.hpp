#pragma once

#include <cstddef>

#include "base/platform.hpp"

namespace rootsweep::cuda {

/// The part of the CUDA driver API that we call, loaded at run time so that building needs no toolkit.
class Driver {
public:
    using Result = int;
    using Handle = void*;   ///< A context, module, function or stream.
    using Address = void*;  ///< Device memory: a 64-bit integer to the driver.

    enum Attribute {
        multiprocessor_count = 16,
        has_kernel_timeout = 17,
        compute_capability_major = 75,
        compute_capability_minor = 76,
        single_to_double_speed_ratio = 87,
        most_shared_bytes_per_block = 97,
    };
    static constexpr int function_dynamic_shared_limit = 8;
    static constexpr unsigned non_blocking_stream = 1;

    /// Loads and starts the driver. Throws MachineError, saying what to install.
    Driver();
    /// Whether there is a card or a driver. With neither, nobody needs to hear why the CPU is used.
    static bool is_expected();

    /// Throws MachineError unless `result` is success. `action` completes "the GPU failed to ...".
    void check(Result result, const char* action) const;

    Result (*driver_version)(int*) = nullptr;
    Result (*device_count)(int*) = nullptr;
    Result (*device_get)(int*, int) = nullptr;
    Result (*device_name)(char*, int, int) = nullptr;
    Result (*device_attribute)(int*, Attribute, int) = nullptr;
    Result (*retain_primary_context)(Handle*, int) = nullptr;
    Result (*release_primary_context)(int) = nullptr;
    Result (*push_context)(Handle) = nullptr;
    Result (*pop_context)(Handle*) = nullptr;
    Result (*load_module)(Handle*, const void*) = nullptr;
    Result (*unload_module)(Handle) = nullptr;
    Result (*module_function)(Handle*, Handle, const char*) = nullptr;
    Result (*set_function_attribute)(Handle, int, int) = nullptr;
    Result (*blocks_per_multiprocessor)(int*, Handle, int, std::size_t) = nullptr;
    Result (*allocate)(Address*, std::size_t) = nullptr;
    Result (*free)(Address) = nullptr;
    Result (*allocate_pinned)(void**, std::size_t) = nullptr;
    Result (*free_pinned)(void*) = nullptr;
    Result (*create_stream)(Handle*, unsigned) = nullptr;
    Result (*destroy_stream)(Handle) = nullptr;
    Result (*synchronize_stream)(Handle) = nullptr;
    Result (*copy_to_device)(Address, const void*, std::size_t, Handle) = nullptr;
    Result (*copy_to_host)(void*, Address, std::size_t, Handle) = nullptr;
    Result (*fill)(Address, unsigned char, std::size_t, Handle) = nullptr;
    Result (*launch)(Handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, Handle,
                     const void**, void**) = nullptr;

private:
    platform::SharedLibrary library_;
    Result (*error_text_)(Result, const char**) = nullptr;
};

}  // namespace rootsweep::cuda
