// The limits that Linux's control groups put on this process, as containers, Slurm and systemd set
// them. Each is the least over the process's group and its ancestors, or infinite if there is none.
#pragma once

#include <string>

namespace loadstone {

struct CgroupLimits {
  double cpus, bytes;
};

/// Reads both versions of the hierarchy. `root` is the folder that holds proc/ and sys/.
CgroupLimits cgroup_limits(const std::string& root = "");

}  // namespace loadstone
