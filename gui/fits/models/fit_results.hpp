#pragma once

#include <QObject>

#include "gui/fits/models/data_sets.hpp"
#include "gui/fits/models/fit_settings.hpp"
#include "gui/models/job_runner.hpp"

namespace rootsweep {
class FitsReport;
}

namespace rootsweep::gui {

class Document;
class Workspace;
struct SearchResult;

/// What the search has found of a fit, which of it is chosen, and the picture of that. The
/// picture is made on a worker thread.
class FitResults : public QObject {
    Q_OBJECT

public:
    explicit FitResults(Workspace& workspace);

    Document& document() const;
    /// Null unless the text is a fit. It stays, out of date, until a newer search reports.
    const std::shared_ptr<const SearchResult>& found() const { return found_; }
    /// The same as many fits, or null.
    std::shared_ptr<const FitsReport> many() const;
    /// Of a global fit: the figures of the whole. Otherwise null.
    const Minimum* whole() const;
    /// The minimum that may have profiles: the best, or of a global fit the first group that is drawn.
    const Minimum* profiled() const;
    /// Null until the data have been read. It has no model before the first result.
    const std::shared_ptr<const FitPicture>& picture() const { return picture_; }
    const QString& error() const { return error_; }

    /// The position of the chosen minimum.
    int chosen() const { return chosen_; }
    void choose(int position);
    /// The positions of the groups that are drawn.
    std::vector<int> groups() const;
    /// The chosen one, or that of the first group that is drawn. May be null.
    const Minimum* minimum() const;

    const FitSettings& settings() const { return settings_; }
    void change(const std::function<void(FitSettings&)>& edit);

    /// The points of one of the picture's tables that the text omits now, which the fit may not know yet.
    const RowSet& omitted(int table) const;
    /// Edits the text. Each point is a table and a number. If all of them are left out already, they are
    /// taken back in.
    void toggle(const std::vector<std::pair<int, std::uint64_t>>& points);
    void includeAll();

signals:
    void foundChanged();
    void choiceChanged();
    /// Or how it is drawn, or which of its points are left out.
    void pictureChanged();
    void refused(const QString& reason);

private:
    void followSearch();
    void followText();
    void followSelection();
    void readSettings();
    void makePicture();
    void editText(const std::function<std::string(std::string)>& edit);

    Workspace& workspace_;
    FitSettings settings_;
    std::shared_ptr<const SearchResult> found_;
    int chosen_ = 0;
    std::shared_ptr<const FitPicture> picture_;
    quint64 pictureRevision_ = 0;
    std::vector<DataSource> sources_;  // Of the text as it stands.
    QString error_;
    JobRunner runner_;
};

}  // namespace rootsweep::gui
