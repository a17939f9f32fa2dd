"""The functions of cupy_backends.cuda.api.runtime, with the types that CuPy's other modules call them by."""

import ctypes
from collections.abc import Callable
from ctypes import byref, c_int, c_size_t, c_void_p
from typing import Annotated, Any

from anywarp import Unsupported, cython_exports, installation, runtime
from anywarp.cython_exports import Address, Handle, Size, Unsigned

_cuda = runtime.library()
_PEER_ACCESS_ALREADY_ENABLED, _CAPTURE_INVALIDATED = 704, 2
_DEVICE, _HOST = 1, 2

_PROPERTIES = {
    "maxThreadsPerBlock": 1,
    "sharedMemPerBlock": 8,
    "totalConstMem": 9,
    "warpSize": 10,
    "memPitch": 11,
    "regsPerBlock": 12,
    "clockRate": 13,
    "textureAlignment": 14,
    "multiProcessorCount": 16,
    "integrated": 18,
    "canMapHostMemory": 19,
    "concurrentKernels": 31,
    "ECCEnabled": 32,
    "pciBusID": 33,
    "pciDeviceID": 34,
    "memoryClockRate": 36,
    "memoryBusWidth": 37,
    "l2CacheSize": 38,
    "maxThreadsPerMultiProcessor": 39,
    "asyncEngineCount": 40,
    "unifiedAddressing": 41,
    "pciDomainID": 50,
    "major": 75,
    "minor": 76,
    "sharedMemPerMultiprocessor": 81,
    "regsPerMultiprocessor": 82,
    "managedMemory": 83,
    "cooperativeLaunch": 95,
    "sharedMemPerBlockOptin": 97,
    "maxBlocksPerMultiProcessor": 106,
}

# CuPy reads their fields from C.
_types = cython_exports.build((installation.PACKAGE / "cupy_support/types.c").read_text())
_types.make_types.restype = ctypes.py_object
PointerAttributes, MemPoolProps = _types.make_types()
_Attributes = Annotated[Any, "struct __pyx_obj_13cupy_backends_4cuda_3api_7runtime_PointerAttributes *"]


class _Location(ctypes.Structure):
    _fields_ = [("type", c_int), ("id", c_int)]


class _Pointer(ctypes.Structure):
    _fields_ = [
        ("type", c_int),
        ("device", c_int),
        ("on_device", c_size_t),
        ("on_host", c_size_t),
        ("reserved", c_size_t * 8),
    ]


class CUDARuntimeError(RuntimeError):
    def __init__(self, status: int) -> None:
        self.status = status
        super().__init__(f"{runtime.error_name(status)}: {runtime.error_text(status)}")

    def __reduce__(self) -> tuple[type, tuple[int]]:
        return type(self), (self.status,)


def check_status(status: int) -> None:
    if status:
        _cuda.cudaGetLastError()
        raise CUDARuntimeError(status)


def _status(name: str, *arguments: object) -> int:
    """An int of any size is passed in a whole register."""
    return int(getattr(_cuda, f"cuda{name}")(*(c_void_p(a) if isinstance(a, int) else a for a in arguments)))


def _call(name: str, *arguments: object) -> None:
    check_status(_status(name, *arguments))


def _get(kind: type[Any], name: str, *arguments: object, last: bool = False) -> Any:
    result = kind()
    _call(name, *((*arguments, byref(result)) if last else (byref(result), *arguments)))
    return result.value


def _allocate(name: str, size: int, *arguments: int) -> int:
    address: int = _get(c_size_t, name, size, *arguments)
    runtime.name_array(address, f"a CuPy array of {size} bytes")
    return address


def _location(device: int) -> _Location:
    return _Location(_HOST, 0) if device < 0 else _Location(_DEVICE, device)


def _refuse_textures() -> Any:
    raise Unsupported("CuPy's textures, surfaces and CUDA arrays are not supported on the CPU")


# Devices


def driverGetVersion() -> int:
    return int(_get(c_int, "DriverGetVersion"))


