#include "gui/studies/batch_view.hpp"

#include <fmt/core.h>
#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QTableView>
#include <QTemporaryDir>

#include "gui/models/document.hpp"
#include "gui/models/text.hpp"
#include "gui/models/text_table_model.hpp"
#include "gui/models/wording.hpp"
#include "gui/plot/navigable_plot.hpp"
#include "gui/studies/axis_chooser.hpp"
#include "gui/widgets/controls.hpp"
#include "io/table_batch.hpp"

namespace rootsweep::gui {
namespace {

constexpr qsizetype mostLinesShown = 5000;
const QStringList decimalMarks{"", "point", "comma"};

std::string resultsIn(const QTemporaryDir& folder) {
    return folder.filePath("results.csv").toStdString();
}

}  // namespace

/// The first lines of the results.
struct BatchView::Preview {
    QStringList titles;
    QList<QStringList> lines;
    /// The parameters that vary, the row's number and the quantities; and their values at each root.
    std::vector<std::string> names;
    std::size_t firstQuantity = 0;
    std::vector<double> values;

    Preview(const Problem& problem, const TableBatch& batch) {
        for (const int position : batch.varied()) names.push_back(problem.system().parameters[position].name);
        names.emplace_back("table row");
        firstQuantity = names.size();
        for (const std::string& title : batch.titles()) titles << toQt(title);
        const Quantities quantities(problem);
        for (const std::string& name : quantities.names()) {
            names.push_back(name);
            titles << toQt(name);
        }
        titles << tr("Result");
    }

    bool isFull() const { return lines.size() >= mostLinesShown; }

