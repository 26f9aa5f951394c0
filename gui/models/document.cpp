#include "gui/models/document.hpp"

#include <QHash>
#include <QTextCursor>
#include <QTextDocument>

#include <algorithm>

#include "dynamics/trajectory.hpp"
#include "gui/models/compute.hpp"
#include "gui/models/text.hpp"
#include "language/editing.hpp"
#include "model/assumed_ranges.hpp"
#include "model/changes.hpp"
#include "model/data.hpp"
#include "model/initial_values.hpp"
#include "model/objective.hpp"
#include "model/print.hpp"
#include "roots/beyond.hpp"
#include "roots/stability.hpp"
#include "search/suggested_starts.hpp"
#include "task/data.hpp"

namespace rootsweep::gui {
namespace {

/// New equations wait this long for the next key, so that a half-typed name does not replace the picture.
constexpr int typingPauseMs = 160;

/// Unlike `toPlainText`, this keeps non-breaking spaces.
QString typedText(const QTextDocument& document) {
    return document.toRawText().replace(QChar::ParagraphSeparator, '\n').replace(QChar::LineSeparator, '\n');
}

/// Whether the unknowns differ, or one stretch that is most of the equations.
bool areUnrelated(const System& one, const System& other) {
    if (!std::ranges::equal(one.unknowns, other.unknowns, {}, &Unknown::name, &Unknown::name)) return true;
    const auto textOf = [](const System& system) {
        std::string text;
        for (const Equation& equation : system.equations)
            text += equation.part == Part::imaginary ? "" : equation.text;
        for (const std::string& line :
             system.objective ? system.objective->texts : std::vector<std::string>())
            text += line;
        return text;
    };
    const std::string before = textOf(one);
    const std::string after = textOf(other);
    const auto head = std::ranges::mismatch(before, after).in1 - before.begin();
    const auto tail =
        std::mismatch(before.rbegin(), before.rend(), after.rbegin(), after.rend()).first - before.rbegin();
    return head + tail < std::min(std::ssize(before), std::ssize(after)) * 2 / 3;
}

/// Long tables take too long to read again at every key.
Problem withData(const Problem& problem, const DataFiles& files, const std::optional<Problem>& shown) {
    constexpr std::size_t mostRowsReadAgain = 50'000;
    const Objective* objective = problem.system().objective.get();
    const bool isKnown = objective != nullptr && shown && shown->data() &&
                         shown->data()->rows() > mostRowsReadAgain &&
                         shown->system().objective->sources == objective->sources;
    return isKnown ? problem.with_data(shown->data()) : with_tables(problem, files);
}

/// A portrait should hold the orbit from the initial values, unless that runs away.
std::vector<Range> holdingFirstOrbit(const Problem& problem, std::vector<Range> ranges,
                                     const Stop& stop) try {
    constexpr int mostAxes = 3;
    constexpr std::uint64_t mostSteps = 1000;
    constexpr double mostWidths = 20;
    const System& system = problem.system();
    if (!has_initial_values(system) || problem.unknown_count() > mostAxes || !why_no_flow(system).empty())
        return ranges;
    const std::vector<double> start = starting_point(problem, problem.parameter_values());
    const Trajectory orbit = follow_start(DynamicalSystem(problem, {.method = Method::flow}, start), nullptr,
                                          start, mostSteps, stop);
    for (std::size_t i = 0; i < ranges.size(); ++i) {
        const auto [low, high] = std::ranges::minmax(orbit.path, {}, [i](const auto& x) { return x[i]; });
        if (!system.unknowns[i].range_is_assumed || !(high[i] - low[i] < mostWidths * ranges[i].width()))
            continue;
        widen(ranges[i], low[i]);
        widen(ranges[i], high[i]);
    }
    return ranges;
} catch (const InputError&) {
    return ranges;  // Its trajectory will say why it cannot be followed.
}

/// The pictures should show the answers of a text that gives no range. The search looks further by itself.
Problem withFittingRanges(const Problem& problem) {
    constexpr double secondsToScout = 0.2;
    std::vector<Range> ranges = scout(problem, Stop().within(secondsToScout)).ranges;
    return with_suggested_ranges(
        problem.with_ranges(holdingFirstOrbit(problem, std::move(ranges), Stop().within(secondsToScout))));
}

bool canFlow(const Problem& problem) {
    if (problem.system().is_large || !why_no_flow(problem.system()).empty()) return false;
    try {
        const DynamicalSystem dynamics(problem, {.method = Method::flow});
        dynamics.require_attractors();
        return !dynamics.has_families();
    } catch (const InputError&) {
        return false;
    }
}

}  // namespace

struct Document::Reading {
    quint64 number = 0;
    quint64 edition = 0;
    Setup setup;
    std::optional<Problem> problem;
    std::optional<Diagnostic> diagnostic;
    bool canFlow = false;
};

/// All that undo covers besides the text.
struct Document::Settings {
    Options options;
    bool complex = false;
    Studies studies;

