#include "gui/models/workspace.hpp"

#include <algorithm>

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
}

std::optional<Scene> Workspace::scene(QSize size) const {
    const Problem* problem = document.problem();
    if (problem == nullptr) return std::nullopt;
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
    View view = document.view();
    const std::vector<std::string> names = coordinate_names(document.problem()->system());
    // The axes' own coordinates are kept too, so that the slice still holds the point with other axes.
    for (std::size_t position = 0; position < names.size(); ++position)
        view.slice[names[position]] = point[position];
    document.setView(view);
}

}  // namespace rootsweep::gui
