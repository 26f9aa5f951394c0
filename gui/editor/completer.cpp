#include "gui/editor/completer.hpp"

#include <QAbstractItemView>
#include <QKeyEvent>
#include <QPlainTextEdit>
#include <QStandardItemModel>
#include <QTextBlock>

#include "gui/models/text.hpp"
#include "language/editing.hpp"

namespace rootsweep::gui {
namespace {

constexpr int shortestPrefix = 2;
constexpr int longestScanned = 50'000;
constexpr int insertionRole = Qt::UserRole;

bool isNamePart(QChar character) {
    return character.isLetterOrNumber() || character == '_';
}

}  // namespace

Completer::Completer(QPlainTextEdit* editor)
    : QCompleter(editor), editor_(editor), words_(new QStandardItemModel(this)) {
    setWidget(editor);
    setModel(words_);
    setCompletionRole(insertionRole);
    popup()->setAccessibleName(tr("Completions"));
    connect(this, qOverload<const QModelIndex&>(&QCompleter::activated), this, &Completer::insert);
}

bool Completer::takeKey(const QKeyEvent& event) {
    if (event.key() == Qt::Key_Space && event.modifiers() == Qt::ControlModifier) {
        offer(wordBeforeCursor());
        return true;
    }
    if (!popup()->isVisible()) return false;
    const QModelIndex chosen = popup()->currentIndex();
    const bool enter = event.key() == Qt::Key_Return || event.key() == Qt::Key_Enter;
    if (event.key() == Qt::Key_Tab || (enter && chosen.isValid())) {
        insert(chosen.isValid() ? chosen : completionModel()->index(0, 0));
    } else if (event.key() != Qt::Key_Escape) {
        return false;
    }
    popup()->hide();
    return true;
}

void Completer::followKey(const QKeyEvent& event) {
    const QString prefix = wordBeforeCursor();
    const bool typing = !event.text().isEmpty() && isNamePart(event.text().back());
    const bool erasing = event.key() == Qt::Key_Backspace && popup()->isVisible();
    const QTextCursor cursor = editor_->textCursor();
    const bool inComment = cursor.block().text().left(cursor.positionInBlock()).contains('#');
    if ((typing || erasing) && prefix.size() >= shortestPrefix && !inComment) {
        offer(prefix);
    } else if (event.key() != Qt::Key_Shift) {
        popup()->hide();
    }
}

QString Completer::wordBeforeCursor() const {
    const QTextCursor cursor = editor_->textCursor();
    const QString line = cursor.block().text();
    const int end = cursor.positionInBlock();
    int start = end;
    while (start > 0 && isNamePart(line[start - 1])) --start;
    // The 2 of "2sin" is a factor.
    while (start < end && line[start].isDigit()) ++start;
    return line.mid(start, end - start);
}

void Completer::offer(const QString& prefix) {
    words_->clear();
    for (const Completion& completion :
         completions(editor_->toPlainText().left(longestScanned).toStdString())) {
        const QString word = toQt(completion.word);
        const bool function = completion.kind == TokenKind::function;
        if (!word.startsWith(prefix) || (word == prefix && !function)) continue;
        auto* item = new QStandardItem(completion.usage.empty() ? word : toQt(completion.usage));
        item->setData(function ? word + '(' : word, insertionRole);
        item->setToolTip(toQt(completion.help));
        words_->appendRow(item);
    }
    if (words_->rowCount() == 0) return popup()->hide();

    setCompletionPrefix(prefix);
    popup()->setFont(editor_->font());
    QRect place = editor_->cursorRect().translated(editor_->viewport()->pos());
    place.setWidth(popup()->sizeHintForColumn(0) + 30);
    complete(place);
    popup()->setCurrentIndex({});
}

void Completer::insert(const QModelIndex& choice) {
    editor_->insertPlainText(choice.data(insertionRole).toString().mid(completionPrefix().size()));
}

}  // namespace rootsweep::gui
