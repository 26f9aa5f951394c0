#pragma once

#include "cluster/message.hpp"
#include "model/system.hpp"
#include "sweep/job.hpp"
#include "sweep/watch.hpp"

namespace rootsweep::cluster {

/// What running starts needs of a system. Names and exact values stay on rank 0, which does all the judging.
void put_system(Writer& out, const System& system);
System get_system(Reader& in);

void put_job(Writer& out, const Job& job);

/// A job with the arrays that it refers to.
class ReceivedJob {
public:
    explicit ReceivedJob(Reader& in);
    ReceivedJob(const ReceivedJob&) = delete;
    ReceivedJob& operator=(const ReceivedJob&) = delete;

    const Job& job() const { return job_; }

private:
    Job job_;
    std::vector<double> given_;
    std::vector<double> point_values_;
    std::vector<Region> regions_;
};

void put_launch(Writer& out, const LaunchResult& launch);

/// A launch with the arrays that it refers to.
class ReceivedLaunch {
public:
    explicit ReceivedLaunch(Reader& in);

    LaunchResult launch() {
        return {range_, region_hits_, outcomes_, candidates_, candidate_endpoints_, fates_, endpoints_};
    }

private:
    IndexRange range_;
    std::vector<std::uint64_t> region_hits_;
    OutcomeCounts outcomes_{};
    std::vector<std::uint64_t> candidates_;
    std::vector<double> candidate_endpoints_;
    std::vector<Fate> fates_;
    std::vector<double> endpoints_;
};

}  // namespace rootsweep::cluster
