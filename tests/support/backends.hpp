#pragma once

#include <QTest>

#include <memory>
#include <string>

#include "base/errors.hpp"
#include "sweep/engine.hpp"

namespace rootsweep::testing {

/// Call from `initTestCase_data()`: every test function then runs once for each back end.
inline void add_backend_rows() {
    QTest::addColumn<int>("backend");
    QTest::newRow("cpu") << static_cast<int>(Backend::cpu);
    QTest::newRow("cuda") << static_cast<int>(Backend::cuda);
}

/// An engine, or the reason why this machine has none.
struct SharedEngine {
    std::unique_ptr<Engine> engine;
    std::string missing;

    explicit SharedEngine(Backend backend) {
        try {
            engine = open_engine({.backend = backend});
        } catch (const MachineError& error) {
            missing = error.what();
        }
    }
};

inline Backend current_backend() {
    QFETCH_GLOBAL(int, backend);
    return static_cast<Backend>(backend);
}

inline SharedEngine& shared_engine() {
    if (current_backend() == Backend::cuda) {
        static SharedEngine cuda(Backend::cuda);
        return cuda;
    }
    static SharedEngine cpu(Backend::cpu);
    return cpu;
}

/// The engine of the current back end.
inline Engine& engine() {
    return *shared_engine().engine;
}

/// Call from `init()`.
inline void skip_unless_backend_works() {
    if (!shared_engine().engine) QSKIP(shared_engine().missing.c_str());
}

}  // namespace rootsweep::testing
