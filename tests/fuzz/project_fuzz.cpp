// Any bytes are read or refused with an InputError, and what is read is saved and read again without change.
//
// Also builds: io/colour.cpp io/json.cpp io/numbers.cpp io/stored_summary.cpp io/summary_json.cpp
// Also builds: io/attractor_json.cpp dynamics/attractor.cpp
// Also builds: io/data_files.cpp sweep/options.cpp task/field.cpp task/project.cpp task/setup.cpp
// Also links: nlohmann_json::nlohmann_json

#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "task/project.hpp"

using namespace rootsweep;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const std::string_view bytes(reinterpret_cast<const char*>(data), size);
    is_project(bytes, "");
    Project project;
    try {
        project = read_project(bytes, "input");
    } catch (const InputError&) {
        return 0;
    }
    const std::string saved = write_project(project);
    const Project again = read_project(saved, "saved");
    if (again.setup == project.setup && again.views == project.views && write_project(again) == saved)
        return 0;
    std::fputs(saved.c_str(), stderr);
    std::abort();
}
