#include "io/titles.hpp"

#include <algorithm>
#include <set>

namespace rootsweep {

std::vector<std::string> distinct_titles(std::initializer_list<std::vector<std::string>> groups) {
    std::vector<std::string> titles;
    std::set<std::string> taken;
    for (const std::vector<std::string>& group : groups) {
        for (const std::string& base : group) {
            std::string title = base;
            for (std::size_t number = 2; !taken.insert(title).second;
                 number = std::max(number, titles.size()) + 1)
                title = base + "_" + std::to_string(number);
            titles.push_back(std::move(title));
        }
    }
    return titles;
}

}  // namespace rootsweep