def runtimeGetVersion() -> int:
    return int(_get(c_int, "RuntimeGetVersion"))


def _getLocalRuntimeVersion() -> int:
    return runtimeGetVersion()


def _getCUDAMajorVersion() -> int:
    return runtimeGetVersion() // 1000


def getDevice() -> int:
    return int(_get(c_int, "GetDevice"))


def setDevice(device: int) -> None:
    _call("SetDevice", device)


def getDeviceCount() -> int:
    return int(_get(c_int, "GetDeviceCount"))


def deviceSynchronize() -> None:
    _call("DeviceSynchronize")


def deviceGetAttribute(attribute: int, device: int) -> int:
    return int(_get(c_int, "DeviceGetAttribute", attribute, device))


def deviceGetByPCIBusId(bus: str) -> int:
    return int(_get(c_int, "DeviceGetByPCIBusId", bus.encode()))


def deviceGetPCIBusId(device: int) -> str:
    text = ctypes.create_string_buffer(32)
    _call("DeviceGetPCIBusId", text, len(text), device)
    return text.value.decode()


def getDeviceProperties(device: int) -> dict[str, object]:
    name, total = ctypes.create_string_buffer(256), c_size_t()
    found: dict[str, object] = {key: deviceGetAttribute(number, device) for key, number in _PROPERTIES.items()}
    runtime.call("cuDeviceGetName", name, len(name), device)
    runtime.call("cuDeviceTotalMem", byref(total), device)
    sizes = tuple(deviceGetAttribute(number, device) for number in range(2, 8))
    return found | {
        "name": name.value,
        "totalGlobalMem": total.value,
        "maxThreadsDim": sizes[:3],
        "maxGridSize": sizes[3:],
    }


def deviceCanAccessPeer(device: int, peer: int) -> int:
    return int(_get(c_int, "DeviceCanAccessPeer", device, peer))


def deviceEnablePeerAccess(peer: int) -> None:
    _call("DeviceEnablePeerAccess", peer, 0)


def deviceDisablePeerAccess(peer: int) -> None:
    _call("DeviceDisablePeerAccess", peer)


def _deviceEnsurePeerAccess(peer: int) -> None:
    status = _status("DeviceEnablePeerAccess", peer, 0)
    _cuda.cudaGetLastError()
    check_status(0 if status == _PEER_ACCESS_ALREADY_ENABLED else status)


def deviceGetLimit(limit: int) -> Size:
    return int(_get(c_size_t, "DeviceGetLimit", limit))


def deviceSetLimit(limit: int, value: Size) -> None:
    _call("DeviceSetLimit", limit, value)


def profilerStart() -> None:
    _call("ProfilerStart")


def profilerStop() -> None:
    _call("ProfilerStop")


# Memory


def malloc(size: Size) -> Address:
    return _allocate("Malloc", size)


def mallocManaged(size: Size, flags: Unsigned = 1) -> Address:
    return _allocate("MallocManaged", size, flags)


def mallocAsync(size: Size, stream: Address) -> Address:
    return _allocate("MallocAsync", size, stream)


def hostAlloc(size: Size, flags: Unsigned) -> Address:
    return _allocate("HostAlloc", size, flags)


def free(address: Address) -> None:
    # Under check CuPy's pool is off, and what would have gone back to it must not order the streams.
    if installation.tool() == "check":
        return check_status(_cuda.anywarp_free_pooled(c_void_p(address)))
    _call("Free", address)


def freeHost(address: Address) -> None:
    _call("FreeHost", address)


def freeAsync(address: Address, stream: Address) -> None:
    _call("FreeAsync", address, stream)


def hostRegister(address: Address, size: Size, flags: Unsigned) -> None:
    _call("HostRegister", address, size, flags)


def hostUnregister(address: Address) -> None:
    _call("HostUnregister", address)


def memGetInfo() -> tuple[int, int]:
    unused, total = c_size_t(), c_size_t()
    _call("MemGetInfo", byref(unused), byref(total))
    return unused.value, total.value


