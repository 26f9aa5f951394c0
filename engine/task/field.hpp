#pragma once

#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "sweep/options.hpp"

namespace rootsweep {

/// An enum that a field sets by its names.
struct Choice {
    std::span<const std::string_view> names;
    std::span<const std::string_view> titles;  ///< For the app.
    std::function<int()> get;
    std::function<void(int)> set;
    /// If not null, any other name selects the last choice, and is kept here for the text to define.
    std::string* own_name = nullptr;

    template <class Enum>
    explicit Choice(Enum* value, std::span<const std::string_view> app_titles = {})
        : names(names_of<Enum>()),
          titles(app_titles),
          get([value] { return static_cast<int>(*value); }),
          set([value](int position) { *value = static_cast<Enum>(position); }) {}
};

/// One option, bound to the member that holds it. This one row makes the flag, the member of a JSON request
/// and of a project, the library's option and the app's control:
///
///     {"max-iterations", &iteration.max_iterations, "N", "The most steps from one start"}
struct Field {
    /// A list takes a value each time that it is given. With no target, the owner reads the arguments itself.
    using Target =
        std::variant<std::monostate, bool*, int*, std::uint64_t*, double*, std::optional<double>*,
                     std::optional<std::uint64_t>*, std::string*, std::vector<std::string>*, Choice>;
    enum class Role {
        setting,  ///< A flag that projects keep.
        saved,    ///< Only projects have it.
        flag,     ///< Projects do not keep it.
        output,   ///< A flag that names a file to write. No project keeps it: opening one overwrites nothing.
    };

    std::string_view name;
    Target target;
    std::string_view value_name;  ///< In the help, such as "WxH". Empty for a switch.
    std::string help;
    Role role = Role::setting;
    std::string_view member;     ///< In a project, where that is not the name with '_' for '-'.
    std::string_view title;      ///< Of its control in the app's solver panel. Empty: it has none.
    std::string_view automatic;  ///< What the app calls its default, where a number would not do.
    std::string usual;           ///< Its default as text, which `fields_of` fills in.

    /// The one parser. Empty text or "auto" restores the default of a number. Throws InputError.
    void set(std::string_view text) const;
    /// What `set` reads back. Empty for an absent number and for a list.
    std::string text() const;
    bool is_list() const { return std::holds_alternative<std::vector<std::string>*>(target); }
};

using Fields = std::vector<Field>;

inline Field output_field(std::string_view name, std::string* path, std::string help = {}) {
    return {name, path, "FILE", std::move(help), Field::Role::output};
}

/// The rows that `rows_of(owner)` declares, with their defaults. They point into `owner`.
template <class Owner>
Fields fields_of(Owner& owner) {
    Owner untouched;
    const Fields defaults = rows_of(untouched);
    Fields fields = rows_of(owner);
    for (std::size_t row = 0; row < fields.size(); ++row) fields[row].usual = defaults[row].text();
    return fields;
}

/// Null when there is none.
const Field* find_field(const Fields& fields, std::string_view name);

}  // namespace rootsweep
