#pragma once

#include "kernel/interval/shaving.hpp"
#include "kernel/interval/simplex.hpp"
#include "kernel/interval/squares.hpp"

namespace rootsweep::interval {

/// One worker's part in a launch: it takes boxes, contracts and splits them depth first, and when its rounds
/// or its time are spent writes out whatever it has not cleared. A worker is a team (team.hpp).
class Worker {
public:
    RS_INLINE Worker(const ProofArguments& arguments, const Workspace& work)
        : arguments_(arguments), whole_(work), work_(work) {}

    RS_INLINE void run() {
        bool holds_box = false;
        u32 rounds = 0;
        // One round in each turn of one loop keeps the threads of a warp in step.
        for (; rounds < arguments_.rounds && output_has_room_ && is_within(1); ++rounds) {
            if (!holds_box && !take_box()) break;
            holds_box = contract() && (keeps_shrinking() || (shave() && (keeps_shrinking() || split())));
        }
        if (holds_box) write_box(depth_);
        while (stacked_ > 0) {
            pop_box();
            write_box(depth_);
        }
        kernel::claim(Team{1}, &arguments_.counters->examined, examined_);
        kernel::claim(Team{1}, &arguments_.counters->rounds, rounds);
    }

private:
    /// Another round beats a split while the last one left less than this share of the volume.
    static constexpr double worthwhile_shrink = 0.4;
    static constexpr int most_rounds_on_a_box = 24;
    /// As `Shaver::gain` counts. These three were the best of a few settings on published benchmark systems.
    static constexpr double worthwhile_shave = 0.1;
    static constexpr int most_fruitless_shaves = 8;
    static constexpr int longest_shaving_pause = 32;  // In splits. A power of two.
    /// In steps for each unknown. On a longer one, such as a fit, a shave costs several times what it gains.
    static constexpr int longest_shaved_objective = 16;
    /// Off centre, since roots favour round numbers, and one on a cut is tracked down on both sides.
    static constexpr double cut_share = 0.4921;

    RS_INLINE int unknowns() const { return work_.sizes.unknowns; }
    RS_INLINE int record() const { return record_size(unknowns()); }
    RS_INLINE Cells box() const { return work_.ranges(); }
    RS_INLINE Cells before() const { return work_.cells + work_.layout.before; }
    RS_INLINE Cells stack_slot(int slot) const {
        return work_.cells + (work_.layout.stack + slot * record());
    }

    /// Whether less than so many launches' time has passed. The rounds of a large system differ too much in
    /// length for their number to tell.
    RS_INLINE bool is_within([[maybe_unused]] int launches) const {
#if defined(RS_SHARED_BOXES)
        constexpr long long cycles_a_launch = 60'000'000;  // About 30 ms.
        return kernel::all_in_group(clock64() - began_ < launches * cycles_a_launch);
#else
        return true;
#endif
    }

    template <class Record>
    RS_INLINE void load(Record source) {
        each_shared(2 * unknowns(), [&](int at) RS_LAMBDA { box()[at] = source[at]; });
        depth_ = source[2 * unknowns()];
    }

    template <class Record>
    RS_INLINE void store(Record target, double depth) const {
        each_shared(2 * unknowns(), [&](int at) RS_LAMBDA { target[at] = box()[at]; });
        alone([&]() RS_LAMBDA { target[2 * unknowns()] = depth; });
    }

    RS_INLINE void pop_box() {
        load(stack_slot(--stacked_));
    }

    RS_INLINE bool take_box() {
        rounds_on_box_ = 0;
        if (stacked_ > 0) {
            pop_box();
            return true;
        }
        const u32 index = kernel::claim(Team{1}, &arguments_.counters->taken, 1);
        if (index >= arguments_.input_count) return false;
        load(arguments_.input + static_cast<kernel::u64>(index) * record());
        return true;
    }

    RS_INLINE void write_box(double depth) {
        const u32 index = kernel::claim(Team{1}, &arguments_.counters->written, 1);
        store(arguments_.output + static_cast<kernel::u64>(index) * record(), depth);
        output_has_room_ = index < arguments_.output_limit;
    }

    RS_INLINE bool lies_in_known_region() const {
        int end = 0;
        for (int last = arguments_.region_count; end < last;) {
            const int probe = (end + last) / 2;
            if (arguments_.regions[probe * record()] <= box()[0]) {
                end = probe + 1;
            } else {
                last = probe;
            }
        }
        // Where many regions share their first coordinate, the host's search is the cheaper.
        for (int index = end - 1; index >= 0 && index >= end - 64; --index) {
            const double* region = arguments_.regions + index * record();
            if (region[2 * unknowns()] < box()[1]) break;
            int inside = 0;
            while (inside < unknowns() &&
                   contains({region[2 * inside], region[2 * inside + 1]}, box().get(inside))) {
                ++inside;
            }
            if (inside == unknowns()) return true;
        }
        return false;
    }

    /// The gradient vanishes at a minimum only where the objective is smooth.
    RS_INLINE void decide_on_slopes() {
        if (depth_ == RS_LIBM(floor)(depth_)) {
            if (holds_alone([&]() RS_LAMBDA { return is_smooth_around(whole_); })) depth_ += smooth_mark;
            each_shared(2 * unknowns(), [&](int at) RS_LAMBDA { box()[at] = before()[at]; });
        }
        work_ = depth_ == RS_LIBM(floor)(depth_) ? whole_.without_slopes() : whole_;
    }

