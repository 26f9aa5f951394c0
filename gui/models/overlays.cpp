#include "gui/models/overlays.hpp"

namespace rootsweep::gui {
namespace {

constexpr std::pair<const char*, bool Overlays::*> members[] = {
    {"show_roots", &Overlays::roots},
    {"show_zero_curves", &Overlays::zeroCurves},
    {"show_cursor_path", &Overlays::cursorPath},
};

}  // namespace

Overlays Overlays::of(const View& view) {
    Overlays overlays;
    if (!view.extra.is_object()) return overlays;
    for (const auto& [key, member] : members) {
        if (!view.extra[key].is_null()) overlays.*member = view.extra[key] == Json(true);
    }
    return overlays;
}

void Overlays::storeIn(View& view) const {
    if (!view.extra.is_object()) view.extra = Json();
    for (const auto& [key, member] : members) view.extra.set(key, this->*member);
}

}  // namespace rootsweep::gui
