#include <QApplication>
#include <QCommandLineParser>
#include <QTimer>

#include <algorithm>
#include <csignal>
#include <cstdio>

#include "base/cores.hpp"
#include "gui/files/file_actions.hpp"
#include "gui/files/unattended_export.hpp"
#include "gui/models/workspace.hpp"
#include "gui/shell/main_window.hpp"
#include "gui/shell/nvrtc_offer.hpp"
#include "task/arguments.hpp"

namespace {

int fail(int status, const QString& message) {
    std::fprintf(stderr, "rootsweep-gui: %s\n", qUtf8Printable(message));
    return status;
}

int showWindow(const QString& file) {
    using namespace rootsweep::gui;
    Workspace workspace;
    MainWindow window(workspace);
    window.show();
    const NvrtcOffer offer(window, workspace.compute,
                           QApplication::applicationDirPath() + "/rootsweep-get-nvrtc");
    QTimer::singleShot(0, &window, [&] {
        if (const QString path = file.isEmpty() ? Workbench::lastFile() : file; !path.isEmpty())
            window.files().open(path);
        window.files().offerRecovery();
    });
    return QApplication::exec();
}

}  // namespace

int main(int argc, char** argv) {
    rootsweep::platform::undo_openmp_binding();
    // Qt aborts when it finds no display, so this is settled before it starts.
    const auto given = [&](std::string_view option) {
        return std::any_of(argv + 1, argv + argc,
                           [=](std::string_view word) { return word.starts_with(option); });
    };
    const bool hasDisplay = given("-platform") || !qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM") ||
                            !qEnvironmentVariableIsEmpty("DISPLAY") ||
                            !qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY");
    if (given("--export") || !hasDisplay) qputenv("QT_QPA_PLATFORM", "offscreen");
    // A file that outgrows its quota then gives an error, as on a full disk.
    std::signal(SIGXFSZ, SIG_IGN);

    const QApplication application(argc, argv);
    QApplication::setOrganizationName("rootsweep");
    QApplication::setApplicationName("rootsweep");
    QApplication::setApplicationVersion(ROOTSWEEP_VERSION);
    QApplication::setDesktopFileName("rootsweep");

    QCommandLineParser parser;
    parser.setApplicationDescription(
        "Finds every root of a system of nonlinear equations, and draws their basins.");
    parser.addHelpOption();
    parser.addVersionOption();
    parser.addPositionalArgument("FILE", "A .eqs file or a .rsproj project.", "[FILE]");
    parser.addOption({"export", "Draw a figure into a .png, .pdf or .svg file, and exit.", "F"});
    parser.addOption({"tab",
                      "The tab that --export draws, such as portrait, time or diagram; basins by default.",
                      "NAME"});
    parser.addOption(
        {"size", "The pixels of --export; by default as the project says, or 1600x1400.", "WxH"});
    // With --export, nobody can be asked which data to use.
    const QStringList dataOptions{"allow", "reload", "keep-data"};
    rootsweep::Setup setup;
    const rootsweep::Fields common = rows_of(setup);
    for (const QString& name : dataOptions) {
        const rootsweep::Field& field = *find_field(common, name.toStdString());
        parser.addOption({name, QString::fromStdString(field.help + ", for --export."),
                          QString::fromStdString(std::string(field.value_name))});
    }
    if (!parser.parse(QApplication::arguments())) return fail(2, parser.errorText());
    parser.process(application);
    if (parser.positionalArguments().size() > 1) return fail(2, "give one file");

    const QString file = parser.positionalArguments().value(0);
    rootsweep::Arguments arguments;
    for (const QString& name : dataOptions) {
        if (!parser.isSet(name)) continue;
        // Qt warns if it is asked for the values of a flag.
        const bool isFlag = find_field(common, name.toStdString())->value_name.empty();
        const QStringList values = isFlag ? QStringList("true") : parser.values(name);
        for (const QString& value : values) arguments.add(name.toStdString(), value.toStdString());
    }
    if (parser.isSet("export"))
        return rootsweep::gui::exportUnattended(file, parser.value("export"), parser.value("tab"),
                                                parser.value("size"), arguments);
    if (!hasDisplay)
        return fail(3, "there is no display. Use --export to draw a file, or the rootsweep program");
    return showWindow(file);
}
