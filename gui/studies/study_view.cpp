#include "gui/studies/study_view.hpp"

#include <QBoxLayout>
#include <QFileDialog>
#include <QLabel>
#include <QPushButton>
#include <QStackedLayout>

#include "gui/models/text.hpp"
#include "gui/models/workspace.hpp"
#include "gui/widgets/controls.hpp"

namespace rootsweep::gui {

StudyView::StudyView(Workspace& workspace, const QString& title)
    : workspace_(workspace),
      pages_(new QStackedLayout),
      message_(makeLabel()),
      bar_(new SettingsBar(workspace.document)),
      status_(makeLabel({}, "muted")),
      run_(described(new QPushButton, tr("Run or stop"))),
      export_(described(new QPushButton(tr("Export CSV…")), tr("Export CSV"),
                        tr("Write the results as a table"))),
      runner_(workspace.document, workspace.compute, title),
      exporter_(workspace.compute, tr("Export")) {
    setAccessibleName(title);
    setBackgroundRole(QPalette::Base);
    setAutoFillBackground(true);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addLayout(bar_);
    layout->addLayout(pages_, 1);
    message_->setAlignment(Qt::AlignCenter);
    message_->setMargin(48);
    pages_->addWidget(message_);

    auto* foot = new QHBoxLayout;
    foot->setContentsMargins(12, 4, 12, 8);
    foot->setSpacing(6);
    // Room for two lines, so that the plot does not jump as the text changes.
    status_->setMinimumHeight(2 * fontMetrics().lineSpacing() + 2);
    foot->addWidget(status_, 1);
    foot->addWidget(run_);
    foot->addWidget(export_);
    layout->addLayout(foot);

    connect(run_, &QPushButton::clicked, this, [this] { runner_.isBusy() ? runner_.stop() : run(); });
    connect(export_, &QPushButton::clicked, this, [this] { exportCsv(csvWriter()); });
    connect(&runner_, &JobRunner::busyChanged, this, [this](bool busy) {
        // A job that is stopped while it compiles has nothing to say.
        if (!busy && statusText_ == tr("Working…")) statusText_ = tr("Stopped.");
        showState();
    });
    connect(bar_, &SettingsBar::settingsChanged, this, &StudyView::refresh);
    connect(&runner_, &StudyRunner::reported, this,
            [this](const std::shared_ptr<const Report>& report, bool isLast) {
                report_ = report;
                accept(report, isLast);
            });
    connect(&runner_, &JobRunner::failed, this, [this](const QString& message) {
        dropResult();
        setStatus(message, "error");
    });
    connect(&exporter_, &JobRunner::failed, this,
            [this](const QString& message) { setStatus(message, "error"); });

    for (const auto changed :
         {&Document::problemChanged, &Document::optionsChanged, &Document::viewChanged}) {
        connect(&document(), changed, this, &StudyView::refresh);
    }
    connect(&document(), &Document::loaded, this, [this] { refuse({}); });
    connect(&document(), &Document::textRead, this, &StudyView::showState);
    run_->setText(tr("Run"));
    export_->setEnabled(false);
}

Document& StudyView::document() const {
    return workspace_.document;
}

void StudyView::revealResult() {
    pages_->setCurrentIndex(1);
    showState();
}

void StudyView::dropResult() {
    report_.reset();
    clearResult();
    pages_->setCurrentWidget(message_);
}

void StudyView::setStatus(const QString& text, const char* role) {
    statusText_ = withoutFlags(text);
    for (QLabel* label : {status_, message_}) setRole(label, role);
    showState();
}

void StudyView::showState() {
    message_->setText(statusText_);
    status_->setText(pages_->currentWidget() == message_ ? QString()
                     : document().diagnostic()           ? tr("Stale: this is of the last valid text.")
                     : isOutOfDate_ ? tr("From before the last change; Run solves again. ") + statusText_
                                    : statusText_);
    run_->setText(runner_.isBusy() ? tr("Stop") : tr("Run"));
    export_->setEnabled(!runner_.isBusy() && csvWriter() != nullptr);
}

void StudyView::setBody(QWidget* body, PlotWidget* plot) {
    pages_->addWidget(body);
    setFocusProxy(plot);
    plot->setCsvSource([this] { return csvWriter(); });
}

PlotWidget::CsvWriter StudyView::csvWriter() const {
    if (!report_) return {};
    return [report = report_](const std::string& path) { report->write_csv(path); };
}

void StudyView::refuse(const QString& reason) {
    runner_.forget();
    dropResult();
    setStatus(reason);
}

void StudyView::refresh() {
    if (isVisible()) follow(false);
}

void StudyView::run() {
    follow(true);
}

void StudyView::follow(bool forced) {
    const Problem* problem = document().problem();
    if (problem == nullptr) return;
    forced = std::exchange(resumes_, false) || forced;
    bar_->blockSignals(true);
    present(*problem);
    bar_->blockSignals(false);
    try {
        const StudyOrder next = order(*problem);
        if (!runner_.take(next) && !forced) return;
        const bool isSameRequest = std::exchange(ordered_, next.request) == next.request;
        // Results that took a press of Run stay when the text changes, and are marked.
        isOutOfDate_ = next.waitsForRun && !forced && isSameRequest && (report_ || runner_.isBusy());
        if (isOutOfDate_) return showState();
        if (next.waitsForRun) {
            runner_.cancel();
            dropResult();
            if (!forced) return setStatus(tr("Press Run to solve the table."));
        }
        setStatus(tr("Working…"));
        beginRun();
        runner_.run();
    } catch (const InputError& error) {
        refuse(sentenceOf(toQt(error.what())));
    }
}

void StudyView::showEvent(QShowEvent* /*event*/) {
    follow(false);
}

void StudyView::exportCsv(const PlotWidget::CsvWriter& writer) {
    if (!writer) return;
    auto* dialog = new QFileDialog(this, tr("Export CSV"), {}, tr("Tables (*.csv)"));
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setDefaultSuffix("csv");
    connect(dialog, &QFileDialog::fileSelected, this, [this, writer](const QString& path) {
        exporter_.startAfterCurrent([this, writer, path](JobContext& job) {
            writer(path.toStdString());
            job.post([this, path] { setStatus(tr("Wrote %1.").arg(path)); });
        });
    });
    dialog->open();
}

}  // namespace rootsweep::gui
