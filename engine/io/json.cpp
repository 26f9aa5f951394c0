#include "io/json.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/errors.hpp"

namespace rootsweep {
namespace {

[[noreturn]] void mismatch(const char* expected, const Json& found) {
    const std::string text = found.is_array()    ? "a list"
                             : found.is_object() ? "an object"
                                                 : found.dump_on_one_line();
    throw InputError(fmt::format("expected {}, but found {:.40}", expected, text));
}

/// The position of `key` among the first `count` members, or `count`.
std::size_t position_of(const Json::Object& members, std::string_view key, std::size_t count) {
    std::size_t position = 0;
    while (position < count && members[position].first != key) ++position;
    return position;
}

}  // namespace

Json::Json() = default;
Json::Json(bool value) : value_(value) {}
Json::Json(double value) : value_(value) {}
Json::Json(std::uint64_t value) : value_(value) {}
Json::Json(std::string value) : value_(std::move(value)) {}
Json::Json(Array items) : value_(std::move(items)) {}
Json::Json(Object members) : value_(std::move(members)) {}
Json::Json(const Json& other) = default;
Json::Json(Json&& other) noexcept = default;
Json& Json::operator=(const Json& other) = default;
Json& Json::operator=(Json&& other) noexcept = default;
Json::~Json() = default;

// Each whole number has one representation, so that equal numbers compare equal.
Json::Json(std::int64_t value) : value_(value) {
    if (value >= 0) value_ = static_cast<std::uint64_t>(value);
}

bool Json::operator==(const Json& other) const {
    return value_ == other.value_;
}

bool Json::as_bool() const {
    if (const auto* value = std::get_if<bool>(&value_)) return *value;
    mismatch("true or false", *this);
}

double Json::as_double() const {
    if (const auto* value = std::get_if<double>(&value_)) return *value;
    if (const auto* value = std::get_if<std::uint64_t>(&value_)) return static_cast<double>(*value);
    if (const auto* value = std::get_if<std::int64_t>(&value_)) return static_cast<double>(*value);
    mismatch("a number", *this);
}

int Json::as_int() const {
    const double value = as_double();
    if (value != std::floor(value) || std::abs(value) > std::numeric_limits<int>::max())
        mismatch("a whole number of at most nine digits", *this);
    return static_cast<int>(value);
}

std::uint64_t Json::as_count() const {
    if (const auto* value = std::get_if<std::uint64_t>(&value_)) return *value;
    const double value = as_double();
    if (value != std::floor(value) || value < 0 || value > 0x1p53)
        mismatch("a whole number from 0 up", *this);
    return static_cast<std::uint64_t>(value);
}

const std::string& Json::as_string() const {
    if (const auto* value = std::get_if<std::string>(&value_)) return *value;
    mismatch("text in quotes", *this);
}

const Json::Array& Json::as_array() const {
    static const Array none;
    if (is_null()) return none;
    if (const auto* value = std::get_if<Array>(&value_)) return *value;
    mismatch("a list", *this);
}

const Json::Object& Json::as_object() const {
    static const Object none;
    if (is_null()) return none;
    if (const auto* value = std::get_if<Object>(&value_)) return *value;
    mismatch("an object", *this);
}

std::vector<double> Json::as_doubles() const {
    std::vector<double> values;
    for (const Json& item : as_array())
        values.push_back(item.is_null() ? std::numeric_limits<double>::quiet_NaN() : item.as_double());
    return values;
}

const Json& Json::operator[](std::string_view key) const {
    static const Json absent;
    const Object& members = as_object();
    const std::size_t position = position_of(members, key, members.size());
    return position < members.size() ? members[position].second : absent;
}

Json& Json::set(std::string_view key, Json value) {
    if (!is_object()) value_ = Object();
    auto& members = std::get<Object>(value_);
    const std::size_t position = position_of(members, key, members.size());
    if (position < members.size()) {
        members[position].second = std::move(value);
    } else {
        members.emplace_back(key, std::move(value));
    }
    return *this;
}

Json Json::without(const Json& known) const {
    if (is_array() && known.is_array()) {
        Array rest;
        for (std::size_t item = 0; item < std::min(as_array().size(), known.as_array().size()); ++item)
            rest.push_back(as_array()[item].without(known.as_array()[item]));
        while (!rest.empty() && rest.back().is_null()) rest.pop_back();
        return rest.empty() ? Json() : Json(std::move(rest));
    }
    if (!is_object() || !known.is_object()) return {};

    const Object& known_members = known.as_object();
    Object rest;
    for (const auto& [key, value] : as_object()) {
        const std::size_t position = position_of(known_members, key, known_members.size());
        if (position == known_members.size()) {
            rest.emplace_back(key, value);
        } else if (Json inner = value.without(known_members[position].second); !inner.is_null()) {
            rest.emplace_back(key, std::move(inner));
        }
    }
    return rest.empty() ? Json() : Json(std::move(rest));
}

Json& Json::restore(const Json& extra) {
    if (is_array() && extra.is_array()) {
        auto& items = std::get<Array>(value_);
        for (std::size_t item = 0; item < std::min(items.size(), extra.as_array().size()); ++item)
            items[item].restore(extra.as_array()[item]);
    } else if (is_object() && extra.is_object()) {
        auto& members = std::get<Object>(value_);
        const std::size_t own = members.size();
        for (const auto& [key, value] : extra.as_object()) {
            const std::size_t position = position_of(members, key, own);
            if (position == own) {
                members.emplace_back(key, value);
            } else {
                members[position].second.restore(value);
            }
        }
    }
    return *this;
}

}  // namespace rootsweep
