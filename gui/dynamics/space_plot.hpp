#pragma once

#include <array>
#include <optional>

#include "gui/plot/plot_widget.hpp"

namespace rootsweep::gui {

/// Where a view in three dimensions is seen from. A project keeps it.
struct Viewpoint {
    double azimuth = -35;   ///< In degrees, about the third axis, which is always upright.
    double elevation = 22;  ///< In degrees above the floor.
    double zoom = 1;

    bool operator==(const Viewpoint&) const = default;
};

/// Curves in a box, in parallel projection, which turn with the mouse. It draws with QPainter alone, so it
/// needs no OpenGL and exports as vectors.
class SpacePlot : public PlotWidget {
    Q_OBJECT

public:
    using Point = std::array<double, 3>;

    struct Thread {
        enum class Kind { line, boldLine, dots };

        Kind kind = Kind::line;
        std::vector<Point> points;     ///< A NaN leaves a gap.
        int colour = -1;               ///< As `attractorInk` takes it.
        Marker marker = Marker::none;  ///< At the first point.
        QString name;                  ///< For a figure's legend.
    };

    SpacePlot();

    /// The box is made to hold the threads.
    void setThreads(std::vector<Thread> threads, const std::array<QString, 3>& names);
    const std::vector<Thread>& threads() const { return threads_; }
    const Viewpoint& viewpoint() const { return viewpoint_; }
    void setViewpoint(Viewpoint viewpoint);
    /// Where a point is on screen.
    QPointF pixelOf(const Point& point) const;

    Key key(Palette palette) const override;
    void print(const PlotLayout& layout, const std::function<void(Printed)>& done) override;

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    class Camera;

    void turn(double across, double down);
    void draw(QPainter& painter, const QRectF& area, Palette palette, bool isFigure) const;
    void drawWalls(QPainter& painter, const Camera& camera) const;
    void drawScale(QPainter& painter, const Camera& camera, int axis) const;
    void drawThread(QPainter& painter, const Camera& camera, const Thread& thread, const QColor& ink,
                    bool isFigure) const;

    std::vector<Thread> threads_;
    std::array<QString, 3> names_;
    std::array<Axis, 3> box_{Axis{0, 1}, Axis{0, 1}, Axis{0, 1}};
    Viewpoint viewpoint_;
    QPointF grabbed_;
};

}  // namespace rootsweep::gui
