#include <bit>
#include <cmath>
#include <random>
#include <set>

#include "formats/csv.hpp"
#include "formats/png.hpp"
#include "formats/text_table.hpp"
#include "language/read.hpp"
#include "report/basin_grid.hpp"
#include "report/comparison.hpp"
#include "report/root_columns.hpp"
#include "report/view.hpp"
#include "roots/root_table.hpp"
#include "support/files.hpp"

using namespace rootsweep;
using namespace rootsweep::testing;

namespace {

using Texts = std::vector<std::string>;

Rgb painted(const Colourer& colourer, const Fate& fate) {
    Rgb pixel = 0;
    colourer.paint({&fate, 1}, &pixel);
    return pixel;
}

/// What a dichromat sees, as yellow and blue from 0 to 1 (Viénot, Brettel and Mollon 1999).
std::pair<double, double> seen_by_dichromat(Rgb colour, double red_share, double blue_shift) {
    const auto linear = [colour](int shift) { return std::pow((colour >> shift & 255) / 255.0, 2.2); };
    const double yellow = red_share * linear(16) + (1 - red_share) * linear(8);
    const double blue = std::max(linear(0) + blue_shift * (linear(16) - linear(8)), 0.0);
    return {std::pow(yellow, 1 / 2.2), std::pow(blue, 1 / 2.2)};
}

int largest_difference(Rgb one, Rgb other) {
    int largest = 0;
    for (const int shift : {16, 8, 0})
        largest = std::max(largest, std::abs(int(one >> shift & 255) - int(other >> shift & 255)));
    return largest;
}

BasinExport export_grid(const char* text, int width, int height, const BasinFiles& files,
                        const Stop& stop = {}) {
    const Problem problem(read_system(text));
    RootTable table(problem);
    return export_basins(*open_builtin_engine(), table, {}, plane_starts(problem, {}, width, height), files,
                         {}, {}, stop);
}

constexpr const char* four_quadrants = "var x in [-3, 3]\nvar y in [-4, 4]\nx^2 = 1\ny^2 = 4";

}  // namespace

class ExportTest : public QObject {
    Q_OBJECT

private slots:
    void cell_data() {
        QTest::addColumn<QString>("text");
        QTest::addColumn<QString>("cell");
        const std::pair<const char*, const char*> rows[] = {
            {"plain θ", "plain θ"}, {"=1+1", "'=1+1"},         {"+A1", "'+A1"},
            {"-x + y", "'-x + y"},  {"@SUM(A1)", "'@SUM(A1)"}, {" =1", "' =1"},
            {"\t=1", "\"'\t=1\""},  {"-1+1", "'-1+1"},         {"-1.5", "-1.5"},
            {"-2e-08", "-2e-08"},   {"-1,5", "\"-1,5\""},      {"-inf", "-inf"},
            {"a;=1", "\"a;=1\""},   {"t[1,2]", "\"t[1,2]\""},  {"6\" pipe", "\"6\"\" pipe\""}};
        for (const auto& [text, cell] : rows) QTest::newRow(text) << text << cell;
    }
    void cell() {
        QFETCH(QString, text);
        std::string row;
        append_cell(row, text.toStdString());
        QTEST(QString::fromStdString(row), "cell");
    }

    void numpy_reads_back_every_bit() {
        const Scratch scratch;
        std::vector<double> values{0.1, -0.0, 5e-324, -1.7976931348623157e308, 1e22, 1e23};
        std::mt19937_64 random(1);
        while (values.size() < 5000) {
            if (const auto value = std::bit_cast<double>(random()); std::isfinite(value))
                values.push_back(value);
        }
        CsvWriter csv(scratch.file("a.csv"), {{"number", "text"}});
        for (const double value : values) csv.number(value).text(exact_text(value)).end_row();
        csv.commit();
        write_file(scratch.file("a.bin"), {reinterpret_cast<const char*>(values.data()), 8 * values.size()});
        VERIFY_WITH_NUMPY(scratch.path(),
                          "for column in np.loadtxt('a.csv', delimiter=',', skiprows=1).T:\n"
                          "    assert column.tobytes() == open('a.bin', 'rb').read()");
    }

