#include "gui/panels/gallery_view.hpp"

#include <QBoxLayout>
#include <QFileInfo>
#include <QGuiApplication>
#include <QLabel>
#include <QLineEdit>
#include <QSortFilterProxyModel>
#include <QUrl>

#include "gui/files/models/recent_files.hpp"
#include "gui/models/text.hpp"
#include "gui/models/workspace.hpp"
#include "gui/widgets/card_list.hpp"
#include "gui/widgets/controls.hpp"

namespace rootsweep::gui {
namespace {

using ExampleGroup = ExampleModel::Group;

constexpr int mostRecentLinks = 5;
/// That of a card's picture within its list.
constexpr int cardIndent = 7;

/// In the order of the groups: what the start page calls each, and what it says of it.
std::pair<QString, QString> offerOf(ExampleGroup group) {
    const std::pair<QString, QString> offers[] = {
        {GalleryView::tr("Solve"),
         GalleryView::tr("Every root of your equations, with a proof that none is missing.")},
        {GalleryView::tr("Fit"),
         GalleryView::tr("The best fit of a model to your data, with no starting values.")},
        {GalleryView::tr("Dynamics"),
         GalleryView::tr("Portraits, time courses and every attractor of a flow or a map.")},
        {GalleryView::tr("Compare methods"),
         GalleryView::tr("Iterations of your own, side by side with Newton's.")}};
    return offers[static_cast<int>(group)];
}

QLabel* indented(QLabel* label) {
    label->setContentsMargins(cardIndent, 0, 0, 0);
    return label;
}

}  // namespace

/// The examples of one group that match the search. With no group, the first of each, under its group's name.
class GalleryView::Shelf : public QSortFilterProxyModel {
public:
    Shelf(ExampleModel& examples, std::optional<ExampleGroup> group, QObject* parent)
        : QSortFilterProxyModel(parent), examples_(examples), group_(group) {
        setSourceModel(&examples);
        if (!group) sort(0);
    }

    bool offersGroups() const { return !group_; }
    int rowOf(const QModelIndex& index) const { return mapToSource(index).row(); }

    void search(const QString& words) {
        words_ = words.split(' ', Qt::SkipEmptyParts);
        invalidateFilter();
    }

    QVariant data(const QModelIndex& index, int role) const override {
        if (group_ || !index.isValid() || role == Qt::DecorationRole)
            return QSortFilterProxyModel::data(index, role);
        const auto [title, sentence] = offerOf(examples_.group(rowOf(index)));
        return role == Qt::DisplayRole                 ? title
               : role == Qt::AccessibleDescriptionRole ? sentence
                                                       : QVariant();
    }

protected:
    bool filterAcceptsRow(int row, const QModelIndex& /*parent*/) const override {
        const ExampleGroup own = examples_.group(row);
        for (int before = 0; !group_ && before < row; ++before) {
            if (examples_.group(before) == own) return false;
        }
        // The text begins with the title and the sentence, and also holds the functions that it uses.
        const QString text = offerOf(own).first + ' ' + toQt(examples_.project(row).setup.text);
        return own == group_.value_or(own) && std::ranges::all_of(words_, [&](const QString& word) {
                   return text.contains(word, Qt::CaseInsensitive);
               });
    }

