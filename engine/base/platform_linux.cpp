#include <dlfcn.h>
#include <fcntl.h>
#include <glob.h>
#include <gnu/libc-version.h>
#include <link.h>
#include <spawn.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>

#if defined(__x86_64__)
#include <cpuid.h>
#include <algorithm>
#endif

#include "base/errors.hpp"
#include "base/platform.hpp"

namespace rootsweep::platform {
namespace {

/// The child joins the process group `group`, or for 0 leads a new one.
pid_t spawn(const std::vector<std::string>& arguments, const std::string& log_path, pid_t group,
            int input = -1) {
    std::vector<char*> pointers;
    pointers.reserve(arguments.size() + 1);
    for (const std::string& argument : arguments) pointers.push_back(const_cast<char*>(argument.c_str()));
    pointers.push_back(nullptr);

    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (input >= 0) posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, log_path.c_str(), O_WRONLY | O_CREAT, 0600);
    posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
    // A process group of its own lets one signal end the compiler's children too.
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    posix_spawnattr_setpgroup(&attributes, group);

    pid_t child = 0;
    const int error = posix_spawn(&child, pointers.front(), &files, &attributes, pointers.data(), environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    if (error != 0) throw MachineError("cannot start " + arguments.front() + ": " + std::strerror(error));
    return child;
}

/// The XDG Base Directory Specification has a relative path ignored: it would follow the working folder.
std::optional<std::string> absolute_folder(const char* variable) {
    auto folder = environment(variable);
    return folder && folder->starts_with('/') ? folder : std::nullopt;
}

bool is_program(const std::string& path) {
    std::error_code ignored;
    return std::filesystem::is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0;
}

}  // namespace

std::optional<std::string> environment(const char* name) {
    const char* value = std::getenv(name);
    if (value == nullptr || *value == '\0') return std::nullopt;
    return value;
}

SharedLibrary::SharedLibrary(const std::string& path, Lifetime lifetime)
    : handle_(dlopen(path.c_str(), RTLD_NOW | (lifetime == Lifetime::until_exit ? RTLD_NODELETE : 0))) {
    if (handle_ == nullptr) throw MachineError(dlerror());
}

SharedLibrary::~SharedLibrary() {
    dlclose(handle_);
}

std::string SharedLibrary::path() const {
    link_map* loaded = nullptr;
    return dlinfo(handle_, RTLD_DI_LINKMAP, &loaded) == 0 ? loaded->l_name : "";
}

void* SharedLibrary::address_of(const char* name) const {
    void* address = dlsym(handle_, name);
    if (address == nullptr) throw MachineError(path() + " has no function " + name);
    return address;
}

TemporaryFolder::TemporaryFolder() {
    for (const std::string& parent : {environment("TMPDIR").value_or("/tmp"), std::string("/tmp")}) {
        path_ = parent + "/rootsweep-XXXXXX";
        if (mkdtemp(path_.data()) == nullptr) continue;
        start_watchdog();
        return;
    }
    throw MachineError(std::string("cannot make a temporary folder: ") + std::strerror(errno) +
                       ". Set TMPDIR to a folder that you can write to");
}

/// No handler runs after SIGKILL, but the system closes our pipes. TERM lets a compiler remove its own files.
void TemporaryFolder::start_watchdog() {
    const char* const script =
        "trap '' TERM; read -r _; kill -TERM 0; command -p sleep 0.2; command -p rm -rf -- \"$1\"";
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) return;
    lifeline_ = ends[1];
    try {
        watchdog_ = spawn({"/bin/sh", "-c", script, "rootsweep-watchdog", path_}, "/dev/null", 0, ends[0]);
    } catch (const MachineError&) {
        watchdog_ = 0;  // Compiling needs none.
    }
    close(ends[0]);
}

TemporaryFolder::~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
    if (watchdog_ != 0) {
        kill(watchdog_, SIGKILL);
        waitpid(watchdog_, nullptr, 0);
    }
    if (lifeline_ >= 0) close(lifeline_);
}

bool TemporaryFolder::run(const std::vector<std::string>& arguments, const std::string& log_path,
                          const Stop& stop) const {
    constexpr useconds_t poll_microseconds = 2000;
    const pid_t child = spawn(arguments, log_path, watchdog_);
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        if (stop.requested()) {
            kill(watchdog_ != 0 ? -watchdog_ : -child, SIGTERM);
            waitpid(child, &status, 0);
            throw Cancelled();
        }
        usleep(poll_microseconds);
    }
    return WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

