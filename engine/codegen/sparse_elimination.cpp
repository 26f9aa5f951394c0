#include "codegen/sparse_elimination.hpp"

#include <algorithm>
#include <map>

namespace rootsweep {
namespace {

using kernel::Rounds;
using kernel::Update;

/// Their list would not stay in a cache, and KLU needs none.
constexpr std::size_t most_updates = 1 << 20;

Update update_of(int target, int left, int right, int pivot) {
    const auto narrow = [](int slot) { return static_cast<unsigned short>(slot); };
    return {narrow(target), narrow(left), narrow(right), narrow(pivot)};
}

/// Takes the targets in an order in which each depends only on earlier ones.
class RoundPlanner {
public:
    explicit RoundPlanner(std::size_t targets) : ready_at_(targets) {}

    /// All the updates of one target. In a substitution only their `right` is another target.
    void add(std::vector<Update>& updates, bool is_substitution, bool inverts = false) {
        const auto earliest = [&](const Update& update) {
            return is_substitution
                       ? ready_at_[update.right]
                       : std::max({ready_at_[update.left], ready_at_[update.right], ready_at_[update.pivot]});
        };
        std::ranges::stable_sort(updates, {}, earliest);
        for (Update& update : updates) {
            const std::size_t round = first_with_room(std::max(ready_at_[update.target], earliest(update)));
            if (inverts && &update == &updates.back()) update.pivot += Update::inverts;
            rounds_[round].push_back(update);
            ready_at_[update.target] = round + 1;
        }
        updates.clear();
    }

    std::vector<Update> list(bool fills_warps) const {
        constexpr std::size_t group = std::size_t{Rounds::group} * Rounds::width;
        const Update idle = update_of(Update::idle, 0, 0, 0);
        std::vector<Update> updates;
        for (const std::vector<Update>& round : rounds_) {
            updates.insert(updates.end(), round.begin(), round.end());
            if (fills_warps) updates.insert(updates.end(), Rounds::width - round.size(), idle);
        }
        if (fills_warps) updates.resize((updates.size() + 2 * group - 1) / group * group, idle);
        return updates;
    }

private:
    std::size_t first_with_room(std::size_t earliest) {
        std::size_t round = earliest;
        while (round < rounds_.size() && rounds_[round].size() == Rounds::width)
            round = std::max(round + 1, full_until_[round]);
        if (round == rounds_.size()) rounds_.emplace_back();
        full_until_.resize(rounds_.size());
        full_until_[earliest] = round;
        return round;
    }

    std::vector<std::size_t> full_until_;  // From each round, as far as is known.
    std::vector<std::size_t> ready_at_;    // The first round that may read a target.
    std::vector<std::vector<Update>> rounds_;
};

RoundPlanner factor_rounds(const FactorPattern& pattern) {
    const int n = static_cast<int>(pattern.steps.size());
    RoundPlanner planner(pattern.slots.size());
    std::vector<int> slot_at(n);
    std::vector<std::vector<Update>> pending(n);  // For each column of the row in hand.
    for (int i = 0; i < n; ++i) {
        const kernel::SparseStep& row = pattern.steps[i];
        slot_at[i] = i;
        for (int slot = row.first_slot; slot < row.end_slot; ++slot)
            slot_at[pattern.slots[slot].column] = slot;
        for (int left = row.first_slot; left < row.upper_slot; ++left) {
            const int k = pattern.slots[left].column;
            for (int right = pattern.steps[k].upper_slot; right < pattern.steps[k].end_slot; ++right) {
                const int j = pattern.slots[right].column;
                pending[j].push_back(update_of(slot_at[j], left, right, k));
            }
        }
        for (int slot = row.first_slot; slot < row.end_slot; ++slot)
            planner.add(pending[pattern.slots[slot].column], false);
        // A pivot that nothing changes must still be inverted. Slot n is the zero.
        if (pending[i].empty()) pending[i].push_back(update_of(i, n, n, n));
        planner.add(pending[i], false, true);
    }
    return planner;
}

RoundPlanner substitution_rounds(const FactorPattern& pattern, bool is_forward) {
    const int n = static_cast<int>(pattern.steps.size());
    RoundPlanner planner(n);
    std::vector<Update> updates;
    for (int turn = 0; turn < n; ++turn) {
        const int i = is_forward ? turn : n - 1 - turn;
        const kernel::SparseStep& row = pattern.steps[i];
        const int end = is_forward ? row.upper_slot : row.end_slot;
        for (int slot = is_forward ? row.first_slot : row.upper_slot; slot < end; ++slot)
            updates.push_back(update_of(i, slot, pattern.slots[slot].column, pattern.slots[slot].column));
        planner.add(updates, true);
    }
    return planner;
}

}  // namespace

std::optional<FactorPattern> FactorPattern::of(std::span<const JacobianEntry> jacobian,
                                               std::span<const int> equations,
                                               std::span<const int> unknowns) {
    const int n = static_cast<int>(unknowns.size());
    if (unknowns.size() >= Update::inverts) return std::nullopt;
    std::vector<int> row_of(n);
    std::vector<int> column_of(n);
    for (int step = 0; step < n; ++step) row_of[equations[step]] = column_of[unknowns[step]] = step;
    std::vector<std::map<int, int>> rows(n);  // From a column to its entry.
    for (int position = 0; const JacobianEntry& entry : jacobian)
        rows[row_of[entry.row]].emplace(column_of[entry.column], position++);

    FactorPattern pattern;
    std::vector<kernel::FactorSlot>& slots = pattern.slots;
    slots.assign(n + 1, {-1, 0});
    for (int i = 0; i < n; ++i) {
        const int first = static_cast<int>(slots.size());
        kernel::SparseStep step{
            .equation = equations[i], .unknown = unknowns[i], .first_slot = first, .upper_slot = first};
        rows[i].emplace(i, -1);
        // Fill lies to the right of what causes it, so this loop comes to that too.
        for (const auto& [column, entry] : rows[i]) {
            (column == i ? slots[i] : slots.emplace_back()) = {entry, column};
            if (column >= i) continue;
            ++step.upper_slot;
            const kernel::SparseStep& above = pattern.steps[column];
            for (int slot = above.upper_slot; slot < above.end_slot; ++slot)
                rows[i].try_emplace(slots[slot].column, -1);
            pattern.updates += above.end_slot - above.upper_slot;
        }
        step.end_slot = static_cast<int>(slots.size());
        pattern.steps.push_back(step);
        if (slots.size() > Update::idle || pattern.updates > most_updates) return std::nullopt;
    }
    return pattern;
}

SparseElimination::SparseElimination(const FactorPattern& pattern, bool fills_warps)
    : factor(factor_rounds(pattern).list(fills_warps)),
      forward(substitution_rounds(pattern, true).list(fills_warps)),
      backward(substitution_rounds(pattern, false).list(fills_warps)) {}

}  // namespace rootsweep
