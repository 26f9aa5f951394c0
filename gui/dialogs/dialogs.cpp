#include "gui/dialogs/dialogs.hpp"

#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QDialog>
#include <QDialogButtonBox>
#include <QFontDatabase>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QScreen>
#include <QTextBrowser>

#include "gui/models/text.hpp"
#include "gui/models/workspace.hpp"
#include "gui/shell/theme.hpp"
#include "gui/widgets/controls.hpp"

namespace rootsweep::gui {
namespace {

/// Runs `work` for as long as `owner` lives, and hands it the text that comes of it, or the error.
void fillInBackground(QWidget* owner, Compute& compute, const std::function<QString(JobContext&)>& work,
                      const std::function<void(const QString&)>& show) {
    auto* runner = new JobRunner(compute, {});
    runner->setParent(owner);
    QObject::connect(runner, &JobRunner::failed, owner, show);
    runner->start([work, show](JobContext& job) { job.post([show, text = work(job)] { show(text); }); });
}

QTextBrowser* makePage(const QString& name) {
    auto* page = described(new QTextBrowser, name);
    page->setOpenLinks(false);
    page->document()->setDocumentMargin(12);
    return page;
}

QString deviceHtml(const DeviceInfo& device, const DeviceInfo& inUse, const Theme& theme) {
    const bool used = device.usable && device.backend == inUse.backend && device.ordinal == inUse.ordinal;
    const QString kind = device.backend == Backend::cpu ? QObject::tr("CPU")
                         : device.usable                ? QObject::tr("GPU %1").arg(device.ordinal)
                                                        : QObject::tr("GPU");
    const QString state = used            ? QObject::tr("in use")
                          : device.usable ? QObject::tr("ready")
                                          : QObject::tr("not available");
    QString html = QString("<h3>%1: <span style='color: %2'>%3</span></h3>")
                       .arg(kind, (device.usable ? theme.good : theme.warning).name(), state);
    for (const std::string& line : {device.name, device.detail, device.advice}) {
        if (!line.empty()) html += "<p style='margin: 2px 0'>" + toQt(line).toHtmlEscaped() + "</p>";
    }
    return html;
}

}  // namespace

QDialogButtonBox* openDialog(QWidget* parent, const QString& title, QWidget* content, QSize size) {
    auto* dialog = new QDialog(parent);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(title);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    buttons->button(QDialogButtonBox::Close)->setAutoDefault(false);
    QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::close);
    auto* layout = new QVBoxLayout(dialog);
    layout->addWidget(content, 1);
    layout->addWidget(buttons);
    dialog->resize(size.boundedTo(parent->screen()->availableSize() * 0.9));
    dialog->show();
    content->setFocus();
    return buttons;
}

void showGeneratedSource(QWidget* parent, Workspace& workspace) {
    const std::optional<Scene> scene = workspace.scene({1, 1});
    if (!scene) return;
    auto* view = described(new QPlainTextEdit, QObject::tr("Generated CUDA source"));
    view->setReadOnly(true);
    view->setLineWrapMode(QPlainTextEdit::NoWrap);
    view->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    view->setPlaceholderText(QObject::tr("Generating…"));

    QDialogButtonBox* buttons = openDialog(parent, QObject::tr("Generated CUDA Source"), view, {900, 640});
    QPushButton* copy = described(buttons->addButton(QObject::tr("&Copy All"), QDialogButtonBox::ActionRole),
                                  QObject::tr("Copy all"));
    QObject::connect(copy, &QPushButton::clicked, view,
                     [view] { QApplication::clipboard()->setText(view->toPlainText()); });
    fillInBackground(
        view, workspace.compute,
        [scene = *scene](JobContext&) { return toQt(kernel_source(scene.problem, scene.iteration)); },
        [view](const QString& source) { view->setPlainText(source); });
}

void showDevices(QWidget* parent, Compute& compute) {
    QTextBrowser* page = makePage(QObject::tr("Devices"));
    page->setPlaceholderText(QObject::tr("Looking…"));
    openDialog(parent, QObject::tr("Devices"), page, {560, 380});
    fillInBackground(
        page, compute,
        [inUse = compute.device(), theme = Theme::current()](JobContext&) {
            QString html;
            for (const DeviceInfo& device : list_devices()) html += deviceHtml(device, inUse, theme);
            return html;
        },
        [page](const QString& html) { page->setHtml(html); });
}

void showAbout(QWidget* parent) {
    QTextBrowser* page = makePage(QObject::tr("About Rootsweep"));
    page->setHtml(
        QObject::tr(
            "<h2>Rootsweep %1</h2><p>Finds the roots of a system of nonlinear equations, and draws their "
            "basins.</p>"
            "<p>The app is free software under the GNU GPL, version 3 or later, and comes with no warranty. "
            "Its engine is under the MIT licence. It is built on Qt, QCustomPlot and muParser.</p>")
            .arg(QApplication::applicationVersion()));
    openDialog(parent, QObject::tr("About Rootsweep"), page, {460, 260});
}

}  // namespace rootsweep::gui
