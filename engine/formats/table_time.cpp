#include "formats/table_time.hpp"

#include <algorithm>
#include <charconv>
#include <chrono>
#include <ctime>
#include <initializer_list>
#include <string>
#include <vector>

#include "base/text.hpp"

namespace rootsweep {
namespace {

constexpr std::string_view digits = "0123456789";
constexpr std::size_t npos = std::string_view::npos;

std::optional<int> day_in(const std::string& text, std::initializer_list<const char*> formats) {
    using namespace std::chrono;
    constexpr int first_year = 1000;  // %Y would take the year of "4.3.24" as it stands.
    for (const char* format : formats) {
        std::tm parts{};
        const char* const end = strptime(text.c_str(), format, &parts);
        if (end != text.c_str() + text.size() || parts.tm_year + 1900 < first_year) continue;
        const year_month_day date = year(parts.tm_year + 1900) / (parts.tm_mon + 1) / parts.tm_mday;
        if (date.ok()) return static_cast<int>(sys_days(date).time_since_epoch().count());
    }
    return std::nullopt;
}

std::optional<Moment> read_date(const std::string& text, TimeForm form) {
    if (text.size() < std::string_view("4.3.24").size()) return std::nullopt;
    if (const auto day = day_in(text, {"%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%d.%m.%y", "%d-%b-%Y",
                                       "%d-%b-%y", "%d %b %Y", "%b %d, %Y", "%b %d %Y"}))
        return Moment{day};
    const auto day_first = day_in(text, {"%d/%m/%Y", "%d/%m/%y", "%d-%m-%Y"});
    const auto month_first = day_in(text, {"%m/%d/%Y", "%m/%d/%y", "%m-%d-%Y"});
    const auto day = form == TimeForm::month_first || (form != TimeForm::day_first && !day_first)
                         ? month_first
                         : day_first;
    if (!day) return std::nullopt;
    return Moment{day, 0, form == TimeForm::date && month_first && month_first != day};
}

/// The numbers between the colons of "10:15:30.5". Only the last has a fraction, and only the first may
/// pass 59.
std::vector<double> clock_fields(std::string_view text) {
    std::vector<double> fields;
    for (std::size_t end = 0; end != npos; text.remove_prefix(end + 1)) {
        end = text.find(':');
        std::string field(text.substr(0, end));
        std::ranges::replace(field, ',', '.');
        const std::size_t whole = std::min(field.find('.'), field.size());
        double value = 0;
        const auto [last, error] = std::from_chars(field.data(), field.data() + field.size(), value);
        if (error != std::errc{} || last != field.data() + field.size() ||
            (end != npos && whole < field.size()) || (!fields.empty() && (whole != 2 || value >= 60)))
            return {};
        fields.push_back(value);
    }
    return fields;
}

/// The seconds by which "Z", "+01:00" or "-0530" is ahead of UTC.
std::optional<int> zone_offset(const std::string& zone) {
    if (zone.empty() || zone == "z" || zone == "utc" || zone == "gmt") return 0;
    std::tm parts{};
    if (strptime(zone.c_str(), "%z", &parts) != zone.c_str() + zone.size()) return std::nullopt;
    return static_cast<int>(parts.tm_gmtoff);
}

std::optional<double> read_clock(std::string_view text, TimeForm form, bool has_date) {
    const std::string_view numbers = text.substr(0, text.find_first_not_of("0123456789:.,"));
    std::vector<double> fields = clock_fields(numbers);
    if (fields.size() < 2 || fields.size() > 3) return std::nullopt;
    const std::string rest = lower_case(trimmed(text.substr(numbers.size())));
    const bool has_half_day = rest == "am" || rest == "pm";
    // Nobody gives a fraction of a minute after hours.
    const bool lacks_hours = form == TimeForm::minutes_first || numbers.find_first_of(".,") != npos;
    if (fields.size() == 2) fields.insert(lacks_hours && !has_half_day ? fields.begin() : fields.end(), 0);
    if (has_half_day && fields[0] > 12) return std::nullopt;
    if (has_half_day) fields[0] = (fields[0] == 12 ? 0 : fields[0]) + (rest == "pm" ? 12 : 0);
    const std::optional<int> offset = has_half_day ? 0 : zone_offset(rest);
    if (!offset || (*offset != 0 && !has_date)) return std::nullopt;
    return fields[0] * 3600 + fields[1] * 60 - *offset + fields[2];
}

}  // namespace

std::optional<Moment> read_moment(std::string_view cell, TimeForm form) {
    constexpr std::size_t longest = 48;
    if (cell.size() > longest || cell.find_first_of(digits) == npos) return std::nullopt;
    const std::size_t colon = cell.find(':');
    if (colon == npos) return read_date(std::string(cell), form);
    const std::size_t hours = cell.substr(0, colon).find_last_not_of(digits) + 1;
    const std::string_view before = cell.substr(0, hours);
    const bool has_date = !before.empty() && before != "-";
    const std::optional<double> seconds = read_clock(cell.substr(hours), form, has_date);
    if (!seconds) return std::nullopt;
    if (!has_date) return Moment{std::nullopt, before.empty() ? *seconds : -*seconds};
    std::optional<Moment> moment =
        read_date(std::string(before.substr(0, before.find_last_not_of("T_, ") + 1)), form);
    if (moment) moment->seconds = *seconds;
    return moment;
}

}  // namespace rootsweep
