// Tables as people save them. Each must give its right values, or be refused with the cause.

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <zlib.h>
#include <QStringEncoder>
#include <QTest>

#include <filesystem>
#include <random>

#include "base/file.hpp"
#include "report/data_reader.hpp"
#include "report/parameter_table.hpp"
#include "support/files.hpp"
#include "support/problems.hpp"
#include "support/program.hpp"
#include "task/data.hpp"
#include "task/project.hpp"

using namespace rootsweep;
using namespace rootsweep::testing;

namespace {

using Texts = std::vector<std::string>;

/// The rows as "1 2; 3 4 | notes", or the refusal.
QString read_once(const std::string& line, const DataFiles& files) {
    try {
        const System system = read_system(line + "\nfit y = a");
        Texts notes;
        const DataTable table = read_data_table(system.objective->sources.front(), files, notes);
        Texts rows(table.rows);
        for (std::size_t row = 0; row < table.rows; ++row) {
            for (const Column& column : table.columns)
                rows[row] += fmt::format("{}{}", rows[row].empty() ? "" : " ", column.decimal(row));
        }
        return QString::fromStdString(fmt::format("{} | {}", fmt::join(rows, "; "), fmt::join(notes, ". ")));
    } catch (const InputError& error) {
        return error.what();
    }
}

/// The same, having checked that a project's copy gives these very rows, or is refused as well.
QString read_line(const std::string& line, const DataFiles& files) {
    QString direct = read_once(line, files);
    QString copied;
    try {
        Project project{.setup = {.text = line + "\nfit y = a", .files = files}};
        project.setup.files = {.copies = with_copies(project.setup).copies};
        copied = read_once(line, read_project(write_project(project), "p").setup.files);
    } catch (const InputError& error) {
        copied = error.what();
    }
    const auto rows_in = [](const QString& text) { return text.left(text.indexOf(" | ") + 1); };
    return rows_in(direct) == rows_in(copied) ? direct : "the copy differs";
}

QString read(const std::string& bytes, const std::string& columns = "t, y", const std::string& decimal = "") {
    return read_line("data " + columns + " from \"f\"",
                     {.carried = {{"f", std::make_shared<const std::string>(bytes)}}, .decimal = decimal});
}

/// The same for a batch with the parameters t and y. An unreadable row gives its error.
QString read_batch(const std::string& bytes) {
    static const Problem problem = problem_from("param t = 0, y = 0; x = t + y");
    const Scratch folder;
    write_file(folder.file("f"), bytes, OutputFile::Kind::cache);
    try {
        ParameterTable table(problem, folder.file("f"), false, "");
        Texts rows;
        for (std::size_t count = table.read_next(4, 1); count > 0; count = table.read_next(4, 1)) {
            const std::size_t width = table.varied().size();
            for (std::size_t row = 0; row < count; ++row) {
                const std::string values =
                    fmt::format("{}", fmt::join(table.values().subspan(row * width, width), " "));
                rows.push_back(table.error(row).empty() ? values : table.error(row));
            }
        }
        return QString::fromStdString(
            fmt::format("{} | {}", fmt::join(rows, "; "), fmt::join(table.left_out(), ". ")));
    } catch (const InputError& error) {
        return error.what();
    }
}

std::string gzipped(std::string bytes) {
    z_stream stream{};
    deflateInit2(&stream, 1, Z_DEFLATED, MAX_WBITS + 16, 8, Z_DEFAULT_STRATEGY);
    std::string packed(deflateBound(&stream, bytes.size()), '\0');
    stream.next_in = reinterpret_cast<Bytef*>(bytes.data());
    stream.avail_in = static_cast<uInt>(bytes.size());
    stream.next_out = reinterpret_cast<Bytef*>(packed.data());
    stream.avail_out = static_cast<uInt>(packed.size());
    deflate(&stream, Z_FINISH);
    packed.resize(stream.total_out);
    deflateEnd(&stream);
    return packed;
}

/// Writes one table in a dress that its seed chooses.
class Tailor {
public:
    static constexpr auto rows = "1 1250.5; 2 -2498.25; 3 3760.75; 64 0.125; 3605 6255.25 |";

