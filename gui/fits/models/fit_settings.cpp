#include "gui/fits/models/fit_settings.hpp"

namespace rootsweep {

template <>
std::span<const std::string_view> names_of<gui::FitPage>() {
    static constexpr std::string_view names[] = {"fit", "observables", "states", "profiles", "waterfall"};
    return names;
}

template <>
std::span<const std::string_view> names_of<gui::FitScale>() {
    static constexpr std::string_view names[] = {"auto", "linear", "log"};
    return names;
}

template <>
std::span<const std::string_view> names_of<gui::ComplexPlot>() {
    static constexpr std::string_view names[] = {"nyquist", "bode", "parts"};
    return names;
}

template <>
std::span<const std::string_view> names_of<gui::Replicates>() {
    static constexpr std::string_view names[] = {"sd", "sem", "each"};
    return names;
}

namespace gui {

Fields rows_of(FitSettings& settings) {
    Fields fields{{"page", Choice(&settings.page)},
                  {"line", &settings.line},
                  {"across", &settings.across},
                  {"complex", Choice(&settings.complex)},
                  {"x-scale", Choice(&settings.x_scale)},
                  {"y-scale", Choice(&settings.y_scale)},
                  {"replicates", Choice(&settings.replicates)},
                  {"band", &settings.band},
                  {"components", &settings.components},
                  {"residuals", &settings.residuals},
                  {"groups", &settings.groups}};
    for (Field& field : fields) field.role = Field::Role::saved;
    return fields;
}

}  // namespace gui
}  // namespace rootsweep
