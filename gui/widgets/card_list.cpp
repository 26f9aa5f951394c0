#include "gui/widgets/card_list.hpp"

#include <QPainter>
#include <QStyledItemDelegate>

#include "gui/shell/theme.hpp"

namespace rootsweep::gui {
namespace {

constexpr int padding = 7;
constexpr int narrowestTile = 185;
constexpr int rowPictureWidth = 78;
constexpr int tileTextLines = 5;

class CardDelegate : public QStyledItemDelegate {
public:
    explicit CardDelegate(QListView* list) : QStyledItemDelegate(list), list_(list) {}

    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& /*index*/) const override {
        if (isTile()) return list_->gridSize();
        return {100, std::max(rowPictureWidth * 2 / 3, 3 * option.fontMetrics.height()) + 2 * padding};
    }

    void updateEditorGeometry(QWidget* editor, const QStyleOptionViewItem& option,
                              const QModelIndex& /*index*/) const override {
        const QRect text = textArea(option.rect);
        editor->setGeometry(text.left() - 3, text.top() - 3, text.width(), editor->sizeHint().height());
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        const Theme& theme = Theme::current();
        painter->save();
        painter->setRenderHints(QPainter::Antialiasing | QPainter::SmoothPixmapTransform);
        const bool selected = option.state.testFlag(QStyle::State_Selected);
        if (selected || option.state.testAnyFlags(QStyle::State_MouseOver | QStyle::State_HasFocus)) {
            painter->setPen(option.state.testFlag(QStyle::State_HasFocus) ? QPen(theme.accent)
                                                                          : QPen(Qt::NoPen));
            painter->setBrush(withAlpha(theme.accent, selected ? 50 : 22));
            painter->drawRoundedRect(QRectF(option.rect).adjusted(1.5, 1.5, -1.5, -1.5), 6, 6);
        }
        painter->fillRect(pictureArea(option.rect), theme.line);
        painter->drawImage(pictureArea(option.rect), index.data(Qt::DecorationRole).value<QImage>());
        painter->setPen(theme.line);
        painter->setBrush(Qt::NoBrush);
        painter->drawRect(QRectF(pictureArea(option.rect)).adjusted(0.5, 0.5, -0.5, -0.5));

        const QRect text = textArea(option.rect);
        QFont bold = option.font;
        bold.setBold(true);
        painter->setFont(bold);
        painter->setPen(theme.text);
        const int flags = Qt::AlignTop | Qt::TextSingleLine;
        QRect title;
        painter->drawText(
            text, flags, QFontMetrics(bold).elidedText(index.data().toString(), Qt::ElideRight, text.width()),
            &title);

        const int line = option.fontMetrics.lineSpacing();
        QRect rest = text.adjusted(0, title.height() + 1, 0, 2);
        rest.setHeight(rest.height() / line * line);
        painter->setFont(option.font);
        painter->setPen(theme.muted);
        QString words = index.data(Qt::AccessibleDescriptionRole).toString();
        while (words.contains(' ') &&
               option.fontMetrics.boundingRect(rest, Qt::TextWordWrap, words).height() >
                   rest.height() + line / 2)
            words = words.section(' ', 0, -2) + "…";
        painter->drawText(rest, Qt::AlignTop | Qt::TextWordWrap, words);
        painter->restore();
    }

private:
    bool isTile() const { return list_->isWrapping(); }

    QRect pictureArea(const QRect& card) const {
        const int width = isTile() ? card.width() - 2 * padding : rowPictureWidth;
        return {card.left() + padding, card.top() + padding, width, width * 2 / 3};
    }

    QRect textArea(const QRect& card) const {
        QRect area = card.marginsRemoved(QMargins() + padding);
        if (isTile()) {
            area.setTop(pictureArea(card).bottom() + padding);
        } else {
            area.setLeft(pictureArea(card).right() + padding + 3);
        }
        return area;
    }

    QListView* list_;
};

}  // namespace

CardList::CardList(const QString& name, QAbstractItemModel* model, Shape shape) : shape_(shape) {
    setAccessibleName(name);
    setModel(model);
    setItemDelegate(new CardDelegate(this));
    setFrameShape(QFrame::NoFrame);
    setMouseTracking(true);
    setResizeMode(Adjust);
    setVerticalScrollMode(ScrollPerPixel);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    if (shape == Shape::tiles) {
        setFlow(LeftToRight);
        setWrapping(true);
        setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
        setSelectionMode(NoSelection);
        viewport()->setCursor(Qt::PointingHandCursor);
        connect(model, &QAbstractItemModel::rowsInserted, this, &CardList::fitTiles);
        connect(model, &QAbstractItemModel::rowsRemoved, this, &CardList::fitTiles);
    }
}

int CardList::thumbnailWidth() const {
    return qRound(devicePixelRatioF() * (shape_ == Shape::tiles ? narrowestTile * 1.25 : rowPictureWidth));
}

void CardList::fitTiles() {
    const int room = viewport()->width() - 2;
    const int columns = std::max(1, room / narrowestTile);
    const int width = room / columns;
    setGridSize({width, width * 2 / 3 + 2 * padding + tileTextLines * fontMetrics().lineSpacing()});
    setFixedHeight((model()->rowCount() + columns - 1) / columns * gridSize().height() + 2);
}

void CardList::resizeEvent(QResizeEvent* event) {
    if (shape_ == Shape::tiles) fitTiles();
    QListView::resizeEvent(event);
}

}  // namespace rootsweep::gui
