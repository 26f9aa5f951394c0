#include <QApplication>

#include "gui/models/workspace.hpp"
#include "gui/shell/main_window.hpp"

int main(int argc, char** argv) {
    const QApplication application(argc, argv);
    QApplication::setOrganizationName("rootsweep");
    QApplication::setApplicationName("rootsweep");
    QApplication::setApplicationVersion(ROOTSWEEP_VERSION);
    QApplication::setDesktopFileName("rootsweep");

    rootsweep::gui::Workspace workspace;
    rootsweep::gui::MainWindow window(workspace);
    window.show();
    return QApplication::exec();
}
