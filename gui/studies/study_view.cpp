#include "gui/studies/study_view.hpp"

#include <fmt/core.h>
#include <QBoxLayout>
#include <QCheckBox>
#include <QFileDialog>
#include <QLabel>
#include <QPushButton>
#include <QSpinBox>
#include <QStackedLayout>

#include "gui/models/text.hpp"
#include "gui/models/workspace.hpp"
#include "gui/widgets/controls.hpp"
#include "io/point_format.hpp"
#include "io/study_formats.hpp"

namespace rootsweep::gui {

StudyView::StudyView(Workspace& workspace, const QString& title)
    : workspace_(workspace),
      pages_(new QStackedLayout),
      message_(makeLabel()),
      bar_(new QHBoxLayout),
      status_(makeLabel({}, "muted")),
      run_(described(new QPushButton, tr("Run or stop"))),
      export_(described(new QPushButton(tr("Export CSV…")), tr("Export CSV"),
                        tr("Write the results as a table"))),
      runner_(workspace.compute, title),
      exporter_(workspace.compute, tr("Export")) {
    setAccessibleName(title);
    setBackgroundRole(QPalette::Base);
    setAutoFillBackground(true);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    bar_->setContentsMargins(10, 6, 12, 2);
    bar_->setSpacing(6);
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
    clearResult();
    pages_->setCurrentWidget(message_);
}

void StudyView::setStatus(const QString& text, const char* role) {
    statusText_ = text;
    for (QLabel* label : {status_, message_}) setRole(label, role);
    showState();
}

void StudyView::showState() {
    message_->setText(statusText_);
    status_->setText(pages_->currentWidget() == message_ ? QString()
                     : document().diagnostic()           ? tr("Stale: this is of the last valid text.")
                                                         : statusText_);
    run_->setText(runner_.isBusy() ? tr("Stop") : tr("Run"));
    export_->setEnabled(!runner_.isBusy() && csvWriter() != nullptr);
}

void StudyView::setBody(QWidget* body, PlotWidget* plot) {
    pages_->addWidget(body);
    setFocusProxy(plot);
    plot->setCsvSource([this] { return csvWriter(); });
}

QSpinBox* StudyView::addCount(const QString& name, const QString& tip, int least, int most,
                              const std::function<void(StudySettings&, int)>& store) {
    auto* count = described(new QSpinBox, name, tip);
    count->setRange(least, most);
    count->setKeyboardTracking(false);
    count->setButtonSymbols(QSpinBox::NoButtons);
    count->setSuffix(' ' + name.toLower());
    connect(count, &QSpinBox::valueChanged, this, [this, store](int value) {
        changeSettings([&](StudySettings& settings) { store(settings, value); });
    });
    bar_->addWidget(count);
    return count;
}

QCheckBox* StudyView::addSwitch(const QString& name, const QString& tip,
                                const std::function<void(StudySettings&, bool)>& store) {
    auto* box = described(new QCheckBox(name), name, tip);
    connect(box, &QCheckBox::clicked, this, [this, store](bool on) {
        changeSettings([&](StudySettings& settings) { store(settings, on); });
    });
    bar_->addWidget(box);
    return box;
}

void StudyView::changeSettings(const std::function<void(StudySettings&)>& change) {
    if (presenting_) return;
    const StudySettings old = read_study_settings(document().studies());
    StudySettings settings = old;
    change(settings);
    if (settings == old) return;
    document().setStudies(with_study_settings(document().studies(), settings));
    refresh();
}

std::string StudyView::inputsOf(const Problem& problem, std::span<const int> varied) const {
    std::string inputs = std::to_string(document().shape());
    for (const Unknown& unknown : problem.system().unknowns) {
        inputs +=
            fmt::format(" {} {} {} {} {} {}", unknown.name, unknown.range.low.value, unknown.range.high.value,
                        unknown.range.log, unknown.periodic, unknown.guess.value_or(NAN));
    }
    for (int position = 0; position < std::ssize(problem.parameters()); ++position) {
        inputs += ' ' + problem.system().parameters[position].name;
        if (std::ranges::count(varied, position) == 0)
            inputs += fmt::format("={}", problem.parameter_values()[position]);
    }
    for (const Equation& equation : problem.system().equations)
        inputs += fmt::format(" {}", equation.rate_of.value_or(-1));
    // A show value stands for its formula by its value at a point of no special kind.
    Quantities quantities(problem);
    std::vector<double> point;
    for (const Axis& range : search_box(problem))
        point.push_back(range.at(std::fmod(0.618034 * static_cast<double>(point.size() + 1), 1)));
    quantities.set_parameters(varied, std::vector<double>(varied.size(), 0.7654321));
    for (const double value : quantities.at(point)) inputs += fmt::format(" {}", value);
    for (const std::string& name : quantities.names()) inputs += ' ' + name;
    return inputs;
}

void StudyView::refuse(const QString& reason) {
    runner_.cancel();
    planned_.reset();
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
    const StudySettings settings = read_study_settings(document().studies());
    presenting_ = true;
    present(*problem, settings);
    presenting_ = false;
    try {
        Plan next = plan(*problem, settings);
        std::pair wanted(std::move(next.inputs), document().options());
        if (!forced && planned_ == wanted) return;
        if (!forced && next.waitsForRun) {
            refuse(tr("Press Run to solve the table."));
        } else {
            setStatus(tr("Working…"));
            runner_.start(std::move(next.work));
        }
        planned_ = std::move(wanted);
    } catch (const InputError& error) {
        QString reason = toQt(error.what());
        refuse(reason.left(1).toUpper() + reason.mid(1) + '.');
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

double StudyView::clickedValue(const Axis& shown, double value) {
    const double pixel = std::abs(valueAt(shown, shareOf(shown, value) + 1e-3) - value);
    if (std::abs(value) < pixel / 2) return 0;
    const double digits = std::floor(std::log10(std::abs(value))) - std::floor(std::log10(pixel)) + 1;
    return QString::number(value, 'g', static_cast<int>(std::clamp(digits, 1.0, 17.0))).toDouble();
}

}  // namespace rootsweep::gui
