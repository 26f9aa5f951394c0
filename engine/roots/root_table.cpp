#include "roots/root_table.hpp"

#include "roots/ladder.hpp"

namespace rootsweep {

RootTable::RootTable(const Problem& problem, int threads, std::size_t capacity, bool screens)
    : ladder_(std::make_unique<Ladder>(problem, threads, capacity, JudgeOptions{.screens = screens})) {}
RootTable::RootTable(RootTable&&) noexcept = default;
RootTable::~RootTable() = default;

std::vector<Label> RootTable::absorb(std::span<const double> endpoints, const Stop& stop) {
    return ladder_->label_all(endpoints, true, stop);
}

std::vector<Label> RootTable::examine(std::span<const double> points, const Stop& stop) {
    return ladder_->label_all(points, false, stop);
}

void RootTable::postpone_hard_cases() {
    ladder_->postpone();
}

std::size_t RootTable::postponed_count() const {
    return ladder_->postponed_count();
}

std::vector<Label> RootTable::judge_postponed(const Stop& stop) {
    return ladder_->judge_postponed(stop);
}

void RootTable::add_hits(const Label& label, std::uint64_t hits) {
    ladder_->findings().add_hits(label, hits);
}

const std::vector<Region>& RootTable::regions() const {
    return ladder_->findings().regions();
}

const Problem& RootTable::problem() const {
    return ladder_->problem();
}

bool RootTable::full() const {
    return ladder_->full();
}

std::size_t RootTable::size() const {
    return ladder_->findings().root_count();
}

std::vector<Root> RootTable::roots() const {
    return ladder_->findings().points_of(Judgement::Kind::root);
}

std::vector<Root> RootTable::outside_roots() const {
    return ladder_->findings().points_of(Judgement::Kind::outside);
}

void RootTable::visit_isolated(const std::function<void(const Root&)>& visit) const {
    ladder_->findings().visit_isolated(visit);
}

std::vector<Minimum> RootTable::minima(const std::optional<Stop>& judge_until) const {
    return ladder_->least_squares().list(ladder_->findings().hits_of_minima(), judge_until);
}

std::size_t RootTable::minimum_count() const {
    return ladder_->findings().minimum_count();
}

std::vector<SolutionSet> RootTable::solution_sets() const {
    return ladder_->findings().solution_sets();
}

}  // namespace rootsweep
