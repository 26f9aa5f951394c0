#include "gui/panels/solver_panel.hpp"

#include <QCheckBox>
#include <QComboBox>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>

#include <limits>

#include "gui/models/text.hpp"
#include "gui/models/wording.hpp"
#include "gui/models/workspace.hpp"
#include "gui/widgets/controls.hpp"
#include "model/editing.hpp"

namespace rootsweep::gui {
namespace {

/// Throws InputError. Whole numbers may be written as 1e6.
template <class Number>
void parse(const QString& text, Number& number) {
    bool valid = false;
    if constexpr (std::is_same_v<Number, std::uint64_t>) {
        number = text.toULongLong(&valid);
        if (valid) return;
    }
    const double value = text.toDouble(&valid);
    if (!valid || text.contains(',') || !std::isfinite(value))
        throw InputError("'" + text.toStdString() + "' is not a number. Write one like 250, 0.5 or 1e-8");
    if (std::is_integral_v<Number> && (value != std::floor(value) || value < 0 ||
                                       value >= static_cast<double>(std::numeric_limits<Number>::max())))
        throw InputError("'" + text.toStdString() + "' must be a whole number, not negative and not huge");
    number = static_cast<Number>(value);
}

template <class Number>
void parse(const QString& text, std::optional<Number>& number) {
    parse(text, number.emplace());
}

template <class Number>
QString spelled(Number number) {
    if constexpr (std::is_integral_v<Number>) return QString::number(number);
    return toQt(format_number(static_cast<double>(number)));
}

template <class Number>
QString spelled(std::optional<Number> number) {
    return number ? spelled(*number) : QString();
}

QVariant keyOf(Backend backend, int ordinal) {
    return QPoint(static_cast<int>(backend), backend == Backend::cuda ? ordinal : 0);
}

}  // namespace

template <class Enum>
void SolverPanel::addChoice(const QString& label, const QString& tip, QString (*title)(Enum),
                            const Member<Enum>& member) {
    QComboBox* choice = makeChoice(label, tip, titlesOf(title));
    connect(choice, &QComboBox::activated, this, [this, member](int index) {
        change([&](Options& options) { member(options) = static_cast<Enum>(index); });
    });
    presenters_.push_back(
        [=](Options& options) { choice->setCurrentIndex(static_cast<int>(member(options))); });
    form_->addRow(label, choice);
    if (focusProxy() == nullptr) setFocusProxy(choice);
}

template <class Value>
void SolverPanel::addNumber(const QString& label, const QString& tip, const QString& automatic,
                            const Member<Value>& member) {
    Options defaults;
    const Value usual = member(defaults);
    auto* field = described(new QLineEdit, label, tip);
    field->setPlaceholderText(automatic.isEmpty() ? spelled(usual) : automatic);
    connect(field, &QLineEdit::editingFinished, this, [this, field, member, usual] {
        if (!field->isModified()) return;
        change([&](Options& options) {
            member(options) = usual;
            if (!field->text().trimmed().isEmpty()) parse(field->text().trimmed(), member(options));
        });
    });
    presenters_.push_back([=](Options& options) {
        field->setText(member(options) == usual ? QString() : spelled(member(options)));
    });
    form_->addRow(label, field);
}

void SolverPanel::addSwitch(const QString& label, const QString& tip, const Member<bool>& member) {
    auto* box = described(new QCheckBox(label), label, tip);
    connect(box, &QCheckBox::clicked, this,
            [this, member](bool on) { change([&](Options& options) { member(options) = on; }); });
    presenters_.emplace_back([=](Options& options) { box->setChecked(member(options)); });
    form_->addRow(box);
}

SolverPanel::SolverPanel(Workspace& workspace)
    : document_(workspace.document),
      form_(new QFormLayout),
      error_(makeLabel({}, "error")),
      lister_(workspace.compute, {}) {
    auto* sheet = new QWidget;
    auto* layout = new QVBoxLayout(sheet);
    layout->addWidget(error_);
    layout->addLayout(form_);
    layout->addStretch();
    form_->setVerticalSpacing(4);
    error_->setObjectName("option-error");
    error_->hide();

    addChoice<Method>(
        tr("Method"), tr("Automatic draws with Newton's method, and searches with a mix of methods"),
        methodText, [](Options & options) -> auto& { return options.iteration.method; });
    addChoice<Precision>(
        tr("Precision"), tr("Mixed searches in single precision and finishes in double"), precisionText,
        [](Options & options) -> auto& { return options.iteration.precision; });
    addDevice();
    addNumber<std::optional<double>>(
        tr("Tolerance"), tr("A start has converged when its step is below this share of each coordinate"),
        tr("suits the precision"), [](Options & options) -> auto& { return options.iteration.tolerance; });
    addNumber<int>(
        tr("Iteration limit"), tr("A start is given up after this many steps"), {},
        [](Options & options) -> auto& { return options.iteration.max_iterations; });
    addNumber<double>(
        tr("Relaxation"), tr("Newton's step is multiplied by this"), {},
        [](Options & options) -> auto& { return options.iteration.relaxation; });
    addNumber<std::optional<std::uint64_t>>(
        tr("Starts"), tr("Exactly this many starts in the search of the box, such as 1e8"),
        tr("until no new root turns up"), [](Options & options) -> auto& { return options.starts; });
    addChoice<Sampler>(
        tr("Sampler"), tr("How the search spreads its starts over the box"), samplerText,
        [](Options & options) -> auto& { return options.sampler; });
    addNumber<std::uint64_t>(
        tr("Seed"), tr("The same seed gives the same starts"), {},
        [](Options & options) -> auto& { return options.seed; });
    addNumber<std::optional<double>>(
        tr("Time limit"), tr("Seconds for a search or a proof"), tr("none"),
        [](Options & options) -> auto& { return options.time_limit; });
    addNumber<int>(
        tr("Threads"), tr("How many of the CPU's cores to use"), tr("all"),
        [](Options & options) -> auto& { return options.device.threads; });
    addSwitch(
        tr("Keep iterates in the box"), tr("For the damped, hybrid and Levenberg-Marquardt methods"),
        [](Options & options) -> auto& { return options.iteration.keep_in_box; });
    addSwitch(
        tr("Prove after every search"), tr("Also try to prove that the box holds no other root"),
        [](Options & options) -> auto& { return options.prove; });

    auto* complex = described(new QCheckBox(tr("Find complex roots too")), tr("Find complex roots too"),
                              tr("Every real unknown becomes a complex one"));
    connect(complex, &QCheckBox::clicked, &document_, &Document::setComplexUnknowns);
    presenters_.emplace_back([this, complex](Options&) { complex->setChecked(document_.complexUnknowns()); });
    form_->addRow(complex);

    auto* reset = described(new QPushButton(tr("Restore Defaults")), tr("Restore defaults"));
    connect(reset, &QPushButton::clicked, this, [this] {
        document_.setComplexUnknowns(false);
        change([](Options& options) { options = {}; });
    });
    form_->addRow(QString(), reset);

    setWidget(sheet);
    setWidgetResizable(true);
    setFrameShape(QFrame::NoFrame);
    connect(&document_, &Document::optionsChanged, this, &SolverPanel::refresh);
}

void SolverPanel::addDevice() {
    device_ = makeChoice(tr("Device"),
                         tr("Automatic takes the GPU when one works. Help > Devices says what was found"));
    device_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    addDeviceItem(tr("Automatic"), Backend::automatic, 0);
    addDeviceItem(tr("CPU"), Backend::cpu, 0);
    connect(device_, &QComboBox::activated, this, [this] {
        change([key = device_->currentData().toPoint()](Options& options) {
            options.device.backend = static_cast<Backend>(key.x());
            options.device.ordinal = key.y();
        });
    });
    presenters_.emplace_back([this](Options& options) {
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

void SolverPanel::change(const std::function<void(Options&)>& edit) {
    Options options = document_.options();
    try {
        edit(options);
        options.validate();
    } catch (const InputError& error) {
        error_->setText(tr("Not changed: %1.").arg(QString::fromUtf8(error.what())));
        error_->show();
        return;
    }
    document_.setOptions(options);
    refresh();
}

void SolverPanel::refresh() {
    error_->hide();
    Options options = document_.options();
    for (const auto& present : presenters_) present(options);
}

}  // namespace rootsweep::gui
