#include "gui/models/workspace.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "gui/models/solution_shapes.hpp"
#include "minima/search.hpp"

namespace rootsweep::gui {

bool RootSelection::contains(int colour) const {
    return std::ranges::binary_search(colours_, colour);
}

void RootSelection::set(std::vector<int> colours) {
    std::ranges::sort(colours);
    if (colours == colours_) return;
    colours_ = std::move(colours);
    emit changed();
}

Workspace::Workspace(Compute::EngineFactory factory) : compute(std::move(factory)) {
    QObject::connect(&picture, &BasinRenderer::completed, &search, &RootSearch::hurry);
    for (const auto signal : {&Document::loaded, &Document::systemReplaced}) {
        QObject::connect(&document, signal, &selection, [this] {
            colours.forget(document.revision());
            selection.set({});
            paths.unpin();
        });
    }
    QObject::connect(&document, &Document::loaded, &selection,
                     [this] { awaitsAnswer_ = document.view().slice.empty(); });
    QObject::connect(&document, &Document::systemReplaced, &selection, [this] { awaitsAnswer_ = true; });
    QObject::connect(&search, &RootSearch::resultChanged, &selection, [this] { sliceThroughAnswer(); });
}

/// A slice through the middle of the box often meets no basin, so a new system opens on one through the root
/// that draws the most starts, or through the best minimum.
void Workspace::sliceThroughAnswer() {
    const std::shared_ptr<const SearchResult>& found = search.result();
    if (!awaitsAnswer_ || !found || !found->final || found->revision != document.revision()) return;
    awaitsAnswer_ = false;
    const Summary& summary = found->summary;
    if (found->problem.unknown_count() <= 2 || !found->problem.system().start.empty() ||
        hasOnlyShapes(found->problem.system()) || document.work() == Work::dynamics)
        return;
    if (!summary.roots.empty())
        return sliceThrough(std::ranges::max_element(summary.roots, {}, &Root::hits)->x);
    if (!summary.minima.empty()) return sliceThrough(summary.minima.front().x);
    if (summary.non_isolated() && !summary.solution_sets.front().samples.empty())
        sliceThrough(summary.solution_sets.front().samples.front());
}

Scene Workspace::requiredScene(QSize size) const {
    if (std::optional<Scene> present = scene(size)) return *std::move(present);
    throw InputError("a large system or a boundary-value problem has no basins");
}

std::optional<Scene> Workspace::scene(QSize size) const {
    const Problem* problem = document.problem();
    if (problem == nullptr || hasOnlyShapes(problem->system())) return std::nullopt;
    // A picture fits each pixel, so it takes a sample of long data.
    constexpr std::size_t mostRowsDrawn = 1024;
    return Scene{.problem = with_few_rows(*problem, mostRowsDrawn),
                 .revision = document.revision(),
                 .shape = document.shape(),
                 .iteration = pictureIteration(*problem, document.options().iteration),
                 .device = document.options().device,
                 .plane = resized(plane_starts(*problem, usableView(*problem, document.view()), 1, 1), size),
                 .colouring = document.view().colouring};
}

void Workspace::sliceThrough(const std::vector<double>& point) {
    if (document.problem() == nullptr || std::ssize(point) != document.problem()->unknown_count()) return;
    awaitsAnswer_ = false;
    View view = document.view();
    const std::vector<std::string> names = coordinate_names(document.problem()->system());
    // The axes' own coordinates are kept too, so that the slice still holds the point with other axes.
    for (std::size_t position = 0; position < names.size(); ++position)
        view.slice[names[position]] = point[position];
    document.setView(view);
}

}  // namespace rootsweep::gui
