#include "task/field.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "task/field_json.hpp"

namespace rootsweep {
namespace {

void parse(std::string_view, std::monostate) {}

void parse(std::string_view text, const Choice& choice) {
    const bool is_own = choice.own_name != nullptr && std::ranges::count(choice.names, lower_case(text)) == 0;
    choice.set(static_cast<int>(is_own ? choice.names.size() - 1 : position_among(choice.names, text)));
    if (choice.own_name != nullptr) *choice.own_name = is_own ? text : "";
}

/// Null unless the field is a choice that takes other names.
std::string* own_name_of(const Field& field) {
    const auto* choice = std::get_if<Choice>(&field.target);
    return choice != nullptr ? choice->own_name : nullptr;
}

template <class T>
void parse(std::string_view text, T* value) {
    if constexpr (std::is_same_v<T, bool>) {
        constexpr std::string_view spellings[] = {"false", "true", "0", "1"};
        *value = position_among(spellings, text) % 2 == 1;
    } else if constexpr (std::is_integral_v<T>) {
        *value = static_cast<T>(parse_count(text, std::numeric_limits<T>::max()));
    } else if constexpr (std::is_floating_point_v<T>) {
        *value = parse_number(text);
    } else if constexpr (std::is_same_v<T, std::string>) {
        *value = text;
    } else if constexpr (std::is_same_v<T, std::vector<std::string>>) {
        value->emplace_back(text);
    } else {
        typename T::value_type given{};
        if (!text.empty()) parse(text, &given);
        *value = text.empty() ? T() : given;
    }
}

Json value_of(const Field& field) {
    if (const auto* choice = std::get_if<Choice>(&field.target)) return choice->names[choice->get()];
    const auto pointee = [](const auto& target) {
        if constexpr (std::is_pointer_v<std::decay_t<decltype(target)>>) return Json(*target);
        return Json();
    };
    return std::visit(pointee, field.target);
}

bool is_kept(const Field& field) {
    return field.role == Field::Role::setting || field.role == Field::Role::saved;
}

std::string member_of(const Field& field) {
    std::string member(field.member.empty() ? field.name : field.member);
    std::ranges::replace(member, '-', '_');
    return member;
}

}  // namespace

void Field::set(std::string_view text) const {
    if (!is_list() && !std::holds_alternative<std::string*>(target)) {
        text = trimmed(text);
        if (text.empty() || lower_case(text) == "auto") text = usual;
    }
    std::visit([text](const auto& value) { parse(text, value); }, target);
}

std::string Field::text() const {
    if (const std::string* own = own_name_of(*this); own != nullptr && !own->empty()) return *own;
    const Json value = value_of(*this);
    return is_list() ? "" : value.is_number_float() ? exact_text(value.get<double>()) : scalar_text(value);
}

const Field* find_field(const Fields& fields, std::string_view name) {
    const auto found = std::ranges::find(fields, name, &Field::name);
    return found == fields.end() ? nullptr : &*found;
}

Json fields_json(const Fields& fields) {
    Json json = Json::object();
    for (const Field& field : fields) {
        if (is_kept(field)) json[member_of(field)] = value_of(field);
        const std::string* own = own_name_of(field);
        if (own != nullptr && !own->empty()) json[member_of(field) + "_name"] = *own;
    }
    return json;
}

void read_field(const Json& object, const Field& field) {
    if (!is_kept(field)) return;
    with_member(object, member_of(field), [&field](const Json& member) {
        if (field.is_list()) {
            member.get_to(*std::get<std::vector<std::string>*>(field.target));
        } else {
            field.set(scalar_text(member));
        }
        // A project keeps such a name in a member of its own.
        if (const std::string* own = own_name_of(field); own != nullptr && !own->empty())
            position_among(std::get<Choice>(field.target).names, *own);
    });
    if (std::string* own = own_name_of(field)) {
        const auto& choice = std::get<Choice>(field.target);
        if (choice.get() + 1 == std::ssize(choice.names))
            read_member(object, member_of(field) + "_name", *own);
    }
}

}  // namespace rootsweep
