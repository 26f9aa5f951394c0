#include "gui/plot/navigable_plot.hpp"

#include <QMouseEvent>
#include <QPainter>

#include "gui/shell/theme.hpp"

namespace rootsweep::gui {
namespace {

constexpr double dragThreshold = 4;
constexpr std::size_t longestHistory = 200;
constexpr int wheelGestureMs = 500;

}  // namespace

NavigablePlot::NavigablePlot(const QString& title, QWidget* parent) : PlotWidget(title, parent) {
    setMouseTracking(true);
    setCursor(Qt::CrossCursor);
    setAccessibleDescription(
        tr("Arrow keys pan, plus and minus zoom, Home resets, Backspace goes back, Enter picks the middle."));
}

void NavigablePlot::setHome(const Axis& x, const Axis& y) {
    home_ = {x, y};
    if (atHome_) setRanges(x, y);
}

void NavigablePlot::navigateTo(const Axis& x, const Axis& y) {
    remember();
    moveTo({x, y, false});
}

void NavigablePlot::follow(const Axis& x, const Axis& y, bool atHome) {
    atHome_ = atHome;
    setRanges(x, y);
}

void NavigablePlot::resetView() {
    if (atHome_) return;
    remember();
    moveTo(home_);
}

void NavigablePlot::goBack() {
    if (history_.empty()) return;
    const Place previous = history_.back();
    history_.pop_back();
    moveTo(previous.atHome ? home_ : previous);
}

void NavigablePlot::zoom(double factor) {
    remember();
    zoomAbout(map().rect.center(), factor);
}

void NavigablePlot::offerPicking(bool always) {
    mayPick_ = true;
    alwaysPicks_ = always;
}

std::pair<Axis, Axis> NavigablePlot::figureRanges(bool whole) const {
    const auto [x, y] = PlotWidget::figureRanges(whole);
    if (!whole || atHome_) return {x, y};
    return {home_.x, verticalLocked_ ? y : home_.y};
}

void NavigablePlot::remember() {
    if (history_.size() == longestHistory) history_.erase(history_.begin());
    history_.push_back({map().x, map().y, atHome_});
}

void NavigablePlot::moveTo(const Place& place) {
    if (!place.atHome && !(isDrawable(place.x) && isDrawable(place.y))) return;
    atHome_ = place.atHome;
    setRanges(place.x, verticalLocked_ ? map().y : place.y);
    emit navigated();
}

void NavigablePlot::showPixels(const PlotMap& map, const QRectF& pixels) {
    const QPointF low = map.toData(pixels.bottomLeft());
    const QPointF high = map.toData(pixels.topRight());
    const Axis up = verticalLocked_ ? map.y : Axis{low.y(), high.y(), map.y.log};
    moveTo({{low.x(), high.x(), map.x.log}, up, false});
}

void NavigablePlot::zoomAbout(QPointF pixel, double factor) {
    const QRectF rect = map().rect;
    showPixels(map(), QRectF(pixel + (rect.topLeft() - pixel) / factor, rect.size() / factor));
}

void NavigablePlot::paintTransient(QPainter& painter, const PlotMap& /*map*/) {
    if (!drag_ || !drag_->box) return;
    painter.setPen(Qt::white);
    painter.setBrush(withAlpha(drag_->picks ? Theme::current().muted : Theme::current().accent, 70));
    painter.drawRect(QRectF(drag_->from, drag_->to).normalized());
}

void NavigablePlot::mousePressEvent(QMouseEvent* event) {
    if (event->button() == Qt::BackButton) goBack();
    if (event->button() != Qt::LeftButton || !map().rect.contains(event->position())) return;
    const bool zooms = event->modifiers().testFlag(Qt::ShiftModifier);
    const bool picks =
        mayPick_ && !zooms && (alwaysPicks_ || event->modifiers().testFlag(Qt::ControlModifier));
    drag_ = Drag{event->position(), event->position(), map(), zooms || picks, picks};
}

void NavigablePlot::mouseMoveEvent(QMouseEvent* event) {
    if (!drag_) {
        if (map().rect.contains(event->position())) {
            emit hovered(map().toData(event->position()));
        } else {
            emit hoverEnded();
        }
        return;
    }
    drag_->to = event->position();
    if (!drag_->moved) {
        if ((drag_->to - drag_->from).manhattanLength() < dragThreshold) return;
        drag_->moved = true;
        if (!drag_->picks) remember();
        if (!drag_->box) setCursor(Qt::ClosedHandCursor);
        emit hoverEnded();
    }
    if (!drag_->box) showPixels(drag_->map, drag_->map.rect.translated(drag_->from - drag_->to));
    update();
}

void NavigablePlot::mouseReleaseEvent(QMouseEvent* event) {
    if (event->button() != Qt::LeftButton || !drag_) return;
    const Drag drag = *std::exchange(drag_, std::nullopt);
    setCursor(Qt::CrossCursor);
    update();

    const QRectF box = QRectF(drag.from, drag.to).normalized();
    if (!drag.moved) {
        emit clicked(drag.map.toData(drag.from));
    } else if (drag.picks) {
        emit boxPicked(box);
    } else if (drag.box && box.width() >= dragThreshold &&
               (verticalLocked_ || box.height() >= dragThreshold)) {
        showPixels(drag.map, box);
    }
}

void NavigablePlot::wheelEvent(QWheelEvent* event) {
    if (drag_ || event->angleDelta().y() == 0) return;
    // One run of the wheel is one step back.
    if (!sinceWheel_.isValid() || sinceWheel_.hasExpired(wheelGestureMs) || atHome_) remember();
    sinceWheel_.start();
    zoomAbout(event->position(), std::pow(1.25, event->angleDelta().y() / 120.0));
}

void NavigablePlot::keyPressEvent(QKeyEvent* event) {
    const QRectF rect = map().rect;
    const auto pan = [&](double across, double down) {
        if (!event->isAutoRepeat()) remember();
        const double step = event->modifiers().testFlag(Qt::ShiftModifier) ? 0.01 : 0.125;
        showPixels(map(), rect.translated(across * step * rect.width(), down * step * rect.height()));
    };
    switch (event->key()) {
        case Qt::Key_Left:
            return pan(-1, 0);
        case Qt::Key_Right:
            return pan(1, 0);
        case Qt::Key_Up:
            return pan(0, -1);
        case Qt::Key_Down:
            return pan(0, 1);
        case Qt::Key_Plus:
        case Qt::Key_Equal:
            return zoom(2);
        case Qt::Key_Minus:
            return zoom(0.5);
        case Qt::Key_Home:
            return resetView();
        case Qt::Key_Backspace:
            return goBack();
        case Qt::Key_Return:
        case Qt::Key_Enter:
            emit clicked(map().toData(rect.center()));
            return;
        default:
            PlotWidget::keyPressEvent(event);
    }
}

void NavigablePlot::leaveEvent(QEvent* /*event*/) {
    emit hoverEnded();
}

}  // namespace rootsweep::gui
