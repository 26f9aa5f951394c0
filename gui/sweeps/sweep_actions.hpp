#pragma once

#include <QObject>
#include <QSize>

#include "gui/files/exporter.hpp"

namespace rootsweep::gui {

class NumberSlider;
class Workbench;
class Workspace;

/// A slider's sweep as numbered pictures.
struct FrameOrder {
    Axis range;
    int count = 0;
    QSize pixels;
    QString path;  ///< "sweep.png" gives sweep-0001.png and on.

    QString pathOf(int frame) const;
    /// From 0. It has no more digits than tell the frames apart.
    double valueAt(int frame) const;
};

/// Exports the figure of the plot in front at each step of a slider. It adds its command to the File menu.
class SweepActions : public QObject {
    Q_OBJECT

public:
    /// It belongs to the workbench.
    SweepActions(Workbench& workbench, Workspace& workspace);

    /// Those of the window that holds `widget`, or null.
    static SweepActions* of(QWidget* widget);
    /// Asks for the rest, and for the slider too if that is null.
    void exportFrames(NumberSlider* slider);

private:
    bool mayWrite(const FrameOrder& order) const;
    /// Returns how many were written. The document is then as it was.
    int writeFrames(NumberSlider& slider, PlotWidget& plot, const FrameOrder& order);

    Workbench& workbench_;
    Workspace& workspace_;
    Exporter exporter_;
    QString failure_;
};

}  // namespace rootsweep::gui