    bool operator==(const Settings&) const = default;
};

/// Lies in the text's own history, so that edits and settings are undone in the order in which they were
/// made.
class Document::SettingsChange : public QAbstractUndoItem {
public:
    SettingsChange(Document& document, Settings after)
        : document_(document), before_(document.settings()), after_(std::move(after)) {}

    void undo() override { document_.applySettings(before_, true); }
    void redo() override { document_.applySettings(after_, true); }

private:
    Document& document_;
    Settings before_;
    Settings after_;
};

Document::Document(Compute& compute)
    : compute_(compute), text_(new QTextDocument(this)), reader_(compute, {}) {
    project_.views.resize(1);
    project_.setup.files.keeps_data = true;
    // A highlighter makes the document signal changes too, so the text itself is compared.
    connect(text_, &QTextDocument::contentsChanged, this, [this] {
        QString now = typedText(*text_);
        if (now == typed_) return;
        typed_ = std::move(now);
        if (loading_) return;
        project_.setup.text = typed_.toStdString();
        read();
        emit modified();
    });
}

void Document::load(const Project& project) {
    const bool isBlank = project.setup.text.empty();
    couldFlow_ = project.is_bare_text || isBlank ? std::optional(false) : std::nullopt;
    unreadWork_ = isBlank ? Work::none : std::max(work(), Work::solve);
    project_ = project;
    // A file that differs from its copy brings an offer here, and no refusal.
    project_.setup.files.keeps_data = true;
    validSetup_ = {};
    if (project_.views.empty()) project_.views.resize(1);
    loading_ = true;
    text_->setPlainText(QString::fromStdString(project.setup.text));
    loading_ = false;

    reader_.cancel();
    problem_.reset();
    diagnostic_.reset();
    compute_.setDevice(options().device);
    emit loaded();
    emit optionsChanged();
    emit viewChanged();
    emit runsChanged();
    read();
}

Project Document::snapshot() {
    Project project = project_;
    emit gathering(project.window);
    return project;
}

Work Document::work() const {
    if (!problem_) return unreadWork_;
    const Work asked = workOf(problem_->system());
    const bool isSolved = asked == Work::dynamics && !hasOnlyTrajectories() &&
                          !is_dynamical(problem_->system(), options().iteration);
    return isSolved ? Work::solve : asked;
}

bool Document::hasOnlyTrajectories() const {
    return problem_ && !canFlow_ && options().iteration.method == Method::automatic &&
           why_no_flow(problem_->system()).empty();
}

void Document::restore(const Setup& setup, const View& view) {
    QTextCursor step(text_);
    step.beginEditBlock();
    replaceText(setup.text);
    changeSettings({setup.options, setup.complex, studies()});
    step.endEditBlock();
    const DataFiles files = project_.setup.files;
    project_.setup = setup;
    project_.setup.files = files;
    project_.setup.files.decimal = setup.files.decimal;
    couldFlow_.reset();
    read();
    setView(view);
    emit optionsChanged();
    emit modified();
}

void Document::replaceText(const std::string& text) {
    const QString now = QString::fromStdString(text).replace("\r\n", "\n").replace('\r', '\n');
    if (now == typed_) return;
    const auto head =
        std::mismatch(now.begin(), now.end(), typed_.cbegin(), typed_.cend()).first - now.begin();
    const auto tail =
        std::mismatch(now.rbegin(), now.rend() - head, typed_.crbegin(), typed_.crend() - head).first -
        now.rbegin();

    QTextCursor cursor(text_);
    cursor.setPosition(static_cast<int>(head));
    cursor.setPosition(static_cast<int>(typed_.size() - tail), QTextCursor::KeepAnchor);
    if (inGesture_ && gestureUndoSteps_ == text_->availableUndoSteps()) {
        cursor.joinPreviousEditBlock();
    } else {
        cursor.beginEditBlock();
    }
    cursor.insertText(now.mid(head, now.size() - head - tail));
    cursor.endEditBlock();
    gestureUndoSteps_ = text_->availableUndoSteps();
}

void Document::beginGesture() {
    inGesture_ = true;
    gestureUndoSteps_ = -1;
}

void Document::endGesture() {
    inGesture_ = false;
}

bool Document::edit(const std::string& name, const DeclarationEdit& change) {
    try {
        replaceText(edit_declaration(typed_.toStdString(), name, change));
    } catch (const InputError& error) {
        emit editRefused(QString::fromUtf8(error.what()));
        return false;
    }
    if (change.value) dropOverride(name);
    return true;
}

void Document::setParameter(const std::string& name, double value) {
    edit(name, {.value = format_number(value)});
}

void Document::dropOverride(const std::string& name) {
    const auto sets = [&](const std::string& assignment) { return assignment.starts_with(name + "="); };
    if (std::erase_if(project_.setup.set, sets) > 0) read();
}

void Document::carry(const std::string& name, std::shared_ptr<const std::string> table) {
    project_.setup.files.carried[name] = std::move(table);
    read();
    emit modified();
}

void Document::setFiles(const DataFiles& files, bool isWorthSaving) {
    project_.setup.files = files;
    ++dataEdition_;
    read();
    if (isWorthSaving) emit modified();
}

void Document::adoptCopies(const DataFiles& saved, const std::string& folder) {
    DataFiles& files = project_.setup.files;
    // The older ones stay, for the texts that undo may bring back.
    std::erase_if(files.copies,
                  [&saved](const auto& copy) { return std::ranges::count(saved.copies, copy) > 0; });
    files.copies.insert(files.copies.begin(), saved.copies.begin(), saved.copies.end());
    if (files.folder.empty()) files.folder = folder;
    read();
}

Document::Settings Document::settings() const {
    return {options(), complexUnknowns(), studies()};
}

void Document::changeSettings(const Settings& wanted) {
    if (wanted == settings()) return;
    text_->appendUndoItem(std::make_unique<SettingsChange>(*this, wanted).release());
    applySettings(wanted, false);
}

void Document::applySettings(const Settings& wanted, bool isFromHistory) {
    const Settings before = settings();
    project_.setup.options = wanted.options;
    project_.setup.complex = wanted.complex;
    project_.studies = wanted.studies;
    compute_.setDevice(options().device);
    if (wanted.complex != before.complex) read();
    if (wanted.options != before.options || wanted.complex != before.complex) emit optionsChanged();
    if (wanted.studies != before.studies) {
        emit studiesChanged();
        if (isFromHistory) emit studiesRestored();
    }
    emit modified();
}

void Document::setOptions(const Options& options) {
    changeSettings({options, complexUnknowns(), studies()});
}

void Document::setComplexUnknowns(bool complex) {
    changeSettings({options(), complex, studies()});
}

void Document::setView(const View& view) {
    if (view == project_.views.front()) return;
    project_.views.front() = view;
    emit viewChanged();
}

void Document::editRuns(const std::function<void(std::vector<KeptRun>&)>& edit) {
    edit(project_.runs);
    emit runsChanged();
    emit modified();
}

bool Document::setStudies(const Studies& studies) {
    if (studies == project_.studies) return false;
    changeSettings({options(), complexUnknowns(), studies});
    return true;
}

void Document::read() {
    // A reading under way is let finish, or a fast drag on a large system would never show anything.
    reader_.stop();
    reader_.startAfterCurrent([this, setup = project_.setup, number = ++lastReading_, edition = dataEdition_,
                               hasNewData = dataEdition_ != shownEdition_,
                               shown = problem_](JobContext& job) {
        Reading reading{number, edition, setup};
        try {
            reading.problem =
                withData(Problem(setup.read("<editor>")), setup.files, hasNewData ? std::nullopt : shown);
            reading.problem = withFittingRanges(*reading.problem);
            reading.canFlow = canFlow(*reading.problem);
        } catch (const TextError& error) {
            reading.diagnostic = error.diagnostic();
        } catch (const std::exception& error) {
            reading.diagnostic = Diagnostic{.message = error.what()};
        }
        if (reading.diagnostic)
            reading.diagnostic->message = withoutFlags(toQt(reading.diagnostic->message)).toStdString();
        if (reading.problem && shown && !same_shape(*shown, *reading.problem) && !job.pause(typingPauseMs))
            return;
        job.post([this, reading] { accept(reading); });
    });
}

/// The chosen iteration stays chosen under a new name. One that is gone gives way to the automatic method.
void Document::followRenamedIteration(const System& system) {
    Iteration& chosen = project_.setup.options.iteration;
    const auto has = [](const System& text, const std::string& name) {
        return std::ranges::count(text.iterations, name, &NamedIteration::name) > 0;
    };
    if (chosen.name.empty() || has(system, chosen.name) || !problem_) return;
    const auto renamed = std::ranges::find_if(
        system.iterations, [&](const NamedIteration& one) { return !has(problem_->system(), one.name); });
    chosen.name = renamed != system.iterations.end() ? renamed->name : "";
    if (chosen.name.empty()) chosen.method = Method::automatic;
}

/// The flow becomes the method when a text gains rates, and gives way when it loses them.
void Document::followRates(bool canFlow) {
    Method& method = project_.setup.options.iteration.method;
    canFlow_ = canFlow;
    if (std::exchange(couldFlow_, canFlow).value_or(canFlow) == canFlow) return;
    if (canFlow ? method != Method::custom : method == Method::flow)
        method = canFlow ? Method::flow : Method::automatic;
}

void Document::accept(const Reading& reading) {
    acceptedReading_ = reading.number;
    diagnostic_ = reading.diagnostic;
    if (reading.problem) {
        // A table with `by` is no part of the problem, so only the edition shows that it has changed.
        const bool hasNewData = std::exchange(shownEdition_, reading.edition) != reading.edition;
        const bool changed = !problem_ || hasNewData || !same_meaning(*problem_, *reading.problem);
        const bool reshaped = !problem_ || !same_shape(*problem_, *reading.problem);
        if (reshaped) ++shape_;
        if (changed && problem_ && areUnrelated(problem_->system(), reading.problem->system()))
            emit systemReplaced();
        const Options before = options();
        if (reshaped) followRenamedIteration(reading.problem->system());
        followRates(reading.canFlow);
        problem_ = reading.problem;
        validSetup_ = reading.setup;
        if (changed) ++revision_;
        if (options() != before) emit optionsChanged();
        if (changed) {
            emit problemChanged();
        }
    }
    emit textRead();
}

}  // namespace rootsweep::gui
