#include "gui/files/models/grid_export.hpp"

#include "base/errors.hpp"
#include "base/pacer.hpp"
#include "gui/files/models/native_path.hpp"
#include "gui/models/workspace.hpp"
#include "report/basin_grid.hpp"

namespace rootsweep::gui {
namespace {

bool widensOneAxis(const Starts& shown, const Starts& view) {
    const auto holds = [](const Axis& outer, const Axis& inner) {
        return outer.low <= inner.low && inner.high <= outer.high;
    };
    return (acrossOf(shown) == acrossOf(view) && holds(upOf(shown), upOf(view))) ||
           (upOf(shown) == upOf(view) && holds(acrossOf(shown), acrossOf(view)));
}

}  // namespace

JobRunner::Work gridExport(Workspace& workspace, QSize size, const QString& path) {
    Scene scene = workspace.requiredScene(size);
    // The plot may show more than the document's view, to keep its two scales equal.
    const std::optional<Scene>& shown = workspace.picture.scene();
    if (shown && shown->hasSameFates(scene) && widensOneAxis(shown->plane, scene.plane))
        scene.plane.box = shown->plane.box;

    BasinFiles files{.colouring = scene.colouring};
    const auto endsIn = [&path](const char* suffix) { return path.endsWith(suffix, Qt::CaseInsensitive); };
    (endsIn(".csv") ? files.csv : endsIn(".npy") ? files.npy : files.png) = nativePath(path);
    if (!files.png.empty()) scene.plane.height = size.height();
    const std::shared_ptr<const SearchResult> found = workspace.search.result();

    return [scene, files, found, &colours = workspace.colours](JobContext& job) mutable {
        PictureTable table = tableFor(scene);
        files.palette_slots = [&](const std::vector<Basin>& roots) {
            return colours.assign(scene.revision, scene.problem,
                                  isDynamical(scene) ? basinsOf(table) : roots);
        };
        if (found && found->revision == scene.revision && table.roots() != nullptr) {
            std::vector<double> known;
            for (const Root& root : found->summary.roots)
                known.insert(known.end(), root.x.begin(), root.x.end());
            table.roots()->absorb(known, job.stop());
        }
        Pacer pacer;
        const auto progress = [&](double share) {
            if (pacer.due()) job.reportProgress(share);
        };
        if (!export_basins(job.engine(), table.endpoints(), scene.iteration, scene.plane, files, {}, progress,
                           job.stop())
                 .written)
            throw Cancelled();
    };
}

}  // namespace rootsweep::gui
