#!/usr/bin/env bash
# Runs a command beside a private one-node Slurm:  sudo tests/cluster/with_slurm.sh COMMAND...
#
# Slurm lives in namespaces of its own. The only network there is loopback. Its settings, munge key and
# state are in temporary file systems that hide the machine's own, and its processes end with the command.
# So nothing is left, even after a kill, and a Slurm that the machine already has is never reached.
set -euo pipefail
export PATH="$PATH:/usr/sbin:/sbin"

fail() {
    echo "error: $1" >&2
    exit 1
}

isolate() {
    ip link set lo up
    # Slurm resolves no name on a host whose only address is 127.0.0.1.
    ip address add 127.0.0.2/8 dev lo
    hostname localhost
    for folder in /run /etc/slurm /sys/fs/cgroup; do
        mount -t tmpfs -o mode=755 tmpfs "$folder"
    done
    unset "${!SLURM@}" "${!SBATCH_@}" "${!SRUN_@}" "${!SQUEUE_@}" "${!SCANCEL_@}"
}

# At Slurm's default place, since the executor plugin drops SLURM_CONF.
configure() {
    cat > /etc/slurm/slurm.conf <<END
ClusterName=smtflow-test
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
StateSaveLocation=/run/slurm/state
SlurmdSpoolDir=/run/slurm/spool
SlurmctldPidFile=/run/slurm/slurmctld.pid
SlurmdPidFile=/run/slurm/slurmd.pid
SlurmctldLogFile=/run/slurm/slurmctld.log
SlurmdLogFile=/run/slurm/slurmd.log
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0,sched_interval=1
MinJobAge=3600
# The node claims more than the machine has, as a compute node has more than a login node.
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=$((4 * $(nproc))) RealMemory=64000
PartitionName=main Nodes=localhost Default=YES
END
    echo CgroupPlugin=cgroup/v1 > /etc/slurm/cgroup.conf
}

start() {
    mkdir -p /run/munge /run/slurm/state /run/slurm/spool
    mungekey --create --keyfile /run/munge/key
    munged --key-file /run/munge/key --log-file /run/munge/log --pid-file /run/munge/pid --seed-file /run/munge/seed
    slurmctld
    slurmd
    for _ in {1..60}; do
        [[ $(sinfo --noheader --format %T) == idle ]] && return
        sleep 0.5
    done
    tail /run/slurm/*.log >&2
    fail "Slurm did not start; its logs are above."
}

(($#)) || fail "name a command to run, as in: $0 sinfo"
# Only the first process of a new PID namespace has the number 1; when it ends, the kernel ends the rest.
if [[ $$ != 1 || $1 != --inside ]]; then
    ((EUID == 0)) || fail "this needs root, to make namespaces. Run it with sudo."
    hash munged slurmctld slurmd sbatch ip 2> /dev/null ||
        fail "Slurm is missing. Run: apt-get install slurmctld slurmd slurm-client munge iproute2"
    exec unshare --net --mount --uts --ipc --pid --mount-proc --kill-child bash "$0" --inside "$@"
fi
shift
isolate
configure
start
SMTFLOW_PRIVATE_SLURM=1 "$@"
exit