def memcpy(to: Address, source: Address, size: Size, kind: int) -> None:
    _call("Memcpy", to, source, size, kind)


def memcpyAsync(to: Address, source: Address, size: Size, kind: int, stream: Address) -> None:
    _call("MemcpyAsync", to, source, size, kind, stream)


def memcpyPeer(to: Address, to_device: int, source: Address, source_device: int, size: Size) -> None:
    _call("MemcpyPeer", to, to_device, source, source_device, size)


def memcpy2D(to: Address, to_pitch: Size, source: Address, pitch: Size, width: Size, height: Size, kind: int) -> None:
    _call("Memcpy2D", to, to_pitch, source, pitch, width, height, kind)


def memset(address: Address, value: int, size: Size) -> None:
    _call("Memset", address, value, size)


def memsetAsync(address: Address, value: int, size: Size, stream: Address) -> None:
    _call("MemsetAsync", address, value, size, stream)


def memPrefetchAsync(address: Address, size: Size, device: int, stream: Address) -> None:
    _call("MemPrefetchAsync", address, size, _location(device), 0, stream)


def memAdvise(address: Address, size: Size, advice: int, device: int) -> None:
    _call("MemAdvise", address, size, advice, _location(device))


def pointerGetAttributes(address: Address) -> _Attributes:
    found, attributes = _Pointer(), PointerAttributes()
    _call("PointerGetAttributes", byref(found), address)
    attributes.type, attributes.device = found.type, found.device
    attributes.devicePointer, attributes.hostPointer = found.on_device, found.on_host
    return attributes


def pointerGetMemoryType(address: Address) -> int:
    return int(pointerGetAttributes(address).type)


def deviceGetDefaultMemPool(device: int) -> Address:
    return int(_get(c_size_t, "DeviceGetDefaultMemPool", device))


def deviceGetMemPool(device: int) -> Address:
    return int(_get(c_size_t, "DeviceGetMemPool", device))


def deviceSetMemPool(device: int, pool: Address) -> None:
    _call("DeviceSetMemPool", device, pool)


def memPoolTrimTo(pool: Address, size: Size) -> None:
    _call("MemPoolTrimTo", pool, size)


def memPoolGetAttribute(pool: Address, attribute: int) -> object:
    return _get(c_size_t, "MemPoolGetAttribute", pool, attribute, last=True)


def memPoolSetAttribute(pool: Address, attribute: int, value: Any) -> None:
    _call("MemPoolSetAttribute", pool, attribute, byref(c_size_t(value)))


# Streams, events and graphs

_waiting_calls: dict[int, Callable[..., object]] = {}
_HostFunction = ctypes.CFUNCTYPE(None, c_size_t)
_run_once = _HostFunction(lambda key: _waiting_calls.pop(key)())
_run_kept = ctypes.CFUNCTYPE(None, ctypes.py_object)(lambda call: call[0](call[1]))
_run_callback = ctypes.CFUNCTYPE(None, c_size_t, c_int, c_size_t)(
    lambda stream, status, key: _waiting_calls.pop(key)(stream, status)
)


def _keep(call: Callable[..., object]) -> int:
    _waiting_calls[id(call)] = call
    return id(call)


def streamCreate() -> Address:
    return streamCreateWithFlags(0)


def streamCreateWithFlags(flags: Unsigned) -> Address:
    return streamCreateWithPriority(flags, 0)


def streamCreateWithPriority(flags: Unsigned, priority: int) -> Address:
    return int(_get(c_size_t, "StreamCreateWithPriority", flags, priority))


def streamGetFlags(stream: Address) -> Unsigned:
    return int(_get(c_int, "StreamGetFlags", stream, last=True))


def streamGetPriority(stream: Address) -> int:
    return int(_get(c_int, "StreamGetPriority", stream, last=True))


def streamDestroy(stream: Address) -> None:
    _call("StreamDestroy", stream)


def streamSynchronize(stream: Address) -> None:
    _call("StreamSynchronize", stream)


def streamQuery(stream: Address) -> object:
    return _status("StreamQuery", stream)


