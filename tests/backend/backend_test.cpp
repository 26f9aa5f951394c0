#include <QFile>
#include <QTemporaryDir>
#include <QTest>

#include "backend/cuda/driver.hpp"
#include "backend/cuda/nvrtc.hpp"
#include "backend/kernel_cache.hpp"
#include "base/file.hpp"
#include "codegen/kernel_text.hpp"
#include "codegen/objective_text.hpp"
#include "support/problems.hpp"
#include "sweep/engine.hpp"
#include "sweep/mixed.hpp"

using namespace rootsweep;
using namespace rootsweep::cuda;
using namespace rootsweep::testing;

namespace {

/// Sets a variable of the environment for a scope.
class Setting {
public:
    Setting(const char* name, const QByteArray& value) : name_(name), before_(qgetenv(name)) {
        qputenv(name, value);
    }
    ~Setting() { qputenv(name_, before_); }

private:
    const char* name_;
    QByteArray before_;
};

double root_of_four(Engine& engine) {
    const double start = 3;
    return run_to_ends(engine, problem_from("x^2 = 4"), {.starts = Starts::listed({&start, 1})}, {0, 1})
        .endpoints.at(0);
}

}  // namespace

class BackendTest : public QObject {
    Q_OBJECT

private slots:
    void the_compiler_is_matched_to_card_and_driver() {
        const CompilerTraits twelve{12090, {50, 60, 61, 70, 75, 80, 86, 90}};
        const CompilerTraits thirteen{13000, {75, 80, 86, 90, 120}};
        QCOMPARE(target_for(thirteen, 61, 13000), std::nullopt);
        QCOMPARE(target_for(twelve, 61, 13000), (Target{61, false}));
        QCOMPARE(target_for(thirteen, 90, 12040), std::nullopt);
        QCOMPARE(target_for(twelve, 89, 12000), (Target{86, false}));
        QCOMPARE(target_for(twelve, 120, 13000), (Target{90, true}));
        QCOMPARE(target_for(twelve, 120, 12080), std::nullopt);
        QVERIFY(installation_advice(61, 13000).find("cuda-nvrtc=12") != std::string::npos);
        QVERIFY(installation_advice(90, 13000).find("cuda-nvrtc=13") != std::string::npos);
        QVERIFY(installation_advice(75, 11040).find("cudatoolkit=11.8") != std::string::npos);
        QVERIFY(installation_advice(75, 10020).find("driver 525") != std::string::npos);
        const CompilerTraits with_tegra{12080, {80, 86, 87, 90, 100, 101, 120}};
        QCOMPARE(target_for(with_tegra, 103, 12090), (Target{100, false}));
        QCOMPARE(target_for(with_tegra, 89, 12090), (Target{86, false}));
        QCOMPARE(target_for(with_tegra, 87, 12090), (Target{87, false}));
    }

    void kernels_compile_for_each_architecture_data() {
        QTest::addColumn<int>("architecture");
        for (const int architecture : {61, 75, 90, 120}) QTest::addRow("sm_%d", architecture) << architecture;
    }
    void kernels_compile_for_each_architecture() {
        QFETCH(int, architecture);
        const Target target{architecture, false};
        std::shared_ptr<const Nvrtc> compiler;
        for (const std::string& path : Nvrtc::candidate_paths()) {
            std::shared_ptr<const Nvrtc> candidate;
            try {
                if (!compiler) candidate = Nvrtc::open(path);
            } catch (const MachineError&) {
                continue;
            }
            if (candidate && target_for(candidate->traits(), architecture, 99000) == target)
                compiler = candidate;
        }
        if (!compiler) QSKIP("no NVRTC that is installed supports this architecture");
        const Problem small = problem_from("complex z\nsin(z) = 2");
        const Problem large = problem_in("tests/bench/systems/dense32.eqs");
        std::vector<std::string> sources{generated_source(small, {Method::newton, Precision::single}),
                                         generated_source(large, {Method::damped})};
        const Problem family = problem_from("param a, b = 1\nx^3 = a\nx > b\nstart x = a/b");
        const KernelChoice plane{.plane = {0, 1}};
        const Lowered lowered = lower(family, plane.method, {}, plane.plane);
        sources.push_back(small_kernel_text(lowered, plane));
        sources.push_back(large_kernel_text(lowered, plane, {.warps = 2}));
        const Lowered flow = lower(problem_from("x' = y\ny' = -sin(x)"), Method::flow);
        sources.push_back(small_kernel_text(flow, {.method = Method::flow, .watching = Watching::orbits}));
        sources.push_back(large_kernel_text(
            flow, {.method = Method::flow, .watching = Watching::stiff_orbits}, {.warps = 2}));
        const Lowered ball = lower(problem_from("x' = y\ny' = -1\nwhen x = 0: y = -y/2"), Method::flow);
        for (const Watching watching : {Watching::orbits, Watching::stiff_orbits})
            sources.push_back(small_kernel_text(ball, {.method = Method::flow, .watching = watching}));
        for (const Method method :
             {Method::newton, Method::damped, Method::hybrid, Method::lm, Method::halley}) {
            sources.push_back(generated_source(small, {method}));
        }
        const Problem driven =
            problem_from("data t, u, y from \"t\"\nx' = k*(u(t) - x)\nx(0) = 1\nfit y = x");
        sources.push_back(objective_kernel(driven, false).text);
        for (const std::string& source : sources)
            QVERIFY(compiler->compile(source, target).starts_with("\177ELF"));
    }

