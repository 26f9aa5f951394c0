#include "gui/panels/solver_panel.hpp"

#include <QComboBox>
#include <QFormLayout>
#include <QLabel>
#include <QPushButton>

#include "gui/models/text.hpp"
#include "gui/models/wording.hpp"
#include "gui/models/workspace.hpp"
#include "gui/widgets/controls.hpp"
#include "gui/widgets/method_chooser.hpp"

namespace rootsweep::gui {
namespace {

QVariant keyOf(Backend backend, int ordinal) {
    return QPoint(static_cast<int>(backend), backend == Backend::cuda ? ordinal : 0);
}

/// Whether an option has any effect on this kind of work.
bool concerns(std::string_view option, const Document& document) {
    const auto isAmong = [option](std::initializer_list<std::string_view> names) {
        return std::ranges::count(names, option) > 0;
    };
    if (option == "profile") return document.work() == Work::fit;
    if (option == "guess")
        return document.problem() != nullptr && has_guess(*document.problem()) &&
               document.work() != Work::dynamics;
    if (document.work() == Work::dynamics)
        return !isAmong(
            {"precision", "max-iterations", "relaxation", "keep-in-box", "attractors", "complex"});
    if (document.problem() != nullptr && document.problem()->system().objective)
        return !isAmong({"method", "until", "relaxation", "keep-in-box", "attractors", "complex"});
    return option != "until";
}

}  // namespace

SolverPanel::SolverPanel(Workspace& workspace)
    : document_(workspace.document),
      form_(new QFormLayout),
      error_(makeLabel({}, "error")),
      controls_(
          [this](const Field& field, std::string_view text) {
              change([&](Setup& setup) { find_field(fields_of(setup), field.name)->set(text); });
          },
          false),
      lister_(workspace.compute, {}) {
    auto* sheet = new QWidget;
    auto* layout = new QVBoxLayout(sheet);
    layout->addWidget(error_);
    layout->addLayout(form_);
    layout->addStretch();
    form_->setVerticalSpacing(4);
    error_->setObjectName("option-error");
    error_->hide();

    for (const Field& field : fields_) {
        if (field.name == "method") {
            auto* method = new MethodChooser(toQt(field.title), document_);
            form_->addRow(toQt(field.title), method);
            setFocusProxy(method);
            rows_.emplace_back(&field, method);
        } else if (!field.title.empty()) {
            rows_.emplace_back(&field, controls_.add(*form_, field));
        }
        if (field.name == "precision") addDevice();
    }
    auto* reset = described(new QPushButton(tr("Restore Defaults")), tr("Restore defaults"));
    connect(reset, &QPushButton::clicked, this, [this] {
        change([this](Setup& setup) {
            setup = {};
            if (document_.options().iteration.method == Method::flow)
                setup.options.iteration.method = Method::flow;
        });
    });
    form_->addRow(QString(), reset);

    setWidget(sheet);
    setWidgetResizable(true);
    setFrameShape(QFrame::NoFrame);
    connect(&document_, &Document::optionsChanged, this, &SolverPanel::refresh);
    connect(&document_, &Document::problemChanged, this, &SolverPanel::chooseRows);
}

void SolverPanel::addDevice() {
    device_ = makeChoice(tr("Device"),
                         tr("Automatic takes the GPU when one works. Help > Devices says what was found"));
    device_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    addDeviceItem(tr("Automatic"), Backend::automatic, 0);
    addDeviceItem(tr("CPU"), Backend::cpu, 0);
    connect(device_, &QComboBox::activated, this, [this] {
        change([key = device_->currentData().toPoint()](Setup& setup) {
            setup.options.device.backend = static_cast<Backend>(key.x());
            setup.options.device.ordinal = key.y();
        });
    });
    connect(&document_, &Document::optionsChanged, this, [this] {
        const Options& options = document_.options();
        const QVariant key = keyOf(options.device.backend, options.device.ordinal);
        if (device_->findData(key) < 0)
            addDeviceItem(tr("GPU %1").arg(options.device.ordinal), options.device.backend,
                          options.device.ordinal);
        device_->setCurrentIndex(device_->findData(key));
    });
    form_->addRow(tr("Device"), device_);
}

void SolverPanel::addDeviceItem(const QString& title, Backend backend, int ordinal) {
    const QVariant key = keyOf(backend, ordinal);
    if (device_->findData(key) < 0) device_->addItem({}, key);
    device_->setItemText(device_->findData(key), title);
}

void SolverPanel::showEvent(QShowEvent* event) {
    QScrollArea::showEvent(event);
    if (std::exchange(devicesListed_, true)) return;
    lister_.start([this](JobContext& job) {
        job.post([this, devices = list_devices()] {
            for (const DeviceInfo& device : devices) {
                if (device.usable && device.backend == Backend::cuda)
                    addDeviceItem(tr("GPU %1: %2").arg(device.ordinal).arg(toQt(device.name)), device.backend,
                                  device.ordinal);
            }
        });
    });
}

void SolverPanel::change(const std::function<void(Setup&)>& edit) {
    Setup setup{.options = document_.options(), .complex = document_.complexUnknowns()};
    try {
        edit(setup);
        setup.options.validate();
    } catch (const InputError& error) {
        error_->setText(tr("Not changed: %1.").arg(QString::fromUtf8(error.what())));
        error_->show();
        return;
    }
    document_.setComplexUnknowns(setup.complex);
    document_.setOptions(setup.options);
    refresh();
}

void SolverPanel::refresh() {
    error_->hide();
    shown_.options = document_.options();
    shown_.complex = document_.complexUnknowns();
    controls_.present();
    chooseRows();
}

/// One that was changed stays in sight, so that it can be changed back.
void SolverPanel::chooseRows() {
    for (const auto& [field, control] : rows_) {
        const bool isWanted = concerns(field->name, document_) || field->text() != field->usual;
        control->setVisible(isWanted);
        if (QWidget* label = form_->labelForField(control)) label->setVisible(isWanted);
    }
}

}  // namespace rootsweep::gui