def streamWaitEvent(stream: Address, event: Address, flags: Unsigned = 0) -> None:
    _call("StreamWaitEvent", stream, event, flags)


def streamAddCallback(stream: Address, callback: Any, argument: Address, flags: Unsigned = 0) -> None:
    _call("StreamAddCallback", stream, _run_callback, _keep(lambda *state: callback(*state, argument)), flags)


def launchHostFunc(stream: Address, callback: Any, argument: Address) -> None:
    _call("LaunchHostFunc", stream, _run_once, _keep(lambda: callback(argument)))


def _launchHostFuncUnmanaged(stream: Address, call: tuple[Any, Any]) -> None:
    _call("LaunchHostFunc", stream, _run_kept, id(call))


def streamBeginCapture(stream: Address, mode: int = 2) -> None:
    _call("StreamBeginCapture", stream, mode)


def streamEndCapture(stream: Address) -> Address:
    return int(_get(c_size_t, "StreamEndCapture", stream, last=True))


def streamIsCapturing(stream: Address) -> bool:
    status = _get(c_int, "StreamIsCapturing", stream, last=True)
    if status == _CAPTURE_INVALIDATED:
        raise RuntimeError("an error has invalidated the stream's capture")
    return bool(status)


def eventCreate() -> Address:
    return eventCreateWithFlags(0)


def eventCreateWithFlags(flags: Unsigned) -> Address:
    return int(_get(c_size_t, "EventCreateWithFlags", flags))


def eventDestroy(event: Address) -> None:
    _call("EventDestroy", event)


def eventElapsedTime(start: Address, end: Address) -> float:
    return float(_get(ctypes.c_float, "EventElapsedTime", start, end))


def eventQuery(event: Address) -> object:
    return _status("EventQuery", event)


def eventRecord(event: Address, stream: Address) -> None:
    _call("EventRecord", event, stream)


def eventSynchronize(event: Address) -> None:
    _call("EventSynchronize", event)


def graphInstantiate(graph: Address) -> Address:
    return int(_get(c_size_t, "GraphInstantiate", graph, 0))


def graphLaunch(instance: Address, stream: Address) -> None:
    _call("GraphLaunch", instance, stream)


def graphUpload(instance: Address, stream: Address) -> None:
    _call("GraphUpload", instance, stream)


def graphDestroy(graph: Address) -> None:
    _call("GraphDestroy", graph)


def graphExecDestroy(instance: Address) -> None:
    _call("GraphExecDestroy", instance)


def graphDebugDotPrint(graph: Address, path: str, flags: Unsigned) -> None:
    _call("GraphDebugDotPrint", graph, path.encode(), flags)


# Textures. Without an array or a texture, CuPy never comes to the rest of these.


def malloc3DArray(format: Address, width: Size, height: Size, depth: Size, flags: Unsigned = 0) -> Address:
    return int(_refuse_textures())


def createTextureObject(resource: Address, texture: Address) -> Handle:
    return int(_refuse_textures())


def createSurfaceObject(resource: Address) -> Handle:
    return int(_refuse_textures())


def destroyTextureObject(texture: Handle) -> None:
    _refuse_textures()


def destroySurfaceObject(surface: Handle) -> None:
    _refuse_textures()


def freeArray(array: Address) -> None:
    _refuse_textures()


def memcpy3DAsync(parameters: Address, stream: Address) -> None:
    _refuse_textures()


class OnlyForC:
    @staticmethod
    def _ensure_context() -> None:
        context = c_void_p()
        if not _cuda.cuInit(0) and not _cuda.cuCtxGetCurrent(byref(context)) and not context:
            setDevice(getDevice())

    @staticmethod
    def make_Extent(width: Size, height: Size, depth: Size) -> Annotated[Any, "cudaExtent"]:
        _refuse_textures()

    @staticmethod
    def make_PitchedPtr(address: Address, pitch: Size, width: Size, height: Size) -> Annotated[Any, "cudaPitchedPtr"]:
        _refuse_textures()
