#include "roots/proof/known_roots.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "arithmetic/box_evaluator.hpp"
#include "roots/proof/uniqueness.hpp"

namespace rootsweep {
namespace {

/// Orders boxes by their widest side, as a share of its range.
std::vector<std::span<const double>> smallest_first(const Records& boxes, const System& system) {
    const std::size_t record_size = 2 * system.unknowns.size() + 1;
    std::vector<std::pair<double, std::size_t>> keyed;
    for (std::size_t start = 0; start < boxes.size(); start += record_size) {
        double widest = 0;
        for (std::size_t axis = 0; axis < system.unknowns.size(); ++axis) {
            const double width = boxes[start + 2 * axis + 1] - boxes[start + 2 * axis];
            widest = std::max(widest, width / system.unknowns[axis].range.width());
        }
        keyed.emplace_back(widest, start);
    }
    std::sort(keyed.begin(), keyed.end());
    std::vector<std::span<const double>> ordered;
    ordered.reserve(keyed.size());
    for (const auto& [widest, start] : keyed) ordered.push_back(std::span(boxes).subspan(start, record_size));
    return ordered;
}

std::vector<double> middles(std::span<const std::span<const double>> records) {
    std::vector<double> points;
    for (const std::span<const double> record : records) {
        for (const Bounds& side : box_of(record)) points.push_back(middle(as_interval(side)));
    }
    return points;
}

Records region_records(const std::vector<Root>& inside, const std::vector<Root>& outside) {
    std::vector<const Box*> boxes;
    for (const std::vector<Root>* roots : {&inside, &outside}) {
        for (const Root& root : *roots) {
            if (root.status == Status::certified && !root.unique_in.empty()) boxes.push_back(&root.unique_in);
        }
    }
    std::sort(boxes.begin(), boxes.end(),
              [](const Box* a, const Box* b) { return a->front().low < b->front().low; });
    Records records;
    double highest = -HUGE_VAL;
    for (const Box* box : boxes) {
        highest = std::max(highest, box->front().high);
        append_record(records, *box, highest);
    }
    return records;
}

}  // namespace

KnownRoots::KnownRoots(RootTable& table) : table_(table) {
    refresh();
}

void KnownRoots::refresh() {
    revision_ = table_.regions().size();
    roots_ = table_.roots();
    std::sort(roots_.begin(), roots_.end(), [](const Root& a, const Root& b) { return a.id < b.id; });
    // A root just beyond the box, or on the edge of a strict condition, is otherwise never ruled out.
    regions_ = region_records(roots_, table_.outside_roots());
    has_solution_sets_ = !table_.solution_sets().empty();

    const auto uncertified = std::count_if(roots_.begin(), roots_.end(),
                                           [](const Root& root) { return root.status != Status::certified; });
    obstacle_.clear();
    if (has_solution_sets_) {
        obstacle_ = "the solutions are not all isolated";
    } else if (std::ranges::any_of(roots_, &Root::undecided_edge)) {
        obstacle_ =
            "a root is too close to an edge of the box, or of a condition, to tell on which side it lies";
    } else if (uncertified > 0) {
        obstacle_ =
            fmt::format("{} singular or unverified, and no interval test can tell {} from several roots",
                        uncertified == 1 ? "1 root is" : fmt::format("{} roots are", uncertified),
                        uncertified == 1 ? "it" : "each");
    }
}

std::string_view KnownRoots::limit_reached(bool has_many_unsettled) const {
    if (has_many_unsettled) {
        return "too many small regions cannot be ruled out, as happens along a pole, a jump or a curve of "
               "solutions, or where values underflow";
    }
    return table_.full() ? "the table of roots is full" : "";
}

std::string_view KnownRoots::why_boxes_remain() const {
    return "double precision cannot rule out a root in some tiny regions, as happens at a pole, a jump, a "
           "hole "
           "or the edge of a condition";
}

bool KnownRoots::in_a_region(std::span<const double> record) const {
    const std::size_t size = record.size();
    std::size_t end = 0;
    for (std::size_t last = regions_.size() / size; end < last;) {
        const std::size_t probe = (end + last) / 2;
        if (regions_[probe * size] <= record[0]) {
            end = probe + 1;
        } else {
            last = probe;
        }
    }
    for (; end > 0 && regions_[end * size - 1] >= record[1]; --end) {
        const double* region = &regions_[(end - 1) * size];
        std::size_t at = 0;
        while (at + 1 < size && region[at] <= record[at] && record[at + 1] <= region[at + 1]) at += 2;
        if (at + 1 == size) return true;
    }
    return false;
}

bool KnownRoots::holds_only(const Root& root, Box box) const {
    if (root.status != Status::certified) return false;
    const std::vector<Unknown>& unknowns = table_.problem().system().unknowns;
    for (std::size_t axis = 0; axis < box.size(); ++axis) {
        interval::Interval known = as_interval(root.enclosure[axis]);
        const Range& range = unknowns[axis].range;
        // The two ends of a period are one point, which the table lists once.
        const double turns = std::round((box[axis].low - known.low) / range.width());
        if (unknowns[axis].periodic && turns != 0) {
            const interval::Interval period =
                as_interval(bounds_of(range.high)) - as_interval(bounds_of(range.low));
            known = known + interval::point(turns) * period;
        }
        box[axis] = {std::min(box[axis].low, known.low), std::max(box[axis].high, known.high)};
    }
    return holds_one_root_at_most(table_.problem(), box);
}

void KnownRoots::settle(Records& boxes, std::size_t budget, const Stop& stop) {
    std::vector<std::span<const double>> waiting = smallest_first(boxes, table_.problem().system());
    std::erase_if(waiting, [&](std::span<const double> record) { return in_a_region(record); });

    std::vector<std::span<const double>> unsettled;
    std::size_t done = 0;
    for (std::size_t group = budget; done < waiting.size() && !stop.due(); group *= 2) {
        const auto records = std::span(waiting).subspan(done, std::min(group, waiting.size() - done));
        const std::size_t roots_before = roots_.size();
        const std::vector<Label> labels = table_.examine(middles(records), stop);
        const bool met_a_set = !has_solution_sets_ && !table_.solution_sets().empty();
        if (met_a_set || table_.regions().size() != revision_ || table_.size() != roots_before) refresh();

        const std::size_t unsettled_before = unsettled.size();
        for (std::size_t index = 0; index < labels.size(); ++index) {
            const int id = labels[index].root;
            const auto root = std::partition_point(roots_.begin(), roots_.end(),
                                                   [&](const Root& known) { return known.id < id; });
            const bool cleared = in_a_region(records[index]) || (root != roots_.end() && root->id == id &&
                                                                 holds_only(*root, box_of(records[index])));
            if (!cleared) unsettled.push_back(records[index]);
        }
        done += labels.size();
        if (unsettled.size() - unsettled_before == labels.size() && roots_.size() == roots_before) break;
    }
    unsettled.insert(unsettled.end(), waiting.begin() + static_cast<std::ptrdiff_t>(done), waiting.end());

    Records left;
    for (const std::span<const double> record : unsettled) {
        if (!in_a_region(record)) left.insert(left.end(), record.begin(), record.end());
    }
    boxes = std::move(left);
}

}  // namespace rootsweep
