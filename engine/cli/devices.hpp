#pragma once

#include <string>

namespace rootsweep::cli {

/// Which back ends work here, and what the others need.
std::string devices_report(bool as_json);

}  // namespace rootsweep::cli
