#pragma once

#include <QSize>
#include <QString>

#include "gui/models/job_runner.hpp"

namespace rootsweep::gui {

class Workspace;

/// A job that sweeps the basin plot's view at `size` pixels, straight into a .png, .csv or .npy file, in
/// little memory. Roots keep the numbers of the root table and the colours of the plot.
/// The document's text must have been valid. A stop throws, as nothing is written then.
JobRunner::Work gridExport(Workspace& workspace, QSize size, const QString& path);

}  // namespace rootsweep::gui
