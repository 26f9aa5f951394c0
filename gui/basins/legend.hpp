#pragma once

#include <QWidget>

#include "gui/models/frame.hpp"
#include "gui/plot/key.hpp"

namespace rootsweep::gui {

class PicturePlot;

/// Its length does not follow the roots, or the picture would change size as a slider moves. `frame` may be
/// null.
Key legendOnScreen(const Scene& scene, const Overlays& overlays, const Frame* frame);
/// It names each of a few roots, and leaves amounts to the colour bar. `frame` may be null.
Key legendOfFigure(const Scene& scene, const Overlays& overlays, std::span<const RootMark> roots,
                   const Frame* frame);
ColourBar colourBarOf(const Scene& scene, Shading shading);

/// Says what the colours and markers of a picture mean, in lines that wrap.
class Legend : public QWidget {
    Q_OBJECT

public:
    explicit Legend(const PicturePlot& plot);

    bool hasHeightForWidth() const override { return true; }
    int heightForWidth(int width) const override;
    QSize sizeHint() const override { return {200, heightForWidth(width())}; }

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    void setKey(Key key);

    Key key_;
};

}  // namespace rootsweep::gui
