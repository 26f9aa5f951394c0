#include "gui/editor/reading_panel.hpp"

#include <QEvent>
#include <QPainter>
#include <QScrollBar>

#include "gui/editor/models/typesetting.hpp"
#include "gui/models/text.hpp"
#include "gui/models/workspace.hpp"
#include "gui/shell/theme.hpp"
#include "model/describe.hpp"

namespace rootsweep::gui {
namespace {

constexpr std::size_t mostLinesOfSection = 60;
constexpr qsizetype longestPlainLine = 300;
constexpr int sectionIndent = 10;

/// The bar of a fraction is half way up, so that pieces line up when each is centred on its line.
QImage imageOf(const Formula& formula, const QFont& font, double ratio) {
    const double axis = mathAxis(font);
    const double reach = std::ceil(std::max(formula.ascent - axis, formula.descent + axis)) + 1;
    QImage image((QSizeF(formula.width + 1, 2 * reach) * ratio).toSize(),
                 QImage::Format_ARGB32_Premultiplied);
    image.setDevicePixelRatio(ratio);
    image.fill(Qt::transparent);
    QPainter painter(&image);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.fillPath(formula.outline.translated(0, reach + axis), Theme::current().text);
    return image;
}

}  // namespace

ReadingPanel::ReadingPanel(Workspace& workspace) : workspace_(workspace), runner_(workspace.compute, {}) {
    setAccessibleName(tr("How the text was read"));
    setFrameShape(QFrame::NoFrame);
    connect(&workspace.document, &Document::textRead, this, &ReadingPanel::refresh);
    connect(&workspace.document, &Document::loaded, this, &QTextBrowser::clear);
}

void ReadingPanel::showEvent(QShowEvent* event) {
    QTextBrowser::showEvent(event);
    refresh();
}

void ReadingPanel::refresh() {
    const Problem* problem = workspace_.document.problem();
    isBehind_ = viewport()->visibleRegion().isEmpty();
    if (problem == nullptr || isBehind_) return;
    runner_.startAfterCurrent([this, problem = *problem](JobContext& job) {
        job.post([this, sections = describe_sections(problem.system())] { present(sections); });
    });
}

void ReadingPanel::paintEvent(QPaintEvent* event) {
    QTextBrowser::paintEvent(event);
    if (isBehind_) refresh();
}

void ReadingPanel::changeEvent(QEvent* event) {
    QTextBrowser::changeEvent(event);
    if (event->type() == QEvent::PaletteChange) refresh();
}

void ReadingPanel::present(const std::vector<DescriptionSection>& sections) {
    const int scrolled = verticalScrollBar()->value();
    clear();
    QFont mathematics("serif");
    mathematics.setStyleHint(QFont::Serif);
    mathematics.setPixelSize(fontInfo().pixelSize() * 5 / 4);
    QTextCursor cursor(document());
    const auto beginLine = [&](int indent, int above) {
        QTextBlockFormat block;
        block.setLeftMargin(indent);
        block.setTopMargin(above);
        cursor.atStart() ? cursor.setBlockFormat(block) : cursor.insertBlock(block);
    };
    QTextCharFormat heading;
    heading.setFontWeight(QFont::Bold);
    heading.setForeground(Theme::current().muted);
    if (workspace_.document.diagnostic())
        cursor.insertText(tr("Stale: this is the last valid text."), heading);

    std::vector<DescriptionSection> ordered = sections;
    std::stable_partition(ordered.begin(), ordered.end(),
                          [](const auto& section) { return section.title == "Equations"; });
    int pictures = 0;
    for (const DescriptionSection& section : ordered) {
        beginLine(0, 8);
        cursor.insertText(toQt(section.title), heading);
        const bool isMathematics = section.title == "Equations" || section.title == "Conditions" ||
                                   section.title == "Initial values";
        const bool namesValues = section.title != "Notes" && section.title != "Data";
        const std::size_t count = std::min(section.lines.size(), mostLinesOfSection);
        for (const std::string& plain : std::span(section.lines).first(count)) {
            const QString line = toQt(plain);
            const std::vector<Formula> pieces =
                isMathematics ? typeset(line, mathematics) : std::vector<Formula>();
            beginLine(sectionIndent, isMathematics ? 5 : 1);
            for (const Formula& piece : pieces) {
                QTextImageFormat picture;
                picture.setName(QString("piece-%1").arg(++pictures));
                picture.setVerticalAlignment(QTextCharFormat::AlignMiddle);
                picture.setToolTip(plainTip(line));
                document()->addResource(QTextDocument::ImageResource, picture.name(),
                                        imageOf(piece, mathematics, devicePixelRatioF()));
                cursor.insertImage(picture);
            }
            if (!pieces.empty()) continue;
            const QString cut =
                line.size() > longestPlainLine && namesValues ? line.left(longestPlainLine) + "…" : line;
            cursor.insertText(namesValues ? withGreekLetters(cut) : withoutFlags(cut), {});
        }
        if (count == section.lines.size()) continue;
        beginLine(sectionIndent, 1);
        cursor.insertText(tr("and %1 more").arg(section.lines.size() - count), {});
    }
    verticalScrollBar()->setValue(scrolled);
}

}  // namespace rootsweep::gui