    void no_name_of_the_users_reaches_the_source() {
        const std::string source =
            generated_source(problem_from("param gravity = 9.81\nvelocity^2 = gravity # remark"), {});
        for (const char* word : {"velocity", "gravity", "9.81", "remark"})
            QVERIFY(source.find(word) == std::string::npos);
    }

    void the_cache_returns_only_what_was_stored() {
        const QTemporaryDir parent;
        const std::string folder = parent.filePath("new/cache").toStdString();
        const KernelCache cache(folder);
        cache.store("recipe", "image");
        QVERIFY(!cache.find("other"));
        const KernelCache::Entry entry = KernelCache(folder).find("recipe").value_or(KernelCache::Entry{});
        QCOMPARE(entry.image, "image");
        for (const std::string& path : {folder, entry.path})
            QCOMPARE(QFile::permissions(path.c_str()).toInt() & 0x77, 0);

        std::string corrupt = platform::read_file(entry.path).value_or("");
        corrupt[1] ^= 1;
        write_file(entry.path, corrupt);
        QVERIFY(!cache.find("recipe"));
    }

    void the_cache_is_capped_and_spares_other_files() {
        const QTemporaryDir folder;
        const std::string path = folder.path().toStdString();
        write_file(path + "/notes.kernel", std::string(5000, 'x'));
        const KernelCache cache(path, 3500);
        for (int recipe = 0; recipe < 10; ++recipe)
            cache.store(std::to_string(recipe), std::string(1000, 'x'));
        QCOMPARE(platform::matching_paths(path + "/*").size(), 4U);
        QVERIFY(platform::read_file(path + "/notes.kernel"));
    }

    void a_cache_that_others_can_write_to_is_not_used() {
        const QTemporaryDir folder;
        KernelCache(folder.path().toStdString()).store("recipe", "image");
        QVERIFY(QFile::setPermissions(folder.path(), QFile::permissions(folder.path()) | QFile::WriteOther));
        QVERIFY(!KernelCache(folder.path().toStdString()).find("recipe"));

        const Setting cache("ROOTSWEEP_CACHE_DIR", folder.path().toLocal8Bit());
        const auto engine = open_engine({.backend = Backend::cpu});
        QVERIFY(engine->notes().at(0).find("ROOTSWEEP_CACHE_DIR") != std::string::npos);
        QCOMPARE(root_of_four(*engine), 2.0);
    }

    void the_cpu_solves_with_no_compiler_or_a_broken_one() {
        const Setting missing("ROOTSWEEP_CXX", "/nonexistent");
        const auto without = open_engine({.backend = Backend::cpu});
        QVERIFY(without->notes().at(0).find("Install g++") != std::string::npos);
        QCOMPARE(root_of_four(*without), 2.0);

        const Setting broken("ROOTSWEEP_CXX", "false");
        const auto failing = open_engine({.backend = Backend::cpu});
        QVERIFY(failing->prepare(problem_from("x = 1"), {}, {}).notes.at(0).find("could not compile") !=
                std::string::npos);
        QCOMPARE(root_of_four(*failing), 2.0);
    }

    void a_stop_cancels_a_compile() {
        const std::stop_source source;
        source.request_stop();
        const auto engine = open_engine({.backend = Backend::cpu});
        QVERIFY_THROWS_EXCEPTION(
            Cancelled, engine->prepare(problem_from("x = 0.987654321"), {}, Stop(source.get_token())));
    }

    void without_nvrtc_auto_takes_the_cpu_and_says_why_beside_a_card() {
        const Setting missing("ROOTSWEEP_NVRTC", "/nonexistent");
        const auto engine = open_engine({});
        QCOMPARE(engine->device().info().backend, Backend::cpu);
        const auto explains = [](const std::string& note) { return note.starts_with("using the CPU: "); };
        QCOMPARE(std::ranges::any_of(engine->notes(), explains), cuda::Driver::is_expected());
        QVERIFY(!list_devices().front().usable);
        QVERIFY_THROWS_EXCEPTION(MachineError, open_engine({.backend = Backend::cuda}));
    }

    void a_gpu_out_of_memory_says_so_and_goes_on_working() {
        if (!list_devices().front().usable) QSKIP(list_devices().front().advice.c_str());
        const auto engine = open_engine({.backend = Backend::cuda});
        try {
            engine->device().allocate_scratch(std::size_t{1} << 42);
            QFAIL("four terabytes were granted");
        } catch (const MachineError& error) {
            QVERIFY(QString(error.what()).contains("out of memory"));
        }
        QCOMPARE(root_of_four(*engine), 2.0);
    }
};

QTEST_GUILESS_MAIN(BackendTest)
#include "backend_test.moc"
