"""The recipe in the docs, on a real Slurm of one node. It has its own namespaces, so nothing outlives it."""

import os
import re
import shutil

import pytest
from harness import ANYWARP, ROOT, execute

PATH = f"{ANYWARP.parent}:{os.environ['PATH']}:/usr/sbin:/sbin"
ISOLATE = ["unshare", "--net", "--uts", "--pid", "--fork", "--kill-child", "--mount-proc"]
CONFIGURATION = """
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
SlurmctldLogFile={folder}/slurmctld.log
SlurmdLogFile={folder}/slurmd.log
TmpFS={folder}
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2 State=IDLE
PartitionName=all Nodes=ALL Default=YES
"""
# Names resolve only where there is an address besides the loopback one.
CLUSTER = """
hostname localhost
ip link set lo up && ip link add wire0 type veth peer name wire1 && ip address add 10.0.0.1/24 dev wire0
mungekey --create --keyfile munge.key
munged --force --socket "$PWD/munge.socket" --key-file "$PWD/munge.key" --pid-file "$PWD/munge.pid" \
  --log-file "$PWD/munge.log" --seed-file "$PWD/munge.seed"
slurmctld && slurmd
sbatch --nodes=1 --ntasks-per-node=2 --cpus-per-task=1 --output=job.out job.sh
until [ -e job.status ]; do sleep 0.1; done
"""


def test_a_batch_job_and_two_checked_ranks(tmp_path, collectives):
    if not shutil.which("slurmctld", path=PATH) or execute(*ISOLATE, "true", status=None).returncode != 0:
        pytest.skip("this needs Slurm, and the rights of root")
    recipe = re.search(r"```sh\n(#!/bin/sh\n#SBATCH.*?)```", (ROOT / "docs/integration.md").read_text(), re.DOTALL)[1]
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    (tmp_path / "slurm.conf").write_text(CONFIGURATION.format(folder=tmp_path))
    (tmp_path / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
    # sbatch's options and a smaller grid fit the recipe to this machine.
    (tmp_path / "job.sh").write_text(f"""{recipe.replace("8192 1000", "64 4")}
        anywarp run examples/matmul.cu -- 100 &&
        srun sh -c 'anywarp check {collectives} -- file id $SLURM_PROCID $SLURM_NTASKS'
        echo $? >job.new && mv job.new job.status
    """)
    settings = {"PATH": PATH, "SLURM_CONF": tmp_path / "slurm.conf", "PMIX_MCA_gds": "hash"}
    execute(*ISOLATE, "sh", "-ec", CLUSTER, env=settings, cwd=tmp_path, timeout=120)
    output = (tmp_path / "job.out").read_text()
    assert (tmp_path / "job.status").read_text() == "0\n", output
    for text in ("2 ranks", "rank 0 of 2 is right", "rank 1 of 2 is right"):
        assert text in output
    assert output.count("0 errors") == 2
