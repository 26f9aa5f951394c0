#pragma once

#include <bitset>

#include "model/limits.hpp"
#include "model/meaning/declarer.hpp"

namespace rootsweep::language {

/// Finds the undeclared names that equations set to constants, directly or through each other: `R = 8.314`,
/// `RT = R*300`. Each stays an unknown with its equation, so that a root has the same coordinates either way.
/// But its range is moved to hold its value, and the other equations use the value itself, so that no start
/// has to find it first. Its methods throw Fault.
class Constants {
public:
    /// An equation with an undeclared name alone on one side.
    struct Setting {
        Element* name = nullptr;
        Value value;  ///< The other side.
        std::size_t equation = 0;
        bool is_left = true;
    };

    Constants(System& system, Declarer& declarer) : system_(system), declarer_(declarer) {}

    /// Call it with the sides of each equation before that is added. It may make `left` complex.
    void consider(const Syntax& left_side, Value& left, const Syntax& right_side, Value right);
    /// Call it after the last equation.
    void settle(const std::vector<std::string>& varied);

    const std::vector<Setting>& settings() const { return settings_; }

private:
    using UnknownSet = std::bitset<limits::unknowns>;

    Element* undeclared_name(const Syntax& side, Value value);
    UnknownSet unknowns_in(Value value);
    std::vector<const Setting*> in_order_of_use(UnknownSet ordinary);
    void set(const Setting& setting, Value value, bool is_varied);
    NodeId with_values(NodeId node);

    System& system_;
    Declarer& declarer_;
    std::vector<Setting> settings_;
    UnknownSet set_so_far_;
    std::vector<UnknownSet> unknowns_in_;  ///< For each node, as far as they have been needed.
    std::vector<NodeId> copies_;           ///< Likewise, with the constants' values put in.
};

}  // namespace rootsweep::language
