#pragma once

#include <stdexcept>

namespace rootsweep {

/// The user's text, file or options are wrong. The message names the cause and the way out.
class InputError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// This machine lacks something, or a device failed. The message says what to install or change.
class MachineError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// A disk is full or failing. It is no MachineError, since it says nothing about the device.
class DiskError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// A stop was requested during work that has no partial result, such as a compile.
class Cancelled : public std::runtime_error {
public:
    Cancelled() : std::runtime_error("cancelled") {}
};

}  // namespace rootsweep
