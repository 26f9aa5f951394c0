#include <QComboBox>
#include <QDir>
#include <QGridLayout>
#include <QLineEdit>
#include <QScrollBar>
#include <QTextBlock>
#include <QTextBrowser>
#include <QToolButton>

#include "gui/dialogs/dialogs.hpp"
#include "gui/widgets/controls.hpp"

namespace rootsweep::gui {
namespace {

constexpr int widestPicture = 780;

/// The pages of docs/, which are built into the program.
class ManualBrowser : public QTextBrowser {
public:
    ManualBrowser() {
        setAccessibleName(tr("Manual"));
        setOpenLinks(false);
        document()->setDocumentMargin(12);
        connect(this, &QTextBrowser::anchorClicked, this, &ManualBrowser::follow);
    }

    void follow(const QUrl& link) {
        const QString page = link.path().isEmpty() ? source().fileName() : link.path();
        if (!link.isRelative() || !page.endsWith(".md") || !QFile::exists(":/docs/" + page)) return;
        setSource("qrc:/docs/" + page);
        const auto letters = [](const QString& text) {
            return text.toLower().removeIf([](QChar one) { return !one.isLetterOrNumber(); });
        };
        for (QTextBlock block = document()->begin(); link.hasFragment() && block.isValid();
             block = block.next()) {
            if (block.blockFormat().headingLevel() == 0 || letters(block.text()) != letters(link.fragment()))
                continue;
            setTextCursor(QTextCursor(block));
            verticalScrollBar()->setValue(verticalScrollBar()->value() + cursorRect().top());
            return;
        }
    }

protected:
    QVariant loadResource(int type, const QUrl& name) override {
        if (type != QTextDocument::ImageResource) return QTextBrowser::loadResource(type, name);
        const QImage image(":/docs/images/" + name.fileName());
        return image.width() > widestPicture ? image.scaledToWidth(widestPicture, Qt::SmoothTransformation)
                                             : image;
    }
};

}  // namespace

void showManual(QWidget* parent, const QString& page) {
    auto* browser = new ManualBrowser;
    QComboBox* pages = makeChoice(QObject::tr("Page of the manual"), {});
    for (const QFileInfo& info : QDir(":/docs").entryInfoList({"*.md"}, QDir::Files, QDir::Name)) {
        QFile file(info.filePath());
        if (file.open(QIODevice::ReadOnly))
            pages->addItem(QString::fromUtf8(file.readLine()).mid(1).trimmed(), info.fileName());
    }
    QObject::connect(pages, &QComboBox::activated, browser,
                     [=] { browser->follow(pages->currentData().toString()); });
    QObject::connect(browser, &QTextBrowser::sourceChanged, pages, [pages](const QUrl& source) {
        pages->setCurrentIndex(pages->findData(source.fileName()));
    });

    auto* back = described(new QToolButton, QObject::tr("Back"));
    back->setText(QObject::tr("Back"));
    back->setEnabled(false);
    QObject::connect(back, &QToolButton::clicked, browser, &QTextBrowser::backward);
    QObject::connect(browser, &QTextBrowser::backwardAvailable, back, &QWidget::setEnabled);

    auto* search = described(new QLineEdit, QObject::tr("Find on this page"));
    search->setPlaceholderText(QObject::tr("Find (Enter for the next)"));
    QObject::connect(search, &QLineEdit::returnPressed, browser, [browser, search] {
        if (browser->find(search->text())) return;
        browser->moveCursor(QTextCursor::Start);
        browser->find(search->text());
    });

    auto* content = new QWidget;
    content->setFocusProxy(search);
    auto* layout = new QGridLayout(content);
    layout->setContentsMargins({});
    layout->addWidget(back, 0, 0);
    layout->addWidget(pages, 0, 1);
    layout->addWidget(search, 0, 2);
    layout->addWidget(browser, 1, 0, 1, 3);
    browser->follow(page);
    openDialog(parent, QObject::tr("Rootsweep Manual"), content, {widestPicture + 90, 680});
}

}  // namespace rootsweep::gui
