// The engine prints what it has read in one plain spelling, with every product written out. So a small
// recursive descent is enough here, and what it does not know it sets as it stands. It decides no meaning.

#include "gui/editor/models/typesetting.hpp"

#include <QFontMetricsF>
#include <QHash>
#include <QRegularExpression>

#include <algorithm>
#include <optional>

#include <QPen>
#include <QTransform>
#include "formats/tex_symbols.hpp"
#include "gui/models/text.hpp"

namespace rootsweep::gui {
namespace {

/// This also bounds the depth of the recursion.
constexpr qsizetype longestTypesetLine = 500;
constexpr double scriptScale = 0.72;

QString greekLetter(const QString& name) {
    for (const auto& [word, symbol] : tex_symbols) {
        if (name == QLatin1String(word.data(), std::ssize(word)) &&
            toQt(symbol)[0].script() == QChar::Script_Greek)
            return toQt(symbol);
    }
    return name;
}

/// Puts `part` after what is there, raised by `rise`.
Formula& append(Formula& row, const Formula& part, double gap = 0, double rise = 0) {
    row.outline.setFillRule(Qt::WindingFill);
    row.outline.addPath(part.outline.translated(row.width + gap, -rise));
    row.width += gap + part.width;
    row.ascent = std::max(row.ascent, part.ascent + rise);
    row.descent = std::max(row.descent, part.descent - rise);
    return row;
}

/// Lays `part` over the middle of `whole`.
void overlay(Formula& whole, const Formula& part, double rise) {
    const double width = std::exchange(whole.width, (whole.width - part.width) / 2);
    append(whole, part, 0, rise).width = width;
}

Formula scaled(const Formula& part, double across, double up) {
    return {QTransform::fromScale(across, up).map(part.outline), part.width * across, part.ascent * up,
            part.descent * up};
}

Formula small(const Formula& part) {
    return scaled(part, scriptScale, scriptScale);
}

class Typesetter {
public:
    Typesetter(const QString& line, const QFont& font) : font_(font), em_(font.pixelSize()) {
        static const QRegularExpression token(
            R"((?:\d+(?:\.\d+)?|\.\d+)(?:e[-+]?\d+)?|[\p{L}_][\p{L}\p{N}_]*'*|\.\.|[<>=!]=|&&|\|\||\+-|\S)");
        for (auto matches = token.globalMatch(line); matches.hasNext();) tokens_ << matches.next().captured();
    }

    std::vector<Formula> line() {
        std::vector<Formula> all;
        while (next_ < tokens_.size()) {
            for (Formula& piece : pieces()) all.push_back(std::move(piece));
            if (next_ < tokens_.size()) all.push_back(spaced(take()));
        }
        return all;
    }

private:
    /// An operand, and the same without its brackets where a bar or a raised place groups it anyway.
    struct Operand {
        Formula shown;
        std::optional<Formula> bare;
        bool beginsWithDigit = false;
        bool isWord = false;  ///< Of several letters, so that a product with it needs its dot.

        const Formula& grouped() const { return bare ? *bare : shown; }
    };

    QString peek() const { return tokens_.value(next_); }
    QString take() { return tokens_.value(next_++); }
    bool skip(const char* token) { return peek() == token && !take().isEmpty(); }
    bool atOperand() const {
        return !peek().isEmpty() && (peek()[0].isLetterOrNumber() || peek() == "(" || peek()[0] == '_');
    }

    Formula glyphs(const QString& text, bool isItalic = false) const {
        QFont font = font_;
        font.setItalic(isItalic);
        Formula result{.width = QFontMetricsF(font).horizontalAdvance(text) + (isItalic ? 0.05 * em_ : 0),
                       .ascent = 0.78 * em_,
                       .descent = 0.22 * em_};
        result.outline.addText(0, 0, font, text);
        return result;
    }

    Formula spaced(const QString& symbol) const {
        static const QHash<QString, QString> signs{{"-", "−"},    {"<=", "≤"},  {">=", "≥"},
                                                   {"!=", "≠"},   {"==", "="},  {"+-", "±"},
                                                   {"&&", "and"}, {"||", "or"}, {"..", "…"}};
        Formula result;
        append(result, glyphs(signs.value(symbol, symbol)), symbol == "," ? 0 : 0.22 * em_).width +=
            0.22 * em_;
        return result;
    }

