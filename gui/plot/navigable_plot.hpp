#pragma once

#include <QElapsedTimer>

#include <optional>
#include <vector>

#include "gui/plot/plot_widget.hpp"

namespace rootsweep::gui {

/// A plot that moves like a map: wheel zoom at the cursor, drag, Shift+drag for a box, and the same by keys.
class NavigablePlot : public PlotWidget {
    Q_OBJECT

public:
    explicit NavigablePlot(const QString& title, QWidget* parent = nullptr);

    /// What "reset" shows. The plot follows a new home unless the user has moved away.
    void setHome(const Axis& x, const Axis& y);
    bool isAtHome() const { return atHome_; }
    /// Moves as the user would, so that "back" undoes it. A range that cannot be drawn is refused.
    void navigateTo(const Axis& x, const Axis& y);
    /// Follows a move that was made elsewhere: no signal `navigated`, and no step of the history.
    void follow(const Axis& x, const Axis& y, bool atHome);
    void resetView();
    void goBack();
    bool canGoBack() const { return !history_.empty(); }
    void forgetHistory() { history_.clear(); }
    /// A factor above 1 zooms in, about the middle.
    void zoom(double factor);
    /// Navigation then leaves the vertical range alone.
    void setVerticalLocked(bool locked) { verticalLocked_ = locked; }

    /// Ctrl+drag, or `always` any drag without Shift, then draws a box that signals `boxPicked`.
    void offerPicking(bool always);

    std::pair<Axis, Axis> figureRanges(bool whole) const override;

signals:
    /// The view was moved by the user, or by one of the calls that act for them.
    void navigated();
    /// A click that was no drag, or Enter for the middle of the view. In data coordinates.
    void clicked(QPointF point);
    /// In pixels of `map()`.
    void boxPicked(QRectF box);
    void hovered(QPointF point);
    void hoverEnded();

protected:
    /// Draws the zoom box; call it from an override.
    void paintTransient(QPainter& painter, const PlotMap& map) override;

    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void leaveEvent(QEvent* event) override;

private:
    struct Place {
        Axis x{0, 1};
        Axis y{0, 1};
        bool atHome = true;
    };
    struct Drag {
        QPointF from;
        QPointF to;
        PlotMap map;
        bool box = false;
        bool picks = false;
        bool moved = false;
    };

    void remember();
    void moveTo(const Place& place);
    /// Shows this rectangle of pixels of `map`.
    void showPixels(const PlotMap& map, const QRectF& pixels);
    void zoomAbout(QPointF pixel, double factor);

    Place home_;
    bool atHome_ = true;
    bool verticalLocked_ = false;
    bool mayPick_ = false;
    bool alwaysPicks_ = false;
    std::vector<Place> history_;
    std::optional<Drag> drag_;
    QElapsedTimer sinceWheel_;
};

}  // namespace rootsweep::gui
