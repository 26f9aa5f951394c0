#pragma once

#include <QAbstractListModel>
#include <QImage>

#include <vector>

#include "gui/models/job_runner.hpp"
#include "task/project.hpp"

namespace rootsweep::gui {

/// The examples that are built into the program. Each has a title, a thumbnail, and a sentence as its
/// accessible description. The first of a group is the one that the start page opens.
class ExampleModel : public QAbstractListModel {
    Q_OBJECT

public:
    enum class Group { solve, fit, dynamics, methods };

    explicit ExampleModel(Compute& compute);

    const Project& project(int row) const { return examples_[row].project; }
    Group group(int row) const { return examples_[row].group; }
    /// Draws the thumbnails that are missing, rough ones first, with no need of a compiler.
    void drawThumbnails(int width);
    /// Leaves the processor to other work.
    void pause() { runner_.stop(); }

    int rowCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;

private:
    struct Example {
        QString title;
        QString sentence;
        Project project;
        Group group = Group::solve;
        QImage thumbnail;
        int passesTried = 0;
    };

    std::vector<Example> examples_;
    JobRunner runner_;
};

}  // namespace rootsweep::gui
