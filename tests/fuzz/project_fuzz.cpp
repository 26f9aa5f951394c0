// Any bytes are read or refused with an InputError, and what is read is saved and read again without change.
//
// The first specializes templates that the others use.
// Also builds: sweep/options.cpp
// Also builds: report/colour.cpp report/stored_summary.cpp report/summary_json.cpp report/data_files.cpp
// Also builds: report/table.cpp report/attractor_json.cpp dynamics/attractor.cpp
// Also builds: task/field.cpp task/project.cpp task/setup.cpp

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
