"""PyTorch's "cuda" device. Needs two."""

import ctypes
import gc
import io
import os

import pytest
import torch
from torch.testing import assert_close


def test_no_library_of_nvidias_is_loaded():
    torch.ones(2, device="cuda").sum().item()
    with open("/proc/self/maps") as maps:
        files = {line.split()[-1] for line in maps}
    assert not [f for f in files if "/nvidia/" in f or "/usr/local/cuda" in f or f.endswith("lib/libtorch_cuda.so")]


def test_an_extension_may_need_only_libc10_cuda():
    assert ctypes.CDLL("libc10_cuda.so")._ZN3c104cuda12device_countEv() & 0xFF == 2


def test_devices():
    assert torch.cuda.is_available() and torch.cuda.device_count() == 2 and torch.accelerator.device_count() == 2
    properties = torch.cuda.get_device_properties(1)
    assert (properties.name, properties.major, properties.multi_processor_count) == ("anywarp CPU device", 8, 132)
    first, second = torch.arange(4.0, device="cuda"), torch.ones(4, device="cuda:1")
    with torch.cuda.device(1):
        assert torch.zeros(1, device="cuda").device.index == torch.cuda.current_device() == 1
    assert (second * 2).device == second.device and torch.cuda.current_device() == 0
    assert (first.to(second.device) + second).tolist() == [1, 2, 3, 4]
    with pytest.raises(RuntimeError, match="cuda:0 and cuda:1"):
        first + second
    with pytest.raises(RuntimeError, match="invalid device ordinal"):
        torch.ones(1, device="cuda:2")


@pytest.mark.parametrize(
    "operation",
    [
        lambda x: x @ x.t(),
        lambda x: x.t().contiguous().view(-1)[3:9].half(),
        lambda x: x.clone().narrow(1, 1, 2).mul_(2),
        lambda x: x[x > 4],
        lambda x: x[torch.tensor([2, 0])],
        lambda x: torch.cat([x, x]).sort(0, descending=True)[0],
        lambda x: torch.add(x, 1, out=x.new_empty(0)),
        lambda x: x.clone().resize_(40)[:12],
        lambda x: x.new_empty(0).set_(x.untyped_storage(), 2, (3,), (2,)),
        lambda x: torch.fft.fft(x).conj().resolve_conj(),
        lambda x: torch.linalg.inv(x[:, :3] + torch.eye(3, device=x.device) * 9),
        lambda x: x.half().softmax(1, dtype=torch.float32),
        lambda x: torch.nn.functional.conv2d(x.view(1, 3, 2, 2), x.view(3, 1, 2, 2), groups=3),
        lambda x: torch.nn.functional.scaled_dot_product_attention(*[x.view(1, 1, 3, 4) / 9] * 3, is_causal=True),
        lambda x: torch.nn.functional.ctc_loss(x.log_softmax(1), x[0, 1:3].long(), (3,), (2,)),
        lambda x: torch.tril_indices(3, 3, device=x.device),
    ],
)
def test_operators_agree_with_the_cpu(operation):
    values = torch.arange(12.0).view(3, 4)
    result = operation(values.cuda())
    assert result.is_cuda
    assert_close(result.cpu(), operation(values))


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float32])
@pytest.mark.parametrize("operation", [torch.softmax, torch.log_softmax])
def test_a_softmax_is_rounded_once(operation, dtype):
    values = torch.arange(3 * 5000.0).sin().view(3, 5000).to(dtype)
    assert torch.equal(operation(values.cuda(), 1).cpu(), operation(values.double(), 1).to(dtype))


def test_copies_between_layouts_and_types():
    source = torch.arange(24.0).view(2, 3, 4)
    on_device = torch.empty(4, 3, 2, dtype=torch.float64, device="cuda").permute(2, 1, 0).copy_(source)
    assert torch.equal(torch.empty(2, 3, 8, dtype=torch.int32)[..., ::2].copy_(on_device), source.int())
    pinned = source.pin_memory()
    assert pinned.is_pinned() and not source.is_pinned()
    assert torch.equal(pinned.cuda(non_blocking=True).cpu(), source)
    file = io.BytesIO()
    torch.save(on_device, file)
    assert torch.equal(torch.load(io.BytesIO(file.getvalue())), on_device)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda x: x.long() @ x.long(), "\"addmm_cuda\" not implemented for 'Long'"),
        (lambda x: x.int()[None] @ x.int()[None].expand(2, 2, 2), "not implemented for 'Int'"),
        (lambda x: x.long() @ x.long()[0], "not implemented for 'Long'"),
        (lambda x: torch.nn.functional.interpolate(x.byte()[None, None], 4, mode="bicubic"), "for 'Byte'"),
        (lambda x: torch.nn.functional.dropout(x.long()), "fused_dropout"),
        (lambda x: x.bool().scatter_reduce_(0, x.long(), x.bool(), "amax"), "scatter_reduce"),
        (lambda x: x.histogram(3), "Could not run 'aten::histogram"),
        (lambda x: torch._scaled_mm(*[x.to(torch.float8_e4m3fn)] * 2, x[0, 0], x[0, 0]), "capability 8.9"),
        (lambda x: x + torch.ones(2, 2), "two devices"),
        (lambda x: torch.ones(2, 2) * x, "two devices"),
        (lambda x: x.numpy(), "Use Tensor.cpu"),
        (lambda x: x.normal_(generator=torch.Generator()), "Expected a 'cuda' device type for generator"),
        (lambda x: x.to_sparse(), "anywarp: sparse"),
    ],
)
def test_refusals(mistake, message):
    with pytest.raises((RuntimeError, TypeError), match=message):
        mistake(torch.ones(2, 2, device="cuda"))