    /// Up to a comma or a closing bracket. A piece ends after each sign between terms.
    std::vector<Formula> pieces() {
        std::vector<Formula> all(1);
        for (bool followsTerm = false; !QStringList{"", ",", ")", "]"}.contains(peek());) {
            const bool isTerm = atOperand() || (!followsTerm && peek() == "-");
            if (isTerm) {
                append(all.back(), term(), followsTerm ? 0.6 * em_ : 0);
            } else {
                append(all.back(), spaced(take()));
                all.emplace_back();
            }
            followsTerm = isTerm;
        }
        return all;
    }

    Formula row() {
        Formula whole;
        for (const Formula& piece : pieces()) append(whole, piece);
        return whole;
    }

    /// After an opening bracket, and with its closing one.
    Formula list() {
        Formula whole = row();
        while (skip(",")) append(append(whole, spaced(",")), row());
        take();
        return whole;
    }

    Formula bracketed(const Formula& inner, const QString& open, const QString& close) const {
        const double axis = mathAxis(font_);
        const double reach = std::max({inner.ascent - axis, inner.descent + axis, 0.5 * em_});
        const double stretch = reach < 0.8 * em_ ? 1 : reach / (0.5 * em_);
        const auto fence = [&](const QString& symbol) { return scaled(glyphs(symbol), 1, stretch); };
        Formula result;
        append(append(result, fence(open), 0, axis * (1 - stretch)), inner);
        return append(result, fence(close), 0, axis * (1 - stretch));
    }

    Formula fraction(const Formula& top, const Formula& bottom) const {
        const double axis = mathAxis(font_);
        const double gap = 0.14 * em_;
        Formula result{.width = std::max(top.width, bottom.width) + 0.4 * em_};
        result.outline.addRect(0.08 * em_, -axis - 0.03 * em_, result.width - 0.16 * em_, 0.06 * em_);
        overlay(result, top, axis + gap + top.descent);
        overlay(result, bottom, axis - gap - bottom.ascent);
        return result;
    }

    Formula radical(const Formula& inner) const {
        const double top = -inner.ascent - 0.12 * em_;
        QPainterPath stroke({0.05 * em_, -0.3 * em_});
        for (const QPointF point : {QPointF(0.2 * em_, -0.4 * em_), QPointF(0.38 * em_, inner.descent),
                                    QPointF(0.62 * em_, top), QPointF(0.75 * em_ + inner.width, top)})
            stroke.lineTo(point);
        Formula result{QPainterPathStroker(QPen(Qt::black, 0.06 * em_)).createStroke(stroke), 0.68 * em_,
                       0.06 * em_ - top};
        append(result, inner).width += 0.1 * em_;
        return result;
    }

    /// Products and quotients, from the left: a*b/c*d is the fraction of ab over c, times d.
    Formula term() {
        Formula result = skip("-") ? glyphs("−") : Formula();
        Operand product = power();
        for (bool followsWord = product.isWord; peek() == "*" || peek() == "/";) {
            const bool divides = take() == "/";
            const bool isNegative = peek() == "-";
            const Operand factor = signedPower();
            if (divides) {
                product.shown = fraction(product.grouped(), factor.grouped());
            } else {
                if (followsWord || factor.isWord || factor.beginsWithDigit || isNegative)
                    append(product.shown, glyphs("·"), 0.08 * em_);
                append(product.shown, factor.shown, 0.1 * em_);
            }
            product.bare.reset();
            followsWord = factor.isWord && !divides;
        }
        return append(result, product.shown);
    }

    Operand signedPower() {
        if (!skip("-")) return power();
        Formula result = glyphs("−");
        return {append(result, signedPower().shown)};
    }

    Operand power() {
        Operand base = operand();
        if (!skip("^")) return base;
        base.shown = raised(base.shown, signedPower().grouped());
        base.bare.reset();
        return base;
    }

    Formula raised(Formula base, const Formula& exponent) const {
        const Formula script = small(exponent);
        return append(base, script, 0.03 * em_,
                      std::max(base.ascent - 0.38 * em_, script.descent + 0.22 * em_));
    }

