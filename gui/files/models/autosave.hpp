#pragma once

#include <QDateTime>
#include <QLockFile>
#include <QObject>
#include <QTimer>

#include <memory>
#include <optional>
#include <vector>

#include "gui/files/models/origin.hpp"
#include "gui/models/document.hpp"

namespace rootsweep::gui {

/// Unsaved work of a window that is gone. While this lives, no other window is offered it.
struct LostWork {
    QString copy;  ///< The autosaved project.
    QDateTime time;
    std::unique_ptr<QLockFile> lock;

    /// The project, and the file that it was opened from. Throws InputError.
    std::pair<Project, Origin> read() const;
};

/// The latest first.
std::vector<LostWork> findLostWork();

/// Keeps a copy of a document's unsaved changes in the user's data folder, never in the file itself.
/// A lock marks the copy as belonging to a running window, so one with no lock was left by a crash.
class Autosave : public QObject {
    Q_OBJECT

public:
    Autosave(Document& document, Compute& compute);
    ~Autosave() override;

    /// The document, opened from `origin`, has unsaved changes. A copy follows within two seconds.
    void schedule(const Origin& origin);
    /// Makes the copy before it returns, and says whether it could.
    bool saveNow(const Origin& origin);
    /// Nothing is unsaved any more, or the user has let it go.
    void clear();

signals:
    /// Sent once for a run of failures.
    void failed(const QString& message);

private:
    Project snapshot();
    void saveInBackground();

    Document& document_;
    QString copy_;
    Origin origin_;
    QLockFile lock_;
    QTimer timer_;
    bool unsaved_ = false;
    bool failing_ = false;
    std::optional<JobRunner> writer_;
};

}  // namespace rootsweep::gui
