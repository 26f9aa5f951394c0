#pragma once

#include <QString>

#include <vector>

#include "gui/fits/models/fit_text.hpp"
#include "report/data_reader.hpp"

namespace rootsweep::gui {

/// What a model is written for. The data give its ranges.
struct ModelTarget {
    std::vector<std::string> columns;  ///< The names that the `data` line declares.
    int x = 0;                         ///< The position of the column that the model depends on.
    std::vector<int> values;           ///< Those of the columns that are fitted.
    std::string left;                  ///< Of the `fit` line.
    std::string options;               ///< Its end, such as " sigma dy".
    bool isComplex = false;
};

/// For the columns of `sourceFor(roles)`.
ModelTarget targetFor(const DataSource& source, const ColumnRoles& roles);
/// Of a fit of one table that has a column to depend on.
std::optional<ModelTarget> targetIn(const System& system);

struct LibraryModel {
    QString family;  ///< "Peaks".
    QString name;
    QString lines;  ///< With placeholders, which `textFor` fills in.
    bool isComplex = false;

    /// Ordinary text: its declarations, its `fit` line under its name, and its `show` lines.
    std::string textFor(const ModelTarget& target, const TablePoints& points) const;
};

/// Those of a family are together, and the first is the straight line.
const std::vector<LibraryModel>& modelLibrary();

}  // namespace rootsweep::gui
