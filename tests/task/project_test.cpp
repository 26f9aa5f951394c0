#include "task/project.hpp"

#include <QScopeGuard>

#include <bit>
#include <clocale>
#include <cmath>
#include <filesystem>
#include <limits>
#include <random>

#include "base/file.hpp"
#include "formats/json.hpp"
#include "model/data.hpp"
#include "support/files.hpp"
#include "task/data.hpp"
#include "task/request.hpp"

using namespace rootsweep;
using namespace rootsweep::testing;

namespace {

constexpr const char* version_1 = "tests/io/projects/version-1.rsproj";

/// Makes projects with every field set to something awkward.
class RandomProjects {
public:
    explicit RandomProjects(unsigned seed) : random_(seed) {}

    Project project() {
        Project project{.setup = setup()};
        for (int count = below(3); count > 0; --count) project.views.push_back(view());
        for (int count = below(3); count > 0; --count) project.runs.push_back(run());
        if (coin()) project.studies.json = one_line({{"study", {number(), text(), -below(9), coin()}}});
        if (coin()) project.unknown_members = one_line({{"later", text()}});
        project.autosaved_from = text();
        project.origin_checksum = text();
        for (int count = below(3); count > 0; --count) {
            project.setup.files.copies.push_back(
                std::make_shared<const ColumnCopy>(ColumnCopy{text(), {text(), text()}, text(), {text()}}));
        }
        if (coin()) project.setup.files.carried[text()] = std::make_shared<const std::string>(text());
        return project;
    }

private:
    int below(int bound) { return static_cast<int>(random_() % static_cast<unsigned>(bound)); }
    bool coin() { return below(2) == 0; }
    double fraction() { return (below(999'983) + 1) / 1'000'003.0; }

    template <class Enum>
    Enum any() {
        return static_cast<Enum>(below(static_cast<int>(names_of<Enum>().size())));
    }

    double number() {
        const auto value = std::bit_cast<double>(random_());
        return std::isfinite(value) && coin() ? value : below(5) - 2;
    }

    std::string text() {
        static const std::vector<std::string> pieces{"x", " ", "\n", "\r\n", "\r",   "\t",     "\"",  "\\",
                                                     "θ", "𝜋", "=",  "{",    "\x01", "\u00a0", {'\0'}};
        std::string text;
        for (int count = below(12); count > 0; --count)
            text += pieces[below(static_cast<int>(pieces.size()))];
        return text;
    }

    Setup setup() {
        Options options{
            .device = {any<Backend>(), below(8), below(64)},
            .iteration = {any<Method>(), any<Precision>(), {}, 1 + below(65'535), fraction(), coin()},
            .sampler = any<Sampler>(),
            .seed = random_(),
            .prove = coin()};
        if (coin()) options.iteration.tolerance = fraction();
        if (coin()) options.starts = random_() >> 20;
        if (coin()) options.time_limit = fraction();
        return {text(), options, {text(), text()}, {text()}, {}, coin()};
    }

    View view() {
        View view{
            .x = {text(), Axis{number(), number(), coin()}}, .y = {text()}, .colouring = any<Colouring>()};
        for (int count = below(4); count > 0; --count) view.slice[text()] = number();
        if (coin()) view.unknown_members = one_line({{"overlays", {coin(), number()}}});
        view.overlays = {coin(), coin(), coin()};
        return view;
    }

    KeptRun run() {
        KeptRun run{text(), text(), setup(), view()};
        for (int count = below(10); count > 0; --count) run.thumbnail += static_cast<char>(random_());
        Summary& results = run.results;
        for (int id = below(4); id > 0; --id) {
            const double condition = coin() ? std::numeric_limits<double>::infinity() : number();
            results.roots.push_back({.id = id,
                                     .x = {number(), number()},
                                     .status = any<Status>(),
                                     .residual = number(),
                                     .condition = condition,
                                     .on_boundary = coin(),
                                     .enclosure = {{number(), number()}},
                                     .hits = random_() >> 1});
        }
        results.minima = {{.x = {number(), number()}, .residual = number(), .hits = random_() >> 1}};
        results.solution_sets = {{below(3), {{number(), number()}}, random_()}};
        results.tally.outcomes[below(outcome_count)] = results.tally.starts = random_();
        results.discoveries = {{random_(), random_()}};
        if (coin()) results.proof = Proof{coin(), fraction(), {{{number(), number()}}}, text(), random_()};
        results.conclusion = text();
        return run;
    }

    std::mt19937_64 random_;
};

bool same_roots(const Summary& one, const Summary& other) {
    return std::equal(one.roots.begin(), one.roots.end(), other.roots.begin(), other.roots.end(),
                      [](const Root& a, const Root& b) {
                          return a.id == b.id && a.x == b.x && a.status == b.status &&
                                 a.residual == b.residual && a.condition == b.condition && a.hits == b.hits;
                      });
}

QByteArray with_replacement(const char* before, const char* after) {
    QByteArray bytes = QByteArray::fromStdString(read_file(version_1));
    return bytes.replace(before, after);
}

/// The values of the first table that the setup's text reads, column after column.
std::vector<double> values_read(const Setup& setup) {
    const Problem problem = with_tables(Problem(setup.read("p")), setup.files);
    std::vector<double> values;
    for (const Column& column : problem.data()->tables.at(0).columns)
        values.insert(values.end(), column.own.begin(), column.own.end());
    return values;
}

QString refusal_of(const Setup& setup) {
    return message_of<InputError>([&] { values_read(setup); });
}

std::string fit_of(const std::string& path, const std::string& columns = "x, y") {
    return "data " + columns + " from \"" + path + "\"\nvar a in [0, 9]\nfit y = a*x\n";
}

constexpr const char* staff =
    "# SECRET ward\nname,x,pay,y\nSECRET,1,7777,2\nSECRET,2,7777,4.5\nTotal,3,15554,6.5\n";
const std::vector<double> staff_values{1, 2, 2, 4.5};

/// Saves it in the folder, and opens it again.
Project reopened(const Project& project, const Scratch& folder, const Setup& last_valid = {}) {
    save_project(project, folder.file("p.rsproj"), last_valid);
    return load_document(folder.file("p.rsproj"));
}

bool leaks(const Scratch& folder) {
    const std::string bytes = read_file(folder.file("p.rsproj"));
    return bytes.find("SECRET") != std::string::npos || bytes.find("7777") != std::string::npos;
}

}  // namespace

class ProjectTest : public QObject {
    Q_OBJECT

private slots:
    void version_1_still_opens() {
        const Project project = load_document(version_1);
        QVERIFY(project.setup.text.starts_with("# A circle and a hyperbola; θ is not used.\nvar x"));
        QVERIFY(project.setup.text.ends_with("x*y = 1\n"));
        const Options expected{.iteration = {Method::damped, Precision::double_, 1e-9, 80, 1, true},
                               .sampler = Sampler::random,
                               .starts = 4096,
                               .seed = 7};
        QVERIFY(project.setup.options == expected);
        QVERIFY(project.setup.set == std::vector<std::string>{"r=2.5"});
        const View view{.x = {"y", Axis{0, 3}}, .y = {"x"}, .colouring = Colouring::iterations};
        QVERIFY(project.views == std::vector{view});

        const KeptRun& run = project.runs.at(0);
        QCOMPARE(run.name, "One unknown");
        QCOMPARE(run.setup.text, "x^2 = 4");
        QCOMPARE(run.results.roots.at(0).x.at(0), -2.0);
        QVERIFY(run.results.complete());
        const Scratch scratch;
        write_file(scratch.file("thumbnail.png"), run.thumbnail);
        QCOMPARE(read_png(scratch.file("thumbnail.png")).at(0, 0), 0xff56b4e9);
    }

    void version_2_still_opens() {
        const Project project = load_document("tests/io/projects/version-2.rsproj");
        QCOMPARE(values_read(project.setup), (std::vector<double>{0, 0.5, 1, 0, 1.1, 1250.5}));
        Setup run = project.runs.at(0).setup;
        run.files = project.setup.files;
        QCOMPARE(values_read(run), (std::vector<double>{0, 0.5, 1, 5, 6, 7}));
        QCOMPARE(project.studies.get<BatchRequest>().table, real_path("tests/io/projects/rows.csv"));
    }

    void version_1_tables_are_cut_down_to_what_is_read() {
        const Scratch folder;
        Json old = Json::parse(read_file("tests/io/projects/with-data.rsproj"));
        old["tables"] = {{"t", staff}, {"unnamed", staff}};
        old["runs"] = {{{"text", fit_of("t", "x = 2, y = 2")}}};
        old["studies"] = {{"batch", {{"table", folder.file("rows.csv")}}}};
        const Project project = read_project(old.dump(), "old");
        QCOMPARE(values_read(project.setup), staff_values);

        Project again = reopened(project, folder);
        QVERIFY(!leaks(folder));
        const Json saved = Json::parse(read_file(folder.file("p.rsproj")));
        QCOMPARE(saved["version"].get<int>(), 2);
        QCOMPARE(saved["studies"]["batch"]["table"].get<std::string>(), "rows.csv");
        QCOMPARE(values_read(again.setup), staff_values);
        again.setup.text = again.runs.at(0).setup.text;
        QCOMPARE(values_read(again.setup), (std::vector<double>{1, 2, 1, 2}));
        again.setup.text = fit_of("t", "x, y = pay");
        VERIFY_CONTAINS(refusal_of(again.setup), "other columns of t than the project carries");
    }

    void saving_reads_no_file_for_a_kept_run() {
        const Scratch folder;
        write_file(folder.file("staff.csv"), staff);
        Project project{
            .setup = {.text = fit_of("staff.csv"), .files = {.folder = folder.path(), .allowed = {"/"}}}};
        for (const std::string& path : {std::string("staff.csv"), folder.file("staff.csv")})
            project.runs.push_back({.setup = {.text = fit_of(path, "x, y = pay by name")}});
        QCOMPARE(values_read(reopened(project, folder).setup), staff_values);
        QVERIFY(!leaks(folder));
    }

    void a_fault_in_the_text_costs_no_data() {
        const Scratch folder;
        const Setup valid{.text = fit_of("pasted"),
                          .files = {.carried = {{"pasted", std::make_shared<const std::string>(staff)}}}};
        for (const std::string& text : {valid.text + "(", fit_of("pasted", "x, y = typo")}) {
            Project project{valid};
            project.setup.text = text;
            // The second time, only the copy is left.
            project = reopened(reopened(project, folder, valid), folder);
            QVERIFY(!leaks(folder));
            project.setup.text = valid.text;
            QCOMPARE(values_read(project.setup), staff_values);
        }
    }

    void nothing_outside_the_folder_is_read_unasked() {
        const Scratch above;
        const std::string folder = above.file("in");
        for (const char* name : {"in", "inner"}) std::filesystem::create_directory(above.file(name));
        for (const char* name : {"in/own.csv", "inner/staff.csv"}) write_file(above.file(name), staff);
        std::filesystem::create_symlink("../inner/staff.csv", folder + "/link.csv");
        std::filesystem::create_directory_symlink("../inner", folder + "/linked");
        std::filesystem::create_directory_symlink("in", above.file("alias"));
        for (const std::string& path :
             std::vector<std::string>{above.file("inner/staff.csv"), "../inner/staff.csv", "link.csv",
                                      "linked/staff.csv", "no/../link.csv"}) {
            write_file(folder + "/p.rsproj", write_project({.setup = {.text = fit_of(path)}}));
            Project project = load_document(folder + "/p.rsproj");
            VERIFY_CONTAINS(refusal_of(project.setup), "outside the folder");
            QVERIFY(save_project(project, folder + "/p.rsproj").copies.empty());
            project.setup.files.allowed = {above.file("inner")};
            QCOMPARE(values_read(project.setup), staff_values);

            write_file(folder + "/own.eqs", fit_of(path));
            QCOMPARE(values_read(load_document(folder + "/own.eqs").setup), staff_values);
        }
        QCOMPARE(values_read({.text = fit_of(folder + "/own.csv"), .files = {above.file("alias")}}),
                 staff_values);
    }

    void an_edited_table_is_never_ignored() {
        const Scratch folder;
        write_file(folder.file("t.csv"), staff);
        Setup setup = reopened({.setup = {.text = fit_of("t.csv"), .files = {folder.path()}}}, folder).setup;
        write_file(folder.file("t.csv"), "y;x;remark\n2,0;1;the same\n4,50;2;values\n");
        QCOMPARE(values_read(setup), staff_values);

        for (const char* edited : {"other,titles\n1,2\n", "x,y\n1,2\n2,4.5\n3,7\n", "x,y\n1,2\n2,5\n"}) {
            write_file(folder.file("t.csv"), edited);
            VERIFY_CONTAINS(refusal_of(setup), "--reload to use the file, or --keep-data");
        }
        setup.files.keeps_data = true;
        QCOMPARE(values_read(setup), staff_values);
        std::swap(setup.files.keeps_data, setup.files.reloads);
        QCOMPARE(values_read(setup), (std::vector<double>{1, 2, 2, 5}));
    }

    void any_project_reads_back_the_same() {
        for (unsigned seed = 0; seed < 300; ++seed) {
            const Project project = RandomProjects(seed).project();
            const std::string bytes = write_project(project);
            const Project back = read_project(bytes, "p");
            QVERIFY2(back.setup == project.setup && back.views == project.views, bytes.c_str());
            QVERIFY(back.studies == project.studies && back.unknown_members == project.unknown_members);
            QCOMPARE(back.autosaved_from, project.autosaved_from);
            QCOMPARE(back.runs.size(), project.runs.size());
            for (std::size_t run = 0; run < back.runs.size(); ++run) {
                QVERIFY(back.runs[run].setup == project.runs[run].setup);
                QVERIFY(back.runs[run].view == project.runs[run].view);
                QVERIFY(back.runs[run].thumbnail == project.runs[run].thumbnail);
                QVERIFY(same_roots(back.runs[run].results, project.runs[run].results));
            }
            QCOMPARE(write_project(back), bytes);
        }
    }

    void unknown_fields_survive_at_every_depth() {
        QByteArray bytes =
            with_replacement("\"version\": 1,", R"("version": 1, "author": {"a": [1, null]},)");
        bytes.replace("\"seed\": 7,", R"("seed": 7, "future": 1.5,)");
        bytes.replace("\"log\": false", R"("log": false, "ticks": 4)");
        bytes.replace("{\"id\": 0,", R"({"label": "right", "id": 0,)");
        Project project = read_project(bytes.toStdString(), "p");

        project.setup.options.seed = 8;
        project.runs.insert(project.runs.begin(), KeptRun{.name = "new"});
        const Json saved = Json::parse(write_project(project));
        QCOMPARE(one_line(saved["author"]), R"({"a": [1, null]})");
        QCOMPARE(saved["settings"]["future"].get<double>(), 1.5);
        QCOMPARE(saved["settings"]["seed"].get<int>(), 8);
        QCOMPARE(saved["views"][0]["x"]["range"]["ticks"].get<int>(), 4);
        QCOMPARE(saved["runs"][1]["results"]["roots"][1]["label"].get<std::string>(), "right");
    }

    void studies_keep_what_they_do_not_know() {
        Studies studies{
            R"({"later": 1, "diagram": {"steps": "many", "vertical": "y", "tint": 2}, "map": 3})"};
        QVERIFY(studies.get<DiagramRequest>() == DiagramRequest{.vertical = "y"});
        QVERIFY(studies.get<MapRequest>() == MapRequest());
        const BatchRequest batch{"rows.csv", true, "comma"};
        studies.set(batch);
        studies.set(MapRequest{.steps = 64});
        studies.set(DiagramRequest{.steps = 9});
        QVERIFY(studies.get<BatchRequest>() == batch && studies.get<MapRequest>().steps == 64);
        const Json saved = Json::parse(studies.json);
        QCOMPARE(saved.at("later").get<int>(), 1);
        QCOMPARE(saved.at("diagram").at("tint").get<int>(), 2);
    }

    void bad_file_is_refused_by_name_data() {
        QTest::addColumn<QByteArray>("bytes");
        QTest::addColumn<QString>("message");
        const auto row = [](const char* name, const QByteArray& bytes, const char* message) {
            QTest::newRow(name) << bytes << message;
        };
        row("newer", R"({"format": "rootsweep-project", "version": 3, "text": 5})",
            "a.rsproj was saved by a newer Rootsweep, in version 3");
        row("other JSON", R"({"name": "x"})", "a.rsproj is not a Rootsweep project");
        row("empty", "", "a.rsproj is empty");
        row("cut short", QByteArray::fromStdString(read_file(version_1)).left(300), "line 16");
        row("deep", QByteArray(100'000, '['), "nested over 100 deep");
        row("table with no columns",
            R"({"format": "rootsweep-project", "version": 2, "text": "", "tables": [{}]})", "a table needs");
        row("no text", R"({"format": "rootsweep-project", "version": 1})", "\"text\" is missing");
        row("wrong type", with_replacement("\"seed\": 7", "\"seed\": -7"),
            R"(in "settings": in "seed": '-7' is not a whole number)");
        row("text for a list", with_replacement("[2.0]", "\"2\""), R"(in "x": "2" is of the wrong type)");
        row("bad thumbnail", with_replacement("iVBOR", "iV%OR"), "expected base64");
        row("wide", "{" + QByteArray(R"("a": 1, )").repeated(6000) + R"("b": 1})", "over 5000 members");
        row("unknown method", with_replacement("damped", "dampened"),
            "'dampened' is not one of auto, newton");
        row("bad option", with_replacement("1e-09", "5"), "tolerance");
        row("ragged roots", with_replacement("[2.0]", "[2.0, 1.0]"), "number of coordinates");
    }
    void bad_file_is_refused_by_name() {
        QFETCH(QByteArray, bytes);
        QFETCH(QString, message);
        VERIFY_CONTAINS(message_of<InputError>([&] { read_document(bytes.toStdString(), "a.rsproj"); }),
                        message);
    }

    void project_saved_by_another_editor_opens_under_any_name() {
        const std::string clean = write_project(load_document(version_1));
        const QString windows = QString::fromStdString(clean).replace("\n", "\r\n").prepend(QChar(0xfeff));
        const std::string utf16(reinterpret_cast<const char*>(windows.utf16()), 2 * windows.size());
        QCOMPARE(write_project(read_document(windows.toStdString(), "<stdin>")), clean);
        QCOMPARE(write_project(read_document(utf16, "copy.txt")), clean);
    }

    // Qt applies the user's locale to the C library, so the app reads and saves under it.
    void german_locale_changes_nothing() {
        const Scratch locales;
        if (!make_german_locale(locales)) QSKIP("no German locale can be made here: install locales");
        const auto saved_and_read = [] {
            const Project project = load_document(version_1);
            const System system = project.setup.read("p");
            return write_project(project) + Json(system.parameters.front().value.value).dump();
        };
        const std::string plain = saved_and_read();
        QVERIFY(plain.ends_with("2.5"));

        qputenv("LOCPATH", locales.path().c_str());
        const auto restore = qScopeGuard([] { std::setlocale(LC_ALL, "C"); });
        QVERIFY(std::setlocale(LC_ALL, german_locale) != nullptr && *std::localeconv()->decimal_point == ',');
        QCOMPARE(saved_and_read(), plain);
    }

    void no_text_of_a_project_reaches_the_compiler() {
        const Setup setup = read_project(R"({"format": "rootsweep-project", "version": 1,
            "text": ["#include <typed_comment>", "param typed_name = 1", "typed_unknown^2 = typed_name"],
            "settings": {"set": ["typed_name=2"]}})",
                                         "p")
                                .setup;
        const Problem problem(setup.read("typed_file"));
        const std::string source = generated_source(problem, setup.options.iteration);
        QVERIFY(!source.empty() && source.find("typed_") == std::string::npos);
    }

    void equation_text_becomes_a_project_with_default_settings() {
        QVERIFY(read_document("x^2 = 2\r\n", "a.eqs").setup == Setup{.text = "x^2 = 2\n"});
    }
};

QTEST_APPLESS_MAIN(ProjectTest)
#include "project_test.moc"
