#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "base/errors.hpp"
#include "io/json.hpp"
#include "sweep/options.hpp"

namespace rootsweep {

/// Of ASCII letters, in any locale.
std::string lower_case(std::string_view text);

/// "auto, cuda or cpu".
std::string list_of_choices(std::span<const std::string_view> names);

/// The position of `name`, in either letter case. Throws InputError, listing the names that there are.
std::size_t position_among(std::span<const std::string_view> names, std::string_view name);

template <class Enum>
Enum named(std::string_view name) {
    return static_cast<Enum>(position_among(names_of<Enum>(), name));
}

/// Converts a JSON value to the type of the second argument, which only selects the overload.
/// @{
inline bool converted(const Json& json, const bool*) {
    return json.as_bool();
}
inline int converted(const Json& json, const int*) {
    return json.as_int();
}
inline double converted(const Json& json, const double*) {
    return json.as_double();
}
inline std::uint64_t converted(const Json& json, const std::uint64_t*) {
    return json.as_count();
}
inline std::string converted(const Json& json, const std::string*) {
    return json.as_string();
}

template <class Enum, class = std::enable_if_t<std::is_enum_v<Enum>>>
Enum converted(const Json& json, const Enum*) {
    return named<Enum>(json.as_string());
}

template <class T>
T converted(const Json& json, const std::optional<T>*) {
    return converted(json, static_cast<const T*>(nullptr));
}

template <class T>
std::vector<T> converted(const Json& json, const std::vector<T>*) {
    std::vector<T> items;
    for (const Json& item : json.as_array()) items.push_back(converted(item, static_cast<const T*>(nullptr)));
    return items;
}
/// @}

/// Calls `read(member)` unless the member is absent or null. An InputError gains the member's name.
template <class Read>
void with_field(const Json& object, std::string_view key, const Read& read) {
    const Json& member = object[key];
    try {
        if (!member.is_null()) read(member);
    } catch (const InputError& error) {
        throw InputError("in \"" + std::string(key) + "\": " + error.what());
    }
}

/// A member that is absent or null leaves `target` at its default.
template <class T>
void read_field(const Json& object, std::string_view key, T& target) {
    with_field(object, key, [&target](const Json& member) { target = converted(member, &target); });
}

/// Appends `read(item)` for each item of an array member.
template <class T, class Read>
void read_items(const Json& object, std::string_view key, std::vector<T>& target, const Read& read) {
    with_field(object, key, [&](const Json& member) {
        for (const Json& item : member.as_array()) target.push_back(read(item));
    });
}

}  // namespace rootsweep
