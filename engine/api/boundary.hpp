#pragma once

// The boundary of a library: no exception crosses it, and nor does a floating-point mode or flag.

#include <cxxabi.h>
#include <fmt/core.h>

#include <array>
#include <cstdio>
#include <memory>

#include "api/solver.hpp"
#include "base/errors.hpp"
#include "base/floating_point.hpp"

namespace rootsweep::boundary {

/// Of fixed size, so that reporting a lack of memory needs none.
inline thread_local std::array<char, 4096> message{};

inline rootsweep_status with_message(rootsweep_status status, const char* text) {
    std::snprintf(message.data(), message.size(), "%s", text);
    return status;
}

template <class Work>
rootsweep_status guarded(const Work& work) {
    const FloatingPointScope scope(FE_DFL_ENV);
    try {
        work();
        return with_message(ROOTSWEEP_OK, "");
    } catch (const InputError& error) {
        return with_message(ROOTSWEEP_BAD_INPUT, error.what());
    } catch (const MachineError& error) {
        return with_message(ROOTSWEEP_MACHINE_ERROR, error.what());
    } catch (const DiskError& error) {
        return with_message(ROOTSWEEP_MACHINE_ERROR, error.what());
    } catch (const std::bad_alloc&) {
        return with_message(ROOTSWEEP_MACHINE_ERROR, "out of memory");
    } catch (const std::exception& error) {
        return with_message(ROOTSWEEP_INTERNAL_ERROR, error.what());
    } catch (const abi::__forced_unwind&) {
        throw;  // The thread is being ended within a callback, as Python ends its daemons at exit.
    } catch (...) {
        return with_message(ROOTSWEEP_INTERNAL_ERROR, "an unknown failure");
    }
}

template <class T>
T* required(T* pointer, const char* name) {
    if (!pointer) throw InputError(fmt::format("the argument '{}' is NULL", name));
    return pointer;
}

template <class T, class Make>
rootsweep_status hand_out(T** place, const char* name, const Make& make) {
    return guarded([&] {
        *required(place, name) = nullptr;
        *place = make().release();
    });
}

template <class Solve>
rootsweep_status hand_out_result(rootsweep_solver* solver, rootsweep_result** result, const Solve& solve) {
    const rootsweep_status status = hand_out(result, "result", [&] {
        auto made = std::make_unique<rootsweep_result>();
        solve(*required(solver, "solver"), *made);
        return made;
    });
    if (status != ROOTSWEEP_OK || (*result)->stopped_by == nullptr) return status;
    return with_message(ROOTSWEEP_STOPPED, (*result)->stopped_by);
}

}  // namespace rootsweep::boundary
