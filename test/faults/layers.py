"""The places where the sweep injects faults, and the scenes that it runs over each."""

import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

Settings = dict[str, str]
ROOT = Path(__file__).resolve().parents[2]


def names_in(header: str, pattern: str, *, but: str) -> frozenset[str]:
    """The functions that a header declares, so that a new one cannot escape the sweep."""
    return frozenset(re.findall(pattern, (ROOT / header).read_text())) - set(but.split())


@dataclass(frozen=True)
class Scene:
    """A scene of scenes.cpp, with settings."""

    name: str
    label: str = ""
    settings: Settings = field(default_factory=dict)
    survives: bool = False  # It calls only routines that may fail, so one failure cannot stop it.
    sweeps_start_and_end: bool = False  # Also in a quick sweep, which needs them only once.
    spare_objects: int = 0  # That the way round a failure keeps for later use, as a staging block.
    tour: tuple[Path, ...] = ()  # The command, if it is Tour.cpp and not a scene of scenes.cpp.

    def __str__(self) -> str:
        return f"{self.name} {self.label}".strip()


TRACED = {"LIBOMPTARGET_PLUGIN_PROFILE": "T"}
TWO_DEVICES = {"FERRY_CPU_DEVICES": "2", "FAKE_CUDA_DEVICES": "sm_90,sm_90", "ZE_TEST_CARDS": "2"}
LINKED = TWO_DEVICES | {"FAKE_CUDA_PEERS": "0,1"}
SCENES = [
    Scene("globals", "", {"LIBOMPTARGET_STACK_SIZE": "8K"}, sweeps_start_and_end=True),
    *map(Scene, ["mapping", "mappers", "reductions", "staged", "chains",
                 "heap", "moreRoutines", "interop", "library"]),
    Scene("pinned", "", {"LIBOMPTARGET_LOCK_MAPPED_HOST_BUFFERS": "true"}),
    Scene("routines", survives=True),
    Scene("routines", "traced", TRACED, survives=True),
    Scene("reductions", "traced", TRACED),
    Scene("mappers", "without tricks", {"FERRY_DISABLE": "all"}),
    Scene("devices", "linked", LINKED, spare_objects=1),
    Scene("devices", "unlinked", TWO_DEVICES | {"FERRY_DISABLE": "peers"}),
]


@dataclass(frozen=True)
class Interface:
    """What the sweep knows of one set of functions."""

    variable: str  # Of its FaultPlan.
    failed: int
    out_of_memory: int
    unsupported: int
    lost: int
    functions: frozenset[str]  # A sweep of all scenes must fail each of these.
    launch: str
    cause: str  # A pattern for the words in which an injected fault reaches the user.
    objects: dict[str, str]  # The function that destroys what each of these makes.
    # A failure of one of these may keep an object from being destroyed or used again.
    obstacles: frozenset[str] = frozenset()
    # How often these are called depends on timing, so a fault in one may not be reached.
    polls: frozenset[str] = frozenset()
    # From these, `unsupported` is an answer and not a failure.
    questions: frozenset[str] = frozenset()


PLUGIN = Interface(
    "FAULTY_PLUGIN_FAIL", failed=6, out_of_memory=2, unsupported=4, lost=5, launch="launch",
    cause="injected fault in|out of memory", polls=frozenset({"poll", "readTimer"}),
    # The host library keeps devices, events and timers unless another call fails, orders no two
    # queues, and sizes the driver's heap only for LLVM's images. Only OpenACC asks
    # for free memory, and only CUDA's plugin can trim. The tour calls all of these.
    # checkDevice fails only after a reset, which offload/driver/beside-cuda.c makes.
    functions=names_in("include/ferry/plugin.h", r"\(\*(\w+)\)\(", but="""lastError closeDevice
                       destroyEvent destroyTimer queueAfter setHeapSize checkDevice
                       freeMemory trim"""),
    objects={"openDevice": "closeDevice", "loadImage": "unloadImage", "allocate": "release",
             "pin": "unpin", "createQueue": "destroyQueue", "createEvent": "destroyEvent",
             "createTimer": "destroyTimer"},
    questions=frozenset({"rateImage"}))
