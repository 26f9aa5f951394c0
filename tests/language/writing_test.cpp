// From a system back to text: descriptions, printing, and an editor's changes.

#include <QDirIterator>
#include <QFile>
#include <QRandomGenerator>

#include "language/editing.hpp"
#include "language/reading.hpp"
#include "model/describe.hpp"
#include "model/print.hpp"

using namespace rootsweep;
using namespace rootsweep::testing;

namespace {

using Ends = DeclarationEdit::Ends;
using Keyword = DeclarationEdit::Keyword;

struct Edit {
    const char* before;
    const char* name;
    DeclarationEdit edit;
    const char* after;
};

// clang-format off
const std::vector<Edit> edits{
    {"param  a = 2*pi  in [0, 9] # keep\nx = a", "a", {.value = "1.5"}, "param  a = 1.5  in [0, 9] # keep\nx = a"},
    {"param a = 1 # keep\nx = a", "a", {.range = Ends{"1", "2"}, .log = true}, "param a = 1 in [1, 2] log # keep\nx = a"},
    {"var θ in [ 1,\n 2 ] log\nθ", "θ", {.value = "3", .range = Ends{"0", "4"}, .log = false}, "var θ = 3 in [ 0,\n 4 ]\nθ"},
    {"var x = 1 in [1, 2] log\nx", "x", {.value = "", .periodic = true}, "var x in [1, 2] periodic\nx"},
    {"var x\nx", "x", {.value = "1", .range = Ends{"0", "2"}}, "var x = 1 in [0, 2]\nx"},
    {"var x, y in [0, 1] # c\nx + y", "y", {.range = Ends{"2", "3"}}, "var x in [0, 1]\nvar y in [2, 3] # c\nx + y"},
    {"param a = 1, b = 2\nx = a*b", "a", {.value = "5"}, "param a = 5, b = 2\nx = a*b"},
    {"param z[0..2] = [1, 2, 3]\nx", "z[1]", {.value = "9"}, "param z[0..2] = [1, 9, 3]\nx"},
    {"param z[1..2] = 1/3\nx", "z[2]", {.value = "9"}, "param z[1..2] = [1/3, 9]\nx"},
    {"var u[1..2] in [0, 4]\nu[1] + u[2]", "u[1]", {.value = "1"}, "var u[1..2] = [1, 2] in [0, 4]\nu[1] + u[2]"},
    {"complex z in [0, 1]\nz", "z", {.imaginary_range = Ends{"2", "3"}}, "complex z in [0, 1] x [2, 3]\nz"},
    {"complex z\nparam c = 0.1 + 2i\nz = c", "im(c)", {.value = "-3"}, "complex z\nparam c = 0.1 - 3*i\nz = c"},
    {"# Title\nx = a", "a", {.keyword = Keyword::param}, "# Title\nparam a = 1\nx = a"},
    {"var x # c\r\nx = a(x)", "a", {.keyword = Keyword::var}, "var x # c\r\nvar a\nx = a(x)"},
    {"x + y + z", "y", {.range = Ends{"0", "1"}}, "var x\nvar y in [0, 1]\nx + y + z"},
    {"k = 14\n{x = k*y, y^2 = 1}", "x", {.value = "1"}, "var x = 1\nk = 14\n{x = k*y, y^2 = 1}"},
    {"import math\nf(u) = u\nf(x)", "x", {.range = Ends{"0", "1"}}, "var x in [0, 1]\nimport math\nf(u) = u\nf(x)"},
    {"x[0] + x[1]", "x[0]", {.value = "1"}, "var x[0] = 1\nvar x[1]\nx[0] + x[1]"},
    {"let a = 2, b = 3\nx = a*b", "b", {.keyword = Keyword::param}, "let a = 2\nparam b = 3\nx = a*b"},
};

const std::vector<const char*> leaves{"x", "θ", "t[1]", "pi", "a", "0.1", "2", "1e-400", "3.5e30", "np.pi", "e", "0.000000000931322574615478515625"};
const std::vector<const char*> real_forms{
    "{0} + {1}", "{0} - ({1})", "({0})*({1})", "({0})/({1})", "-({0})", "(x + {0})^({1})", "(x + {0})^-3", "sin({0})", "cot({0})",
    "atan2({0}, {1})", "max({0}, {1})", "({0} < {1} ? {1} : x)", "({0} != x)", "diff(x*erf({0}), x)", "sum(k in 1..2, k*({0}))"};
const std::vector<const char*> complex_forms{"z*({0}) + c", "sqrt(z + {0})", "conj(z)^3/({0})", "asin(z*({0}))"};
// clang-format on

class RandomSystem {
public:
    explicit RandomSystem(quint32 seed) : random_(seed) {}

    std::string text() {
        std::string lines =
            "var x = -0.3 in [-np.pi/2, 0.7] periodic\nvar θ in [1e-9, 2] log\nvar t[1], pi\nparam a = 1/3 "
            "in "
            "[0, 1]\n";
        lines +=
            "x' = x*θ*t[1]*pi + " + expression(5) + "\n" + expression(3) + " + x = " + expression(3) + "\n";
        lines += expression(2) + " + x <= 0\nshow s = " + expression(3) + "\n";
        if (random_.bounded(2) == 0)
            return lines + "next x = " + expression(3) + "\nnext θ = 1\nnext t[1] = x\nnext pi = a";
        return lines + "complex z = 1 - 0.1i in [0, 1] x [-2, 0.3]\nparam c = 0.2i in [0, 1]\n" +
               fmt::format(fmt::runtime(pick(complex_forms)), "x + " + expression(2));
    }

private:
    const char* pick(const std::vector<const char*>& choices) {
        return choices[random_.bounded(static_cast<int>(choices.size()))];
    }