    explicit Tailor(unsigned seed) : random_(seed) {}

    std::string bytes() {
        std::string text = preamble() + heading();
        const std::pair<int, double> values[] = {
            {1, 1250.5}, {2, -2498.25}, {3, 3760.75}, {64, 0.125}, {3605, 6255.25}};
        const std::string repeated = has_titles_ && chance(6) ? heading_ : "";
        int number = 0;
        for (const auto& [t, y] : values) {
            text += row(fmt::format("s{}", ++number), time(t), decimal(y));
            if (chance(10)) text += pick({"\n", "# paused, then 1 more\n", "% 7 8\n", "// checked\n"});
            if (number == 2) text += repeated;
        }
        if (has_labels_ && !has_clock_ && chance(3))
            text += row(pick({"Total", "SUM:"}), "3675", decimal(8768.375));
        if (chance(3))
            text += pick({"\nEnd of data\n", "\nPoints: 5\nOperator: nobody\n", "# done\n", "-----\n"});
        return encoded(text);
    }

private:
    bool chance(unsigned one_in) { return random_() % one_in == 0; }
    std::string pick(const Texts& choices) { return choices[random_() % choices.size()]; }

    std::string preamble() {
        std::string text;
        const unsigned count = chance(2) ? 0 : chance(25) ? 300 : 3;
        for (unsigned line = 0; line < count; ++line) {
            text += pick({"# y against t\n", "Instrument: Model 7\n", "\n", "Gain" + separator_ + "5\n",
                          "Date: 2024-03-04 10:15\n", "# measured y at each t, in µm\n"});
        }
        return count == 0 ? text : text + '\n';
    }

    std::string heading() {
        if (!has_titles_) return {};
        const bool has_units = chance(3);
        heading_ = row("sample", has_units ? "t (s)" : "t", has_units ? "y [µm]" : "y");
        if (chance(4)) heading_ = pick({"# ", "#", "% "}) + heading_;
        if (chance(4)) heading_ += row("-", "s", "µm");
        return heading_;
    }

    std::string row(const std::string& label, const std::string& t, const std::string& y) {
        Texts cells{t, y};
        if (is_swapped_) std::swap(cells[0], cells[1]);
        if (has_labels_) cells.insert(cells.begin(), label);
        for (std::string& cell : cells) {
            if (is_quoted_ || (separator_[0] == ',' && cell.find(',') != std::string::npos))
                cell = fmt::format("\"{}\"", cell);
            if (separator_ == "  ") cell = fmt::format("{:>16}", cell);
        }
        return fmt::format("{}{}\n", fmt::join(cells, separator_), ends_in_separator_ ? separator_ : "");
    }

    std::string time(int seconds) const {
        return has_clock_ ? fmt::format("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
                          : std::to_string(seconds);
    }

    std::string decimal(double value) const {
        std::string text = is_scientific_ ? fmt::format("{:.8E}", value) : fmt::format("{}", value);
        const std::size_t point = text.find('.');
        if (has_commas_) text[point] = ',';
        if (is_grouped_ && point > 3) text.insert(point - 3, has_commas_ ? "." : ",");
        return text;
    }

    std::string encoded(const std::string& utf8) {
        QString text =
            QString::fromStdString(utf8).replace('\n', QString::fromStdString(pick({"\n", "\r\n", "\r"})));
        const QStringConverter::Encoding encodings[] = {QStringConverter::Utf8, QStringConverter::Latin1,
                                                        QStringConverter::Utf16LE, QStringConverter::Utf16BE};
        const auto mark = chance(2) ? QStringConverter::Flag::WriteBom : QStringConverter::Flag::Default;
        const std::string bytes =
            QByteArray(QStringEncoder(encodings[random_() % 4], mark).encode(text)).toStdString();
        return chance(4) ? gzipped(bytes) : bytes;
    }

    std::mt19937 random_;
    std::string separator_ = pick({",", ", ", ";", "\t", "|", " ", "  "});
    bool has_titles_ = !chance(4);
    bool has_labels_ = has_titles_ && chance(3);
    bool is_swapped_ = has_titles_ && chance(3);
    bool is_quoted_ = chance(5);
    bool ends_in_separator_ = chance(5);
    bool has_clock_ = chance(4);
    bool has_commas_ = chance(3);
    bool is_scientific_ = chance(4);
    bool is_grouped_ = chance(4);
    std::string heading_;
};

void add(const char* name, const char* text, const char* expected, const char* columns = "t, y") {
    QTest::newRow(name) << QByteArray(text) << QString(expected) << QByteArray(columns);
}

}  // namespace

class TablesTest : public QObject {
    Q_OBJECT

private slots:
    /// With no compiler, each run is quick.
    void initTestCase() { qputenv("ROOTSWEEP_CXX", "no-such-compiler"); }

