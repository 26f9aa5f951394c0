#include "gui/studies/batch_view.hpp"

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QTemporaryDir>

#include "base/file.hpp"
#include "formats/table_number.hpp"
#include "formats/table_reader.hpp"
#include "gui/models/document.hpp"
#include "gui/models/text.hpp"
#include "gui/models/text_table_model.hpp"
#include "gui/models/wording.hpp"
#include "gui/plot/navigable_plot.hpp"
#include "gui/studies/axis_chooser.hpp"
#include "gui/widgets/controls.hpp"
#include "gui/widgets/table.hpp"
#include "report/root_values.hpp"

namespace rootsweep::gui {
namespace {

constexpr std::size_t mostLinesShown = 5000;
const QStringList decimalMarks{"", "point", "comma"};

/// What a project keeps of the plot: the names of its two columns.
struct BatchPlot {
    static constexpr std::string_view key = "batch-plot";
    std::string horizontal;
    std::string vertical;

    friend Fields rows_of(BatchPlot& plot) {
        return {{"horizontal", &plot.horizontal}, {"vertical", &plot.vertical}};
    }
};

/// A project holds no cell of the table, so results that were on screen are solved again when it opens.
struct BatchState {
    static constexpr std::string_view key = "batch";
    bool solved = false;

    friend Fields rows_of(BatchState& state) { return {{"solved", &state.solved}}; }
};

double numberIn(std::string_view cell, const NumberStyle& style) {
    const CellNumber number = read_cell_number(cell, style);
    return number.fault == CellNumber::Fault::none ? number.value : NAN;
}

std::string resultsIn(const QTemporaryDir& folder) {
    return folder.filePath("results.csv").toStdString();
}

}  // namespace

/// The first lines of the results.
struct BatchView::Preview {
    QStringList titles;
    QList<QStringList> lines;
    /// The parameters that vary, the table's other numbers, the row's number, the quantities and the
    /// residual or the value; and their values at each root or minimum.
    std::vector<std::string> names;
    std::size_t firstQuantity = 0;
    std::vector<double> values;
    std::map<std::size_t, NumberStyle> otherColumns;

    std::size_t rows = 0;
    std::size_t parameters = 0;

    explicit Preview(const BatchReport& report)
        : rows(report.first_rows.size()), parameters(report.varied.size()) {
        const System& system = report.problem.system();
        for (const int position : report.varied) names.push_back(system.parameters[position].name);
        findOtherColumns(report);
        names.emplace_back("table row");
        firstQuantity = names.size();
        for (const std::string& title : report.titles) titles << toQt(title);
        for (const std::string& name : value_names(system)) titles << toQt(names.emplace_back(name));
        names.emplace_back(report.goal == Goal::minima ? "value" : "residual");
        if (report.goal == Goal::minima) titles << tr("value");
        titles << tr("Result");
        RootValues rootValues(report.problem);
        for (const std::shared_ptr<const BatchRow>& row : report.first_rows) {
            if (row->error.empty()) rootValues.set_parameters(report.varied, row->values);
            add(*row, rootValues, report.nouns);
        }
    }

    void findOtherColumns(const BatchReport& report) {
        for (std::size_t column = 0; column < report.titles.size(); ++column) {
            const std::string title = lower_case(report.titles[column]);
            if (std::ranges::count(std::span(names).first(report.varied.size()), title, lower_case) > 0)
                continue;
            NumberStyle style;
            for (const auto& row : report.first_rows) style.column.note(row->cells[column]);
            const auto holdsNumber = [&](const auto& row) {
                return !std::isnan(numberIn(row->cells[column], style));
            };
            if (std::ranges::none_of(report.first_rows, holdsNumber)) continue;
            otherColumns[column] = style;
            const bool isTaken =
                std::ranges::count(value_names(report.problem.system()), report.titles[column]) > 0;
            names.push_back(report.titles[column] + (isTaken ? " in the table" : ""));
        }
    }

