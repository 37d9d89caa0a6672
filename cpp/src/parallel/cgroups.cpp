#include "parallel/cgroups.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>

namespace loadstone {
namespace {

/// Reads a file's next number. An absent file, "max" and −1 all mean that there is no limit.
double next_limit(std::istream& file) {
  long long value = 0;
  return file >> value && value > 0 ? static_cast<double>(value) : HUGE_VAL;
}

double read_limit(const std::string& path) {
  std::ifstream file(path);
  return next_limit(file);
}

/// A group may run for `quota` microseconds in each `period`.
double cpus_of(double quota, double period) {
  return std::isfinite(period) ? quota / period : HUGE_VAL;
}

}  // namespace

CgroupLimits cgroup_limits(const std::string& root) {
  CgroupLimits least{HUGE_VAL, HUGE_VAL};
  const auto lower = [](double& limit, double value) { limit = std::min(limit, value); };
  const std::string mount = root + "/sys/fs/cgroup";
  // A line is "id:controllers:path", and version 2 has no controllers there.
  std::ifstream groups(root + "/proc/self/cgroup");
  for (std::string id, controllers, path; std::getline(groups, id, ':') &&
                                          std::getline(groups, controllers, ':') &&
                                          std::getline(groups, path);) {
    const auto has = [&](const std::string& name) {
      return ("," + controllers + ",").find("," + name + ",") != std::string::npos;
    };
    // A container may see its own group at the top of the mount, and nothing at the whole path.
    for (path += '/'; path.find('/') != std::string::npos;) {
      path.erase(path.rfind('/'));
      if (controllers.empty()) {
        lower(least.bytes, read_limit(mount + path + "/memory.max"));
        std::ifstream cpu(mount + path + "/cpu.max");
        const double quota = next_limit(cpu);
        lower(least.cpus, cpus_of(quota, next_limit(cpu)));
      }
      if (has("memory"))
        lower(least.bytes, read_limit(mount + "/memory" + path + "/memory.limit_in_bytes"));
      if (has("cpu"))
        lower(least.cpus, cpus_of(read_limit(mount + "/cpu" + path + "/cpu.cfs_quota_us"),
                                  read_limit(mount + "/cpu" + path + "/cpu.cfs_period_us")));
    }
  }
  return least;
}

}  // namespace loadstone
