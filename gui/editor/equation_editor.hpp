#pragma once

#include <QPlainTextEdit>

namespace rootsweep::gui {

class Completer;
class Document;
class Highlighter;

/// The text, with line numbers, matched brackets, completion, and its error underlined and explained.
class EquationEditor : public QPlainTextEdit {
    Q_OBJECT

public:
    explicit EquationEditor(Document& document);

    void goToError();

protected:
    /// Cells of a spreadsheet become a table of the project, and a `data` line.
    void insertFromMimeData(const QMimeData* source) override;
    void keyPressEvent(QKeyEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void changeEvent(QEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void fitGutter();
    void paintGutter();
    void paintMessage();
    void locateError();
    void decorate();

    Document& document_;
    QWidget* gutter_;
    Highlighter* highlighter_ = nullptr;
    Completer* completer_;
    QTextCursor error_;  // Null when there is none, or it has no place.
    QString message_;
};

}  // namespace rootsweep::gui