    void add(const BatchRow& row, RootValues& rootValues, Nouns nouns) {
        const SetOutcome outcome = row.result.outcome();
        QStringList own;
        for (const std::string& cell : row.cells) own << toQt(cell);
        const auto lineOf = [&](std::span<const double> quantities, double figure) {
            QStringList line = own;
            values.insert(values.end(), row.values.begin(), row.values.end());
            for (const auto& [column, style] : otherColumns)
                values.push_back(numberIn(row.cells[column], style));
            values.push_back(static_cast<double>(row.number));
            for (const double value : quantities) line << numberText(values.emplace_back(value), 10);
            values.push_back(figure);
            return line;
        };
        for (const PointRoot& root : row.result.roots)
            lines << (lineOf(rootValues.at(root), root.residual)
                      << toQt(name_of(root.status)) +
                             (root.spectrum ? ", " + toQt(root.spectrum->description()) : QString()));
        for (const Minimum& minimum : row.result.minima)
            lines << (lineOf(rootValues.at(minimum.x), minimum.value)
                      << numberText(minimum.value, 10) << toQt(minimum_status_text(minimum)));
        if (outcome.main == Outcome::root && !outcome.non_isolated) return;
        own.resize(titles.size());
        own.last() = !row.error.empty() ? toQt(row.error)
                     : outcome.non_isolated
                         ? tr("a curve of solutions")
                         : tr("no %1: %2").arg(toQt(nouns.first), outcomeText(outcome.main).toLower());
        lines << own;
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
      table_(new Table(tr("Batch results"), rows_)),
      plot_(new NavigablePlot(tr("Roots of the batch"))) {
    path_->setPlaceholderText(tr("table.csv"));
    auto* browse = described(new QPushButton(tr("Open…")), tr("Open a table"));
    bar()->addWidget(path_, 1);
    bar()->addWidget(browse);
    bar()->addWidget(decimal_);
    fromGuess_ = bar()->addSwitch(
        tr("From guess"), tr("One solve a row, not a search. A column named after an unknown is its guess"),
        &BatchRequest::from_guess);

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
    connect(path_, &QLineEdit::returnPressed, this, [this] { path_->setModified(true); });
    connect(&document(), &Document::loaded, this, [this] {
        chosenTable_.clear();
        setResumes(document().project().window.get<BatchState>().solved);
    });
    connect(&document(), &Document::gathering, this,
            [this](Studies& window) { window.set(BatchState{hasResult() || resumes()}); });
    connect(decimal_, &QComboBox::activated, this,
            [this](int index) { bar()->change(&BatchRequest::decimal, decimalMarks[index].toStdString()); });
    for (QComboBox* choice : {vertical_, horizontal_}) {
        connect(choice, &QComboBox::activated, this, [this] {
            bar()->store(
                BatchPlot{horizontal_->currentText().toStdString(), vertical_->currentText().toStdString()});
            plot_->resetView();
            draw();
        });
    }
}

void BatchView::browse() {
    auto* dialog = new QFileDialog(this, tr("Open a Table"), path_->text(),
                                   tr("Tables (*.csv *.tsv *.txt *.dat *.xlsx *.gz);;All files (*)"));
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(QFileDialog::ExistingFile);
    connect(dialog, &QFileDialog::fileSelected, this, &BatchView::chooseTable);
    dialog->open();
}

void BatchView::chooseTable(const QString& path) {
    path_->setModified(false);
    const QString whole = path.isEmpty() ? path : QFileInfo(path).absoluteFilePath();
    chosenTable_ = whole.toStdString();
    bar()->change(&BatchRequest::table, chosenTable_);
    run();
}

void BatchView::present(const Problem& /*problem*/) {
    const auto settings = bar()->settings<BatchRequest>();
    if (!path_->isModified()) path_->setText(toQt(settings.table));
    fromGuess_->setChecked(settings.from_guess);
    decimal_->setCurrentIndex(
        static_cast<int>(std::max<qsizetype>(0, decimalMarks.indexOf(toQt(settings.decimal)))));
}

StudyOrder BatchView::order(const Problem& problem) {
    auto request = bar()->settings<BatchRequest>();
    if (request.table.empty())
        throw InputError("open a CSV table whose columns are named after parameters. Each row is solved");
    if (request.table != chosenTable_ && !document().setup().files.may_read(request.table)) {
        throw InputError(
            "the project names a table outside its own folder, which is not read unasked. To read it, press "
            "Enter in the field above, or choose it with Open");
    }
    // A pipe or a terminal could keep the job waiting for ever.
    if (!is_regular_file(without_sheet(request.table))) throw InputError("there is no file " + request.table);
    if (!folder_ || !folder_->isValid()) folder_ = std::make_shared<const QTemporaryDir>();
    if (!folder_->isValid())
        throw InputError("cannot make a temporary folder for the results: " +
                         folder_->errorString().toStdString());
    request.csv = resultsIn(*folder_);
    request.lines_kept = mostLinesShown;
    // The sliders of the parameters that the table sets change nothing.
    std::vector<int> varied;
    for (const std::string& name :
         preview_ ? std::span(preview_->names).first(preview_->parameters) : std::span<const std::string>()) {
        if (names_parameter(problem.system(), name)) varied.push_back(find_parameter(problem.system(), name));
    }
    return {.request = request, .varied = varied, .waitsForRun = true};
}

void BatchView::accept(const std::shared_ptr<const Report>& report, bool isLast) {
    const auto& batch = static_cast<const BatchReport&>(*report);
    if (!preview_ || preview_->rows != batch.first_rows.size()) showRows(batch);
    hasEnded_ = isLast;
    QString status = toQt(batch.totals.text(batch.nouns));
    if (!isLast) return setStatus(status + "…");
    status = (batch.ending == Ending::finished ? QString() : tr("Stopped after ")) + status + '.';
    if (preview_->rows < batch.totals.rows)
        status += tr(" The first %1 lines are shown; the export has all.").arg(mostLinesShown);
    for (const std::string& note : batch.column_notes) status += tr(" Note: %1.").arg(toQt(note));
    setStatus(status, batch.totals.unreadable > 0 ? "error" : "muted");
}

void BatchView::showRows(const BatchReport& report) {
    const bool isFirst = !preview_;
    preview_ = std::make_shared<const Preview>(report);
    rows_->setTable(preview_->titles, preview_->lines);
    const auto chosen = bar()->settings<BatchPlot>();
    for (const auto& [choice, name, usual] : {std::tuple{horizontal_, &chosen.horizontal, std::size_t{0}},
                                              {vertical_, &chosen.vertical, preview_->firstQuantity}}) {
        setItems(choice, preview_->names);
        const int saved = choice->findText(toQt(*name));
        choice->setCurrentIndex(saved >= 0 ? saved : static_cast<int>(usual));
    }
    if (isFirst) {
        table_->fitColumns();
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
                                  values[first + vertical_->currentIndex()]);
    }
    roots.marker = roots.points.size() > 500 ? Marker::dot : Marker::disc;
    plot_->setSeries({roots});
    plot_->setVisible(roots.points.size() > 1);
    plot_->setLabels(horizontal_->currentText(), vertical_->currentText());
    const auto [across, up] = plot_->seriesRanges();
    plot_->setHome(across, up);
}

void BatchView::clearResult() {
    preview_.reset();
    hasEnded_ = false;
    rows_->setTable({}, {});
    plot_->setSeries({});
}

PlotWidget::CsvWriter BatchView::csvWriter() const {
    if (!hasEnded_) return {};
    return [folder = folder_](const std::string& path) {
        const ByteSource source = open_byte_source(resultsIn(*folder));
        OutputFile file(path);
        for (std::string block = source(); !block.empty(); block = source()) file.write(block);
        file.commit();
    };
}

}  // namespace rootsweep::gui
