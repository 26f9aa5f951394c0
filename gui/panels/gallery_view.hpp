#pragma once

#include <QWidget>

#include "gui/models/example_model.hpp"

namespace rootsweep::gui {

class CardList;

/// The examples, as cards. Their thumbnails are drawn only while it is in view.
class GalleryView : public QWidget {
    Q_OBJECT

public:
    explicit GalleryView(Compute& compute);

    const Project& firstExample() const { return examples_.project(0); }

signals:
    void chosen(const rootsweep::Project& example);

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    ExampleModel examples_;
    CardList* cards_;
};

}  // namespace rootsweep::gui
