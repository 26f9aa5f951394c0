#include "cluster/crew.hpp"

#include <fmt/core.h>

#include "base/errors.hpp"
#include "cluster/share.hpp"
#include "cluster/wire.hpp"

namespace rootsweep::cluster {

Crew::Crew(std::vector<std::unique_ptr<Channel>> channels) {
    for (std::unique_ptr<Channel>& channel : channels) members_.push_back({.channel = std::move(channel)});
}

Crew::~Crew() {
    for (Member& member : members_) member.channel->send(Writer(Order::quit).take());
    for (Member& member : members_) {
        for (Backoff backoff;;) {
            const std::optional<Bytes> message = member.channel->try_receive();
            if (!message) backoff.pause();
            if (message && static_cast<Answer>(message->front()) == Answer::left) break;
        }
    }
}

void Crew::open(const DeviceChoice& choice) {
    for (Member& member : members_) member.channel->send(Writer(Order::open, choice).take());
    for (std::size_t rank = 0; rank < size(); ++rank) {
        Reader body = wait(rank, {}).body;
        body.get(members_[rank].host);
        hear_status(rank, body);
    }
}

void Crew::hear_status(std::size_t rank, Reader& body) {
    body.get(members_[rank].device);
    for (const std::string& note : body.next<std::vector<std::string>>()) {
        if (heard_.insert(note).second)
            notes_.add(fmt::format("rank {} on {}: {}", rank, members_[rank].host, note));
    }
}

void Crew::brief(std::size_t rank, const Problem& problem, const Job* job) {
    Member& member = members_[rank];
    if (member.serial == serial_) return;
    if (member.system != problem.identity()) {
        member.channel->send(Writer(Order::system, problem.system()).take());
        member.system = problem.identity();
        member.data = nullptr;
    }
    if (member.data != problem.data() && !is_dealt_with_its_data(problem)) {
        member.data = problem.data();
        member.channel->send(Writer(Order::data, member.data).take());
    }
    member.channel->send(Writer(Order::begin, serial_, problem.parameters()).take());
    if (job != nullptr) member.channel->send(Writer(Order::job, *job).take());
    member.serial = serial_;
}

void Crew::cancel() {
    for (Member& member : members_) member.channel->send(Writer(Order::cancel).take());
}

std::optional<Reply> Crew::poll(std::size_t rank) {
    while (std::optional<Bytes> message = members_[rank].channel->try_receive()) {
        Reader body(std::move(*message));
        const auto kind = body.next<Answer>();
        const bool is_current = body.next<std::uint64_t>() == serial_;
        if (kind != Answer::failed) {
            if (is_current) return Reply{kind, std::move(body)};
            continue;
        }
        const bool is_bad_input = body.next<bool>();
        const auto host = body.next<std::string>();
        const auto cause = body.next<std::string>();
        if (!is_bad_input) throw MachineError(fmt::format("rank {} on {}: {}", rank, host, cause));
        if (is_current) throw InputError(cause);
    }
    return std::nullopt;
}

Reply Crew::wait(std::size_t rank, const Stop& stop) {
    for (Backoff backoff; !stop.due(); backoff.pause()) {
        if (std::optional<Reply> reply = poll(rank)) return std::move(*reply);
    }
    cancel();
    throw Cancelled();
}

}  // namespace rootsweep::cluster
