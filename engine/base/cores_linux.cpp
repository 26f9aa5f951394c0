#include <dlfcn.h>
#include <sched.h>

#include "base/cores.hpp"

namespace rootsweep::platform {
namespace {

template <class Function>
Function* loaded_function(const char* name) {
    return reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
}

}  // namespace

std::vector<int> allowed_cores() {
    cpu_set_t mask{};
    sched_getaffinity(0, sizeof mask, &mask);
    std::vector<int> cores;
    for (int core = 0; core < CPU_SETSIZE; ++core) {
        if (CPU_ISSET(core, &mask)) cores.push_back(core);
    }
    return cores;
}

void allow_cores(const std::vector<int>& cores) {
    cpu_set_t mask{};
    for (const int core : cores) CPU_SET(core, &mask);
    sched_setaffinity(0, sizeof mask, &mask);
}

bool undo_openmp_binding() {
    const auto place_count = loaded_function<int()>("omp_get_num_places");
    const auto place_size = loaded_function<int(int)>("omp_get_place_num_procs");
    const auto place_cores = loaded_function<void(int, int*)>("omp_get_place_proc_ids");
    if (place_count == nullptr || place_size == nullptr || place_cores == nullptr) return false;
    std::vector<int> cores;
    for (int place = 0; place < place_count(); ++place) {
        const std::size_t end = cores.size();
        cores.resize(end + place_size(place));
        place_cores(place, cores.data() + end);
    }
    if (!cores.empty()) allow_cores(cores);
    return !cores.empty();
}

}  // namespace rootsweep::platform
