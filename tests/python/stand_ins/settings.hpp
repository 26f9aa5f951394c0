#pragma once

#include <cstdlib>
#include <fstream>
#include <string>

#define EXPORTED extern "C" __attribute__((visibility("default")))

/// The variable STAND_IN_<name>.
inline std::string text_setting(const std::string& name) {
    const char* value = std::getenv(("STAND_IN_" + name).c_str());
    return value != nullptr ? value : "";
}

inline double setting(const std::string& name, double usual) {
    return text_setting(name).empty() ? usual : std::stod(text_setting(name));
}

inline void log_line(const std::string& line) {
    std::ofstream(text_setting("LOG"), std::ios::app) << line << '\n';
}