    void add(const Problem& problem, const TableBatch& batch) {
        Quantities quantities(problem);
        for (std::size_t row = 0; row < batch.results().size() && !isFull(); ++row) {
            const PointResult& result = batch.results()[row];
            QStringList own;
            for (std::size_t column = 0; column < batch.titles().size(); ++column)
                own << toQt(batch.cell(row, column));
            if (result.roots.empty()) {
                own.resize(titles.size());
                own.last() = !batch.error(row).empty() ? toQt(batch.error(row))
                             : result.non_isolated
                                 ? tr("a curve of solutions")
                                 : tr("no root: %1").arg(outcomeText(result.main_outcome()).toLower());
                lines << own;
            }
            const std::span<const double> parameters = batch.values_of(row);
            quantities.set_parameters(batch.varied(), parameters);
            for (const PointRoot& root : result.roots) {
                QStringList line = own;
                values.insert(values.end(), parameters.begin(), parameters.end());
                values.push_back(static_cast<double>(batch.row_number(row)));
                for (const double value : quantities.at(root.x)) {
                    values.push_back(value);
                    line << numberText(value, 10);
                }
                lines << (line << toQt(name_of(root.status)) +
                                      (root.spectrum ? ", " + toQt(root.spectrum->description())
                                                     : QString()));
            }
        }
    }
};

BatchView::BatchView(Workspace& workspace)
    : StudyView(workspace, tr("Batch")),
      path_(described(new QLineEdit, tr("Table"), tr("A CSV file with a column for each parameter to set"))),
      decimal_(makeChoice(tr("Decimal mark"), tr("For a table whose numbers could be read both ways"),
                          {tr("1.5 or 1,5"), "1.5", "1,5"})),
      vertical_(makeChoice(tr("Batch plot's vertical axis"), tr("What runs up the plot"))),
      horizontal_(makeChoice(tr("Batch plot's horizontal axis"), tr("What runs across the plot"))),
      rows_(new TextTableModel(this)),
      table_(makeTable(tr("Batch results"), rows_)),
      plot_(new NavigablePlot(tr("Roots of the batch"))) {
    path_->setPlaceholderText(tr("table.csv"));
    auto* browse = described(new QPushButton(tr("Open…")), tr("Open a table"));
    bar()->addWidget(path_, 1);
    bar()->addWidget(browse);
    bar()->addWidget(decimal_);
    fromGuess_ = addSwitch(tr("From guess"),
                           tr("One solve a row, not a search. A column named after an unknown is its guess"),
                           [](StudySettings& settings, bool on) { settings.batch.from_guess = on; });

    auto* axes = new QHBoxLayout;
    axes->setContentsMargins(10, 6, 0, 0);
    axes->setSpacing(6);
    axes->addWidget(vertical_);
    axes->addWidget(makeLabel(tr("against"), "muted"));
    axes->addWidget(horizontal_);
    axes->addStretch();
    auto* body = new QWidget;
    auto* layout = new QVBoxLayout(body);
    layout->setContentsMargins(0, 6, 0, 0);
    layout->setSpacing(0);
    layout->addWidget(table_, 1);
    layout->addLayout(axes);
    layout->addWidget(plot_, 1);
    setBody(body, plot_);

    connect(browse, &QPushButton::clicked, this, &BatchView::browse);
    connect(path_, &QLineEdit::editingFinished, this, [this] {
        if (path_->isModified()) chooseTable(path_->text());
    });
    connect(decimal_, &QComboBox::activated, this, [this](int index) {
        changeSettings(
            [&](StudySettings& settings) { settings.batch.decimal = decimalMarks[index].toStdString(); });
    });
    for (QComboBox* choice : {vertical_, horizontal_}) {
        connect(choice, &QComboBox::activated, this, [this] {
            plot_->resetView();
            draw();
        });
    }
}

void BatchView::browse() {
    auto* dialog = new QFileDialog(this, tr("Open a Table"), path_->text(),
                                   tr("Tables (*.csv *.tsv *.txt);;All files (*)"));
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(QFileDialog::ExistingFile);
    connect(dialog, &QFileDialog::fileSelected, this, &BatchView::chooseTable);
    dialog->open();
}

void BatchView::chooseTable(const QString& path) {
    path_->setModified(false);
    const QString whole = path.isEmpty() ? path : QFileInfo(path).absoluteFilePath();
    changeSettings([&](StudySettings& settings) { settings.batch.table = whole.toStdString(); });
    run();
}

void BatchView::present(const Problem& /*problem*/, const StudySettings& settings) {
    if (!path_->isModified()) path_->setText(toQt(settings.batch.table));
    fromGuess_->setChecked(settings.batch.from_guess);
    decimal_->setCurrentIndex(
        static_cast<int>(std::max<qsizetype>(0, decimalMarks.indexOf(toQt(settings.batch.decimal)))));
}

StudyView::Plan BatchView::plan(const Problem& problem, const StudySettings& settings) {
    const StudySettings::Batch& wanted = settings.batch;
    if (wanted.table.empty())
        throw InputError("open a CSV table whose columns are named after parameters. Each row is solved");
    // A pipe or a terminal could keep the job waiting for ever.
    if (!QFileInfo(toQt(wanted.table)).isFile()) throw InputError("there is no file " + wanted.table);

    Plan plan{.inputs = fmt::format("{} {} {} {}", inputsOf(problem, {}), wanted.table, wanted.from_guess,
                                    wanted.decimal),
              .waitsForRun = true};
    plan.work = [this, problem, wanted, options = document().options()](JobContext& job) {
        job.post([this] { clearResult(); });
        TableBatch batch(problem, open_byte_source(wanted.table), wanted);
        const auto folder = std::make_shared<const QTemporaryDir>();
        if (!folder->isValid())
            throw InputError("cannot make a temporary folder for the results: " +
                             folder->errorString().toStdString());
        OutputFile file(resultsIn(*folder));
        file.write(batch.csv_header());

        Preview preview(problem, batch);
        while (batch.solve_next(job.engine(), options, job.stop())) {
            batch.write_csv(file, job.engine().threads());
            job.post([this, totals = toQt(batch.totals().text())] { setStatus(totals + "…"); });
            if (preview.isFull()) continue;
            preview.add(problem, batch);
            job.post([this, shared = std::make_shared<const Preview>(preview)] { accept(shared); });
        }
        file.commit();

        QString status =
            (batch.finished() ? QString() : tr("Stopped after ")) + toQt(batch.totals().text()) + '.';
        if (preview.isFull())
            status += tr(" The first %1 lines are shown; the export has all.").arg(mostLinesShown);
        for (const std::string& note : batch.notes()) status += tr(" Note: %1.").arg(toQt(note));
        job.post([this, folder, status, role = batch.totals().unreadable > 0 ? "error" : "muted"] {
            results_ = folder;
            setStatus(status, role);
        });
    };
    return plan;
}

void BatchView::accept(std::shared_ptr<const Preview> preview) {
    const bool isFirst = !preview_;
    preview_ = std::move(preview);
    rows_->setTable(preview_->titles, preview_->lines);
    if (isFirst) {
        table_->resizeColumnsToContents();
        setItems(horizontal_, preview_->names);
        setItems(vertical_, {preview_->names.begin() + static_cast<std::ptrdiff_t>(preview_->firstQuantity),
                             preview_->names.end()});
        plot_->resetView();
    }
    draw();
    revealResult();
}

void BatchView::draw() {
    if (!preview_) return;
    Series roots{.kind = Series::Kind::points};
    const std::vector<double>& values = preview_->values;
    for (std::size_t first = 0; first < values.size(); first += preview_->names.size()) {
        roots.points.emplace_back(values[first + horizontal_->currentIndex()],
                                  values[first + preview_->firstQuantity + vertical_->currentIndex()]);
    }
    roots.marker = roots.points.size() > 500 ? Marker::dot : Marker::disc;
    plot_->setSeries({roots});
    plot_->setLabels(horizontal_->currentText(), vertical_->currentText());
    const auto [across, up] = plot_->seriesRanges();
    plot_->setHome(across, up);
}

void BatchView::clearResult() {
    preview_.reset();
    results_.reset();
    rows_->setTable({}, {});
    plot_->setSeries({});
}

PlotWidget::CsvWriter BatchView::csvWriter() const {
    if (!results_) return {};
    return [folder = results_](const std::string& path) {
        const ByteSource source = open_byte_source(resultsIn(*folder));
        OutputFile file(path);
        for (std::string block = source(); !block.empty(); block = source()) file.write(block);
        file.commit();
    };
}

}  // namespace rootsweep::gui
