#include "io/json_fields.hpp"

namespace rootsweep {

std::string list_of_choices(std::span<const std::string_view> names) {
    std::string list;
    for (std::size_t position = 0; position < names.size(); ++position) {
        if (position > 0) list += position + 1 == names.size() ? " or " : ", ";
        list += names[position];
    }
    return list;
}

}  // namespace rootsweep
