#include "cluster/mpi_world.hpp"

#include <mpi.h>
#include <sched.h>

#include <array>
#include <cstdlib>
#include <limits>
#include <list>
#include <string_view>

#include "base/cores.hpp"
#include "base/errors.hpp"
#include "base/platform.hpp"

namespace rootsweep::cluster {
namespace {

constexpr int tag = 0;

class MpiChannel final : public Channel {
public:
    MpiChannel(int peer, bool sends_wait) : peer_(peer), sends_wait_(sends_wait) {}
    MpiChannel(const MpiChannel&) = delete;
    MpiChannel& operator=(const MpiChannel&) = delete;
    ~MpiChannel() override {
        for (Sending& sending : sendings_) MPI_Wait(&sending.request, MPI_STATUS_IGNORE);
    }

    void send(Bytes message) override {
        if (message.size() > std::numeric_limits<int>::max()) {
            throw MachineError(
                "a message between ranks would exceed 2 GB. Split the input into smaller runs");
        }
        const auto size = static_cast<int>(message.size());
        if (sends_wait_) {
            MPI_Send(message.data(), size, MPI_BYTE, peer_, tag, MPI_COMM_WORLD);
            return;
        }
        Sending& sending = sendings_.emplace_back(Sending{std::move(message)});
        MPI_Isend(sending.message.data(), size, MPI_BYTE, peer_, tag, MPI_COMM_WORLD, &sending.request);
    }

    std::optional<Bytes> try_receive() override {
        sendings_.remove_if([](Sending& sending) {
            int done = 0;
            MPI_Test(&sending.request, &done, MPI_STATUS_IGNORE);
            return done != 0;
        });
        int arrived = 0;
        MPI_Status status;
        // A probe that finds nothing takes in what has arrived, which only the next one sees.
        for (int probe = 0; probe < 2 && arrived == 0; ++probe)
            MPI_Iprobe(peer_, tag, MPI_COMM_WORLD, &arrived, &status);
        if (arrived == 0) return std::nullopt;
        int size = 0;
        MPI_Get_count(&status, MPI_BYTE, &size);
        Bytes message(size);
        MPI_Recv(message.data(), size, MPI_BYTE, peer_, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        return message;
    }

private:
    struct Sending {
        Bytes message;
        MPI_Request request = MPI_REQUEST_NULL;
    };

    int peer_;
    bool sends_wait_;
    std::list<Sending> sendings_;
};

int cores_of_this_rank(MPI_Comm on_host) {
    const std::vector<int> own = platform::allowed_cores();
    std::vector<int> ranks_by_core(CPU_SETSIZE);
    for (const int core : own) ranks_by_core[core] = 1;
    MPI_Allreduce(MPI_IN_PLACE, ranks_by_core.data(), CPU_SETSIZE, MPI_INT, MPI_SUM, on_host);
    const int allocated = std::atoi(platform::environment("SLURM_CPUS_ON_NODE").value_or("").c_str());
    return share_of_cores(own, ranks_by_core, allocated);
}

Placement find_placement() {
    Placement placement;
    std::array<char, MPI_MAX_PROCESSOR_NAME> name{};
    int length = 0;
    MPI_Get_processor_name(name.data(), &length);
    placement.host.assign(name.data(), length);

    MPI_Comm on_host = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &on_host);
    placement.cores = cores_of_this_rank(on_host);

    const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
    const std::size_t view = std::hash<std::string_view>()(visible != nullptr ? visible : "all");
    MPI_Comm same_view = MPI_COMM_NULL;
    MPI_Comm_split(on_host, static_cast<int>(view % std::numeric_limits<int>::max()), 0, &same_view);
    MPI_Comm_rank(same_view, &placement.turn_for_gpus);
    MPI_Comm_free(&same_view);
    MPI_Comm_free(&on_host);
    return placement;
}

}  // namespace

MpiWorld::MpiWorld(int& argc, char**& argv) {
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Allreduce(MPI_IN_PLACE, &provided, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    allows_threads_ = provided >= MPI_THREAD_FUNNELED;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
    placement_ = find_placement();
}

bool MpiWorld::launcher_mixes_streams() {
#if defined(OMPI_MAJOR_VERSION)
    return OMPI_MAJOR_VERSION >= 5;
#else
    return false;
#endif
}

MpiWorld::~MpiWorld() {
    MPI_Finalize();
}

std::unique_ptr<Channel> MpiWorld::channel_to(int peer) const {
    return std::make_unique<MpiChannel>(peer, rank_ != 0);
}

}  // namespace rootsweep::cluster