    void reads_one_table_in_many_dresses() {
        QStringList failures;
        for (unsigned seed = 0; seed < 500; ++seed) {
            const std::string bytes = Tailor(seed).bytes();
            for (const QString& result : {read(bytes), read_batch(bytes)}) {
                if (!result.startsWith(Tailor::rows))
                    failures << QString("seed %1: %2").arg(seed).arg(result);
            }
        }
        QVERIFY2(failures.empty(), qUtf8Printable(failures.join('\n')));
    }

    /// A row's values must come first in the result. Its other parts, between bars, may stand anywhere.
    void reads_or_refuses_data() {
        QTest::addColumn<QByteArray>("text");
        QTest::addColumn<QString>("expected");
        QTest::addColumn<QByteArray>("columns");

        add("titles with spaces", "Sample name   Time (s)   y\nrun a   1   2\nb   3   4\n", "1 2; 3 4 |",
            "t = \"Time\", y");
        add("a hole between spaces", "t  y  z\n1  2  3\n4     6\n7  8  9\n", "f: row 3 has 2 cells|write NA");
        add("a remark after a row", "t y\n1 2 # odd one\n3 4\n", "1 2; 3 4 |");
        add("Markdown", "| t | y |\n|---|---|\n| 1 | 2 |\n| 3 | 4 |\n", "1 2; 3 4 |");
        add("savetxt", "# y t\n2,1\n4,3\n", "1 2; 3 4 |");
        add("titles after a colon", "# Columns: y, t\n2 1\n4 3\n", "1 2; 3 4 |");
        add("other titles in a comment", "# height time\n2 1\n4 3\n",
            "f has no column 't'|\"height\", \"time\"");
        add("other titles that do not line up", "Peak height Time\n2 1\n4 3\n", "f: row 1 may be titles");
        add("no titles, and a count", "3\n1 2 9\n3 4 9\n5 6 9\n", "1 2; 3 4; 5 6 ||from row 2 on");
        add("too few columns", "1\n2\n", "f has no column 'y'|no titles");
        add("one number or two", "1,5\n2,25\n", "f: row 1, 1,5, could be one", "y");
        add("by number", "Gain;5;7\n\nid;Zeit;Höhe\n-;s;m\na;1;2,5\nb;3;4\n", "1 2.5; 3 4 ||of units",
            "t = 2, y = 3");
        add("by number and name", "a,b,y\n9,1,2\n9,3,4\n", "1 2; 3 4 |", "t = 2, y");
        add("beyond the last column", "1,2\n3,4\n", "f has no column 3. It has 2", "t = 1, y = 3");
        add("no column's number", "", "<input>|numbered 1, 2, 3", "t = 0, y = 1.5");

        add("R's row names", "\"t\",\"y\"\n\"1\",5,2\n\"2\",6,NA\n\"3\",7,4\n", "5 2; 7 4 |");
        add("a printed frame", "   t    y\n0  5  2.5\n1  7  4.5\n", "5 2.5; 7 4.5 |");
        add("words for row names", "t\ty\nu\t5\t2\nv\t7\t4\n", "5 2; 7 4 |");
        add("row names or a last column", "t\ty\n1\t5\t2\n2\t7\t4\n", "f: row 2 has 3 cells|row names");
        add("R's row names with no quotes", "t\ty\n1\t5\t2\n2\t7\t4\n3\t9\t6\n", "5 2; 7 4; 9 6 ||row names");
        add("numbered samples", "id,t,y\n#1,1,2\n#2,3,4\n", "1 2; 3 4 |");
        add("a row put in a comment", "id,t,y\n1,1,2\n#2,9,9\n3,3,4\n", "1 2; 3 4 ||1 row of comment");
        add("missing values", "t,y\n1,NA\n2,nan\n#N/A,3\n4,#DIV/0!\n5,-\n6,7\n",
            "6 7 ||5 rows with a missing value");
        add("a bad last row", "t,y\n1,2\n3,4x\n", "f: row 3, column 2 (y): \"4x\" is not");
        add("a bad first row", "t,y\n1 s,2 m\n3,4\n", "f: row 2, column 1 (t)");
        add("a footer with numbers", "t,y\n1,2\n3,4\nMean,3\nOperator,nobody\n",
            "1 2; 3 4 ||1 row of totals|1 row after the data");
        add("results below", "t;y\n1;2\n3;4\n\nResults\n;1\nA;10\n", "1 2; 3 4 ||3 rows after the data");
        add("Grace's settings", "@ title \"a b\"\n@TYPE xy data\n1 2\n3 4\n&\n", "1 2; 3 4 |");
        add("a column of remarks", "X\tV\tNote\n1\t2\n3\t4\topen\n5\t6\n", "1 2; 3 4; 5 6 |", "t = 1, y = 2");
        add("another table below", "t,y\n1,2\n\nt,z\n3,4\n", "f: row 4, column 1 (t)");
        add("joined files", "Run,1\nt,y\ns,m\n1,2\nRun,2\nt,y\ns,m\n3,4\n",
            "1 2; 3 4 ||2 rows of repeated heading");

        add("replicates", "t,y,y,y\n1,2,3,\n4,5,6,7\n", "1 2; 1 3; 4 5; 4 6; 4 7 ||3 columns 'y'");
        add("replicates in pairs", "t,y,,t,y\n1,2,,3,4\n", "1 2; 3 4 |");
        add("two series", "t,x,t,y\n1,2,3,4\n", "f: columns 1 and 3 are both named t");
        add("two units", "t,y (V),y (mV)\n1,2,2000\n", "f: columns 2 and 3 are both named y");

        add("subtotals", "id,t,y\na,1,2\nb,3,4\nA total,4,6\nc,5,6\nd,7,8\nB total,12,14\n",
            "1 2; 3 4; 5 6; 7 8 ||2 rows of totals");
        add("a total on top", "id,t,y\nTotal,4,6\na,1,2\nb,3,4\n", "1 2; 3 4 |");
        add("statistics", "id,t,y\na,1,2\nb,3,4\nMin,1,2\nMax,3,4\n", "1 2; 3 4 |");
        add("a total in Polish", "id,t,y\na,1,2\nb,2,4\nc,3,5\nd,4,9\nRazem,10,20\n", "1 2; 2 4; 3 5; 4 9 |");
        add("a patient named Max", "id,t,y\nAda,1,2\nMax,3,4\n", "1 2; 3 4 |");
        add("a category named total", "id,t,y\nfree,1,2\ntotal,1,5\nfree,2,3\ntotal,2,9\n",
            "1 2; 1 5; 2 3; 2 9 |");
        add("a series that doubles", "t,y\n1,2\n1,2\n2,4\n4,8\n8,16\n", "1 2; 1 2; 2 4; 4 8; 8 16 |");

        add("thousands before an empty column", "t,y,note\n1,998.5,\n2,1,250.5,\n",
            "f: row 3 has one cell too many");
        add("thousands with no trailing comma", "t,y,\n1,980.5,\n2,1,250.5\n",
            "f: row 3 has one cell too many");
        add("thousands among remarks", "t,y,note\n1,980.5,ok\n2,1,250.5\n", "f: row 3 has one cell too many");
        add("remarks beside hundreds", "t,y,note\n1,98,ok\n2,250,\n3,300,odd\n", "1 98; 2 250; 3 300 |");
        add("units above hundreds", "t,y,z\ns,m,K\n1,250,300\n2,260,310\n", "1 250; 2 260 |");
        add("thousands in every row", "t,y,note\n1,1,250.5,\n2,2,498.5,\n", "f: row 2 has one cell too many");
        add("thousands under padded titles", "t,y,\n1,1,250.5\n2,2,498.5\n",
            "f: row 2 has one cell too many");
        add("thousands with no titles", "1,1,250.5\n2,2,498.5\n", "f: row 1 has one cell too many");
        add("numbers that only look split", "t,y,z,\n1,250,7,\n2,498,8,\n", "1 250; 2 498 |");
        add("points between semicolons", "t;y\n1;1.250\n2;2.498\n", "f: row 2, column 2 (y)|--decimal");
        add("a point that is decimal", "t;y;z\n1;1.250;0.5\n", "1 1.25 |");
        add("a comma in another column", "t\ty\tz\n1\t1.250\t0,5\n", "f: row 2, column 2 (y)|--decimal");

        add("a temperature", "T (K),y\n291,2\n", "f: the column 'T (K)' may not be t");
        add("a temperature by its row of units", "T,y\n°C,m\n21,2\n", "f: the column 'T' may not be t");
        add("a capital beside another column", "Zeit,T,y\n1,291,2\n",
            "f: the column 'T' may not be t|'Zeit'");
        add("a time for T", "t (min),y\n1,2\n", "f: the column 't (min)' may not be T", "T, y");
        add("a time in capitals", "id,T (s),y\n9,1,2\n", "1 2 |");
        add("all in capitals", "ID,T,Y\n9,1,2\n", "1 2 |");

        add("clocks", "t,y\n9:05 AM,1\n12:00:00.5,2\n1:30 pm,3\n",
            "32700 1; 43200.5 2; 48600 3 ||seconds from 00:00");
        add("minutes", "t (mm:ss),y\n01:30,1\n75:00,2\n", "90 1; 4500 2 |");
        add("past midnight", "t,y\n23:59:59,1\n00:00:01,2\n", "86399 1; 86401 2 |");
        add("a night or no order", "t,y\n22:00,1\n08:00,2\n", "f: row 3|next day");
        add("dates", "t,y\n2024-02-28,1\n2024-03-01T06:00:00Z,2\n2024-03-01 13:00+01:00,3\n",
            "0 1; 2.25 2; 2.5 3 ||days from the start of 2024-02-28");
        add("German dates", "t;y\n02.01.24;1\n01.01.24;2\n", "1 1; 0 2 |");
        add("months by name", "t,y\n31-Dec-2023,1\n\"Jan 2, 2024\",2\n", "0 1; 2 2 |");
        add("months first", "t,y\n1/2/2024,1\n1/13/2024,2\n", "0 1; 11 2 |");
        add("days or months first", "t,y\n1/2/2024,1\n1/3/2024,2\n", "f: row 2|day or its month first");
        add("days first by the title", "t (dd/mm/yyyy),y\n1/2/2024,1\n1/3/2024,2\n", "0 1; 29 2 |");
        add("a number among times", "t,y\n10:00,1\n5,2\n", "f: row 3|is not a time");
        add("a date among numbers", "t,y\n1,1.5\n2,02.05.2024\n", "f: row 3|is not a number");
    }

