#include "gui/files/models/table_watch.hpp"

#include <QDateTime>
#include <QFileInfo>

#include "base/file.hpp"
#include "base/interruption.hpp"
#include "gui/files/models/native_path.hpp"
#include "language/syntax/objective_lines.hpp"
#include "report/column_copies.hpp"
#include "report/data_reader.hpp"
#include "report/table_source.hpp"

namespace rootsweep::gui {
namespace {

/// Polling also sees a file that is replaced by another, or that lies on a network drive.
constexpr int pollMilliseconds = 500;

QString qtPath(const std::string& path) {
    return QFile::decodeName(path.c_str());
}

QString stampOf(const QString& path) {
    const QFileInfo file(path);
    return file.isFile() ? QString("%1 %2").arg(file.size()).arg(file.lastModified().toMSecsSinceEpoch())
                         : "";
}

}  // namespace

TableWatch::TableWatch(Document& document, Compute& compute)
    : document_(document), comparer_(compute, {}), reloader_(compute, tr("Reloading")) {
    connect(&timer_, &QTimer::timeout, this, &TableWatch::poll);
    connect(&reloader_, &JobRunner::failed, this, &TableWatch::failed);
    connect(&document, &Document::textRead, this, [this] {
        const std::string& text = document_.text();
        paths_ =
            text.find("from") == std::string::npos ? std::vector<std::string>() : language::data_paths(text);
        paths_.empty() ? timer_.stop() : timer_.start(pollMilliseconds);
        poll();
    });
    connect(&document, &Document::loaded, this, [this] {
        comparer_.cancel();
        reloader_.cancel();
        paths_.clear();
        stamps_.clear();
        comparedLines_.clear();
        findings_ = {};
        emit findingsChanged();
    });
}

void TableWatch::poll() {
    if (document_.isReading()) return;
    const DataFiles files = document_.setup().files;
    QMap<QString, QString> stamps;
    QStringList outside;
    bool filesChanged = false;
    for (const std::string& path : files.folder.empty() ? std::vector<std::string>() : paths_) {
        const std::string file = without_sheet(files.file_of(path));
        if (file == "-") continue;
        if (!files.may_read(file)) {
            outside << qtPath(real_path(file));
            continue;
        }
        const QString stamp = stamps[qtPath(file)] = stampOf(qtPath(file));
        filesChanged = filesChanged || stamps_.value(qtPath(file), stamp) != stamp;
    }
    stamps_ = stamps;
    outside.removeDuplicates();
    if (std::exchange(findings_.outside, outside) != outside) emit findingsChanged();
    // A line that the copies do not serve reads its file.
    if (filesChanged && (document_.diagnostic() || !readsOnlyCopies())) document_.setFiles(files, false);
    compare(filesChanged);
}

bool TableWatch::readsOnlyCopies() const {
    return std::ranges::all_of(lines(), [this](const DataSource& line) {
        return TableSource::find(line, document_.setup().files).is_carried();
    });
}

std::vector<DataSource> TableWatch::lines() const {
    const Problem* problem = document_.problem();
    return problem != nullptr && problem->system().objective ? problem->system().objective->sources
                                                             : std::vector<DataSource>();
}

void TableWatch::compare(bool filesChanged) {
    const DataFiles& files = document_.setup().files;
    if (document_.problem() == nullptr ||
        (!filesChanged && comparedLines_ == lines() && comparedFiles_ == files))
        return;
    comparedLines_ = lines();
    comparedFiles_ = files;
    comparer_.start([this, filesChanged, files, problem = *document_.problem(),
                     lines = lines()](JobContext& job) {
        const Interruptible interruptible(job.stop());
        QStringList changed;
        for (const DataSource& line : lines) {
            if (file_has_changed(problem.system(), line, files)) changed << qtPath(line.path);
        }
        changed.removeDuplicates();
        job.post([this, changed, filesChanged] {
            if (std::exchange(findings_.changed, changed) != changed || (filesChanged && !changed.isEmpty()))
                emit findingsChanged();
        });
    });
}

void TableWatch::reload() {
    if (document_.problem() == nullptr) return;
    reloader_.start([this, files = document_.setup().files, problem = *document_.problem(),
                     lines = lines()](JobContext& job) {
        const Interruptible interruptible(job.stop());
        DataFiles beside = files;
        beside.copies.clear();
        beside.carried.clear();
        std::vector<std::shared_ptr<const ColumnCopy>> copies;
        for (const DataSource& line : lines) {
            if (file_has_changed(problem.system(), line, files))
                copies.push_back(checked_copy(problem.system(), line, beside));
        }
        job.post([this, copies] {
            // The first copy that serves a line is the one that it reads.
            DataFiles now = document_.setup().files;
            now.copies.insert(now.copies.begin(), copies.begin(), copies.end());
            document_.setFiles(now, true);
        });
    });
}

void TableWatch::allowOutside() {
    DataFiles files = document_.setup().files;
    for (const QString& file : findings_.outside) files.allowed.push_back(nativePath(file));
    document_.setFiles(files, false);
}

}  // namespace rootsweep::gui
