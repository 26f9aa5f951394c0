#include "gui/editor/highlighter.hpp"

#include <QTextDocument>

#include "gui/shell/theme.hpp"
#include "language/editing.hpp"

namespace rootsweep::gui {
namespace {

/// Longer texts are generated, not read, and colouring them would hold up the window.
constexpr int longestHighlighted = 100'000;

QColor colourOf(TokenKind kind) {
    const Theme& theme = Theme::current();
    switch (kind) {
        case TokenKind::keyword:
            return Highlighter::keywordColour();
        case TokenKind::function:
            return theme.accent;
        case TokenKind::constant:
        case TokenKind::number:
            return theme.good;
        case TokenKind::comment:
            return theme.muted;
        case TokenKind::invalid:
            return theme.error;
        default:
            return {};
    }
}

}  // namespace

QColor Highlighter::keywordColour() {
    return Theme::current().dark ? QColor(0xd0a2f7) : QColor(0x8438b8);
}

void Highlighter::highlightBlock(const QString& text) {
    if (document()->characterCount() > longestHighlighted) return;
    for (const HighlightToken& token : highlight_tokens(text.toStdString())) {
        const QColor colour = colourOf(token.kind);
        if (colour.isValid()) setFormat(token.start, token.length, colour);
    }
}

}  // namespace rootsweep::gui
