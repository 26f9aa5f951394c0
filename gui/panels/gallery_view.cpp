#include "gui/panels/gallery_view.hpp"

#include <QBoxLayout>

#include "gui/widgets/card_list.hpp"

namespace rootsweep::gui {

GalleryView::GalleryView(Compute& compute)
    : examples_(compute), cards_(new CardList(tr("Examples"), &examples_, CardList::Shape::tiles)) {
    setFocusProxy(cards_);
    cards_->viewport()->setCursor(Qt::PointingHandCursor);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(cards_);

    // A click opens an example, and so does Enter. Some styles signal both for one click.
    for (const auto signal : {&CardList::clicked, &CardList::activated}) {
        connect(cards_, signal, this, [this](const QModelIndex& index) {
            if (isVisible()) emit chosen(examples_.project(index.row()));
        });
    }
}

void GalleryView::showEvent(QShowEvent* /*event*/) {
    examples_.drawThumbnails(cards_->thumbnailWidth());
}

void GalleryView::hideEvent(QHideEvent* /*event*/) {
    examples_.pause();
}

}  // namespace rootsweep::gui
