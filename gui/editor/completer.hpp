#pragma once

#include <QCompleter>

class QKeyEvent;
class QPlainTextEdit;
class QStandardItemModel;

namespace rootsweep::gui {

/// Offers the language's words and the text's own names as one types. Tab takes the first; Enter takes one
/// only after the arrow keys chose it, since a short name at the end of a line is usually meant as it is.
class Completer : public QCompleter {
    Q_OBJECT

public:
    explicit Completer(QPlainTextEdit* editor);

    /// Whether the key was the completer's, so that the editor must leave it alone.
    bool takeKey(const QKeyEvent& event);
    /// Call after the editor has handled a key.
    void followKey(const QKeyEvent& event);

private:
    QString wordBeforeCursor() const;
    void offer(const QString& prefix);
    void insert(const QModelIndex& choice);

    QPlainTextEdit* editor_;
    QStandardItemModel* words_;
};

}  // namespace rootsweep::gui
