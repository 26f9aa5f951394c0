#include "gui/plot/math_text.hpp"

#include <QFontMetricsF>
#include <QPainter>
#include <QRegularExpression>

#include "formats/tex_symbols.hpp"
#include "gui/models/text.hpp"

namespace rootsweep::gui {
namespace {

constexpr double scriptSize = 0.72;
/// These two are shares of the height of the font that the script belongs to.
constexpr double superscriptRise = 0.34;
constexpr double subscriptFall = 0.17;
/// Deeper groups are shown as typed, which bounds the recursion.
constexpr int deepestGroup = 20;

QFont scaled(QFont font, double factor) {
    if (font.pixelSize() > 0) font.setPixelSize(std::max(1, qRound(font.pixelSize() * factor)));
    if (font.pixelSize() <= 0) font.setPointSizeF(font.pointSizeF() * factor);
    return font;
}

/// Sets text from left to right.
class Typesetter {
public:
    struct Style {
        QFont font;
        double baseline = 0;
        bool isUpright = false;
        bool isScript = false;
        int depth = 0;
    };

    void put(const QString& text, const Style& style, bool isItalic = false) {
        if (text.isEmpty()) return;
        QFont font = style.font;
        font.setItalic(isItalic && !style.isUpright);
        if (runs.empty() || runs.back().font != font || runs.back().place.y() != style.baseline ||
            pen != runEnd_)
            runs.push_back({{}, font, {pen, style.baseline}});
        runs.back().text += text;
        runEnd_ = pen = runs.back().place.x() + QFontMetricsF(font).horizontalAdvance(runs.back().text);
    }

    void putFormula(const QString& formula, const Style& style) {
        rest_ = formula;
        while (!rest_.isEmpty()) putItem(style);
    }

    std::vector<MathText::Run> runs;
    double pen = 0;

private:
    QString take(qsizetype count) {
        QString taken = rest_.left(count);
        rest_.remove(0, count);
        return taken;
    }

    /// A character, a command or a group.
    void putItem(Style style) {
        if (++style.depth > deepestGroup) return put(take(rest_.size()), style);
        while (!style.isUpright && rest_.startsWith(' ')) take(1);
        if (rest_.isEmpty()) return;
        if (rest_.startsWith('^') || rest_.startsWith('_')) return putScripts(style);
        const QString next = take(rest_.front().isHighSurrogate() ? 2 : 1);
        if (next == "\\") return putCommand(style);
        if (next == "{") {
            while (!rest_.isEmpty() && !rest_.startsWith('}')) {
                putItem(style);
                while (!style.isUpright && rest_.startsWith(' ')) take(1);
            }
            take(1);
            return;
        }
        putSymbol(next == "-" ? "−" : next == "'" ? "′" : next, style);
    }

    void putSymbol(const QString& symbol, const Style& style) {
        // As in TeX, capital Greek letters are upright.
        const QChar first = symbol.front();
        const bool isVariable =
            first.isLetter() && !(first.script() == QChar::Script_Greek && first.isUpper());
        const bool followsOperand = !runs.empty() && !QString("([,=<> ").contains(runs.back().text.back());
        const bool isSpaced = !style.isScript && followsOperand && QString("=<>+−±×≤≥≠≈→∝").contains(symbol);
        put(isSpaced ? ' ' + symbol + ' ' : symbol, style, isVariable);
    }

    /// A subscript and a superscript of one letter begin at the same place.
    void putScripts(const Style& style) {
        const double start = pen;
        double end = pen;
        for (QString seen;
             (rest_.startsWith('^') || rest_.startsWith('_')) && !seen.contains(rest_.front());) {
            seen += take(1);
            Style script = style;
            script.font = scaled(style.font, scriptSize);
            script.baseline +=
                QFontMetricsF(style.font).height() * (seen.back() == '^' ? -superscriptRise : subscriptFall);
            script.isScript = true;
            pen = start;
            putItem(script);
            end = std::max(end, pen);
        }
        pen = end;
    }

    /// In brackets, unless it is one name or number.
    void putOperand(const Style& style) {
        static const QRegularExpression simple(R"(^\s*([^{]|\{\\?[\w.^]*\}))");
        const bool isSimple = simple.match(rest_).hasMatch();
        put(isSimple ? "" : "(", style);
        putItem(style);
        put(isSimple ? "" : ")", style);
    }

    void putCommand(Style style) {
        static const QRegularExpression word("^[A-Za-z]+");
        const QString name = take(std::max<qsizetype>(1, word.match(rest_).capturedLength()));
        const auto isOneOf = [&name](const char* names) { return QString(names).split(' ').contains(name); };
        for (const auto& [command, symbol] : tex_symbols) {
            if (name == toQt(command)) return putSymbol(toQt(symbol), style);
        }
        if (isOneOf("mathrm text operatorname mathbf mathit")) {
            style.isUpright = name != "mathit";
            style.font.setBold(style.font.bold() || name == "mathbf");
            putItem(style);
        } else if (name == "frac") {
            putOperand(style);
            put("/", style);
            putOperand(style);
        } else if (name == "sqrt") {
            put("√", style);
            putOperand(style);
        } else if (isOneOf("dot ddot hat bar tilde")) {
            putItem(style);
            // Unicode's marks combine with the letter before them.
            const int mark = name == "dot"    ? 0x307
                             : name == "ddot" ? 0x308
                             : name == "hat"  ? 0x302
                             : name == "bar"  ? 0x304
                                              : 0x303;
            if (!runs.empty()) runs.back().text += QChar(mark);
        } else if (isOneOf("sin cos tan sinh cosh tanh exp ln log min max arg Re Im")) {
            put(name + (rest_.startsWith(' ') ? " " : ""), style);
        } else if (name == " " || isOneOf(", ; quad")) {
            put(" ", style);
        } else if (!isOneOf("left right !")) {
            put(isOneOf("{ } % $ _ & #") ? name : '\\' + name, style);
        }
    }

    QString rest_;
    double runEnd_ = 0;
};

}  // namespace

MathText::MathText(const QString& text, const QFont& font) : font_(font) {
    static const QRegularExpression formula(R"((?<!\\)\$((?:\\.|[^$\\])+)\$)");
    Typesetter setter;
    qsizetype done = 0;
    const auto putWords = [&](qsizetype end) {
        setter.put(text.mid(done, end - done).replace("\\$", "$"), {font});
    };
    for (const QRegularExpressionMatch& match : formula.globalMatch(text)) {
        putWords(match.capturedStart());
        setter.putFormula(match.captured(1), {font});
        done = match.capturedEnd();
    }
    putWords(text.size());
    runs_ = std::move(setter.runs);
    width_ = setter.pen;
}

void MathText::draw(QPainter& painter, const QRectF& box, Qt::Alignment alignment) const {
    const QFontMetricsF metrics(font_);
    const double share = alignment.testFlag(Qt::AlignLeft) ? 0 : alignment.testFlag(Qt::AlignRight) ? 1 : 0.5;
    const QPointF start(box.left() + share * (box.width() - width_),
                        box.center().y() + (metrics.ascent() - metrics.descent()) / 2);
    const QFont before = painter.font();
    for (const Run& run : runs_) {
        painter.setFont(run.font);
        painter.drawText(start + run.place, run.text);
    }
    painter.setFont(before);
}

}  // namespace rootsweep::gui
