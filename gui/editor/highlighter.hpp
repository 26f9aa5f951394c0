#pragma once

#include <QSyntaxHighlighter>

namespace rootsweep::gui {

/// Colours the equation language with the tokens of its own lexer.
class Highlighter : public QSyntaxHighlighter {
public:
    using QSyntaxHighlighter::QSyntaxHighlighter;

    static QColor keywordColour();

protected:
    void highlightBlock(const QString& text) override;
};

}  // namespace rootsweep::gui
