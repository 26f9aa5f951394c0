#pragma once

// All that the engine needs from the operating system to compile and load kernels.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/stop.hpp"

namespace rootsweep::platform {

/// The variable's value; nothing when it is unset or empty.
std::optional<std::string> environment(const char* name);

class SharedLibrary {
public:
    enum class Lifetime { scoped, until_exit };

    /// Throws MachineError with the loader's message.
    explicit SharedLibrary(const std::string& path, Lifetime lifetime = Lifetime::scoped);
    SharedLibrary(const SharedLibrary&) = delete;
    SharedLibrary& operator=(const SharedLibrary&) = delete;
    ~SharedLibrary();

    /// Throws MachineError when the library lacks the function.
    template <class Function>
    void bind(Function*& function, const char* name) const {
        function = reinterpret_cast<Function*>(address_of(name));
    }
    /// The file that the loader chose.
    std::string path() const;

private:
    void* address_of(const char* name) const;

    void* handle_;
};

/// A folder that only this user can enter, removed with its contents when this goes. If the process is killed
/// first, a watchdog removes it, and ends the programs that run in it.
class TemporaryFolder {
public:
    TemporaryFolder();
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder();

    std::string file(std::string_view name) const { return path_ + "/" + std::string(name); }

    /// Runs a program with no shell, its output going to `log_path`, and says whether it succeeded.
    /// A requested stop ends it and its children, and throws Cancelled.
    bool run(const std::vector<std::string>& arguments, const std::string& log_path, const Stop& stop) const;

private:
    void start_watchdog();

    std::string path_;
    int watchdog_ = 0;   // Its process, which leads the group of the programs.
    int lifeline_ = -1;  // It acts when this pipe closes.
};

/// The full path of a program, looked up in PATH unless `name` holds a slash.
std::optional<std::string> find_program(const std::string& name);

/// Paths that match a pattern with `*`, sorted.
std::vector<std::string> matching_paths(const std::string& pattern);

/// Where this user's caches belong; nothing for a user with no home.
std::optional<std::string> user_cache_folder();

/// Where this user's programs may keep data, the usual place last.
std::vector<std::string> user_data_folders();

/// The folders of the running program, and of the library that holds this code.
std::vector<std::string> own_folders();

/// Makes the folder if need be, and says whether it is this user's and closed to writing by others.
bool make_private_folder(const std::string& path);

std::optional<std::string> read_file(const std::string& path);

/// Whether the PCI bus shows a graphics card of NVIDIA's, with or without a driver.
bool has_nvidia_card();

/// Changes when the file is replaced.
std::string file_signature(const std::string& path);

/// Differs between processors whose instruction sets differ.
std::string processor_signature();

/// The widest vector instructions of this processor, for people to read.
std::string vector_instructions();

/// The file with the C library's vector forms of all elementary functions, if it has them.
std::optional<std::string> vector_math_library();

}  // namespace rootsweep::platform
