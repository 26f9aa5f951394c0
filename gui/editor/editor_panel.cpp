#include "gui/editor/editor_panel.hpp"

#include <QAction>
#include <QApplication>
#include <QBoxLayout>
#include <QKeyEvent>
#include <QLabel>
#include <QMenu>
#include <QToolButton>

#include "gui/editor/equation_editor.hpp"
#include "gui/models/declarations.hpp"
#include "gui/models/document.hpp"
#include "gui/models/text.hpp"
#include "gui/shell/workbench.hpp"
#include "gui/widgets/controls.hpp"
#include "model/describe.hpp"

namespace rootsweep::gui {
namespace {

constexpr int mostOffers = 5;
constexpr std::size_t mostNotes = 2;

/// Hands a standard command to whichever control has the focus.
void sendToFocus(const QKeySequence& keys) {
    if (QApplication::focusWidget() == nullptr || keys.isEmpty()) return;
    QKeyEvent press(QEvent::KeyPress, keys[0].key(), keys[0].keyboardModifiers());
    QApplication::sendEvent(QApplication::focusWidget(), &press);
}

void addEditCommands(Workbench& workbench, EquationEditor* editor) {
    constexpr auto edit = Workbench::Menu::edit;
    QAction* undo = workbench.addCommand(edit, "undo", EditorPanel::tr("&Undo"),
                                         EditorPanel::tr("Undo the last change to the text, a slider's too"),
                                         QKeySequence::Undo, [editor] { editor->undo(); });
    QAction* redo =
        workbench.addCommand(edit, "redo", EditorPanel::tr("&Redo"), EditorPanel::tr("Redo what was undone"),
                             QKeySequence::Redo, [editor] { editor->redo(); });
    redo->setShortcuts({QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")});
    undo->setEnabled(false);
    redo->setEnabled(false);
    QObject::connect(editor, &QPlainTextEdit::undoAvailable, undo, &QAction::setEnabled);
    QObject::connect(editor, &QPlainTextEdit::redoAvailable, redo, &QAction::setEnabled);

    workbench.menu(edit)->addSeparator();
    for (const auto& [text, key] : {std::pair{EditorPanel::tr("Cu&t"), QKeySequence::Cut},
                                    {EditorPanel::tr("&Copy"), QKeySequence::Copy},
                                    {EditorPanel::tr("&Paste"), QKeySequence::Paste},
                                    {EditorPanel::tr("Select &All"), QKeySequence::SelectAll}}) {
        const QKeySequence keys(key);
        QAction* action = workbench.menu(edit)->addAction(text, editor, [keys] { sendToFocus(keys); });
        // The menu shows the keys, but the control with the focus handles them itself.
        action->setShortcut(keys);
        action->setShortcutContext(Qt::WidgetShortcut);
    }
    workbench.menu(edit)->addSeparator();
    workbench.addCommand(edit, "go-to-error", EditorPanel::tr("Go to the &Error"),
                         EditorPanel::tr("Put the cursor on the fault in the text"), Qt::Key_F8,
                         [&workbench, editor] {
                             workbench.reveal(editor);
                             editor->goToError();
                         });
}

}  // namespace

EditorPanel::EditorPanel(Workbench& workbench, Document& document)
    : document_(document), status_(makeLabel({}, "muted")), offers_(new QWidget) {
    auto* editor = new EquationEditor(document);
    setFocusProxy(editor);
    status_->setObjectName("reading-status");
    status_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    status_->setContentsMargins(6, 0, 4, 0);

    auto* offers = new QHBoxLayout(offers_);
    offers->setContentsMargins(6, 0, 4, 0);
    offers->setSpacing(3);
    QLabel* lead = makeLabel(tr("Make a parameter:"), "muted");
    lead->setWordWrap(false);
    offers->addWidget(lead);
    offers->addStretch();
    offers_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    offers_->hide();

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(4);
    layout->addWidget(editor, 1);
    layout->addWidget(status_);
    layout->addWidget(offers_);

    addEditCommands(workbench, editor);
    connect(&document, &Document::textRead, this, &EditorPanel::refresh);
}

void EditorPanel::refresh() {
    if (document_.isReading()) return;
    if (const std::optional<Diagnostic>& fault = document_.diagnostic()) {
        setRole(status_, document_.text().empty() ? "muted" : "error");
        status_->setText((fault->line > 0 ? tr("Line %1: ").arg(fault->line) : QString()) +
                         toQt(fault->message));
        return offerDeclarations({});
    }
    const System& system = document_.problem()->system();
    QString text = toQt(summarize(system));
    for (std::size_t note = 0; note < std::min(system.notes.size(), mostNotes); ++note)
        text += '\n' + toQt(system.notes[note]);
    if (system.notes.size() > mostNotes) text += tr("\nMore notes are under \"As read\".");
    setRole(status_, "muted");
    status_->setText(text);

    QStringList names;
    for (const Unknown& unknown : system.unknowns) {
        if (!unknown.declared && unknown.part == Part::whole && names.size() < mostOffers)
            names << toQt(unknown.name);
    }
    offerDeclarations(system.unknowns.size() > 1 ? names : QStringList());
}

void EditorPanel::offerDeclarations(const QStringList& names) {
    if (std::exchange(offered_, names) == names) return;
    qDeleteAll(offers_->findChildren<QToolButton*>());
    auto* layout = qobject_cast<QBoxLayout*>(offers_->layout());
    for (const QString& name : names) {
        auto* button = described(
            new QToolButton, tr("Make %1 a parameter").arg(name),
            tr("This name is not declared, so it is an unknown. Click to give it a slider instead."));
        button->setText(name);
        connect(button, &QToolButton::clicked, this,
                [this, name] { makeParameter(document_, name.toStdString()); });
        layout->insertWidget(layout->count() - 1, button);
    }
    offers_->setVisible(!names.isEmpty());
}

}  // namespace rootsweep::gui
