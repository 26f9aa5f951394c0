#include "task/project.hpp"

#include <QScopeGuard>

#include <bit>
#include <clocale>
#include <cmath>
#include <limits>
#include <random>

#include "base/file.hpp"
#include "formats/json.hpp"
#include "support/files.hpp"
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
                                     .hits = random_()});
        }
        results.minima = {{{number(), number()}, number(), random_()}};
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
        row("newer", R"({"format": "rootsweep-project", "version": 2, "text": 5})",
            "a.rsproj was saved by a newer Rootsweep, in version 2");
        row("other JSON", R"({"name": "x"})", "a.rsproj is not a Rootsweep project");
        row("empty", "", "a.rsproj is empty");
        row("cut short", QByteArray::fromStdString(read_file(version_1)).left(300), "line 16");
        row("deep", QByteArray(100'000, '['), "nested over 100 deep");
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
