#pragma once

#include "gui/fits/models/fit_results.hpp"
#include "gui/fits/pane_grid.hpp"

class QPushButton;

namespace rootsweep::gui {

class RootSearch;

/// A pane for each unknown's profile likelihood, which grows as the search walks it.
class ProfilePlots : public PaneGrid {
    Q_OBJECT

public:
    ProfilePlots(FitResults& results, const RootSearch& search);

private:
    void present() override;
    QString explanation(const Minimum* best, std::size_t profiled) const;

    FitResults& results_;
    const RootSearch& search_;
    QPushButton* ask_;
};

}  // namespace rootsweep::gui
