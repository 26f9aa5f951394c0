#include "report/basin_grid.hpp"

#include <algorithm>

#include "report/view.hpp"

namespace rootsweep {

namespace {

std::vector<int> positions_by_id(const std::vector<Basin>& roots) {
    std::vector<int> positions;
    for (int position = 0; position < std::ssize(roots); ++position) {
        if (roots[position].id >= std::ssize(positions)) positions.resize(roots[position].id + 1, no_root);
        positions[roots[position].id] = position;
    }
    return positions;
}

}  // namespace

BasinNumbers::BasinNumbers(const std::vector<Basin>& roots, const std::vector<Basin>& cycles)
    : positions_(positions_by_id(roots)), cycles_(positions_by_id(cycles)) {}

GridWriter::GridWriter(Side across, Side up, std::string_view basin_of, const BasinFiles& files,
                       std::span<const std::string_view> outcome_names)
    : up_(std::move(up)), outcome_names_(outcome_names) {
    for (int column = 0; column < across.pixels; ++column)
        x_.push_back(across.range.at((column + 0.5) / across.pixels));
    std::vector<std::string> names{std::move(across.name)};
    std::vector<NpyField> fields{{"x", "<f8"}, {"root", "<i4"}, {"outcome", "|u1"}, {"iterations", "<u2"}};
    if (!up_.name.empty()) {
        names.push_back(up_.name);
        fields.insert(fields.begin() + 1, {"y", "<f8"});
    }
    const std::uint64_t shape[] = {std::uint64_t(up_.pixels), x_.size()};
    if (!files.png.empty()) png_.emplace(files.png, across.pixels, up_.pixels);
    if (!files.csv.empty())
        csv_.emplace(files.csv, TitleGroups{names, {std::string(basin_of), "outcome", "iterations"}});
    if (!files.npy.empty()) npy_.emplace(files.npy, fields, shape);
}

void GridWriter::set_legend(BasinNumbers numbers, Colourer colourer) {
    numbers_ = std::move(numbers);
    colourer_ = std::move(colourer);
}

void GridWriter::write(std::span<const Fate> fates) {
    while (!fates.empty()) {
        const std::size_t count = std::min(fates.size(), x_.size() - column_);
        write_within_row(fates.first(count));
        fates = fates.subspan(count);
        column_ = (column_ + count) % x_.size();
        if (column_ == 0) ++row_;
    }
}

void GridWriter::write_within_row(std::span<const Fate> fates) {
    if (png_) {
        pixels_.resize(fates.size());
        colourer_->paint(fates, pixels_.data());
        png_->write(pixels_);
    }
    if (!csv_ && !npy_) return;
    const double y = up_.range.at((up_.pixels - row_ - 0.5) / up_.pixels);
    for (std::size_t column = column_; const Fate& fate : fates) {
        const double place[] = {x_[column++], y};
        const std::span<const double> start(place, up_.name.empty() ? 1 : 2);
        if (csv_)
            csv_->numbers(start)
                .integer(numbers_(fate))
                .text(outcome_names_[static_cast<std::size_t>(fate.outcome)])
                .integer(fate.iterations)
                .end_row();
        if (!npy_) continue;
        for (const double coordinate : start) npy_->write(coordinate);
        npy_->write<std::int32_t>(numbers_(fate));
        npy_->write(fate.outcome);
        npy_->write(fate.iterations);
    }
}

void GridWriter::commit() {
    if (png_) png_->commit();
    if (csv_) csv_->commit();
    if (npy_) npy_->commit();
}

BasinExport export_basins(Engine& engine, EndpointTable& table, const Iteration& iteration,
                          const Starts& plane, const BasinFiles& files, const SweepObserver& observer,
                          const std::function<void(double)>& progress, const Stop& stop) {
    const std::uint64_t pixels = std::uint64_t(plane.width) * std::uint64_t(plane.height);
    const bool in_memory = files.any() && pixels <= files.pixels_in_memory;
    const bool sweeps_twice = files.any() && !in_memory;
    const auto report = [&](std::uint64_t done) {
        if (progress) progress(share_of(done, sweeps_twice ? 2 * pixels : pixels));
    };
    const std::vector<std::string> names = axis_names(table.problem().system(), plane);
    const auto side = [&](int axis, int length) {
        return axis == Starts::no_axis ? GridWriter::Side{.pixels = length}
                                       : GridWriter::Side{names[axis], plane.box[axis], length};
    };
    GridWriter writer(side(plane.x_axis, plane.width), side(plane.y_axis, plane.height), table.basin_title(),
                      files, table.outcome_names());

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

    if (files.any()) {
        const std::vector<Basin> roots = table.basins();
        const BasinNumbers numbers(roots, table.cycles());
        writer.set_legend(numbers,
                          Colourer(files.colouring, iteration.max_iterations,
                                   files.palette_slots ? files.palette_slots(roots) : numbers.positions(),
                                   shading_for(table, {.skipped = iterations_to_skip(kept)})));
    }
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