    void reads_or_refuses() {
        QFETCH(QByteArray, text);
        QFETCH(QString, expected);
        QFETCH(QByteArray, columns);
        const QString result = read(text.toStdString(), columns.toStdString());
        const QStringList parts = expected.split('|');
        QVERIFY2(result.startsWith(parts[0] + (parts[0].endsWith(' ') ? "|" : "")), qUtf8Printable(result));
        for (const QString& part : parts) VERIFY_CONTAINS(result, part);
    }

    void takes_the_decimal_mark_that_it_is_told() {
        VERIFY_CONTAINS(read("t;y\n1;1.250\n", "t, y", "comma"), "1 1250 |");
        VERIFY_CONTAINS(read("t;y\n1;1.250\n", "t, y", "point"), "1 1.25 |");
        VERIFY_CONTAINS(read("1,5\n2,25\n", "y", "comma"), "1.5; 2.25 |");
        VERIFY_CONTAINS(read("t;y\n1;2\n", "t, y", "dot"), "'point' or 'comma'");
    }

    void keeps_a_batchs_own_rows() {
        QCOMPARE(read_batch("case,t,y\nmin,1,2\nmean,2,3\nmax,3,4\n"), "1 2; 2 3; 3 4 | ");
        VERIFY_CONTAINS(read_batch("t,y\n1,NA\n2,3\nfour,5\n"), "is not a number; 2 3; row 4, column 1");
        VERIFY_CONTAINS(read_batch("t,y,y\n1,2,3\n"), "both named y");
        VERIFY_CONTAINS(read_batch("1,2,3\n4,5,6\n"), "has no header");
    }

