#pragma once

#include "task/field.hpp"

namespace rootsweep::gui {

/// Which of a fit's plots are in front.
enum class FitPage { data, observables, states, profiles, waterfall };
enum class FitScale { automatic, linear, log };
/// How a complex fit is drawn.
enum class ComplexPlot { nyquist, bode, parts };
/// How points at the same place are drawn.
enum class Replicates { deviation, error, each };

/// How a fit is drawn. No result depends on it.
struct FitSettings {
    static constexpr std::string_view key = "fit";

    FitPage page = FitPage::data;
    int line = 0;  ///< These two as in DataChoice.
    std::string across;
    ComplexPlot complex = ComplexPlot::nyquist;
    FitScale x_scale = FitScale::automatic;
    FitScale y_scale = FitScale::automatic;
    Replicates replicates = Replicates::deviation;
    bool band = true;
    bool components = true;
    bool residuals = true;
    std::vector<std::string> groups;  ///< The keys of those that are drawn. None: the first few.

    bool operator==(const FitSettings&) const = default;
};

Fields rows_of(FitSettings& settings);

}  // namespace rootsweep::gui
