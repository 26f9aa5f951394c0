#include "model/families.hpp"

#include <charconv>
#include <map>

#include "model/print.hpp"

namespace rootsweep {
namespace {

/// Takes the indices off the name.
std::vector<long long> take_indices(std::string& name) {
    const std::size_t bracket = name.find('[');
    const std::size_t stem = bracket != std::string::npos ? bracket : name.find_last_not_of("0123456789") + 1;
    std::vector<long long> indices;
    const char* const end = name.data() + name.size();
    for (const char* at = name.data() + stem; at < end;) {
        long long index = 0;
        const auto [rest, error] = std::from_chars(at, end, index);
        if (error == std::errc()) indices.push_back(index);
        at = rest == at ? at + 1 : rest;
    }
    name.resize(stem);
    return indices;
}

}  // namespace

std::vector<Family> families_of(const System& system) {
    std::vector<Family> families;
    std::map<std::pair<std::string, std::size_t>, std::size_t> known;
    for (int position = 0; position < std::ssize(system.unknowns); ++position) {
        Unknown stem{.name = system.unknowns[position].name, .part = system.unknowns[position].part};
        const std::vector<long long> indices = take_indices(stem.name);
        const auto [entry, is_new] = known.try_emplace({part_name(stem), indices.size()}, families.size());
        if (is_new)
            families.push_back({part_name(stem), {}, std::vector<std::vector<long long>>(indices.size())});
        Family& family = families[entry->second];
        family.positions.push_back(position);
        for (std::size_t axis = 0; axis < indices.size(); ++axis)
            family.indices[axis].push_back(indices[axis]);
    }
    for (Family& family : families) {
        if (family.positions.size() == 1)
            family = {part_name(system.unknowns[family.positions[0]]), family.positions};
    }
    return families;
}

}  // namespace rootsweep
