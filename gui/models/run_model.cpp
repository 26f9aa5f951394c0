#include "gui/models/run_model.hpp"

#include <QBuffer>
#include <QDateTime>

#include <algorithm>

#include "gui/fits/models/fit_thumbnail.hpp"
#include "gui/models/solution_shapes.hpp"
#include "gui/models/text.hpp"
#include "gui/models/thumbnail.hpp"
#include "gui/models/wording.hpp"
#include "gui/models/workspace.hpp"
#include "report/attractor_format.hpp"
#include "report/minima_tables.hpp"

namespace rootsweep::gui {
namespace {

constexpr int thumbnailWidth = 240;
constexpr double thumbnailSeconds = 3;
constexpr std::size_t mostComparedRoots = 30;
constexpr qsizetype mostComparedLines = 12;

using Facts = QList<std::pair<QString, QString>>;

std::string pngOf(const QImage& image) {
    QBuffer buffer;
    image.save(&buffer, "PNG");
    return buffer.data().toStdString();
}

QString nameFor(const Problem& problem, std::size_t number) {
    QStringList values;
    const std::vector<Parameter>& parameters = problem.system().parameters;
    for (std::size_t position = 0; position < std::min<std::size_t>(parameters.size(), 3); ++position)
        values << toQt(parameters[position].name) + " = " + numberText(parameters[position].value.value);
    return RunModel::tr("Run %1").arg(number) + (values.isEmpty() ? QString() : ": " + values.join(", "));
}

Facts settingsOf(const KeptRun& run) {
    Setup setup = run.setup;
    Facts facts;
    for (const Field& field : fields_of(setup)) {
        if (field.title.empty()) continue;
        QString value = toQt(field.text());
        if (const auto* choice = std::get_if<Choice>(&field.target))
            value = field.name == "method" ? methodText(setup.options.iteration)
                                           : toQt(choice->titles[choice->get()]);
        if (const auto* on = std::get_if<bool*>(&field.target))
            value = **on ? RunModel::tr("yes") : RunModel::tr("no");
        facts.emplace_back(toQt(field.title), value.isEmpty() ? RunModel::tr("automatic") : value);
    }
    return facts << std::pair(RunModel::tr("Back end"), toQt(name_of(run.results.backend)));
}

QString findingsOf(const Summary& results) {
    if (results.minima.empty() || std::isnan(results.minima.front().goodness.r_squared))
        return rootCountText(results);
    return RunModel::tr("A fit with R² %1")
        .arg(toQt(r_squared_text(results.minima.front().goodness.r_squared)));
}

Facts resultsOf(const KeptRun& run) {
    const Summary& results = run.results;
    const auto starts = static_cast<double>(results.tally.starts);
    Facts facts{{RunModel::tr("Roots"), rootCountText(results)},
                {RunModel::tr("Starts"), countText(starts)},
                {RunModel::tr("Reached a root"),
                 percentText(static_cast<double>(results.tally.outcomes[0]) / std::max(starts, 1.0))},
                {RunModel::tr("Seconds"), numberText(results.total_seconds, 3)}};
    for (std::size_t k = 0; run.census && k < std::min(run.census->attractors.size(), mostComparedRoots);
         ++k) {
        const Attractor& attractor = run.census->attractors[k];
        facts.emplace_back(
            RunModel::tr("Attractor %1").arg(k + 1),
            toQt(describe(attractor, run.census->kind)) + ", " + percentText(run.census->share(attractor)));
    }
    for (std::size_t root = 0; root < std::min(results.roots.size(), mostComparedRoots); ++root) {
        QStringList coordinates;
        for (const double coordinate : results.roots[root].x) coordinates << numberText(coordinate, 8);
        facts.emplace_back(RunModel::tr("Root %1").arg(root + 1), coordinates.join(", "));
    }
    return facts;
}

/// Sets the runs' facts side by side; a run may have fewer than the others.
QList<QStringList> sideBySide(const QList<Facts>& runs) {
    QList<QStringList> rows;
    for (qsizetype run = 0; run < runs.size(); ++run) {
        for (qsizetype fact = 0; fact < runs[run].size(); ++fact) {
            const QString& name = runs[run][fact].first;
            auto row = std::ranges::find_if(
                rows, [&](const QStringList& cells) { return cells[0] == name && cells[run + 1].isNull(); });
            QStringList& cells = row == rows.end() ? rows.emplace_back(runs.size() + 1, QString()) : *row;
            cells[0] = name;
            cells[run + 1] = runs[run][fact].second;
        }
    }
    return rows;
}

}  // namespace

RunModel::RunModel(Workspace& workspace)
    : workspace_(workspace), runner_(workspace.compute, tr("Keeping the run")) {
    connect(&workspace.document, &Document::runsChanged, this, &RunModel::refresh);
    connect(&workspace.document, &Document::loaded, this, [this] {
        runner_.cancel();
        removals_.clear();
    });
    connect(&runner_, &JobRunner::failed, this, &RunModel::failed);
}

void RunModel::refresh() {
    const int rows = static_cast<int>(workspace_.document.runs().size());
    if (rows != rows_) {
        beginResetModel();
        rows_ = rows;
        endResetModel();
    } else if (rows > 0) {
        emit dataChanged(index(0), index(rows - 1));
    }
}

bool RunModel::canKeep() const {
    const Document& document = workspace_.document;
    return workspace_.search.result() && workspace_.search.isCurrent() && !document.diagnostic() &&
           !document.isReading();
}

void RunModel::keep() {
    if (!canKeep()) return;
    const Document& document = workspace_.document;
    KeptRun run{.name = nameFor(*document.problem(), document.runs().size() + 1).toStdString(),
                .date = QDateTime::currentDateTimeUtc().toString(Qt::ISODate).toStdString(),
                .setup = document.setup(),
                .view = document.view()};
    runner_.startAfterCurrent([this, run, found = workspace_.search.result(),
                               scene = workspace_.scene({thumbnailWidth, 1})](JobContext& job) {
        auto whole = std::make_shared<KeptRun>(run);
        try {
            // Saving reads no file for a kept run.
            whole->setup.files = with_copies(run.setup);
        } catch (const InputError&) {
            whole->setup.files = run.setup.files;
        }
        whole->results = found->summary;
        whole->census = found->report->census;
        try {
            const Stop soon = job.stop().within(thumbnailSeconds);
            whole->thumbnail = pngOf(
                workOf(found->problem.system()) == Work::fit
                    ? fitThumbnail(job.engine(), found->problem, whole->setup.files, thumbnailWidth, soon)
                : scene ? thumbnailOf(job.engine(), workspace_.colours, *scene, 2, soon)
                        : shapesThumbnail(found->problem, found->summary, thumbnailWidth));
        } catch (const Cancelled&) {
            whole->thumbnail.clear();
        }
        job.post([this, whole] {
            workspace_.document.editRuns(
                [&](std::vector<KeptRun>& runs) { runs.push_back(std::move(*whole)); });
            emit kept(rows_ - 1);
        });
    });
}

void RunModel::restore(int row) {
    const KeptRun& run = workspace_.document.runs()[row];
    workspace_.document.restore(run.setup, run.view);
}

void RunModel::remove(std::vector<int> rows) {
    std::ranges::sort(rows, std::greater());
    workspace_.document.editRuns([&](std::vector<KeptRun>& runs) {
        std::map<int, KeptRun>& removed = removals_.emplace_back();
        for (const int row : rows) {
            removed[row] = std::move(runs[row]);
            runs.erase(runs.begin() + row);
        }
    });
}

void RunModel::undoRemoval() {
    if (removals_.empty()) return;
    workspace_.document.editRuns([&](std::vector<KeptRun>& runs) {
        for (auto& [row, run] : removals_.back()) runs.insert(runs.begin() + row, std::move(run));
        removals_.pop_back();
    });
}

QList<QStringList> RunModel::comparison(const std::vector<int>& rows) const {
    QList<QStringList> texts;
    QList<Facts> settings;
    QList<Facts> results;
    for (const int row : rows) {
        const KeptRun& run = workspace_.document.runs()[row];
        texts << toQt(run.setup.text).split('\n');
        settings << settingsOf(run);
        results << resultsOf(run);
    }
    QList<Facts> lines(texts.size());
    for (qsizetype run = 0; run < texts.size(); ++run) {
        for (const QString& line : texts[run]) {
            if (lines[run].size() == mostComparedLines) break;
            if (!std::ranges::all_of(texts, [&](const QStringList& text) { return text.contains(line); }))
                lines[run].emplace_back(tr("Text"), line);
        }
    }
    QList<QStringList> differing = sideBySide(settings);
    differing.removeIf([](const QStringList& row) { return row.mid(1).count(row[1]) == row.size() - 1; });
    return sideBySide(lines) + differing + sideBySide(results);
}

int RunModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : rows_;
}

