#pragma once

#include <map>
#include <optional>

#include "roots/judge/judge.hpp"
#include "roots/root.hpp"
#include "sweep/region_index.hpp"

namespace rootsweep {

/// Why a region has its label.
enum class Evidence {
    uniqueness,  ///< It is proved to hold no other root.
    attraction,  ///< Newton's method led from there to a root, a hole or a minimum.
    rejection,   ///< No root was found from there.
};

/// The distinct results of a table's judgements, with their regions and hits. It judges nothing itself.
class Findings {
public:
    explicit Findings(const Problem& problem);

    /// The smallest region that holds the point, among those on evidence no weaker than `weakest`.
    std::optional<int> region_at(std::span<const double> point, Evidence weakest) const;
    const std::vector<Region>& regions() const { return index_.regions(); }

    /// The label of the same root or hole, if it is known.
    std::optional<Label> find(const Root& root) const;
    /// The label of the nearest root or hole that is not regular, within a scaled distance.
    std::optional<Label> irregular_near(std::span<const double> point, double distance) const;

    /// Adds a new isolated root, inside or outside, or a hole. One without a proof of uniqueness gets a
    /// region of `clear_radius` against the scales.
    Label add(Judgement judgement, double clear_radius);
    /// Gives the least-squares minimum of this id a region at `x`, in which intervals rule out a root.
    Label add_minimum(int id, const std::vector<double>& x);
    Label add_sample(int dimension, const std::vector<double>& x);
    Label set_label(int dimension) const;
    bool is_minimum(const Label& label) const;

    /// Lets the kernel count endpoints near this one, which led to `label` from outside its regions.
    void add_alias(std::span<const double> endpoint, const Label& label);
    /// Repeats a region on the point's side of a periodic unknown's seam.
    void add_image(int region, std::span<const double> point);
    void add_rejection(std::span<const double> endpoint, std::vector<double> radius, const Label& label = {});

    void add_hits(const Label& label, std::uint64_t hits);

    std::size_t root_count() const { return root_count_; }
    std::size_t irregular_count() const { return irregular_.size(); }
    /// Sorted by their coordinates.
    std::vector<Root> points_of(Judgement::Kind kind) const;
    template <class Visit>
    void visit_isolated(const Visit& visit) const {
        for (const Entry& entry : entries_) {
            if (entry.kind == Judgement::Kind::root || entry.kind == Judgement::Kind::outside)
                visit(entry.root);
        }
    }

    /// By their ids.
    std::map<int, std::uint64_t> hits_of_minima() const;
    std::size_t minimum_count() const { return minima_.size(); }
    std::vector<SolutionSet> solution_sets() const;

private:
    struct Entry {
        Judgement::Kind kind;
        Root root;  // A minimum or a set of solutions uses only some of it.
        Label label;
        bool takes_unconverged = false;
    };

    struct Set {
        Label label;
        std::vector<std::vector<double>> samples;
    };

    Label append(Judgement::Kind kind, Root root);
    void add_region(Region region, Evidence evidence);
    bool has_room_for_regions() const;
    void add_spare_region(Region region, Evidence evidence);

    const Problem& problem_;
    std::vector<Entry> entries_;  // A label's tally is a position here.
    std::vector<int> irregular_;
    std::map<int, Set> sets_;  // By dimension.
    std::map<int, Label> minima_;
    RegionIndex index_;
    std::vector<Evidence> evidence_;
    std::size_t root_count_ = 0;
    std::size_t other_count_ = 0;
    std::size_t spare_regions_ = 0;
};

}  // namespace rootsweep
