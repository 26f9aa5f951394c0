#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace rootsweep {

/// A JSON value whose objects keep their order. It spares its users the parser's headers.
/// The `as_` accessors throw InputError when the value is of another type.
class Json {
public:
    using Array = std::vector<Json>;
    using Object = std::vector<std::pair<std::string, Json>>;

    Json();  ///< null
    Json(bool value);
    Json(double value);  ///< Written with digits that read back exactly, or as null when not finite.
    Json(std::int64_t value);
    Json(std::uint64_t value);
    Json(int value) : Json(std::int64_t{value}) {}
    Json(std::string value);
    Json(std::string_view value) : Json(std::string(value)) {}
    Json(const char* value) : Json(std::string(value)) {}
    Json(Array items);
    Json(Object members);
    template <class T>
    Json(const std::optional<T>& value) : Json(value ? Json(*value) : Json()) {}

    Json(const Json& other);
    Json(Json&& other) noexcept;
    Json& operator=(const Json& other);
    Json& operator=(Json&& other) noexcept;
    ~Json();

    /// An array of `convert(item)` for each of `items`.
    template <class Items, class Convert>
    static Json array_of(const Items& items, Convert convert) {
        Array array;
        for (const auto& item : items) array.emplace_back(convert(item));
        return array;
    }
    template <class Items>
    static Json array_of(const Items& items) {
        return Array(items.begin(), items.end());
    }

    /// Throws InputError with the line and column of the fault.
    static Json parse(std::string_view text);
    /// Indented, with short arrays and objects on one line. Bytes that are not UTF-8 become U+FFFD.
    std::string dump() const;
    std::string dump_on_one_line() const;

    bool is_null() const { return std::holds_alternative<std::monostate>(value_); }
    bool is_string() const { return std::holds_alternative<std::string>(value_); }
    bool is_array() const { return std::holds_alternative<Array>(value_); }
    bool is_object() const { return std::holds_alternative<Object>(value_); }

    bool as_bool() const;
    double as_double() const;
    int as_int() const;
    std::uint64_t as_count() const;
    const std::string& as_string() const;
    const Array& as_array() const;           ///< Null is an empty array.
    const Object& as_object() const;         ///< Null is an empty object.
    std::vector<double> as_doubles() const;  ///< Null items are NaN.

    /// The member, or null when there is none.
    const Json& operator[](std::string_view key) const;
    /// Replaces or appends a member. Null becomes an object first.
    Json& set(std::string_view key, Json value);

    /// The members, at any depth, that `known` lacks; null when there is none.
    Json without(const Json& known) const;
    /// Puts back what `without` took: adds the members of `extra`, at any depth, that this lacks.
    Json& restore(const Json& extra);

    bool operator==(const Json& other) const;

private:
    friend class JsonWriter;
    std::variant<std::monostate, bool, std::int64_t, std::uint64_t, double, std::string, Array, Object>
        value_;
};

}  // namespace rootsweep
