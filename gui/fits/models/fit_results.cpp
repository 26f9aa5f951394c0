#include "gui/fits/models/fit_results.hpp"

#include "gui/fits/models/fit_text.hpp"
#include "gui/models/text.hpp"
#include "gui/models/workspace.hpp"
#include "task/fits.hpp"

namespace rootsweep::gui {
namespace {

/// More would not be told apart on one plot.
constexpr int groupsDrawnAtFirst = 8;

/// Null unless it is a fit.
const Objective* objectiveOf(const Problem* problem) {
    return problem != nullptr && workOf(problem->system()) == Work::fit ? problem->system().objective.get()
                                                                        : nullptr;
}

bool differOnlyInOmitted(std::vector<DataSource> some, std::vector<DataSource> others) {
    for (std::vector<DataSource>* sources : {&some, &others}) {
        for (DataSource& source : *sources) source.omitted = {};
    }
    return some == others;
}

}  // namespace

FitResults::FitResults(Workspace& workspace) : workspace_(workspace), runner_(workspace.compute, {}) {
    connect(&workspace.search, &RootSearch::resultChanged, this, &FitResults::followSearch);
    connect(&workspace.selection, &RootSelection::changed, this, &FitResults::followSelection);
    connect(&document(), &Document::problemChanged, this, &FitResults::followText);
    connect(&document(), &Document::studiesChanged, this, &FitResults::readSettings);
    connect(&document(), &Document::loaded, this, [this] {
        runner_.cancel();
        picture_.reset();
        settings_ = document().studies().get<FitSettings>();
        emit pictureChanged();
    });
    connect(&runner_, &JobRunner::failed, this, [this](const QString& message) {
        error_ = message;
        picture_.reset();
        emit pictureChanged();
    });
}

Document& FitResults::document() const {
    return workspace_.document;
}

std::shared_ptr<const FitsReport> FitResults::many() const {
    return found_ ? std::dynamic_pointer_cast<const FitsReport>(found_->report) : nullptr;
}

const Minimum* FitResults::whole() const {
    return many() && !found_->summary.minima.empty() ? &found_->summary.minima.front() : nullptr;
}

const Minimum* FitResults::profiled() const {
    if (many()) return minimum();
    return found_ && !found_->summary.minima.empty() ? &found_->summary.minima.front() : nullptr;
}

void FitResults::followSearch() {
    const auto& result = workspace_.search.result();
    found_ = result && objectiveOf(&result->problem) != nullptr ? result : nullptr;
    chosen_ = 0;
    emit foundChanged();
    followSelection();
    emit choiceChanged();
    makePicture();
}

void FitResults::followText() {
    const Objective* objective = objectiveOf(document().problem());
    sources_ = objective != nullptr ? objective->sources : std::vector<DataSource>();
    // The old curve stays until there is a new one, but new data are shown at once.
    if (picture_ && objective != nullptr &&
        differOnlyInOmitted(sources_, objectiveOf(&picture_->problem)->sources))
        return emit pictureChanged();
    found_.reset();
    picture_.reset();
    emit foundChanged();
    emit choiceChanged();
    emit pictureChanged();
    makePicture();
}

void FitResults::followSelection() {
    for (int at = 0; found_ && at < std::ssize(found_->colours); ++at) {
        if (workspace_.selection.contains(found_->colours[at])) return choose(at);
    }
}

void FitResults::choose(int position) {
    if (!found_ || position >= std::ssize(found_->summary.minima) ||
        std::exchange(chosen_, position) == position)
        return;
    if (position < std::ssize(found_->colours)) workspace_.selection.set({found_->colours[position]});
    emit choiceChanged();
    makePicture();
}

std::vector<int> FitResults::groups() const {
    const auto fits = many();
    const int count = fits ? static_cast<int>(fits->described.size()) : groupsDrawnAtFirst;
    std::vector<int> positions;
    for (int at = 0; fits && at < count; ++at) {
        if (std::ranges::count(settings_.groups, fits->kept[at + 1].front()) > 0) positions.push_back(at);
    }
    if (!positions.empty()) return positions;
    for (int at = 0; at < std::min(count, groupsDrawnAtFirst); ++at) positions.push_back(at);
    return positions;
}

const Minimum* FitResults::minimum() const {
    if (const auto fits = many(); fits && !fits->described.empty()) {
        const std::optional<Minimum>& first = fits->described[groups().front()];
        return first ? &*first : nullptr;
    }
    return found_ && chosen_ < std::ssize(found_->summary.minima) ? &found_->summary.minima[chosen_]
                                                                  : nullptr;
}

void FitResults::change(const std::function<void(FitSettings&)>& edit) {
    FitSettings wanted = settings_;
    edit(wanted);
    Studies studies = document().studies();
    studies.set(wanted);
    document().setStudies(studies);
}

void FitResults::readSettings() {
    const FitSettings before = std::exchange(settings_, document().studies().get<FitSettings>());
    if (before == settings_) return;
    if (before.groups != settings_.groups) emit choiceChanged();
    if (std::tie(before.line, before.across, before.groups) !=
        std::tie(settings_.line, settings_.across, settings_.groups))
        return makePicture();
    emit pictureChanged();
}

void FitResults::makePicture() {
    const Problem* problem = found_ ? &found_->problem : document().problem();
    const Objective* objective = objectiveOf(problem);
    if (objective == nullptr) return runner_.cancel();
    DataChoice choice{settings_.line, settings_.across};
    const auto fits = many();
    for (const int group : objective->grouped() != nullptr ? groups() : std::vector{0}) {
        const Minimum* single = minimum();
        choice.fits.emplace_back(group, fits                ? fits->described[group]
                                        : single != nullptr ? std::optional(*single)
                                                            : std::nullopt);
    }
    const quint64 revision = found_ ? found_->revision : document().revision();
    JobRunner::Work work = [this, problem = *problem, choice, revision, files = document().validSetup().files,
                            tables = picture_ && pictureRevision_ == revision
                                         ? picture_->tables
                                         : PointTables()](JobContext& job) mutable {
        const Interruptible interruptible(job.stop());
        const std::vector<DataSource>& sources = problem.system().objective->sources;
        while (tables.size() < sources.size()) {
            tables.push_back(std::make_shared<const TablePoints>(
                read_points(sources[tables.size()], files, FitsReport::most_described)));
        }
        job.post([this, revision, made = std::make_shared<const FitPicture>(problem, tables, choice)] {
            picture_ = made;
            pictureRevision_ = revision;
            error_.clear();
            emit pictureChanged();
        });
    };
    // The previews of a search may come faster than a model in time is drawn, and must not cancel each other.
    const bool isPreview = found_ && !found_->final && revision == pictureRevision_;
    isPreview ? runner_.startAfterCurrent(std::move(work)) : runner_.start(std::move(work));
}

const RowSet& FitResults::omitted(int table) const {
    static const RowSet none;
    return table >= 0 && table < std::ssize(sources_) ? sources_[table].omitted : none;
}

void FitResults::editText(const std::function<std::string(std::string)>& edit) {
    if (document().diagnostic())
        return emit refused(tr("Mend the text first: the points that are left out are listed in it."));
    try {
        document().replaceText(edit(document().text()));
    } catch (const InputError& error) {
        emit refused(sentenceOf(toQt(error.what())));
    }
}

void FitResults::toggle(const std::vector<std::pair<int, std::uint64_t>>& points) {
    if (points.empty()) return;
    editText([&points](std::string text) {
        // The text may be ahead of what has been read, after two quick clicks.
        std::map<int, RowSet> lists;
        bool areAllOut = true;
        for (const auto& [table, number] : points) {
            if (!lists.contains(table)) lists[table] = omittedIn(text, table);
            areAllOut = areAllOut && lists[table].contains(number);
        }
        for (const auto& [table, number] : points)
            areAllOut ? lists[table].remove(number) : lists[table].add(number);
        for (const auto& [table, list] : lists) text = withOmitted(text, table, list);
        return text;
    });
}

void FitResults::includeAll() {
    editText([this](std::string text) {
        for (int table = 0; table < std::ssize(sources_); ++table) text = withOmitted(text, table, {});
        return text;
    });
}

}  // namespace rootsweep::gui
