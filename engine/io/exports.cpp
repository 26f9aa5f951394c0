#include "io/exports.hpp"

#include <algorithm>
#include <optional>

#include "io/csv.hpp"
#include "io/npy.hpp"
#include "io/png.hpp"
#include "io/titles.hpp"
#include "io/view.hpp"

namespace rootsweep {
namespace {

/// Streams a grid's fates into each of its files. The files are opened first, so that a bad path is
/// reported before a long sweep.
class GridWriter {
public:
    GridWriter(const System& system, const Starts& plane, const BasinFiles& files)
        : plane_(plane), has_y_(plane.y_axis != Starts::no_axis) {
        for (int column = 0; column < plane.width; ++column)
            x_.push_back(plane.box[plane.x_axis].at((column + 0.5) / plane.width));

        if (!files.png.empty()) png_.emplace(files.png, plane.width, plane.height);
        if (!files.csv.empty()) {
            const std::vector<std::string> names = coordinate_names(system);
            csv_.emplace(files.csv).text(names[plane.x_axis]);
            if (has_y_) csv_->text(names[plane.y_axis]);
            csv_->text("root").text("outcome").text("iterations").end_row();
        }
        if (!files.npy.empty()) {
            std::vector<NpyField> fields{
                {"x", "<f8"}, {"root", "<i4"}, {"outcome", "|u1"}, {"iterations", "<u2"}};
            if (has_y_) fields.insert(fields.begin() + 1, {"y", "<f8"});
            const std::uint64_t shape[] = {std::uint64_t(plane.height), std::uint64_t(plane.width)};
            npy_.emplace(files.npy, fields, shape);
        }
    }

    /// Call once every root is known, before `write`.
    void number_roots(const std::vector<Root>& roots, const BasinFiles& files, int max_iterations) {
        for (int position = 0; position < std::ssize(roots); ++position) {
            const auto id = static_cast<std::size_t>(roots[position].id);
            if (id >= positions_.size()) positions_.resize(id + 1, no_root);
            positions_[id] = position;
        }
        colourer_.emplace(files.colouring, max_iterations,
                          files.palette_slots ? files.palette_slots(roots) : positions_);
    }

    void write(std::span<const Fate> fates) {
        while (!fates.empty()) {
            const std::size_t count = std::min(fates.size(), x_.size() - column_);
            write_within_row(fates.first(count));
            fates = fates.subspan(count);
            column_ = (column_ + count) % x_.size();
            if (column_ == 0) ++row_;
        }
    }

    void commit() {
        if (png_) png_->commit();
        if (csv_) csv_->commit();
        if (npy_) npy_->commit();
    }

private:
    /// From 1; 0 for a start that reached no listed root.
    std::int32_t root_number(const Fate& fate) const {
        const bool listed =
            fate.outcome == Outcome::root && fate.root >= 0 && fate.root < std::ssize(positions_);
        return listed ? positions_[fate.root] + 1 : 0;
    }

    void write_within_row(std::span<const Fate> fates) {
        if (png_) {
            pixels_.resize(fates.size());
            colourer_->paint(fates, pixels_.data());
            png_->write(pixels_);
        }
        if (!csv_ && !npy_) return;
        const double y =
            has_y_ ? plane_.box[plane_.y_axis].at((plane_.height - row_ - 0.5) / plane_.height) : 0;
        for (std::size_t offset = 0; offset < fates.size(); ++offset)
            write_record(x_[column_ + offset], y, fates[offset]);
    }

    void write_record(double x, double y, const Fate& fate) {
        if (csv_) {
            csv_->number(x);
            if (has_y_) csv_->number(y);
            csv_->integer(root_number(fate)).text(name_of(fate.outcome)).integer(fate.iterations).end_row();
        }
        if (npy_) {
            npy_->write(x);
            if (has_y_) npy_->write(y);
            npy_->write(root_number(fate));
            npy_->write(fate.outcome);
            npy_->write(fate.iterations);
        }
    }

    const Starts& plane_;
    bool has_y_;
    std::vector<double> x_;
    std::vector<int> positions_;  ///< Of each root in the sorted list, by id.
    std::optional<Colourer> colourer_;
    std::vector<Rgb> pixels_;
    std::optional<PngWriter> png_;
    std::optional<CsvWriter> csv_;
    std::optional<NpyWriter> npy_;
    std::size_t column_ = 0;
    int row_ = 0;
};

}  // namespace

void write_path_csv(const std::string& path, const System& system, std::span<const TraceStep> steps) {
    CsvWriter csv(path);
    const std::vector<std::string> figures{"residual", "step_length", "order", "evaluations", "jacobians"};
    csv.texts(distinct_titles({{"step"}, coordinate_names(system), figures})).end_row();
    for (std::int64_t number = 0; const TraceStep& step : steps) {
        csv.integer(number++).numbers(step.x).number(step.residual).number(step.step_length);
        csv.text(step.order ? exact_text(*step.order) : "nan");
        csv.integer(step.evaluations).integer(step.jacobians).end_row();
    }
    csv.commit();
}

BasinExport export_basins(Engine& engine, RootTable& table, const Iteration& iteration, const Starts& plane,
                          const BasinFiles& files, const SweepObserver& observer,
                          const std::function<void(double)>& progress, const Stop& stop) {
    const std::uint64_t pixels = std::uint64_t(plane.width) * std::uint64_t(plane.height);
    const bool in_memory = files.any() && pixels <= files.pixels_in_memory;
    const bool sweeps_twice = files.any() && !in_memory;
    const auto report = [&](std::uint64_t done) {
        if (progress)
            progress(static_cast<double>(done) / static_cast<double>(sweeps_twice ? 2 * pixels : pixels));
    };
    GridWriter writer(table.problem().system(), plane, files);

    std::vector<Fate> kept;
    SweepObserver first = observer;
    first.progress = [&](const Tally& tally) {
        if (observer.progress) observer.progress(tally);
        report(tally.starts);
    };
    if (in_memory) {
        kept.reserve(pixels);
        first.fates = [&](std::uint64_t first_index, std::span<const Fate> fates) {
            if (observer.fates) observer.fates(first_index, fates);
            kept.insert(kept.end(), fates.begin(), fates.end());
        };
    }
    Sweep request{.iteration = iteration, .starts = plane, .range = {0, pixels}};
    BasinExport result{.tally = sweep(engine, table, request, first, stop)};
    if (result.tally.starts < pixels) return result;

    if (files.any()) writer.number_roots(table.roots(), files, iteration.max_iterations);
    writer.write(kept);
    if (sweeps_twice) {
        request.counts_hits = false;
        const SweepObserver second{
            .progress = [&](const Tally& tally) { report(pixels + tally.starts); },
            .fates = [&](std::uint64_t, std::span<const Fate> fates) { writer.write(fates); }};
        if (sweep(engine, table, request, second, stop).starts < pixels) return result;
    }
    writer.commit();
    result.written = true;
    return result;
}

}  // namespace rootsweep
