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
#include "gui/models/scene.hpp"
#include "gui/models/text.hpp"
#include "gui/shell/workbench.hpp"
#include "gui/widgets/controls.hpp"
#include "gui/widgets/method_chooser.hpp"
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
    QAction* undo =
        workbench.addCommand(edit, "undo", EditorPanel::tr("&Undo"),
                             EditorPanel::tr("Undo the last change to the text, a slider or a setting"),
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

/// A few words, and a button for each of some names.
class EditorPanel::Offers : public QWidget {
public:
    /// `action` names a button, with %1 for the name.
    Offers(const QString& words, QString action, QString tip, std::function<void(const std::string&)> take)
        : layout_(new QHBoxLayout(this)),
          action_(std::move(action)),
          tip_(std::move(tip)),
          take_(std::move(take)) {
        layout_->setContentsMargins(6, 0, 4, 0);
        layout_->setSpacing(3);
        QLabel* lead = makeLabel(words, "muted");
        lead->setWordWrap(false);
        layout_->addWidget(lead);
        layout_->addStretch();
        setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        hide();
    }

    void offer(const QStringList& names) {
        if (std::exchange(names_, names) == names) return;
        // One of them may be in the middle of its click.
        for (QToolButton* button : findChildren<QToolButton*>()) {
            button->hide();
            button->deleteLater();
        }
        for (const QString& name : names.mid(0, mostOffers)) {
            auto* button = described(new QToolButton, action_.arg(name), tip_);
            button->setText(name);
            connect(button, &QToolButton::clicked, this, [this, name] { take_(name.toStdString()); });
            layout_->insertWidget(layout_->count() - 1, button);
        }
        setVisible(!names.isEmpty());
    }

private:
    QHBoxLayout* layout_;
    QString action_;
    QString tip_;
    std::function<void(const std::string&)> take_;
    QStringList names_;
};

EditorPanel::EditorPanel(Workbench& workbench, Document& document)
    : document_(document),
      status_(makeLabel({}, "muted")),
      parameters_(new Offers(tr("Make a parameter:"), tr("Make %1 a parameter"),
                             tr("This name is not declared, so it is an unknown that may take any value. "
                                "Click to give it a slider instead."),
                             [&document](const std::string& name) { makeParameter(document, name); })),
      iterations_(new Offers(tr("The 'next' lines are not in use. Use:"), tr("Use the iteration %1"),
                             tr("Make this iteration the method. Solver has all the methods"),
                             [&document](const std::string& name) { chooseMethod(document, name); })) {
    auto* editor = new EquationEditor(document);
    setFocusProxy(editor);
    status_->setObjectName("reading-status");
    status_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    status_->setContentsMargins(6, 0, 4, 0);

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(4);
    layout->addWidget(editor, 1);
    layout->addWidget(status_);
    layout->addWidget(parameters_);
    layout->addWidget(iterations_);

    addEditCommands(workbench, editor);
    connect(&document, &Document::textRead, this, &EditorPanel::refresh);
    connect(&document, &Document::optionsChanged, this, &EditorPanel::refresh);
}

void EditorPanel::refresh() {
    if (document_.isReading()) return;
    if (const std::optional<Diagnostic>& fault = document_.diagnostic()) {
        setRole(status_, document_.text().empty() ? "muted" : "error");
        status_->setText(document_.text().empty()
                             ? tr("Type or paste here. The text chooses the workspace.")
                             : (fault->line > 0 ? tr("Line %1: ").arg(fault->line) : QString()) +
                                   toQt(fault->message));
        iterations_->offer({});
        return parameters_->offer({});
    }
    if (document_.problem() == nullptr) return;
    const System& system = document_.problem()->system();
    QString text = toQt(summarize(system));
    for (std::size_t note = 0; note < std::min(system.notes.size(), mostNotes); ++note)
        text += '\n' + withoutFlags(toQt(system.notes[note]));
    if (system.notes.size() > mostNotes) text += tr("\nMore notes are under \"As read\".");
    setRole(status_, "muted");
    status_->setText(text);

    QStringList names;
    for (const Unknown& unknown : system.unknowns) {
        if (!unknown.declared && unknown.part == Part::whole) names << toQt(unknown.name);
    }
    // A boundary-value problem needs each of its unknowns, since it has a condition for each.
    const bool maySpareOne = system.unknowns.size() > 1 && !system.boundary;
    parameters_->offer(maySpareOne && document_.work() == Work::solve ? names : QStringList());

    QStringList iterations(system.next.empty() ? 0 : 1, toQt(name_of(Method::custom)));
    for (const NamedIteration& iteration : system.iterations) iterations << toQt(iteration.name);
    const bool isInUse =
        system.is_map ||
        pictureIteration(*document_.problem(), document_.options().iteration).method == Method::custom;
    iterations_->offer(isInUse ? QStringList() : iterations);
}

}  // namespace rootsweep::gui
