#pragma once

#include <functional>
#include <vector>

#include "task/field.hpp"

class QFormLayout;
class QWidget;

namespace rootsweep::gui {

/// The controls for some rows of settings: a list, a box to tick, or a line that is empty for the default.
class FieldControls {
public:
    /// Receives what the user entered, as `Field::set` takes it.
    using Setter = std::function<void(const Field& field, std::string_view text)>;

    /// With `live`, a line reports every key, and not only Enter.
    FieldControls(Setter set, bool live) : set_(std::move(set)), live_(live) {}

    /// The field must outlive the control, which is returned.
    QWidget* add(QFormLayout& form, const Field& field);
    /// Shows what the fields hold now.
    void present() const;

private:
    Setter set_;
    bool live_;
    std::vector<std::function<void()>> presenters_;
};

}  // namespace rootsweep::gui
