#pragma once

#include <cstring>
#include <span>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

namespace rootsweep::cluster {

using Bytes = std::vector<char>;

/// What rank 0 asks of a rank.
enum class Order : char {
    open,     ///< DeviceChoice. Answered by `opened`.
    system,   ///< A System, which replaces the last.
    job,      ///< A serial number, parameter values and a Job, which replace the last.
    prepare,  ///< Answered by `prepared`.
    run,      ///< An IndexRange. Answered by any number of `launch`, then `finished`.
    cancel,   ///< Drops the work ordered so far.
    quit,     ///< Answered by `left`, the rank's last message.
};

/// Every answer goes on with the serial number of its job.
enum class Answer : char { opened, prepared, launch, finished, failed, left };

/// Values travel as they lie in memory: every rank runs the same build on the same architecture.
class Writer {
public:
    template <class... Values>
    explicit Writer(const Values&... values) {
        (put(values), ...);
    }

    template <class Value>
    requires std::is_trivially_copyable_v<Value>
    void put(const Value& value) { append(&value, sizeof(value)); }
    template <class Value>
    void put(std::span<Value> values) {
        static_assert(std::is_trivially_copyable_v<Value>);
        put(values.size());
        append(values.data(), values.size_bytes());
    }
    template <class Value>
    void put(const std::vector<Value>& values) {
        put(std::span(values));
    }
    void put(const std::string& text) { put(std::span(text)); }

    template <class... Values>
    void put_all(const Values&... values) {
        (put(values), ...);
    }

    Bytes take() { return std::move(bytes_); }

private:
    void append(const void* data, std::size_t size) {
        const std::size_t end = bytes_.size();
        bytes_.resize(end + size);
        if (size > 0) std::memcpy(&bytes_[end], data, size);
    }

    Bytes bytes_;
};

class Reader {
public:
    explicit Reader(Bytes bytes) : bytes_(std::move(bytes)) {}

    template <class Value>
    requires std::is_trivially_copyable_v<Value>
    void get(Value& value) { extract(&value, sizeof(value)); }
    template <class Sequence>
    requires(!std::is_trivially_copyable_v<Sequence>) void get(Sequence& values) {
        values.resize(next<std::size_t>());
        extract(values.data(), values.size() * sizeof(typename Sequence::value_type));
    }

    template <class... Values>
    void get_all(Values&... values) {
        (get(values), ...);
    }
    template <class Value>
    Value next() {
        Value value{};
        get(value);
        return value;
    }

    std::size_t size() const { return bytes_.size(); }

private:
    void extract(void* data, std::size_t size) {
        if (size > bytes_.size() - position_) throw std::logic_error("a message between ranks ended early");
        if (size > 0) std::memcpy(data, &bytes_[position_], size);
        position_ += size;
    }

    Bytes bytes_;
    std::size_t position_ = 0;
};

}  // namespace rootsweep::cluster
