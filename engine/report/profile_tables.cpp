#include "report/profile_tables.hpp"

#include <cmath>

#include "formats/json.hpp"
#include "formats/numbers.hpp"

namespace rootsweep {

int digits_for(double value, double reach) {
    return reach > 0 ? static_cast<int>(std::clamp(std::log10(std::abs(value) / reach) + 4, 4.0, 17.0)) : 10;
}

std::string end_text(double end, bool exact, int digits) {
    return std::isnan(end)   ? ""
           : exact           ? exact_text(end)
           : std::isinf(end) ? "open"
                             : rounded_text(end, digits);
}

Box profile_intervals(const Minimum& minimum) {
    Box box;
    for (const Profile& profile : minimum.profiles) box.push_back(profile.interval);
    return box;
}

std::vector<int> unbounded_in(const Minimum& minimum) {
    std::vector<int> positions;
    for (int i = 0; i < std::ssize(minimum.profiles); ++i) {
        const Bounds ends = minimum.profiles[i].interval;
        if (std::isinf(ends.low) || std::isinf(ends.high)) positions.push_back(i);
    }
    return positions;
}

Cell names_at(std::span<const std::string> names, std::span<const int> positions) {
    std::vector<std::string> some;
    for (const int position : positions) some.push_back(names[position]);
    return some.empty() ? Cell() : some;
}

std::string profiles_text(std::span<const std::string> names, const Minimum& minimum) {
    if (minimum.profiles.empty()) return "";
    TextRows rows{{"unknown", "estimate", "95% from", "to"}};
    for (std::size_t i = 0; i < names.size(); ++i) {
        const auto [low, high] = minimum.profiles[i].interval;
        const double x = minimum.x[i];
        const double reach = std::fmin(x - low, high - x);
        const int digits = std::isfinite(reach) ? digits_for(x, reach) : 4;
        const auto text = [&](double end) {
            return std::isnan(end) ? "not known" : end_text(end, false, digits);
        };
        rows.push_back({names[i], rounded_text(x, digits), text(low), text(high)});
    }
    return "Intervals from the profile likelihood:\n\n" + format_table(rows) + '\n';
}

Json profiles_json(std::span<const std::string> names, const Minimum& minimum) {
    Json profiles = Json::array();
    for (std::size_t i = 0; i < minimum.profiles.size(); ++i) {
        const std::vector<Profile::Point>& points = minimum.profiles[i].points;
        if (points.empty()) continue;
        profiles.push_back({{"name", names[i]},
                            {"x", array_of(points, &Profile::Point::x)},
                            {"rise", array_of(points, &Profile::Point::rise)}});
    }
    return profiles;
}

void write_waterfall_csv(const std::string& path, const std::vector<WaterfallStep>& steps) {
    const auto of = reader_of(steps);
    const ResultTable table{
        steps.size(),
        {{"value", of(&WaterfallStep::value)},
         {"starts", of(&WaterfallStep::starts)},
         {"minimum", of([](const WaterfallStep& step) { return from_one(step.minimum); })}},
        true};
    table.write_csv(path);
}

}  // namespace rootsweep
