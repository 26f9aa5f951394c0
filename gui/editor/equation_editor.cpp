#include "gui/editor/equation_editor.hpp"

#include <QAbstractItemView>
#include <QFontDatabase>
#include <QMimeData>
#include <QPainter>
#include <QTextBlock>
#include <QTimer>

#include "gui/editor/completer.hpp"
#include "gui/editor/highlighter.hpp"
#include "gui/fits/models/data_import.hpp"
#include "gui/models/document.hpp"
#include "gui/models/text.hpp"
#include "gui/shell/theme.hpp"

namespace rootsweep::gui {
namespace {

constexpr int farthestBracket = 20'000;
constexpr QStringView brackets = u"()[]";

/// The position of the bracket that pairs with the one at `position`, or -1.
int partnerOf(const QTextDocument& text, int position) {
    const qsizetype kind = brackets.indexOf(text.characterAt(position));
    const int direction = kind % 2 == 0 ? 1 : -1;
    int depth = 0;
    for (int at = position;
         at >= 0 && at < text.characterCount() && std::abs(at - position) < farthestBracket;
         at += direction) {
        const qsizetype found = brackets.indexOf(text.characterAt(at));
        if (found < 0) continue;
        depth += found % 2 == kind % 2 ? 1 : -1;
        if (depth == 0) return found == kind + direction ? at : -1;
    }
    return -1;
}

/// Diagnostics count characters, and Qt counts the halves of surrogate pairs.
int advanced(const QString& line, int offset, int characters) {
    for (; characters > 0 && offset < line.size(); --characters)
        offset += line[offset].isHighSurrogate() ? 2 : 1;
    return offset;
}

QTextCursor span(QTextDocument* text, int from, int to) {
    QTextCursor cursor(text);
    cursor.setPosition(from);
    cursor.setPosition(to, QTextCursor::KeepAnchor);
    return cursor;
}

}  // namespace

EquationEditor::EquationEditor(Document& document)
    : document_(document), gutter_(new QWidget(this)), completer_(new Completer(this)) {
    QTextDocument* text = document.textDocument();
    text->setDocumentLayout(new QPlainTextDocumentLayout(text));
    setDocument(text);
    highlighter_ = new Highlighter(this);
    highlighter_->setDocument(text);

    QFont fixed = QFontDatabase::systemFont(QFontDatabase::FixedFont);
    fixed.setStyleHint(QFont::Monospace);
    if (font().pointSizeF() > 0) fixed.setPointSizeF(font().pointSizeF() + 0.5);
    setFont(fixed);
    setAccessibleName(tr("Equations"));
    setPlaceholderText(
        tr("# Solve\nx^2 + y^2 = 4\nx*y = 1\n\n# Fit\ndata t, y from \"run.csv\"\nfit y = a*exp(-k*t)\n\n"
           "# Dynamics\nx' = y\ny' = (1 - x^2)*y - x"));
    setFrameShape(QFrame::NoFrame);
    setTabChangesFocus(true);
    // A dropped file is for the window to open.
    setAcceptDrops(false);

    gutter_->installEventFilter(this);
    completer_->popup()->installEventFilter(this);
    connect(this, &QPlainTextEdit::blockCountChanged, this, &EquationEditor::fitGutter);
    connect(this, &QPlainTextEdit::updateRequest, gutter_, qOverload<>(&QWidget::update));
    connect(this, &QPlainTextEdit::cursorPositionChanged, this, &EquationEditor::decorate);
    connect(&document, &Document::textRead, this, &EquationEditor::locateError);
    connect(&document, &Document::loaded, this, [this] { moveCursor(QTextCursor::Start); });
    fitGutter();
}

void EquationEditor::goToError() {
    if (!error_.isNull()) setTextCursor(error_);
    setFocus();
}

void EquationEditor::locateError() {
    if (document_.isReading()) return;
    const std::optional<Diagnostic>& diagnostic = document_.diagnostic();
    if (!diagnostic && message_.isEmpty()) return;
    message_ = diagnostic ? toQt(diagnostic->message) : QString();
    setAccessibleDescription(message_);

    error_ = {};
    const QTextBlock block = document()->findBlockByNumber(diagnostic ? diagnostic->line - 1 : -1);
    if (block.isValid()) {
        const QString line = block.text();
        // A fault at the end of a line is shown under its last character.
        const int from = std::min(advanced(line, 0, diagnostic->column - 1), std::max(0, block.length() - 2));
        error_ = span(document(), block.position() + from,
                      block.position() + advanced(line, from, std::max(1, diagnostic->length)));
    }
    decorate();
    viewport()->update();
    gutter_->update();
}

void EquationEditor::decorate() {
    const Theme& theme = Theme::current();
    QList<QTextEdit::ExtraSelection> marks;
    const int cursor = textCursor().position();
    for (const int position : {cursor - 1, cursor}) {
        if (!brackets.contains(document()->characterAt(position))) continue;
        const int partner = partnerOf(*document(), position);
        QTextCharFormat format;
        format.setBackground(withAlpha(partner < 0 ? theme.error : theme.accent, 60));
        marks.append({span(document(), position, position + 1), format});
        if (partner >= 0) marks.append({span(document(), partner, partner + 1), format});
        break;
    }
    if (!error_.isNull()) {
        QTextCharFormat format;
        format.setUnderlineStyle(QTextCharFormat::WaveUnderline);
        format.setUnderlineColor(theme.error);
        format.setBackground(withAlpha(theme.error, 28));
        marks.append({error_, format});
    }
    setExtraSelections(marks);
}

void EquationEditor::fitGutter() {
    const int width = fontMetrics().horizontalAdvance(QString::number(std::max(blockCount(), 10))) + 12;
    setViewportMargins(width, 0, 0, 0);
    gutter_->setGeometry(contentsRect().left(), contentsRect().top(), width, contentsRect().height());
}

void EquationEditor::paintGutter() {
    const Theme& theme = Theme::current();
    QPainter painter(gutter_);
    painter.fillRect(gutter_->rect(), theme.surface);
    for (QTextBlock block = firstVisibleBlock(); block.isValid(); block = block.next()) {
        const QRectF place = blockBoundingGeometry(block).translated(contentOffset());
        if (place.top() > gutter_->height()) break;
        const bool faulty = !error_.isNull() && error_.block() == block;
        painter.setPen(faulty ? theme.error
                              : withAlpha(theme.muted, block == textCursor().block() ? 255 : 140));
        painter.drawText(QRectF(0, place.top(), gutter_->width() - 5, fontMetrics().height()), Qt::AlignRight,
                         QString::number(block.blockNumber() + 1));
    }
}

/// After the end of the faulty line, as much as fits; the panel below has all of it.
void EquationEditor::paintMessage() {
    if (error_.isNull()) return;
    QTextCursor end(error_.block());
    end.movePosition(QTextCursor::EndOfBlock);
    QRect place = cursorRect(end).translated(12, 0);
    place.setRight(viewport()->width() - 4);

    QPainter painter(viewport());
    painter.setFont(QFontDatabase::systemFont(QFontDatabase::GeneralFont));
    painter.setPen(Theme::current().error);
    painter.drawText(place, Qt::AlignVCenter,
                     painter.fontMetrics().elidedText(message_, Qt::ElideRight, place.width()));
}

void EquationEditor::insertFromMimeData(const QMimeData* source) {
    const std::string cells = source->text().toStdString();
    if (!ImportedTable::isSpreadsheet(cells)) return QPlainTextEdit::insertFromMimeData(source);
    try {
        ImportedTable table("pasted", cells);
        QTextCursor cursor = textCursor();
        const bool replacesAll = cursor.selectedText().trimmed().size() >= toPlainText().trimmed().size();
        if (!replacesAll && table.replaceDataOf(document_)) return;
        table.giveTo(document_);
        if (!cursor.hasSelection()) cursor.movePosition(QTextCursor::StartOfBlock);
        cursor.insertText(toQt(replacesAll ? table.firstFit() : table.dataLine()));
    } catch (const InputError&) {
        QPlainTextEdit::insertFromMimeData(source);
    }
}

void EquationEditor::keyPressEvent(QKeyEvent* event) {
    if (completer_->takeKey(*event)) return;
    QPlainTextEdit::keyPressEvent(event);
    completer_->followKey(*event);
}

void EquationEditor::paintEvent(QPaintEvent* event) {
    QPlainTextEdit::paintEvent(event);
    paintMessage();
}

void EquationEditor::resizeEvent(QResizeEvent* event) {
    QPlainTextEdit::resizeEvent(event);
    fitGutter();
}

void EquationEditor::changeEvent(QEvent* event) {
    QPlainTextEdit::changeEvent(event);
    if (event->type() == QEvent::FontChange) fitGutter();
    if (event->type() != QEvent::PaletteChange || highlighter_ == nullptr) return;
    QTimer::singleShot(0, this, [this] {
        highlighter_->rehighlight();
        decorate();
    });
}

bool EquationEditor::eventFilter(QObject* watched, QEvent* event) {
    // Tab would move the focus before it reached `keyPressEvent`.
    if (event->type() == QEvent::KeyPress && watched == completer_->popup())
        return completer_->takeKey(*static_cast<QKeyEvent*>(event));
    if (watched != gutter_ || event->type() != QEvent::Paint)
        return QPlainTextEdit::eventFilter(watched, event);
    paintGutter();
    return true;
}

}  // namespace rootsweep::gui