CUDA = Interface(
    "FAKE_CUDA_FAIL", failed=999, out_of_memory=2, unsupported=801, lost=700,
    launch="cuLaunchKernel", cause=r"CUDA_ERROR_|out of memory|\(error \d+\)|LIBOMPTARGET_STACK",
    functions=names_in("plugins/cuda/Driver.h", r"X\((cu[A-Za-z0-9]+)",
                       but="""cuGetErrorName cuGetErrorString cuCtxGetId cuLaunchKernelEx
                       cuThreadExchangeStreamCaptureMode"""),
    objects={"cuDevicePrimaryCtxRetain": "cuDevicePrimaryCtxRelease",
             "cuModuleLoadData": "cuModuleUnload", "cuModuleLoadDataEx": "cuModuleUnload",
             "cuMemAlloc": "cuMemFree", "cuMemAllocManaged": "cuMemFree",
             "cuMemPoolCreate": "cuMemPoolDestroy", "cuMemAllocFromPoolAsync": "cuMemFreeAsync",
             "cuMemHostAlloc": "cuMemFreeHost", "cuMemHostRegister": "cuMemHostUnregister",
             "cuStreamCreate": "cuStreamDestroy", "cuEventCreate": "cuEventDestroy"},
    obstacles=frozenset({"cuCtxGetCurrent", "cuCtxSetCurrent"}))
LEVEL_ZERO = Interface(
    "ZE_TEST_FAIL", failed=0x7FFFFFFE, out_of_memory=0x70000003, unsupported=0x78000003,
    lost=0x70000001, launch="zeCommandListAppendLaunchKernel",
    cause="Level Zero|out of memory|the device is lost",
    polls=frozenset({"zeEventQueryStatus", "zeDeviceGetStatus"}),
    # The first is for the validation layer, and the second follows a build that has failed.
    functions=names_in("plugins/level_zero/Loader.h", r"X\((ze\w+)",
                       but="zeCommandListReset zeModuleBuildLogGetString"),
    objects={"zeContextCreate": "zeContextDestroy", "zeModuleCreate": "zeModuleDestroy",
             "zeKernelCreate": "zeKernelDestroy", "zeMemAllocDevice": "zeMemFree",
             "zeMemAllocHost": "zeMemFree", "zeMemAllocShared": "zeMemFree",
             "zeCommandListCreateImmediate": "zeCommandListDestroy",
             "zeEventPoolCreate": "zeEventPoolDestroy", "zeEventCreate": "zeEventDestroy"},
    obstacles=frozenset({"zeEventHostReset", "zeEventDestroy", "zeKernelDestroy"}))


@dataclass(frozen=True)
class Layer:
    name: str
    interface: Interface
    settings: Settings
    scenes: list[Scene]
    runs_kernels: bool = False


FLAGS = {
    "cpu": ["-fopenmp-targets=x86_64-pc-linux-gnu"],
    "cuda": ["--offload-arch=sm_90"],
    "level_zero": ["-fopenmp-targets=spirv64-intel"],
}


def wrap_plugin(build: Path, scratch: Path, device: str) -> Settings:
    """The host library looks for plugins beside itself, so a copy of it finds the faulty one."""
    name = f"ferry/libferry-{device}.so"
    (scratch / "ferry").mkdir()
    (scratch / name).symlink_to(build / "test/faults/libferry_faulty_plugin.so")
    library = shutil.copy(build / "lib/libferry.so.1", scratch)
    return {"FAULTY_PLUGIN": str(build / "lib" / name), "LD_PRELOAD": str(library)}


def with_tour(build: Path, device: str, settings: Settings, *images: str) -> list[Scene]:
    command = (build / "test/faults/ferry-plugin-tour", build / f"lib/ferry/libferry-{device}.so",
               *(build / "test/plugins" / image for image in images))
    return [*SCENES, Scene("tour", "", LINKED | settings, sweeps_start_and_end=True, tour=command)]


def layers_of(device: str, build: Path, scratch: Path) -> Iterator[Layer]:
    only = {"LIBOMPTARGET_PLUGIN": device}
    if device == "cpu":
        wrapped = only | wrap_plugin(build, scratch, device)
        # What only a GPU needs is left to the same sweep over the CUDA plugin.
        yield Layer("the CPU plugin", replace(PLUGIN, functions=frozenset()), wrapped, SCENES,
                    runs_kernels=True)
    elif device == "cuda":
        fake = only | {"LD_LIBRARY_PATH": str(build / "test/fake-cuda")}
        yield Layer("the CUDA plugin", PLUGIN, fake | wrap_plugin(build, scratch, device), SCENES)
        yield Layer("the CUDA driver", CUDA, fake,
                    with_tour(build, device, {}, "images/kernels.sm_90", "kernels.ptx"))
    else:
        one_gpu = {"ZE_TEST_CARDS": "1", "ZE_FLAT_DEVICE_HIERARCHY": "COMPOSITE"}
        slow_and_cached = {"ZE_TEST_KERNEL_MS": "20", "FERRY_CACHE_SIZE": "1M"}
        yield Layer("the Level Zero driver", LEVEL_ZERO,
                    only | one_gpu | {"ZE_TEST_EXECUTOR": "off"},
                    with_tour(build, device, slow_and_cached, "images/kernels.spirv"))
