#pragma once

#include <QToolBar>

#include "gui/fits/models/fit_results.hpp"

class QComboBox;

namespace rootsweep::gui {

class FitPlots;
struct LibraryModel;

/// The controls above a fit: its data and its model, which edit the text, and how it is drawn.
class FitBar : public QToolBar {
    Q_OBJECT

public:
    FitBar(FitResults& results, FitPlots& plots);

private:
    QAction* addButton(const QString& text, const QString& tip, QMenu* menu = nullptr);
    QMenu* makeModelMenu();
    QMenu* makeShowMenu();
    void present();
    void useModel(const LibraryModel& model);

    FitResults& results_;
    FitPlots& plots_;
    std::vector<std::function<void()>> presenters_;
};

}  // namespace rootsweep::gui