    Formula lowered(Formula base, const Formula& index) const {
        return append(base, small(index), 0, -0.22 * em_);
    }

    Operand operand() {
        if (!atOperand()) return {};
        const QString token = take();
        if (token == "(") {
            const Formula inner = list();
            return {bracketed(inner, "(", ")"), inner};
        }
        if (token[0].isDigit()) return {.shown = number(token), .beginsWithDigit = true};
        // A remark such as "(k = 1)" after a name is no call.
        const bool isRemark = tokens_.value(next_ + 2) == "=" || tokens_.value(next_ + 1) == "complex";
        if (!isRemark && skip("(")) return call(token);
        Operand result = name(token);
        if (skip("[")) result.shown = lowered(result.shown, list());
        return result;
    }

    Formula number(const QString& token) const {
        if (!token.contains('e')) return glyphs(token);
        const QString mantissa = token.section('e', 0, 0);
        return raised(glyphs(mantissa == "1" ? "10" : mantissa + "×10"),
                      glyphs(QString::number(token.section('e', 1).toInt()).replace('-', "−")));
    }

    Operand name(const QString& token) const {
        static const QRegularExpression parts(R"(^(.+?)(?:_(\w+)|(\d+))?('*)$)",
                                              QRegularExpression::UseUnicodePropertiesOption);
        const QRegularExpressionMatch match = parts.match(token);
        const QString stem = greekLetter(match.captured(1));
        const QString index = greekLetter(match.captured(2) + match.captured(3));
        Formula result = glyphs(stem, stem.size() == 1);
        if (!index.isEmpty()) result = lowered(result, glyphs(index));
        append(result, glyphs(QString(match.captured(4).size(), u'′')));
        return {.shown = result, .isWord = stem.size() > 1};
    }

    /// After the opening bracket.
    Operand call(const QString& function) {
        if (function == "sqrt") return {radical(list())};
        if (function == "abs") return {bracketed(list(), "|", "|")};
        if ((function == "sum" || function == "prod") && tokens_.value(next_ + 1) == "in") {
            Formula index = name(take()).shown;
            take();
            append(index, glyphs("="));
            const Formula below = small(append(index, bound("..")));
            const Formula above = small(bound(","));
            const Formula sign = scaled(glyphs(function == "sum" ? "Σ" : "Π"), 1.5, 1.5);
            Formula result{.width = std::max({sign.width, below.width, above.width})};
            overlay(result, sign, -0.25 * em_);
            overlay(result, below, -0.4 * em_ - below.ascent);
            overlay(result, above, 0.95 * em_ + above.descent);
            return {append(result, bracketed(list(), "(", ")"), 0.1 * em_)};
        }
        // Functions such as gamma keep their names.
        Formula result = glyphs(function, function.size() == 1);
        return {append(result, bracketed(list(), "(", ")"), 0.05 * em_)};
    }

    /// One end of an index's range, and the token after it.
    Formula bound(const char* end) {
        Formula result = term();
        while (peek() == "+" || peek() == "-") {
            append(result, glyphs(take().replace('-', "−")));
            append(result, term());
        }
        skip(end);
        return result;
    }

    QFont font_;
    double em_;
    QStringList tokens_;
    qsizetype next_ = 0;
};

}  // namespace

std::vector<Formula> typeset(const QString& line, const QFont& font) {
    return line.size() > longestTypesetLine ? std::vector<Formula>() : Typesetter(line, font).line();
}

double mathAxis(const QFont& font) {
    return 0.31 * font.pixelSize();
}

QString withGreekLetters(const QString& text) {
    static const QRegularExpression word(R"((?<![\w./])[A-Za-z]+(?![A-Za-z.(]))");
    QString result;
    qsizetype done = 0;
    for (auto matches = word.globalMatch(text); matches.hasNext();) {
        const QRegularExpressionMatch match = matches.next();
        result += text.mid(done, match.capturedStart() - done) + greekLetter(match.captured());
        done = match.capturedEnd();
    }
    return result + text.mid(done);
}

}  // namespace rootsweep::gui
