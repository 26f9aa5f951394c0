#pragma once

#include <QWidget>

#include <vector>

#include "gui/plot/markers.hpp"

namespace rootsweep::gui {

class BasinRenderer;
class Document;

/// Says what the colours and markers of a basin picture mean, in lines that wrap.
class Legend : public QWidget {
    Q_OBJECT

public:
    Legend(const Document& document, const BasinRenderer& renderer);

    bool hasHeightForWidth() const override { return true; }
    int heightForWidth(int width) const override;
    QSize sizeHint() const override { return {200, heightForWidth(width())}; }

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    struct Entry {
        QString label;
        QList<QColor> colours;  ///< Side by side in one swatch.
        Marker marker = Marker::none;

        bool operator==(const Entry&) const = default;
    };

    void refresh();
    std::vector<QRect> layOut(int width) const;

    const Document& document_;
    const BasinRenderer& renderer_;
    std::vector<Entry> entries_;
};

}  // namespace rootsweep::gui