@pytest.mark.parametrize("make", [torch.nn.LSTM, torch.nn.GRU])
def test_gradients_agree_with_the_cpu(make):
    network, data, gradients = make(3, 4), torch.randn(5, 2, 3), []
    for device in ("cpu", "cuda"):
        network.to(device).zero_grad()
        network(data.to(device))[0].square().sum().backward()
        gradients.append([parameter.grad.cpu().clone() for parameter in network.parameters()])
    assert_close(*gradients)


def test_an_exception_passes_between_threads():
    def refuse(gradient):
        raise ValueError("from a hook")

    for device in ("cuda", "cpu"):
        values = torch.ones(2, device=device, requires_grad=True)
        values.register_hook(refuse)
        with pytest.raises(ValueError, match="from a hook"):
            (values * 2).sum().backward()
    future = torch.futures.Future()
    future.set_exception(ValueError("from a future"))
    with pytest.raises(RuntimeError, match="from a future"):
        future.then(lambda done: done.wait()).wait()
    with pytest.raises(IndexError):
        torch.ones(3, device="cuda")[torch.full((100_000,), 3, device="cuda")]


def test_training_under_autocast():
    torch.manual_seed(0)
    network = torch.nn.Sequential(torch.nn.Linear(4, 8), torch.nn.Dropout(0.1), torch.nn.Linear(8, 2)).cuda()
    data, scaler, losses = torch.randn(16, 4, device="cuda"), torch.amp.GradScaler(), []
    for _ in range(30):
        with torch.autocast("cuda"):
            scores = network(data)
            loss = torch.nn.functional.cross_entropy(scores, (data[:, 0] > 0).long())
        network.zero_grad()
        scaler.scale(loss).backward()
        with torch.no_grad():
            for parameter in network.parameters():
                parameter -= parameter.grad / scaler.get_scale()
        losses.append(loss.item())
    assert scores.dtype == torch.float16 and losses[-1] < losses[0] / 2


def test_the_device_has_its_own_generator():
    torch.manual_seed(1)
    host_state, first, state = torch.get_rng_state(), torch.rand(8, device="cuda"), torch.cuda.get_rng_state()
    second = torch.nn.functional.dropout(torch.ones(64, device="cuda"))
    assert torch.equal(host_state, torch.get_rng_state()) and state.numel() == 16
    assert not torch.equal(first, torch.rand(8, device="cuda"))
    torch.cuda.set_rng_state(state)
    assert torch.equal(second, torch.nn.functional.dropout(torch.ones(64, device="cuda")))
    assert torch.equal(first, torch.rand(8, device="cuda", generator=torch.Generator("cuda").manual_seed(1)))


def test_streams_and_events():
    side, (start, end) = torch.cuda.Stream(priority=-1), (torch.cuda.Event(enable_timing=True) for _ in "ab")
    with torch.cuda.stream(side):
        assert torch.cuda.current_stream() == side and side.priority == -1
        start.record()
        torch.cuda._sleep(100_000_000)
        end.record()
    assert torch.cuda.current_stream() == torch.cuda.default_stream()
    torch.cuda.current_stream().wait_stream(side)
    torch.cuda.current_stream().synchronize()
    assert end.query() and start.elapsed_time(end) >= 50


def test_memory_statistics():
    gc.collect()
    torch.cuda.reset_peak_memory_stats()
    before, tensor = torch.cuda.memory_allocated(), torch.empty(1000, device="cuda")
    assert torch.cuda.memory_allocated() == before + 4096 <= torch.cuda.memory_reserved()
    del tensor
    assert (torch.cuda.memory_allocated(), torch.cuda.max_memory_allocated()) == (before, before + 4096)
    assert "Allocated memory" in torch.cuda.memory_summary()
    with pytest.raises(torch.OutOfMemoryError, match="CUDA out of memory"):
        torch.empty(torch.cuda.mem_get_info()[1] + 1, dtype=torch.int8, device="cuda")


def test_graphs():
    source, count, graph = torch.ones(4, device="cuda"), torch.zeros((), device="cuda"), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        result, noise = (source * 2).flip(0).clone(), torch.rand(4, device="cuda")
        count += 1
    assert count.item() == 0
    noises = []
    for step in (1.0, 5.0):
        source.copy_(torch.arange(4.0) * step)
        graph.replay()
        assert result.tolist() == [6 * step, 4 * step, 2 * step, 0]
        noises.append(noise.tolist())
    assert count.item() == 2 and noises[0] != noises[1]
    with pytest.raises(RuntimeError, match="captur"), torch.cuda.graph(torch.cuda.CUDAGraph()):
        source.sum().item()
    torch.cuda.set_stream(torch.cuda.default_stream())


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_is_told_to_spawn():
    torch.cuda.init()
    if (child := os.fork()) == 0:
        try:
            torch.cuda.current_device()
        except RuntimeError as error:
            os._exit(0 if "spawn" in str(error) else 2)
        os._exit(1)
    assert os.waitpid(child, 0)[1] == 0
