"""MPI programs, with device pointers handed to Open MPI."""

import os
import re
import shutil

import pytest
from harness import ANYWARP, ROOT, execute

pytestmark = pytest.mark.skipif(not shutil.which("mpicxx"), reason="./bootstrap test installs Open MPI")

# Shared memory alone, so that no network is touched.
SETTINGS = {
    "OMPI_ALLOW_RUN_AS_ROOT": 1,
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": 1,
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",
    "OMPI_MCA_plm_rsh_agent": "false",
}

SUMS = """
#include <mpi.h>
__global__ void set(int* values, int rank) { values[threadIdx.x] = (rank + 1) * (threadIdx.x + 1); }
int main() {
  MPI_Init(nullptr, nullptr);
  int rank, *values, sums[2];
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  cudaMalloc(&values, sizeof sums);
  set<<<1, 2>>>(values, rank);
  cudaDeviceSynchronize();
  MPI_Request request;
  MPI_Iallreduce(MPI_IN_PLACE, values, 2, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  cudaMemcpy(sums, values, sizeof sums, cudaMemcpyDeviceToHost);
  if (rank == 1) printf("%d %d\\n", sums[0], sums[1]);
  MPI_Finalize();
}
"""


def mpirun(ranks, *command, **options):
    return execute("mpirun", "--oversubscribe", "-n", ranks, *command, env=SETTINGS, **options)


def test_heat_over_three_ranks_equals_one_rank():
    def checksum(ranks, steps, engine):
        command = [ANYWARP, "run", "--device", "cpu", "-ccbin", "mpicxx", ROOT / "examples/heat_mpi.cu"]
        return mpirun(ranks, *command, "--", 67, steps, engine=engine).stdout.splitlines()[1]

    assert checksum(3, 20, "compiled") == checksum(1, 20, "interpreted") != checksum(1, 19, "interpreted")


def test_program_that_the_host_compiler_links(project):
    project.write("a.cu", SUMS)
    project.write("Makefile", "a: a.cu\n\tnvcc -ccbin mpicxx -c a.cu\n\tmpicxx a.o -lcudart -o a\n")
    project.anywarp("exec", "--", "make")
    assert mpirun(2, project / "a").stdout == "3 6\n"


def test_ranks_build_once(project):
    project.write("a.c", "int main(void) {}")
    tools = mpirun(3, ANYWARP, "run", "--device", "cpu", "-v", "a.c", cwd=project.folder).stderr
    assert [tools.count(step) for step in (" -c ", "-dynamic-linker")] == [1, 1]


def test_ranks_and_tasks_share_the_machine():
    def share(report):
        return [float(re.search(rf"\n  {label} +([0-9.]+)", report)[1]) for label in ("worker threads", "memory")]

    threads, memory = share(execute(ANYWARP, "info").stdout)
    ranks = mpirun(2, "--bind-to", "none", ANYWARP, "info").stdout
    tasks = execute(ANYWARP, "info", env={"SLURM_STEP_TASKS_PER_NODE": "2(x4)", "SLURM_CPUS_ON_NODE": 2}).stdout
    assert share(tasks) == [1, pytest.approx(memory / 2, abs=0.1)]
    assert share(ranks) == [min(threads, max(1, os.cpu_count() // 2)), share(tasks)[1]]
