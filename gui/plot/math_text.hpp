#pragma once

#include <QFont>
#include <QPointF>
#include <QString>

#include <vector>

class QPainter;

namespace rootsweep::gui {

/// One line of text, in which what stands between two dollar signs is simple TeX: `$z^5$`, `$\tau_{1/2}$
/// (s)`. It stays text in a PDF or an SVG. What is not understood is shown as it was typed.
class MathText {
public:
    /// A stretch in one font.
    struct Run {
        QString text;
        QFont font;
        QPointF place;  ///< From the start of the baseline.
    };

    MathText(const QString& text, const QFont& font);

    double width() const { return width_; }
    const std::vector<Run>& runs() const { return runs_; }
    /// In the painter's pen, and in the middle of the box's height. `alignment` is horizontal.
    void draw(QPainter& painter, const QRectF& box, Qt::Alignment alignment = Qt::AlignHCenter) const;

private:
    QFont font_;
    std::vector<Run> runs_;
    double width_ = 0;
};

}  // namespace rootsweep::gui
