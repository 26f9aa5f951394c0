#pragma once

#include <functional>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "base/errors.hpp"
#include "base/names.hpp"
#include "formats/numbers.hpp"

// The library's header is slow to compile, so only source files and other JSON headers include this one.

template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
    static void to_json(ordered_json& json, const std::optional<T>& value) {
        if (value) json = *value;
    }
};

namespace rootsweep {

/// It prints a number with digits that read back exactly, or as null when it is not finite.
using Json = nlohmann::ordered_json;

/// Throws InputError with the line and column of the fault, or for nesting or objects past all reason.
Json parse_json(std::string_view text);
/// {"x": [1.0, 2.0]}. Bytes that are not UTF-8 become U+FFFD.
std::string one_line(const Json& json);
/// A string without its quotes, or a number or truth value as it would be typed. Throws InputError otherwise.
std::string scalar_text(const Json& json);

/// An object that grows copies its members, so this one has room for those of a root.
Json roomy_object();

/// An array of `convert(item)` for each of `items`.
template <class Items, class Convert>
Json array_of(const Items& items, const Convert& convert) {
    Json array = Json::array();
    for (const auto& item : items) array.push_back(std::invoke(convert, item));
    return array;
}

/// Calls `read(member)` unless the member is absent or null. Any fault is an InputError with its name.
void with_member(const Json& object, std::string_view key, const std::function<void(const Json&)>& read);

/// A member that is absent or null leaves `target` as it is.
template <class T>
void read_member(const Json& object, std::string_view key, T& target) {
    with_member(object, key, [&target](const Json& member) {
        if constexpr (std::is_enum_v<T>) {
            target = named<T>(member.get<std::string>());
        } else if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>) {
            // The library would cast a fraction or an overflow.
            target = static_cast<T>(parse_count(scalar_text(member), std::numeric_limits<T>::max()));
        } else {
            member.get_to(target);
        }
    });
}

/// Appends `read(item)` for each item of an array member.
template <class T, class Read>
void read_items(const Json& object, std::string_view key, std::vector<T>& target, const Read& read) {
    with_member(object, key, [&](const Json& member) {
        for (const Json& item : member.get_ref<const Json::array_t&>()) target.push_back(read(item));
    });
}

/// Prints one object in pieces, with a line for each member and for each item of a long list. A million roots
/// would take gigabytes as one Json.
class JsonWriter {
public:
    explicit JsonWriter(std::function<void(std::string_view)> sink) : sink_(std::move(sink)) {}

    /// Adds each member of `object`. This ends a list that is open, as do the next two.
    void members(const Json& object);
    void begin_list(std::string_view key);
    void finish();
    bool has_begun() const { return has_members_; }

    /// Adds the items of the open list that are numbered below `count`. `start_block(first, last)` is called
    /// on several threads, and returns a function that is then called for each of those items in turn.
    void items(std::size_t count, int threads,
               const std::function<std::function<Json(std::size_t)>(std::size_t, std::size_t)>& start_block);

private:
    void end_list();

    std::function<void(std::string_view)> sink_;
    bool has_members_ = false;
    bool in_list_ = false;
    bool has_items_ = false;
};

}  // namespace rootsweep
