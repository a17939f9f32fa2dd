"""torch.distributed with backend="nccl", for torchrun with two processes. An argument names a mistake to make."""

import os
import sys

import torch
import torch.distributed as dist
from torch.testing import assert_close

rank = int(os.environ["RANK"])
other = 1 - rank
torch.cuda.set_device(rank)
dist.init_process_group("nccl")


def numbers(*values):
    return torch.tensor(values, dtype=torch.float32, device="cuda")


def collectives():
    own = numbers(1, 2) + 10 * rank
    work = dist.all_reduce(total := own.clone(), async_op=True)
    work.wait()
    assert total.tolist() == [12, 14]
    dist.reduce(most := own.clone(), 1, dist.ReduceOp.MAX)
    assert most.tolist() == ([11, 12] if rank == 1 else [1, 2])
    dist.broadcast(copy := own.clone(), 1)
    assert copy.tolist() == [11, 12]
    dist.all_gather_single(whole := numbers(0, 0, 0, 0), own)
    dist.all_gather(parts := [numbers(0, 0), numbers(0, 0)], own)
    assert whole.tolist() == torch.cat(parts).tolist() == [1, 2, 11, 12]
    dist.reduce_scatter_single(mean := numbers(0), own, dist.ReduceOp.AVG)
    dist.reduce_scatter(part := numbers(0), list(own.split(1)))
    assert (mean.item(), part.item()) == (6 + rank, 12 + 2 * rank)
    dist.all_to_all_single(column := numbers(0, 0), own)
    assert column.tolist() == [1 + rank, 11 + rank]
    dist.gather(own, parts if rank == 0 else None)
    dist.scatter(copy, parts[::-1] if rank == 0 else None)
    assert_close(copy, numbers(1, 2) + 10 * other)
    dist.all_gather_object(names := [None, None], f"rank {rank}")
    assert names == ["rank 0", "rank 1"]
    dist.barrier()


def pairs_and_groups():
    message = numbers(rank)
    (dist.send if rank == 0 else dist.recv)(message, other)
    assert message.item() == 0
    swap = [dist.P2POp(dist.isend, numbers(rank), other), dist.P2POp(dist.irecv, message, other)]
    for work in dist.batch_isend_irecv(swap):
        work.wait()
    assert message.item() == other
    alone = [dist.new_group([each]) for each in range(2)][rank]
    dist.all_reduce(message, group=alone)
    assert message.item() == other


def data_parallel():
    model = torch.nn.parallel.DistributedDataParallel(torch.nn.Linear(2, 1).cuda())
    for _ in range(2):
        model.zero_grad()
        model(numbers(1, 2) + 10 * rank).sum().backward()
        assert model.module.weight.grad.tolist() == [[6, 7]]


if sys.argv[1:] == ["mismatch"]:
    if rank == 0:
        dist.all_reduce(numbers(1))  # <- usual
    else:
        dist.broadcast(numbers(1), 0)  # <- odd
    torch.cuda.synchronize()
collectives()
pairs_and_groups()
data_parallel()
dist.destroy_process_group()
print(f"rank {rank} is right", flush=True)
