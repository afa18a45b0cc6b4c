# Each step as a Slurm job. The rules state their own threads, memory and time. See docs/cluster.md.
executor: slurm
jobs: 100
# Each retry asks for more memory.
retries: 2
# A result can take this many seconds to show on another node of a shared file system.
latency-wait: 60
# sacct reports "CANCELLED by <user>", which the plugin takes for a job that still runs.
slurm-status-command: squeue
# Many jobs are short, and the plugin would wait 40 s for each. It asks less often while none ends.
slurm-init-seconds-before-status-checks: 10
# Otherwise the job's command, with its paths, passes through one more shell.
slurm-pass-command-as-script: true
