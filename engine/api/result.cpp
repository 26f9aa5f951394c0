#include "api/result.hpp"

using rootsweep::Status;

static_assert(static_cast<int>(Status::certified) == ROOTSWEEP_CERTIFIED &&
              static_cast<int>(Status::singular) == ROOTSWEEP_SINGULAR &&
              static_cast<int>(Status::unverified) == ROOTSWEEP_UNVERIFIED &&
              static_cast<int>(Status::numerical) == ROOTSWEEP_NUMERICAL);

void rootsweep_result::add_line(const std::string& line) {
    if (!line.empty() && lines.find(line + '\n') == std::string::npos) lines += line + '\n';
}

const std::string& rootsweep_result::json() const {
    std::call_once(json_is_made_, [this] {
        if (report) report->write_json(writer);
        if (!report || !writer.has_begun()) writer.members({{"finished", stopped_by == nullptr}});
        writer.finish();
    });
    return json_;
}