QVariant RunModel::data(const QModelIndex& index, int role) const {
    const std::vector<KeptRun>& runs = workspace_.document.runs();
    if (!index.isValid() || index.row() >= std::ssize(runs)) return {};
    const KeptRun& run = runs[index.row()];
    switch (role) {
        case Qt::DisplayRole:
        case Qt::EditRole:
            return toQt(run.name);
        case Qt::DecorationRole:
            return QImage::fromData(QByteArray::fromStdString(run.thumbnail), "PNG");
        case Qt::AccessibleDescriptionRole:
            return (run.census ? toQt(counted(run.census->attractors.size(), "attractor")) + ", "
                               : QString()) +
                   findingsOf(run.results) + '\n' + methodText(run.setup.options.iteration) + ", " +
                   QDateTime::fromString(toQt(run.date), Qt::ISODate)
                       .toLocalTime()
                       .toString("yyyy-MM-dd HH:mm");
        default:
            return {};
    }
}

bool RunModel::setData(const QModelIndex& index, const QVariant& value, int role) {
    const QString name = value.toString().trimmed();
    if (!index.isValid() || role != Qt::EditRole || name.isEmpty() || name == data(index, role)) return false;
    workspace_.document.editRuns(
        [&](std::vector<KeptRun>& runs) { runs[index.row()].name = name.toStdString(); });
    return true;
}

Qt::ItemFlags RunModel::flags(const QModelIndex& index) const {
    return QAbstractListModel::flags(index) | (index.isValid() ? Qt::ItemIsEditable : Qt::NoItemFlags);
}

}  // namespace rootsweep::gui