    bool lessThan(const QModelIndex& one, const QModelIndex& other) const override {
        return examples_.group(one.row()) < examples_.group(other.row());
    }

private:
    ExampleModel& examples_;
    std::optional<ExampleGroup> group_;
    QStringList words_;
};

GalleryView::GalleryView(Workspace& workspace)
    : examples_(workspace.compute),
      recent_(indented(new QLabel)),
      search_(described(new QLineEdit, tr("Search the examples"))),
      nothing_(indented(makeLabel(tr("No example holds those words."), "muted"))) {
    setObjectName("examples");
    setAccessibleName(tr("Examples"));
    setFrameShape(QFrame::NoFrame);
    setWidgetResizable(true);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
    search_->setPlaceholderText(tr("Search, as for bessel or neuron"));
    search_->setClearButtonEnabled(true);
    search_->setFixedWidth(260);
    nothing_->hide();

    auto* page = new QWidget;
    page->setBackgroundRole(QPalette::Base);
    auto* layout = new QVBoxLayout(page);
    layout->setContentsMargins(12, 12, 8, 8);
    layout->addWidget(start_ = makeStart());
    auto* bar = new QHBoxLayout;
    bar->setContentsMargins(0, 0, cardIndent, 0);
    bar->addWidget(indented(makeLabel(tr("Examples"), "title")), 1);
    bar->addWidget(search_);
    layout->addLayout(bar);
    for (const ExampleGroup group :
         {ExampleGroup::solve, ExampleGroup::fit, ExampleGroup::dynamics, ExampleGroup::methods}) {
        const QString title = offerOf(group).first;
        QLabel* heading = indented(makeLabel(title, "heading"));
        layout->addWidget(heading);
        auto* shelf = new Shelf(examples_, group, this);
        sections_.push_back({heading, shelf, addCards(*layout, tr("Examples: %1").arg(title), shelf)});
    }
    layout->addWidget(nothing_);
    layout->addStretch();
    setWidget(page);
    setFocusProxy(search_);

    connect(search_, &QLineEdit::textChanged, this, &GalleryView::search);
    connect(recent_, &QLabel::linkActivated, this,
            [this](const QString& link) { emit fileChosen(QUrl::fromPercentEncoding(link.toUtf8())); });
    const Document* document = &workspace.document;
    for (const auto signal : {&Document::loaded, &Document::textRead}) {
        connect(document, signal, this, [this, document] {
            start_->setVisible(document->work() == Work::none);
            if (!start_->isHidden()) listRecentFiles();
        });
    }
}

QWidget* GalleryView::makeStart() {
    auto* start = new QWidget;
    auto* layout = new QVBoxLayout(start);
    layout->setContentsMargins(0, 0, 0, 10);
    layout->addWidget(indented(makeLabel(tr("Begin with a kind of work"), "title")));
    addCards(*layout, tr("Kinds of work"), new Shelf(examples_, std::nullopt, this));
    recent_->setAccessibleName(tr("Recent files"));
    recent_->setWordWrap(true);
    recent_->setTextInteractionFlags(Qt::LinksAccessibleByMouse | Qt::LinksAccessibleByKeyboard);
    layout->addWidget(recent_);
    return start;
}

CardList* GalleryView::addCards(QVBoxLayout& layout, const QString& name, Shelf* shelf) {
    auto* cards = new CardList(name, shelf, CardList::Shape::tiles);
    layout.addWidget(cards);
    // A click opens an example, and so does Enter. Some styles signal both for one click.
    for (const auto signal : {&CardList::clicked, &CardList::activated}) {
        connect(cards, signal, this, [this, shelf](const QModelIndex& index) {
            const int row = shelf->rowOf(index);
            if (isVisible())
                emit chosen(examples_.project(row),
                            shelf->offersGroups() && examples_.group(row) == ExampleGroup::methods);
        });
    }
    connect(cards->selectionModel(), &QItemSelectionModel::currentChanged, this,
            [this, cards](const QModelIndex& index) {
                if (!index.isValid() || QGuiApplication::mouseButtons() != Qt::NoButton) return;
                const QRect card = cards->visualRect(index);
                const QPoint middle = cards->mapTo(widget(), card.center());
                ensureVisible(middle.x(), middle.y(), 0, card.height() / 2);
            });
    return cards;
}

void GalleryView::listRecentFiles() {
    QStringList links;
    for (const QString& path : recentFiles().mid(0, mostRecentLinks))
        links << QString("<a href='%1'>%2</a>")
                     .arg(QUrl::toPercentEncoding(path), QFileInfo(path).fileName().toHtmlEscaped());
    recent_->setText(tr("Recent: %1").arg(links.join(" &nbsp; ")));
    recent_->setVisible(!links.isEmpty());
}

void GalleryView::search(const QString& words) {
    bool hasAny = false;
    for (const Section& section : sections_) {
        section.shelf->search(words);
        const bool hasSome = section.shelf->rowCount() > 0;
        section.heading->setVisible(hasSome);
        section.cards->setVisible(hasSome);
        hasAny = hasAny || hasSome;
    }
    nothing_->setVisible(!hasAny);
}

void GalleryView::showEvent(QShowEvent* /*event*/) {
    examples_.drawThumbnails(sections_.front().cards->thumbnailWidth());
}

void GalleryView::hideEvent(QHideEvent* /*event*/) {
    examples_.pause();
}

}  // namespace rootsweep::gui
