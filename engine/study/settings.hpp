#pragma once

#include <string>

namespace rootsweep {

/// What a project stores of its studies. Parameters and quantities go by name, so that the settings outlast
/// edits of the text. Results are not stored: with the project's options and seed they come out the same.
struct StudySettings {
    struct Diagram {
        std::string parameter;  ///< "a" or "a=0:200", as for `--param`. Empty: the first parameter.
        int steps = 400;
        std::string vertical;  ///< An unknown or a `show` value. Empty: the first unknown.
        bool basins = false;   ///< Draw the solver's basins behind the branches.

        bool operator==(const Diagram&) const = default;
    };
    struct Map {
        std::string horizontal;  ///< As `Diagram::parameter`.
        std::string vertical;
        int steps = 200;
        bool stable_only = false;

        bool operator==(const Map&) const = default;
    };
    struct Batch {
        std::string table;  ///< The path of the CSV file.
        bool from_guess = false;
        std::string decimal;  ///< "point" or "comma". Empty: the table shows it.

        bool operator==(const Batch&) const = default;
    };
    struct Metrics {
        int size = 1000;  ///< Pixels a side.
        int box = 5;      ///< Pixels a side of the entropy's boxes.

        bool operator==(const Metrics&) const = default;
    };

    Diagram diagram;
    Map map;
    Batch batch;
    Metrics metrics;

    bool operator==(const StudySettings&) const = default;
};

}  // namespace rootsweep
