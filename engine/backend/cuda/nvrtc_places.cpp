#include <filesystem>

#include "backend/cuda/nvrtc.hpp"
#include "base/text.hpp"

namespace rootsweep::cuda {
namespace {

/// NVIDIA's wheels unpack to nvidia/cuda_nvrtc, or from version 13 to nvidia/cu13.
const char* const in_wheels = "/nvidia/*/lib";

/// Patterns of folders.
std::vector<std::string> likely_folders() {
    std::vector<std::string> folders;
    const auto add_prefix = [&folders](const std::string& prefix) {
        folders.push_back(prefix + "/lib*");
        folders.push_back(prefix + "/lib*/python3*/*-packages" + in_wheels);
    };
    for (const char* variable : {"CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX", "VIRTUAL_ENV"}) {
        if (const auto prefix = platform::environment(variable)) add_prefix(*prefix);
    }
    // These need no variable, so they serve an app that the menu starts, and a notebook's kernel.
    for (const std::string& own : platform::own_folders()) {
        folders.push_back(own + "/../.." + in_wheels);  // From our own wheel's rootsweep/lib.
        folders.push_back(own + "/../../../..");        // And from there, its environment's lib.
        add_prefix(own + "/..");
    }
    for (const std::string& data : platform::user_data_folders()) {
        folders.push_back(data + "/rootsweep/nvrtc/*/lib");  // packaging/start.sh puts it in one of these.
        folders.push_back(data + "/rootsweep/nvrtc/*" + in_wheels);
        add_prefix(data + "/..");  // pip install --user
    }
    for (const std::string& packages : split_list(platform::environment("PYTHONPATH").value_or(""), ':'))
        folders.push_back(packages + in_wheels);
    if (const auto python = platform::find_program("python3"))
        add_prefix(python->substr(0, python->rfind('/')) + "/..");
    add_prefix("/usr/local");
    folders.insert(folders.end(), {"/usr/local/cuda*/lib64", "/opt/cuda/lib64"});
    return folders;
}

}  // namespace

std::vector<std::string> Nvrtc::candidate_paths() {
    if (const auto chosen = platform::environment("ROOTSWEEP_NVRTC")) return {*chosen};
    // Every version from 11.2 to 11.8 has the name of the first.
    std::vector<std::string> paths{"libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2"};
    for (const std::string& folder : likely_folders()) {
        // A relative folder would let the one that holds a project supply code.
        if (!folder.starts_with('/')) continue;
        for (const char* name : {"/libnvrtc.so.[1-9][0-9]", "/libnvrtc.so.1[01].[0-9]"}) {
            const std::vector<std::string> found =
                platform::matching_paths(std::filesystem::path(folder + name).lexically_normal());
            paths.insert(paths.end(), found.rbegin(), found.rend());
        }
    }
    return paths;
}

}  // namespace rootsweep::cuda