std::optional<std::string> find_program(const std::string& name) {
    if (name.find('/') != std::string::npos) return is_program(name) ? std::optional(name) : std::nullopt;
    std::istringstream folders(environment("PATH").value_or("/usr/local/bin:/usr/bin:/bin"));
    for (std::string path; std::getline(folders, path, ':');) {
        // A relative entry would let the folder of an opened project supply the compiler.
        if (path.starts_with('/') && is_program(path.append("/").append(name))) return path;
    }
    return std::nullopt;
}

std::vector<std::string> matching_paths(const std::string& pattern) {
    glob_t found{};
    std::vector<std::string> paths;
    if (glob(pattern.c_str(), 0, nullptr, &found) == 0)
        paths.assign(found.gl_pathv, found.gl_pathv + found.gl_pathc);
    globfree(&found);
    return paths;
}

std::optional<std::string> user_cache_folder() {
    if (auto folder = absolute_folder("XDG_CACHE_HOME")) return folder;
    if (const auto home = absolute_folder("HOME")) return *home + "/.cache";
    return std::nullopt;
}

std::vector<std::string> user_data_folders() {
    std::vector<std::string> folders;
    if (const auto folder = absolute_folder("XDG_DATA_HOME")) folders.push_back(*folder);
    if (const auto home = absolute_folder("HOME")) folders.push_back(*home + "/.local/share");
    return folders;
}

std::vector<std::string> own_folders() {
    std::error_code ignored;
    std::vector<std::string> folders{std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path()};
    Dl_info module{};
    if (dladdr(reinterpret_cast<void*>(&own_folders), &module) != 0 && module.dli_fname[0] == '/')
        folders.insert(folders.begin(), std::filesystem::path(module.dli_fname).parent_path());
    return folders;
}

bool make_private_folder(const std::string& path) {
    std::error_code ignored;
    std::filesystem::create_directories(std::filesystem::path(path).parent_path(), ignored);
    mkdir(path.c_str(), 0700);
    struct stat facts {};
    return stat(path.c_str(), &facts) == 0 && S_ISDIR(facts.st_mode) && facts.st_uid == geteuid() &&
           (facts.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

std::optional<std::string> read_file(const std::string& path) {
    const std::ifstream file(path, std::ios::binary);
    if (!file) return std::nullopt;
    std::ostringstream bytes;
    bytes << file.rdbuf();
    return std::move(bytes).str();
}

bool has_nvidia_card() {
    constexpr std::string_view nvidia = "0x10de";
    constexpr std::string_view display_controller = "0x03";
    return std::ranges::any_of(matching_paths("/sys/bus/pci/devices/*"), [&](const std::string& device) {
        return read_file(device + "/vendor").value_or("").starts_with(nvidia) &&
               read_file(device + "/class").value_or("").starts_with(display_controller);
    });
}

std::string file_signature(const std::string& path) {
    struct stat facts {};
    stat(path.c_str(), &facts);
    return path + " " + std::to_string(facts.st_size) + " " + std::to_string(facts.st_mtime);
}

std::string processor_signature() {
    std::string signature = std::to_string(getauxval(AT_HWCAP)) + " " + vector_instructions();
#if defined(__x86_64__)
    for (const unsigned leaf : {1U, 7U, 0x80000001U}) {
        unsigned a = 0, b = 0, c = 0, d = 0;
        __get_cpuid_count(leaf, 0, &a, &b, &c, &d);
        if (leaf == 1) b = 0;  // It holds the number of the core that answered.
        for (const unsigned word : {a, b, c, d}) signature += " " + std::to_string(word);
    }
#endif
    return signature;
}

std::string vector_instructions() {
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx512dq")) return "AVX-512";
    return __builtin_cpu_supports("avx2") ? "AVX2" : "SSE2";
#else
    return "128-bit vectors";
#endif
}

std::optional<std::string> vector_math_library() {
#if defined(__x86_64__)
    try {
        if (strverscmp(gnu_get_libc_version(), "2.35") >= 0) return SharedLibrary("libmvec.so.1").path();
    } catch (const MachineError&) {
        return std::nullopt;
    }
#endif
    return std::nullopt;
}

}  // namespace rootsweep::platform