    void png_takes_pixels_in_any_pieces() {
        const Scratch scratch;
        std::vector<Rgb> pixels(7 * 5);
        for (Rgb value = 0xff010203; Rgb & pixel : pixels) pixel = value += 0x030507;
        PngWriter png(scratch.file("a.png"), 7, 5);
        png.write(std::span(pixels).first(10));
        png.write(std::span(pixels).subspan(10));
        png.commit();
        const Image image = read_png(scratch.file("a.png"));
        QCOMPARE(image.width, 7U);
        QVERIFY(image.pixels == pixels);
    }

    void image_sides_end_at_the_limit() {
        const Scratch scratch;
        PngWriter widest(scratch.file("a.png"), 32'768, 1);
        widest.write(std::vector<Rgb>(32'768));
        widest.commit();
        QCOMPARE(read_png(scratch.file("a.png")).width, 32'768U);
        VERIFY_CONTAINS(message_of<InputError>([&] { PngWriter(scratch.file("b.png"), 1, 32'769); }),
                        "32768");
    }

    void palette_suits_red_green_blindness() {
        for (const auto& [red_share, blue_shift] : {std::pair{0.11238, 0.00401}, {0.29275, -0.02234}}) {
            for (int slot = 0; slot < 7; ++slot) {
                for (int other = 0; other < slot; ++other) {
                    const auto a = seen_by_dichromat(root_colour(slot), red_share, blue_shift);
                    const auto b = seen_by_dichromat(root_colour(other), red_share, blue_shift);
                    QVERIFY(std::hypot(a.first - b.first, a.second - b.second) > 0.15);
                }
            }
        }
    }

    void palette_extends_to_thousands() {
        std::set<Rgb> colours;
        for (int slot = 0; slot < 4000; ++slot) {
            colours.insert(root_colour(slot));
            QVERIFY(largest_difference(root_colour(slot), root_colour(slot + 1)) > 40);
        }
        QVERIFY(colours.size() > 3900);
    }

    void each_colouring_shows_its_own_quantity() {
        const Fate quick{0, 3, Outcome::root, -50};
        const Fate slow{0, 60'000, Outcome::root, -50};
        const Fate other{1, 3, Outcome::root, -20};
        const Fate failed{no_root, 3, Outcome::diverged, 127};

        const Colourer by_root(Colouring::root, 100, std::vector{4});
        QCOMPARE(painted(by_root, quick), root_colour(4));
        QCOMPARE(painted(by_root, other), root_colour(1));
        QVERIFY((painted(by_root, slow) >> 8 & 255) < (root_colour(4) >> 8 & 255) / 2);
        QCOMPARE(painted(by_root, failed), by_root.legend().back().colour);

        const Colourer by_iterations(Colouring::iterations, 100);
        QCOMPARE(painted(by_iterations, quick), painted(by_iterations, other));
        QVERIFY(painted(by_iterations, quick) != painted(by_iterations, slow));

        const Colourer by_residual(Colouring::residual, 100);
        QCOMPARE(painted(by_residual, quick), painted(by_residual, slow));
        QVERIFY(painted(by_residual, quick) != painted(by_residual, other));

        QCOMPARE(painted(Colourer(Colouring::failure, 100), failed), outcome_colour(Outcome::diverged));
    }

    void view_becomes_a_plane() {
        const Problem problem(
            read_system("var a = 2 in [0, 5]\ncomplex z in [-1, 1] x [-2, 2]\nvar b in [0, 8]\n"
                        "z^2 = a\na = 1\nb = 1"));
        const View view{.x = {"im(z)"}, .y = {"b", Axis{1, 2}}, .slice = {{"re(z)", 0.5}}};
        const Starts plane = plane_starts(problem, view, 4, 3);
        QVERIFY(plane.x_axis == 2 && plane.y_axis == 3);
        QVERIFY((plane.box == std::vector<Axis>{{2, 2}, {0.5, 0.5}, {-2, 2}, {1, 2}}));

        const View stale{.x = {"gone"}, .slice = {{"gone too", 1}}};
        VERIFY_CONTAINS(message_of<InputError>([&] { plane_starts(problem, stale, 4, 3); }),
                        "a, re(z), im(z), b");
        QVERIFY(fitted_view(stale, problem.system()) == View());
    }

    void root_table_joins_or_splits_complex_values() {
        const Problem problem(read_system("complex z in [-2, 2] x [-2, 2]\nlet w = 2*z\nz^2 = -1\nshow w"));
        const std::vector<Root> roots{
            {.x = {0, -1}, .status = Status::certified, .condition = 1, .rank = 2, .hits = 25}};
        constexpr auto exact = ResultTable::Style::exact;
        const ResultTable reading = root_table(problem, roots, ResultTable::Style::reading, {100});
        QCOMPARE(reading.titles(), (Texts{"z", "w", "status", "residual", "condition", "share"}));
        QCOMPARE(reading.cells(0), (Texts{"0 - 1i", "0 - 2i", "certified", "0", "1", "25.00%"}));
        QCOMPARE(separated_table(root_table(problem, roots, exact, {100}).rows(exact), '\t'),
                 "re(z)\tim(z)\tre(w)\tim(w)\tstatus\tresidual\tcondition\tshare\n0\t-1\t0\t-"
                 "2\tcertified\t0\t1\t0.25\n");
    }

    void close_roots_read_differently() {
        const std::vector<Root> roots{{.x = {1}}, {.x = {1 + 3e-13}}};
        const ResultTable table = root_table(Problem(read_system("x = 1")), roots,
                                             ResultTable::Style::reading, {1, 0, telling_apart(roots)});
        QCOMPARE(table.cells(1).front(), "1.0000000000003");
    }

    void method_figures_count_only_successes() {
        MethodFigures figures{.label = "newton", .seconds = 0.002};
        figures.add(std::vector<Fate>{{0, 4, Outcome::root},
                                      {1, 7, Outcome::root},
                                      {no_root, 100, Outcome::limit},
                                      {no_root, 9, Outcome::outside}});
        QCOMPARE(figures.success_share(), 0.5);
        QCOMPARE(figures.mean_iterations(), 5.5);
        QCOMPARE(figures.starts_per_second(), 2000.0);
    }

    void numpy_loads_the_grid() {
        const Scratch scratch;
        QVERIFY(export_grid(four_quadrants, 6, 4,
                            {scratch.file("g.png"), scratch.file("g.csv"), scratch.file("g.npy")})
                    .written);
        const Image image = read_png(scratch.file("g.png"));
        QVERIFY(largest_difference(image.at(1, 2), root_colour(0)) < 40);
        QVERIFY(largest_difference(image.at(4, 0), root_colour(3)) < 40);
        VERIFY_WITH_NUMPY(scratch.path(), R"(
grid = np.load('g.npy')
assert grid.shape == (4, 6)
assert np.allclose(grid['x'][0], np.arange(-2.5, 3)) and np.allclose(grid['y'][:, 0], [3, 1, -1, -3])
assert (grid['root'] == 1 + 2 * (grid['x'] > 0) + (grid['y'] > 0)).all()
assert (grid['outcome'] == 0).all() and (grid['iterations'] > 2).all()
rows = np.genfromtxt('g.csv', delimiter=',', names=True, dtype=None, encoding='utf-8')
assert all((rows[name] == grid[name].ravel()).all() for name in ['x', 'y', 'root', 'iterations'])
assert set(rows['outcome']) == {'root'})");
    }

    void streamed_grid_equals_the_one_kept_in_memory() {
        const Scratch scratch;
        const char* text = "complex z in [-2, 2] x [-2, 2]\nz^5 = 1";
        const auto files = [&](const std::string& name, std::uint64_t pixels_in_memory) {
            return BasinFiles{.png = scratch.file(name + ".png"),
                              .npy = scratch.file(name + ".npy"),
                              .pixels_in_memory = pixels_in_memory};
        };
        export_grid(text, 150, 130, files("kept", 1'000'000));
        QCOMPARE(export_grid(text, 150, 130, files("streamed", 0)).tally.starts, std::uint64_t{150 * 130});
        QVERIFY(read_file(scratch.file("kept.png")) == read_file(scratch.file("streamed.png")));
        QVERIFY(read_file(scratch.file("kept.npy")) == read_file(scratch.file("streamed.npy")));
    }

    void stopped_grid_leaves_the_old_file() {
        const Scratch scratch;
        write_file(scratch.file("g.png"), "old");
        QVERIFY(
            !export_grid(four_quadrants, 500, 500, {.png = scratch.file("g.png")}, Stop().within(0)).written);
        QCOMPARE(read_file(scratch.file("g.png")), "old");
    }
};

QTEST_APPLESS_MAIN(ExportTest)
#include "export_test.moc"