    std::string expression(int depth) {
        if (depth == 0 || random_.bounded(6) == 0) return pick(leaves);
        const std::string first = expression(depth - 1);
        const std::string second = expression(depth - 1);
        return fmt::format(fmt::runtime(pick(real_forms)), first, second);
    }

    QRandomGenerator random_;
};

std::vector<std::string> texts_in(const QString& folder) {
    std::vector<std::string> texts;
    for (QDirIterator files(folder, {"*.eqs"}, QDir::Files, QDirIterator::Subdirectories); files.hasNext();) {
        QFile file(files.next());
        if (file.open(QIODevice::ReadOnly)) texts.push_back(file.readAll().toStdString());
    }
    return texts;
}

}  // namespace

class WritingTest : public QObject {
    Q_OBJECT

private slots:
    void describes_how_the_text_was_read() {
        QCOMPARE(
            describe(read_system("var a = 1 in [0, 2π] periodic\nparam r = 0.10 in [1e-9, 1] log\n2a**2 == "
                                 "r·y\ny > 0\nshow 2y"))
                .c_str(),
            "1 equation in 2 unknowns, with 1 parameter\n\nUnknowns\n  a in [0, 2*pi], periodic, guess 1\n"
            "  y, any value, not declared\n\nParameters\n  r = 0.1 in [1e-9, 1], log\n\nEquations\n  2*a^2 "
            "= r*y\n\n"
            "Conditions\n  0 < y\n\nShown\n  2*y\n\nNotes\n  y is not declared, so it is an unknown with any "
            "value\n  'a' is declared periodic, but the equation on line 3 is not shown to repeat exactly "
            "over "
            "its range, whatever the parameters. So the range is searched as an ordinary one, with both its "
            "ends\n");
    }

    void random_systems_read_back_the_same() {
        for (quint32 seed = 0; seed < 500; ++seed) {
            const std::string text = RandomSystem(seed).text();
            const std::string printed = print_system(read_system(text));
            QVERIFY2(meaning(printed) == meaning(text), fmt::format("{}\n\n{}", text, printed).c_str());
        }
    }

    void examples_and_cases_read_back_the_same() {
        for (const char* folder : {"resources/examples", "tests/cases"}) {
            const std::vector<std::string> texts = texts_in(folder);
            QVERIFY(texts.size() >= 18);
            for (const std::string& text : texts) {
                const System system = read_system(text);
                if (!is_printable(system)) continue;
                QVERIFY2(meaning(print_system(system)) == meaning(text), text.c_str());
            }
        }
    }

    void examples_have_a_title_and_assume_nothing() {
        for (const std::string& text : texts_in("resources/examples")) {
            const QStringList lines = QString::fromStdString(text).split('\n');
            QVERIFY2(lines[0].startsWith("# ") && lines[1].startsWith("# ") && lines[1].endsWith('.'),
                     text.c_str());
            QVERIFY2(read_system(text).notes.empty(), text.c_str());
        }
    }

    void edits_keep_the_rest() {
        for (const Edit& edit : edits) {
            QCOMPARE(edit_declaration(edit.before, edit.name, edit.edit).c_str(), edit.after);
            QCOMPARE(error_of(edit.after), "");
        }
        QVERIFY_THROWS_EXCEPTION(
            InputError, edit_declaration("for k in 1..2: param a[k] = k\nx", "a[1]", {.value = "0"}));
        QVERIFY_THROWS_EXCEPTION(InputError, edit_declaration("param a = (1", "a", {.value = "0"}));
    }

    void highlights_in_utf16_units() {
        const QString text = "VAR 𝑥 in [1e-3, π] log # c\nnext = sin(𝑥)$";
        QStringList found;
        for (const HighlightToken& token : highlight_tokens(text.toStdString())) {
            found << QChar("kfcn1s(#!"[static_cast<int>(token.kind)]) + text.mid(token.start, token.length);
        }
        QCOMPARE(found.join(' '), "kVAR n𝑥 kin ([ 11e-3 s, cπ (] klog ## c nnext s= fsin (( n𝑥 () !$");
    }

    void completes_only_what_can_be_read() {
        int functions = 0;
        for (const Completion& completion : completions()) {
            if (completion.kind != TokenKind::function) continue;
            ++functions;
            QCOMPARE(error_of("let k = 1, n = 2, y = 1, term = 1, factor = 1, expression = 1\n"
                              "let A[1..3, 1..3] = 1, xs[1..3] = [0, 1, 2], ys[1..3] = 1\nx*" +
                              completion.usage),
                     "");
        }
        QVERIFY(functions >= 39);
        QCOMPARE(completions("sin(speed) # remark").back().word, "speed");
    }
};

QTEST_APPLESS_MAIN(WritingTest)
#include "writing_test.moc"