    /// False when the box holds no root but a known one.
    RS_INLINE bool contract() {
        if (rounds_on_box_++ == 0) ++examined_;
        each_shared(2 * unknowns(), [&](int at) RS_LAMBDA { before()[at] = box()[at]; });
        if (whole_.sizes.slopes > 0) decide_on_slopes();
        if (!holds_alone([&]() RS_LAMBDA { return propagate(work_); })) return false;
        if (work_.sizes.relaxes && !(relax(work_) && Squares(work_).tighten() && Simplex(work_).contract()))
            return false;
        return !lies_in_known_region();
    }

    RS_INLINE bool keeps_shrinking() const {
        double share = 1;
        for (int unknown = 0; unknown < unknowns(); ++unknown) {
            const double was = width(before().get(unknown));
            if (was > 0) share *= width(box().get(unknown)) / was;
        }
        return share < worthwhile_shrink && rounds_on_box_ < most_rounds_on_a_box;
    }

    /// The share of its range that an unknown still spans; zero when it is too small to split.
    RS_INLINE double openness(int unknown) const {
        const Resolution& resolution = arguments_.resolutions[unknown];
        const Interval x = box().get(unknown);
        if (width(x) <= greater(resolution.absolute, resolution.relative * magnitude(x))) return 0;
        return greater(tiny,
                       (x.high / 2 - x.low / 2) / (resolution.log ? magnitude(x) : resolution.range) * 2);
    }

    RS_INLINE int unknown_to_split() const {
        if (work_.sizes.relaxes) alone([&]() RS_LAMBDA { assign_blame(work_); });
        int widest = -1;
        int guiltiest = -1;
        double most_open = 0;
        double most_blame = 0;
        double total_blame = 0;
        for (int unknown = 0; unknown < unknowns(); ++unknown) {
            const double open = openness(unknown);
            if (open == 0) continue;
            if (open > most_open) widest = unknown;
            most_open = greater(most_open, open);
            if (!work_.sizes.relaxes) continue;
            const Cells notes = work_.notes(unknown);
            const double blame = notes[note::blame] * width(box().get(unknown)) / notes[note::radius];
            if (blame > most_blame) guiltiest = unknown;
            most_blame = greater(most_blame, blame);
            total_blame += blame;
        }
        return guiltiest >= 0 && total_blame <= largest ? guiltiest : widest;
    }

    /// Shaves the unknown that would be split, and then the others in turn for as long as that pays. Where it
    /// does not, it is tried ever more rarely. False when the box holds no root.
    RS_INLINE bool shave() {
        // A lone thread of a GPU would outlast a launch, while the rest of its warp waits.
        if ((RS_GPU && !shares_boxes) || splits_before_shaving_-- > 0) return true;
        if (work_.sizes.value_steps > longest_shaved_objective * unknowns()) return true;
        int unknown = unknown_to_split();
        bool holds_root = true;
        bool paid = false;
        Shaver shaver(work_);
        int fruitless = unknown < 0 ? most_fruitless_shaves : 0;
        for (int tried = 0; tried < unknowns() && fruitless < most_fruitless_shaves && holds_root; ++tried) {
            if (!is_within(2)) break;
            if (openness(unknown) > 0) {
                holds_root = shaver.shave(unknown);
                const bool pays = !holds_root || shaver.gain() > worthwhile_shave;
                fruitless = pays ? 0 : fruitless + 1;
                paid = paid || pays;
            }
            unknown = (unknown + 1) % unknowns();
        }
        shaving_pause_ = paid ? shaving_pause_ / 2 : (2 * shaving_pause_ + 1) % longest_shaving_pause;
        splits_before_shaving_ = shaving_pause_;
        return holds_root;
    }

    /// Keeps one half and puts the other by. False when the box is too small, and has gone to the host.
    RS_INLINE bool split() {
        const int unknown = unknown_to_split();
        if (unknown < 0) {
            write_box(too_small);
            return false;
        }
        const Interval x = box().get(unknown);
        double cut = (1 - cut_share) * x.low + cut_share * x.high;
        if (arguments_.resolutions[unknown].log && x.low > 0)
            cut = RS_LIBM(sqrt)(x.low) * RS_LIBM(sqrt)(x.high);
        cut = lesser(greater(x.low, cut), x.high);
        depth_ += 1;
        rounds_on_box_ = 0;
        alone([&]() RS_LAMBDA { box().set(unknown, {cut, x.high}); });
        if (stacked_ < work_.sizes.stack) {
            store(stack_slot(stacked_++), depth_);
        } else {
            write_box(depth_);
        }
        alone([&]() RS_LAMBDA { box().set(unknown, {x.low, cut}); });
        return true;
    }

    const ProofArguments& arguments_;
    const Workspace& whole_;
    Workspace work_;  // As much of that as applies to the box in hand.
    double depth_ = 0;
    int stacked_ = 0;
    int rounds_on_box_ = 0;
    int splits_before_shaving_ = 0;
    int shaving_pause_ = 0;
    u32 examined_ = 0;
    bool output_has_room_ = true;
#if defined(RS_SHARED_BOXES)
    long long began_ = clock64();
#endif
};

/// The body of the kernel. Everything is inlined into it, so constant `sizes` specialise it all.
RS_INLINE void branch_and_prune(const ProofArguments& arguments, const Sizes& sizes) {
#if RS_GPU
    const u32 worker = shares_boxes ? blockIdx.x : blockIdx.x * blockDim.x + threadIdx.x;
#else
    const u32 worker = kernel::atomic_add(&arguments.counters->workers, 1U);
#endif
    if (worker >= arguments.workers) return;
    const Layout layout(sizes, pack_size);
    const u32 lane = worker % (shares_boxes ? 1 : cell_stride);
    const Cells cells{arguments.workspace + static_cast<kernel::u64>(worker - lane) * layout.cells + lane};
    const Workspace work{sizes, layout, arguments.steps, arguments.terms, arguments.outputs, cells};
    Worker(arguments, work).run();
}

}  // namespace rootsweep::interval
