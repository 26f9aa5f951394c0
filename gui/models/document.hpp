#pragma once

#include <QObject>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "gui/models/job_runner.hpp"
#include "gui/models/work.hpp"
#include "task/project.hpp"

class QTextDocument;

namespace rootsweep {
struct DeclarationEdit;
}

namespace rootsweep::gui {

/// The open project, and what its text means. The text is the one source of truth: sliders and tables edit
/// it, so they share its undo history, as do the settings. It is read on a worker thread after every change.
class Document : public QObject {
    Q_OBJECT

public:
    explicit Document(Compute& compute);

    /// Replaces everything, the undo history too. A bare text with rates opens on its flow, while a project
    /// keeps the method that it was saved with.
    void load(const Project& project);
    const Project& project() const { return project_; }
    /// The project with how the window stands now, to be saved.
    Project snapshot();
    /// Takes over a setup and a view. The change of text can be undone.
    void restore(const Setup& setup, const View& view);

    QTextDocument* textDocument() const { return text_; }
    const std::string& text() const { return project_.setup.text; }
    const Setup& setup() const { return project_.setup; }
    /// Changes only the stretch that differs, as one step of the undo history.
    void replaceText(const std::string& text);
    /// Text changes from here to `endGesture` are undone together: one drag of a slider.
    void beginGesture();
    void endGesture();

    /// Changes a declaration in the text, or signals `editRefused`. Returns whether it could.
    bool edit(const std::string& name, const DeclarationEdit& change);
    /// Writes a parameter's value into the text, in the fewest digits that give this double.
    void setParameter(const std::string& name, double value);

    /// The last text that was valid. Null until there has been one.
    const Problem* problem() const { return problem_ ? &*problem_ : nullptr; }
    /// What `problem()` was read from.
    const Setup& validSetup() const { return validSetup_; }
    /// Counts the changes of `problem()`.
    quint64 revision() const { return revision_; }
    /// Counts those changes that need another kernel.
    std::size_t shape() const { return shape_; }
    /// Set while the text is invalid; `problem()` is then stale.
    const std::optional<Diagnostic>& diagnostic() const { return diagnostic_; }
    /// The text has changed, and is still being read.
    bool isReading() const { return acceptedReading_ != lastReading_; }

    /// That of the last valid text, but a flow under a solver's method is solved.
    Work work() const;
    /// It has dynamics whose starts cannot be sorted by attractors, as when a forcing never repeats.
    bool hasOnlyTrajectories() const;
    /// Whether the automatic method follows it in time. Any other flow needs the method `flow` for that.
    bool movesByDefault() const { return problem_ && (problem_->system().is_map || !canFlow_); }

    /// Makes the project carry a table, which a `data` line can then name.
    void carry(const std::string& name, std::shared_ptr<const std::string> table);
    /// Reads the tables anew, from these places. `isWorthSaving` if what the project carries has changed.
    void setFiles(const DataFiles& files, bool isWorthSaving);
    /// It was saved into `folder` with these copies, which it reads from now on, as it would if it were
    /// opened.
    void adoptCopies(const DataFiles& saved, const std::string& folder);

    const Options& options() const { return project_.setup.options; }
    void setOptions(const Options& options);
    bool complexUnknowns() const { return project_.setup.complex; }
    void setComplexUnknowns(bool complex);

    /// What the basin plot shows. Changing it does not count as a modification.
    const View& view() const { return project_.views.front(); }
    void setView(const View& view);

    const std::vector<KeptRun>& runs() const { return project_.runs; }
    void editRuns(const std::function<void(std::vector<KeptRun>&)>& edit);

    /// Each study keeps its settings here, and reads them again on `loaded`.
    const Studies& studies() const { return project_.studies; }
    /// Returns whether they changed.
    bool setStudies(const Studies& studies);

signals:
    /// Another project is open. `problem()` is null until its text has been read.
    void loaded();
    /// The user changed something that is worth saving.
    void modified();
    /// The equations, a range or a parameter's value changed.
    void problemChanged();
    /// Comes before that when the new system has little to do with the old, as after a paste.
    void systemReplaced();
    /// The text was read, well or not. A change to a comment gives this alone.
    void textRead();
    void optionsChanged();
    void viewChanged();
    void runsChanged();
    void studiesChanged();
    /// Comes after that when undo or redo was the cause, and so no control knows of it.
    void studiesRestored();
    /// Each part of the window adds its state, which it finds in `Project::window` when that is loaded.
    void gathering(rootsweep::Studies& window);
    void editRefused(const QString& reason);

private:
    struct Reading;
    struct Settings;
    class SettingsChange;

    Settings settings() const;
    /// As one step of the undo history.
    void changeSettings(const Settings& wanted);
    void applySettings(const Settings& wanted, bool isFromHistory);
    void read();
    void accept(const Reading& reading);
    void followRates(bool canFlow);
    void followRenamedIteration(const System& system);
    /// Drops a `--set` of the name that came with the project, which would hide an edit to the text.
    void dropOverride(const std::string& name);

    Compute& compute_;
    Project project_;  // Its text is as loaded, with its own line ends, until the first edit.
    QTextDocument* text_;
    QString typed_;
    bool loading_ = false;
    bool inGesture_ = false;
    std::optional<bool> couldFlow_;  // Absent while the method is the one that was saved or kept.
    bool canFlow_ = false;
    Work unreadWork_ = Work::none;  // Stands until there is a problem.
    int gestureUndoSteps_ = -1;

    std::optional<Problem> problem_;
    Setup validSetup_;
    std::optional<Diagnostic> diagnostic_;
    quint64 revision_ = 0;
    quint64 dataEdition_ = 0;  // Counts the times that the tables have changed under the text.
    quint64 shownEdition_ = 0;
    quint64 lastReading_ = 0;
    quint64 acceptedReading_ = 0;
    std::size_t shape_ = 0;
    JobRunner reader_;
};

}  // namespace rootsweep::gui
