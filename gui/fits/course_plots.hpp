#pragma once

class QWidget;

// The pages of a fit of a model in time. Each experiment has one colour on both. They follow the `plots` in
// their scales.

namespace rootsweep::gui {

class FitPlots;
class FitResults;

/// A pane for each `fit` line, with its data and its curve in each experiment.
QWidget* makeObservablePlots(FitResults& results, const FitPlots& plots);
/// A pane for each state, hidden or not, and for what the model shows.
QWidget* makeStatePlots(FitResults& results, const FitPlots& plots);

}  // namespace rootsweep::gui
