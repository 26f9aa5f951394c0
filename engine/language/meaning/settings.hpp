#pragma once

#include <bitset>
#include <unordered_map>

#include "language/meaning/declarer.hpp"
#include "model/limits.hpp"

namespace rootsweep::language {

/// An equation with an undeclared name alone on one side.
struct Setting {
    Element* name = nullptr;
    Value value;  ///< The other side.
    std::size_t equation = 0;
    bool is_left = true;
};

/// Finds the names that are set to constants, directly or through each other: `R = 8.314`, `RT = R*300`.
/// One that is set twice, or has a rate, is no constant. Its methods throw Fault.
class Settings {
public:
    Settings(System& system, Declarer& declarer) : system_(system), declarer_(declarer) {}

    /// Call it with the sides of each equation before that is added. It may make `left` complex.
    void consider(const Syntax& left_side, Value& left, const Syntax& right_side, Value right);
    /// Gives the system its constants. Call it after the last equation.
    void find_constants();

    const std::vector<Setting>& all() const { return settings_; }

private:
    /// Declared unknowns are never constants, so they share the last bit.
    using UnknownSet = std::bitset<limits::equations + 1>;

    Element* undeclared_name(const Syntax& side, Value value);
    std::size_t bit_of(int unknown) const;
    UnknownSet unknowns_in(Value value);
    std::vector<const Setting*> in_order_of_use(UnknownSet ordinary);

    System& system_;
    Declarer& declarer_;
    std::vector<Setting> settings_;
    UnknownSet set_so_far_;
    std::unordered_map<NodeId, UnknownSet> unknowns_in_;  ///< Of the nodes that have been asked about.
};

}  // namespace rootsweep::language
