#pragma once

#include <QListView>

namespace rootsweep::gui {

/// Shows a model's rows as cards: a thumbnail (a QImage), a title, and the accessible description under it.
class CardList : public QListView {
    Q_OBJECT

public:
    enum class Shape {
        tiles,  ///< The thumbnail on top, in a grid that fills the width and is as tall as it needs.
        rows,   ///< The thumbnail on the left.
    };

    CardList(const QString& name, QAbstractItemModel* model, Shape shape);

    /// The width of a thumbnail, in device pixels.
    int thumbnailWidth() const;

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void fitTiles();

    Shape shape_;
};

}  // namespace rootsweep::gui
