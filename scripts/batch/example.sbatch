#!/bin/bash
#SBATCH --job-name=tacho-example
#SBATCH --ntasks=2
#SBATCH --time=10
#
# Usage: sbatch example.sbatch PROGRAM [ARGUMENT...]
# The records, report.txt and report.json go to tacho-JOBID in the current directory.
#
# Slurm sends SIGTERM at the time limit and SIGKILL soon after, and starts no more steps. A signal
# ahead of the limit leaves time to collect from every node and to write the report.
#SBATCH --signal=B:TERM@60

# exec, so that the signal reaches tacho-job.
exec tacho-job srun "$@"
