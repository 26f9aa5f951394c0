#pragma once

#include <QPointer>
#include <QWidget>

#include "gui/models/frame.hpp"
#include "gui/plot/key.hpp"

namespace rootsweep::gui {

class PicturePlot;

/// Out of 255: how much of the ground is laid over a picture, to leave a tint.
inline constexpr int washOverBasins = 214;

/// Only what occurs in `frame` and among `roots`. With a null `frame`, all that may.
Key legendOnScreen(const Scene& scene, const Overlays& overlays, std::span<const RootMark> roots,
                   const Frame* frame);
/// It names each of a few roots, and leaves amounts to the colour bar. `frame` may be null.
Key legendOfFigure(const Scene& scene, const Overlays& overlays, std::span<const RootMark> roots,
                   const Frame* frame);
ColourBar colourBarOf(const Scene& scene, Shading shading);

/// Says what the colours and markers of a picture mean, in lines that wrap.
class Legend : public QWidget {
    Q_OBJECT

public:
    explicit Legend(const PicturePlot& plot);

    /// Adds what only that plot has.
    void follow(const PicturePlot& plot);

    bool hasHeightForWidth() const override { return true; }
    int heightForWidth(int width) const override;
    QSize sizeHint() const override { return {200, heightForWidth(width())}; }

protected:
    void changeEvent(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    void refresh();
    int heightOf(const Key& key, int width) const;

    QList<QPointer<const PicturePlot>> plots_;
    Key key_;
    Key longest_;  // It keeps the room of this one, or the picture would change size as a slider moves.
};

}  // namespace rootsweep::gui
