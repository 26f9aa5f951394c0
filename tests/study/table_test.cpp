#include <QStringEncoder>
#include <QTest>

#include "base/errors.hpp"
#include "formats/table_reader.hpp"
#include "support/files.hpp"

using namespace rootsweep;

namespace {

ByteSource in_pieces(const QByteArray& bytes, qsizetype piece) {
    return [bytes, piece, at = qsizetype{0}]() mutable {
        return bytes.mid(std::exchange(at, at + piece), piece).toStdString();
    };
}

TableQuery batch_of(const std::vector<std::string>& names) {
    TableQuery query{.use = TableQuery::Use::batch};
    for (const std::string& name : names) query.columns.push_back({name});
    return query;
}

/// The columns a and b as "row: a b; ...", with a word for a cell that has a fault.
QString read(const QByteArray& bytes) {
    TableReader reader(in_pieces(bytes, 3), "t.csv", batch_of({"a", "b"}));
    QStringList lines;
    for (auto rows = reader.next(2); !rows.empty(); rows = reader.next(2)) {
        for (const TableRow& row : rows) {
            QString line = QString("%1:").arg(row.number);
            for (std::size_t name = 0; name < 2; ++name) {
                for (const int column : reader.columns(name)) {
                    const CellNumber number = read_cell_number(row[column], reader.style(column));
                    const QStringList faults{QString::number(number.value, 'g', 12), "empty", "malformed",
                                             "ambiguous", "huge"};
                    line += ' ' + faults[static_cast<int>(number.fault)];
                }
            }
            lines << line;
        }
    }
    return lines.join("; ");
}

QByteArray utf16(const QString& text, QStringConverter::Encoding order) {
    return QStringEncoder(order, QStringConverter::Flag::WriteBom).encode(text);
}

}  // namespace

class TableTest : public QObject {
    Q_OBJECT

private slots:
    void tablesAreReadAsSaved_data() {
        QTest::addColumn<QByteArray>("bytes");
        QTest::addColumn<QString>("expected");
        const auto row = [](const char* name, const QByteArray& bytes,
                            const char* expected = "2: 1.5 -2; 3: 3 0.25") {
            QTest::newRow(name) << bytes << QString(expected);
        };
        row("plain", "a,b\n1.5,-2\n3,0.25\n");
        row("no last line end", "a,b\n1.5,-2\n3,0.25");
        row("CRLF and a mark", "\uFEFFa,b\r\n1.5,-2\r\n3,0.25\r\n");
        row("CR", "a,b\r1.5,-2\r3,0.25\r");
        row("semicolons", "a;b\n1,5;-2\n3;0,25\n");
        row("tabs", "a\tb\n1.5\t-2\n3\t0,25\n");
        row("UTF-16", utf16("a\tb\r\n1.5\t−2\r\n3\t0.25\r\n", QStringConverter::Utf16LE));
        row("big-endian UTF-16", utf16("a,b\n1.5,-2\n3,0.25\n", QStringConverter::Utf16BE));
        row("Windows-1252", "a,b,\xB5m\n1.5\xA0,-2\n3,0.25\n");
        row("quotes", "\"a\",note,\"b\"\n\"1,5\",\"x, \"\"y\"\"\nz\", \"-2\" \n3,,\"0,25\"\n");
        row("stray quotes", "a,note,b\n1.5,5\" pipe,-2\n3,\"open,0.25\n");
        row("order, case and units", "id, B ,A (m/s),\n7,-2,1.5,\n8,0.25,3,\n");
        row("exact name first", "A,a,b\n9,1.5,-2\n9,3,0.25\n");
        row("spellings", "a,b\n+1.50E+00,−2\n'3,25%\n");
        row("accounts", "a,b\n(1.5),2-\n(-3),-\n", "2: -1.5 -2; 3: malformed empty");
        row("titles and empty rows", "sep=;\nRuns of a, b;;\na;speed\n\na;b\n1,5;-2\n;\n\n3;0,25\n;;\n",
            "6: 1.5 -2; 9: 3 0.25");
        row("one column", "a\n1,5\n2,25\n", "2: 1.5; 3: 2.25");
        row("thousands", "a,b\n\"1,234.5\",1 000\n\"2,000\",1.500\n", "2: 1234.5 1000; 3: 2000 1.5");
        row("German thousands", "a;b\n1.234,5;1,500\n2.000;0,5\n", "2: 1234.5 1.5; 3: 2000 0.5");
        row("ambiguous comma", "a,b\n\"1,500\",2\n", "2: ambiguous 2");
        row("ambiguous point", "a;b\n1.500;2,5\n", "2: ambiguous 2.5");
        row("bad cells", "a,b\n1x,\nnan,1e999\n1.2.3,inf\n",
            "2: malformed empty; 3: empty huge; 4: malformed malformed");
    }

    void tablesAreReadAsSaved() {
        QFETCH(QByteArray, bytes);
        QTEST(read(bytes), "expected");
    }

    void aColumnNeedsNoTitle() {
        QCOMPARE(TableReader(in_pieces("a,b,,,\n1,2,note,,\n", 99), "t", batch_of({"a"})).titles().size(),
                 3UL);
        QCOMPARE(TableReader(in_pieces("a,b\n1,2,5\n", 99), "t", batch_of({"a"})).titles().size(), 2UL);
    }

    void whatIsNoTableIsRefused() {
        const auto message = [](const QByteArray& bytes) {
            return testing::message_of<InputError>([&] { read(bytes); });
        };
        VERIFY_CONTAINS(message(""), "t.csv has no header");
        VERIFY_CONTAINS(message("1,2\n3,4\n"), "named one of a, b");
        VERIFY_CONTAINS(message("a,b,a\n1,2,3\n"), "columns 1 and 3 are both named a");
        VERIFY_CONTAINS(message("PK\3\4"), "Save it as CSV");
        VERIFY_CONTAINS(testing::message_of<InputError>([] {
                            TableReader(in_pieces("T1\n1\n", 9), "t", batch_of({"t1", "T1x", "t 1"}));
                        }),
                        "could be");
        VERIFY_CONTAINS(testing::message_of<InputError>([] {
                            TableReader([] { return std::string(1 << 20, 'a'); }, "t", batch_of({"a"}));
                        }),
                        "longer than");
    }

    void rowsSurviveTheEndsOfBlocks_data() {
        QTest::addColumn<bool>("wide");
        QTest::newRow("UTF-8") << false;
        QTest::newRow("UTF-16") << true;
    }

    void rowsSurviveTheEndsOfBlocks() {
        QFETCH(bool, wide);
        constexpr std::size_t count = 60'000;
        QString text = "a,note\r\n";
        for (std::size_t row = 0; row < count; ++row)
            text += QString::number(row) + ",\"\u0A0Dé\r\n😀 \"\"x\"\"\"\r\n";
        TableReader reader(in_pieces(wide ? utf16(text, QStringConverter::Utf16LE) : text.toUtf8(), 4099),
                           "t", batch_of({"a"}));
        std::size_t seen = 0;
        for (auto rows = reader.next(777); !rows.empty(); rows = reader.next(777)) {
            for (const TableRow& row : rows) {
                QVERIFY(row[0] == std::to_string(seen) && row[1] == "\u0A0Dé\n😀 \"x\"");
                QCOMPARE(row.number, ++seen + 1);
            }
        }
        QCOMPARE(seen, count);
    }
};

QTEST_GUILESS_MAIN(TableTest)
#include "table_test.moc"