    void finds_the_footer_of_a_long_packed_table() {
        std::string text = "id,t,y\n";
        for (int row = 0; row < 200'000; ++row) text += "a,1,2\n";
        const std::string packed = gzipped(text) + gzipped("b,3,4\nTotal,200003,400004\n\nEnd of data\n");
        VERIFY_CONTAINS(
            read(packed).right(200),
            "1 2; 3 4 | f: 1 row of totals or statistics is left out, row 200003. f: 1 row after");
        VERIFY_CONTAINS(read(packed.substr(0, packed.size() - 9)), "damaged gzip file");
    }

    void reads_a_workbooks_sheets() {
        const auto sheet = [](const std::string& line) { return read_line(line, {"tests/cases/tables"}); };
        const QString first = sheet("data day, clock, y, share from 'sheets.xlsx'");
        VERIFY_CONTAINS(first, "0.25 36030 0.1 0; 1.25 36090 1.25 0.25; 2.25 36150 1e-09 0.5 |");
        VERIFY_CONTAINS(first, "the sheet \"Run 1\" is read");
        VERIFY_CONTAINS(first, "missing value is left out, row 7");
        QCOMPARE(sheet("data day, y from 'sheets.xlsx#Run 2'"), "1 5; 2 7 | ");
        VERIFY_CONTAINS(sheet("data day, y from 'sheets.xlsx#Formulas'"), "\"=B2+2\" is not a number");
        VERIFY_CONTAINS(sheet("data day, y from 'sheets.xlsx#Run 3'"), "Its sheets are \"Notes\", \"Run 1\"");
        VERIFY_CONTAINS(read(read_file("tests/cases/tables/sheets.xlsx").substr(0, 2000)),
                        "damaged workbook");
    }

    void refuses_a_column_for_eulers_number() {
        VERIFY_CONTAINS(message_of<InputError>([] { read_system("data t, y, e; fit y = a*e^(-k*t)"); }),
                        "Write exp(...)");
        QVERIFY(read_system("data t, y, e; fit y = a*exp(-k*t) sigma sqrt(e^2 + 1)").objective);
    }

    /// Each is fitted from its file, and then from a project that has been moved away from it.
    void fits_and_saves_the_cases() {
        const Scratch folder;
        const QString project = folder.file("saved.rsproj").c_str();
        const Json cases = parse_json(read_file("tests/cases/tables/expected.json"));
        for (const auto& item : cases.items()) {
            QStringList first{"tests/cases/tables/" + QString::fromStdString(item.key()) + ".eqs", "--save",
                              project};
            const QStringList solve{"solve", "--backend", "cpu", "--starts", "16", "--json"};
            if (item.key() == "unquoted-thousands" || item.key() == "capital-is-another-column") {
                FINISH(refused, Run(solve + first), 2);
                continue;
            }
            if (item.key() == "thousands-points")
                first << "--decimal"
                      << "comma";
            for (const QStringList& input : {first, QStringList{project}}) {
                FINISH(fitted, Run(solve + input), 0);
                const double rss = fitted.json()["minima"][0]["rss"].get<double>();
                QVERIFY2(std::abs(rss - item.value()["rss"].get<double>()) < 1e-6, item.key().c_str());
            }
            std::filesystem::remove(project.toStdString());
        }
    }
};

QTEST_GUILESS_MAIN(TablesTest)
#include "tables_test.moc"
