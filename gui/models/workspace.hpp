#pragma once

#include <QObject>

#include <optional>
#include <vector>

#include "gui/dynamics/models/trajectories.hpp"
#include "gui/models/basin_renderer.hpp"
#include "gui/models/compute.hpp"
#include "gui/models/document.hpp"
#include "gui/models/path_tracer.hpp"
#include "gui/models/root_search.hpp"

namespace rootsweep::gui {

/// The selected roots, which tables and plots share. A root is known by its colour, so it stays selected as
/// parameters move.
class RootSelection : public QObject {
    Q_OBJECT

public:
    bool contains(int colour) const;
    bool isEmpty() const { return colours_.empty(); }
    const std::vector<int>& colours() const { return colours_; }
    void set(std::vector<int> colours);

signals:
    void changed();

private:
    std::vector<int> colours_;  // Sorted.
};

/// The models of one window. It must outlive the views.
class Workspace {
public:
    explicit Workspace(Compute::EngineFactory factory = open_engine);

    /// The document's view at this size in pixels; absent while there is no valid text.
    std::optional<Scene> scene(QSize size) const;
    /// Throws InputError where there is none.
    Scene requiredScene(QSize size) const;
    /// Puts the unknowns that are on neither axis at this point's coordinates.
    void sliceThrough(const std::vector<double>& point);
    /// No work is running, or about to.
    bool isSettled() const { return compute.isIdle() && picture.isSettled() && search.isSettled(); }

    Compute compute;
    RootColours colours;
    RootSelection selection;
    Document document{compute};
    BasinRenderer picture{compute, colours};  ///< The main basin plot's.
    RootSearch search{document, compute, colours};
    PathTracer paths{document, compute};
    Trajectories trajectories{document, compute, colours};

private:
    void sliceThroughAnswer();

    bool awaitsAnswer_ = false;
};

}  // namespace rootsweep::gui
