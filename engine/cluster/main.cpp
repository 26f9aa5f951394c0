#include <fmt/core.h>

#include <cstdio>
#include <optional>
#include <thread>

#include "base/cores.hpp"
#include "base/errors.hpp"
#include "cli/interrupt.hpp"
#include "cli/run.hpp"
#include "cluster/cluster_engine.hpp"
#include "cluster/held_output.hpp"
#include "cluster/mpi_world.hpp"
#include "cluster/worker.hpp"

namespace rootsweep::cluster {
namespace {

constexpr const char* program = "rootsweep-mpi";

void report_shares(const Crew& crew) {
    for (std::size_t rank = 0; rank < crew.size(); ++rank) {
        const Member& member = crew[rank];
        if (member.device.empty()) continue;
        fmt::print(stderr, "rank {} on {} ({}) ran {} starts{}\n", rank, member.host, member.device,
                   member.starts, member.sets > 0 ? fmt::format(", and judged {} sets", member.sets) : "");
    }
}

/// Rank 0 runs the command line and deals the work, while a thread of its own takes a share like any other
/// rank.
int run(const MpiWorld& world, const std::vector<std::string>& words) {
    if (!world.allows_threads()) {
        if (world.rank() == 0) {
            fmt::print(stderr,
                       "{}: this MPI library allows no threads. Use one that has MPI_THREAD_FUNNELED\n",
                       program);
        }
        return cli::machine_lacks;
    }
    std::unique_ptr<Engine> engine;
    const EngineSource open_here = [&](const DeviceChoice& wanted) -> Engine& {
        engine = open_engine(share_out(wanted, world.placement(), working_gpus(wanted.backend)));
        return *engine;
    };
    if (world.rank() != 0) {
        // A scheduler signals every rank, and rank 0 needs the others to finish what it has. Unlike SIG_IGN,
        // a handler is not passed on to a compiler.
        for (const int signal : cli::stop_signals) std::signal(signal, [](int) {});
        serve(*world.channel_to(0), world.placement().host, open_here);
        return cli::ran;
    }

    auto ends = make_thread_channel();
    const std::jthread own_share([&] { serve(*ends.second, world.placement().host, open_here); });
    std::vector<std::unique_ptr<Channel>> channels;
    channels.push_back(std::move(ends.first));
    for (int rank = 1; rank < world.size(); ++rank) channels.push_back(world.channel_to(rank));
    Crew crew(std::move(channels));

    const auto open_cluster = [&](const DeviceChoice& choice) {
        crew.open(choice);
        return make_cluster_engine(crew, *engine);
    };
    std::optional<HeldOutput> output;
    if (MpiWorld::launcher_mixes_streams()) output.emplace();
    const int status = cli::run(words, {.program = program, .open_engine = open_cluster});
    std::fflush(stdout);
    if (status == cli::ran) report_shares(crew);
    if (output) output->send();
    return status;
}

}  // namespace
}  // namespace rootsweep::cluster

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): ending abruptly ends the whole job
    rootsweep::platform::undo_openmp_binding();
    const rootsweep::cluster::MpiWorld world(argc, argv);
    try {
        return rootsweep::cluster::run(world, {argv + 1, argv + argc});
    } catch (const rootsweep::MachineError& error) {
        fmt::print(stderr, "{}: {}\n", rootsweep::cluster::program, error.what());
        return rootsweep::cli::machine_lacks;
    }
}
