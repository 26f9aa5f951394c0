#include "gui/editor/reading_panel.hpp"

#include <QScrollBar>

#include "gui/models/text.hpp"
#include "gui/models/workspace.hpp"
#include "model/describe.hpp"

namespace rootsweep::gui {
namespace {

constexpr qsizetype longestSection = 6000;

QString htmlOf(const System& system) {
    QString html;
    for (const DescriptionSection& section : describe_sections(system)) {
        QString lines;
        for (const std::string& line : section.lines) {
            if (lines.size() <= longestSection) lines += toQt(line) + '\n';
        }
        lines = lines.size() > longestSection
                    ? lines.left(longestSection) + ReadingPanel::tr("…\n'rootsweep check' prints it all.")
                    : lines.trimmed();
        html += QString(
                    "<p style='margin: 6px 0 2px 0'><b>%1</b></p>"
                    "<p style='margin: 0 0 0 10px; white-space: pre-wrap; font-family: monospace'>%2</p>")
                    .arg(toQt(section.title).toHtmlEscaped(), lines.toHtmlEscaped().replace('\n', "<br>"));
    }
    return html;
}

}  // namespace

ReadingPanel::ReadingPanel(Workspace& workspace) : workspace_(workspace), runner_(workspace.compute, {}) {
    setAccessibleName(tr("How the text was read"));
    setFrameShape(QFrame::NoFrame);
    connect(&workspace.document, &Document::textRead, this, &ReadingPanel::refresh);
    connect(&workspace.document, &Document::loaded, this, &QTextBrowser::clear);
}

void ReadingPanel::showEvent(QShowEvent* event) {
    QTextBrowser::showEvent(event);
    refresh();
}

void ReadingPanel::refresh() {
    const Problem* problem = workspace_.document.problem();
    if (problem == nullptr || !isVisible()) return;
    const QString lead =
        workspace_.document.diagnostic() ? tr("<i>Stale: this is the last valid text.</i>") : QString();
    runner_.startAfterCurrent([this, problem = *problem, lead](JobContext& job) {
        job.post([this, html = lead + htmlOf(problem.system())] {
            const int scrolled = verticalScrollBar()->value();
            setHtml(html);
            verticalScrollBar()->setValue(scrolled);
        });
    });
}

}  // namespace rootsweep::gui
