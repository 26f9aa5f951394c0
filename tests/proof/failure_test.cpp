#include <QTest>

#include "backend/cpu/cpu_device.hpp"
#include "backend/cpu_program.hpp"
#include "proof/pruner.hpp"
#include "support/problems.hpp"

using namespace rootsweep;

namespace {

/// The CPU, until it has made `allocations_left` buffers.
class CrampedDevice final : public Device {
public:
    explicit CrampedDevice(int allocations_left) : allocations_left_(allocations_left) {}

    const DeviceInfo& info() const override { return real_->info(); }
    std::shared_ptr<const Program> compile(const std::string& /*source*/, const Stop& /*stop*/) override {
        return std::make_shared<CpuProgram>([](const void*) {});
    }
    std::unique_ptr<Buffer> allocate(std::size_t bytes) override {
        if (allocations_left_-- <= 0) throw OutOfDeviceMemory("full");
        return real_->allocate(bytes);
    }
    std::unique_ptr<Buffer> allocate_scratch(std::size_t bytes) override { return allocate(bytes); }
    std::unique_ptr<Queue> make_queue() override { return real_->make_queue(); }

private:
    std::shared_ptr<Device> real_ = open_cpu_device(1, HostCompiler::none);
    int allocations_left_;
};

}  // namespace

class FailureTest : public QObject {
    Q_OBJECT

private slots:
    /// A box that was lost would count as cleared.
    void a_failed_launch_loses_no_box() {
        const Constraints constraints = make_constraints(testing::problem_from("x^2 = 2"));
        for (const int allocations : {0, 4, 8}) {
            CrampedDevice device(allocations);
            BoxPool pool(1);
            pool.add(std::vector{0.0, 1.0, 1.0});
            pool.add(std::vector{1.0, 2.0, 1.0});
            Pruner pruner(constraints, device, device.compile("", {}));
            Records small;
            QVERIFY_THROWS_EXCEPTION(OutOfDeviceMemory, pruner.advance(pool, {}, small));
            QCOMPARE(pool.size(), 2U);
            QCOMPARE(volume_share(pool.levels().at(1), {{0, 2}}), 1.0);
        }
    }
};

QTEST_GUILESS_MAIN(FailureTest)
#include "failure_test.moc"
