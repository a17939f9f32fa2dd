"""gdb's `cuda` commands. Breakpoints, steps and variables need none of this: see support/puppets.hpp."""

import itertools
import math
import os
import re
import struct
from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress
from enum import IntEnum
from typing import Any, NamedTuple

import gdb

Index = tuple[int, ...]

# As in mailbox.hpp.
FIELDS = {
    "launches_under_way": 1,
    "block_size": 3,
    "grid_size": 3,
    "focus": 2,
    "runs_to_line": 1,
    "request": 1,
    "wanted": 2,
    "answer": 1,
    "rows": 2,
    "filters": 1,
}
OFFSETS = dict(zip(FIELDS, itertools.accumulate(FIELDS.values(), initial=0), strict=False))
Request = IntEnum("Request", "FOCUS LIST INTERRUPT")
Answer = IntEnum("Answer", "DONE ENDED MISSED TOO_LATE STOP_IN_HOST PASS_FAULTS STOP_AT_FAULTS", start=0)
STATES = ("ready", "at a barrier", "not started", "ended")
ROW_WORDS, MOST_FILTERS, ANY = 5, 256, 2**64 - 1
WARP_SIZE = 32


class Thread(NamedTuple):
    block: int
    number: int


# Yields requests, and is sent the answers.
Dialogue = Generator[tuple[Request, Thread], int, None]


def read_words(address: int, count: int) -> tuple[int, ...]:
    return struct.unpack(f"{count}Q", gdb.selected_inferior().read_memory(address, 8 * count))


def address_of(field: str) -> int:
    return int(gdb.parse_and_eval("(unsigned long)&anywarp_mailbox")) + 8 * OFFSETS[field]


def read(field: str) -> tuple[int, ...]:
    return read_words(address_of(field), FIELDS[field])


def write(field: str, *words: int) -> None:
    gdb.selected_inferior().write_memory(address_of(field), struct.pack(f"{len(words)}Q", *words))


def index_of(number: int, size: Index) -> Index:
    return number % size[0], number // size[0] % size[1], number // size[0] // size[1]


def number_of(index: Index, size: Index) -> int:
    return (index[2] * size[1] + index[1]) * size[0] + index[0]


def spell(number: int, size: str) -> str:
    return "({},{},{})".format(*index_of(number, read(size)))


def name(thread: Thread) -> str:
    return f"thread {spell(thread.number, 'block_size')} of block {spell(thread.block, 'grid_size')}"


def frames() -> Iterator[Any]:
    frame = gdb.newest_frame() if gdb.selected_thread() else None
    while frame:
        yield frame
        frame = frame.older()


def is_puppet(frame: Any) -> bool:
    function = frame.function()
    return function is not None and (function.symtab.producer or "").endswith(" anywarp puppets")


def is_in_kernel() -> bool:
    return gdb.selected_thread() is not None and is_puppet(gdb.newest_frame())


def focus() -> Thread:
    if not is_in_kernel():
        raise gdb.GdbError("The program is not stopped in a kernel.")
    return Thread(*read("focus"))


class Session:
    bell: Any = None
    dialogue: Dialogue | None = None  # It is waiting for the runtime to ring.
    landing: Any = None  # The breakpoint that ends one.
    host_stop: Any = None
    announced: Thread | None = None


class Bell(gdb.Breakpoint):  # type: ignore[misc]
    def stop(self) -> bool:
        answer = read("answer")[0]
        if answer == Answer.STOP_IN_HOST:
            own = (frame for frame in frames() if frame.find_sal().symtab and not gdb.solib_name(frame.pc()))
            if frame := next((frame for frame in own if not frame.name().startswith(("cuda", "_"))), None):
                Session.host_stop = stop_at(frame, temporary=True) or Session.host_stop
        elif answer > Answer.STOP_IN_HOST:
            gdb.execute(f"handle SIGSEGV {'noprint' if answer == Answer.PASS_FAULTS else 'stop'}", to_string=True)
        elif Session.dialogue:
            try:
                send(*Session.dialogue.send(answer))
            except StopIteration:
                Session.dialogue = None
                Session.landing = stop_at(next(filter(is_puppet, frames())), internal=True)
        return False


def stop_at(frame: Any, **kind: bool) -> Any:
    """When the calls inside it have returned."""
    place = f"*{frame.pc():#x}"
    if any(point.location == place and point.temporary for point in gdb.breakpoints()):
        return None
    return gdb.Breakpoint(place, **kind)


def send(request: Request, wanted: Thread) -> None:
    write("request", request, *wanted)


def conduct(dialogue: Dialogue) -> None:
    """Lets the program go on for as long as the runtime needs to answer all its requests."""
    thread, level = focus(), gdb.selected_frame().level()
    send(*next(dialogue))
    Session.dialogue = dialogue
    try:
        gdb.execute("with suppress-cli-notifications on -- continue", to_string=True)
    finally:
        is_cut_short, Session.dialogue = Session.dialogue is not None, None
        if Session.landing:
            Session.landing.delete()
            Session.landing = None
    if is_cut_short:
        gdb.execute("frame")
        raise gdb.GdbError("The program stopped before that thread came.")
    if focus() == thread:
        list(frames())[level].select()


def ask(request: Request, wanted: Thread) -> int:
    def dialogue() -> Dialogue:
        yield request, wanted

    conduct(dialogue())
    return read("answer")[0]


def announce() -> None:
    Session.announced = focus()
    print(f"[In {name(Session.announced)}]")


def parse_index(text: str, present: int, size: Index, noun: str) -> int:
    given = [int(part) for part in re.findall(r"\d+", text)]
    index = (*given, *index_of(present, size)[len(given) :])
    if any(each >= extent for each, extent in zip(index, size, strict=True)):
        raise gdb.GdbError("There is no {} ({},{},{}): the launch has ({},{},{}).".format(noun, *index, *size))
    return number_of(index, size)


def parse_thread(text: str) -> Thread:
    choice = r"(block|thread|warp|lane)\s*(\(?\s*\d+(?:\s*,\s*\d+){0,2}\s*\)?)?\s*"
    if not re.fullmatch(f"(?:{choice})+", text):
        raise gdb.GdbError("Write, for example: cuda thread 5, cuda block 2,1 thread (0,3), or cuda warp 1 lane 7.")
    block, number = focus()
    warps = -(-math.prod(read("block_size")) // WARP_SIZE)
    for noun, index in re.findall(choice, text):
        if noun == "block":
            block = parse_index(index, block, read("grid_size"), noun)
        elif noun == "thread":
            number = parse_index(index, number, read("block_size"), noun)
        elif noun == "warp":
            number = parse_index(index, number // WARP_SIZE, (warps, 1, 1), noun) * WARP_SIZE + number % WARP_SIZE
        else:
            number += parse_index(index, number % WARP_SIZE, (WARP_SIZE, 1, 1), noun) - number % WARP_SIZE
    if number >= math.prod(read("block_size")):
        raise gdb.GdbError("That warp has no such lane.")
    return Thread(block, number)


def change_focus(text: str) -> None:
    wanted = parse_thread(text)
    answer = Answer.DONE if wanted == focus() else ask(Request.FOCUS, wanted)
    if answer == Answer.ENDED:
        raise gdb.GdbError(f"The {name(wanted)} has ended. Blocks run in order: stop earlier, and `run` again.")
    if answer == Answer.TOO_LATE:
        raise gdb.GdbError(f"The kernel has failed, and the {name(wanted)} runs no more.")
    if answer == Answer.MISSED:
        print("That thread came to its end without passing this line.")
    announce()
    gdb.execute("frame")


def runs_of(values: Sequence[str]) -> Iterator[tuple[int, int, str]]:
    for value, run in itertools.groupby(enumerate(values), lambda numbered: numbered[1]):
        numbers = [number for number, _ in run]
        yield numbers[0], numbers[-1], value


def print_table(rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())


def span(first: int, last: int, size: str) -> str:
    return spell(first, size) + (f" to {spell(last, size)}" if last != first else "")


def value_in(function: str, callers: int, expression: str) -> str:
    calls = list(filter(is_puppet, frames()))[::-1]
    if callers >= len(calls) or calls[callers].name() != function:
        return f"<not in {function}>"
    calls[callers].select()
    try:
        return str(gdb.parse_and_eval(expression))
    except gdb.error as error:
        return f"<{error}>"
    finally:
        gdb.newest_frame().select()


def print_across_warp(expression: str) -> None:
    block, number = focus()
    first, frame = number - number % WARP_SIZE, gdb.selected_frame()
    function, callers = frame.name(), len(list(frames())) - 1 - frame.level()
    gdb.execute(f"whatis {expression}", to_string=True)  # A slip is reported once.
    values = []

    def tour() -> Dialogue:
        for each in range(first, min(first + WARP_SIZE, math.prod(read("block_size")))):
            answer = yield Request.FOCUS, Thread(block, each)
            values.append(value_in(function, callers, expression) if answer == Answer.DONE else "<ended>")
        yield Request.FOCUS, Thread(block, number)

    conduct(tour())
    rows = [
        ("*" if first + low <= number <= first + high else "", span(first + low, first + high, "block_size"), value)
        for low, high, value in runs_of(values)
    ]
    print_table([("", "Thread", expression), *rows])


def list_threads() -> None:
    ask(Request.LIST, focus())
    address, count = read("rows")
    own, table = focus(), [("", "Block", "Threads", "Count", "State", "Line")]
    for block, first, threads, state, stub in (
        read_words(address + 8 * ROW_WORDS * row, ROW_WORDS) for row in range(count)
    ):
        place = gdb.find_pc_line(stub)
        table.append(
            (
                "*" if block == own.block and first <= own.number < first + threads else "",
                spell(block, "grid_size"),
                span(first, first + threads - 1, "block_size"),
                str(threads),
                STATES[state],
                f"{place.symtab.filename}:{place.line}" if place.symtab else "",
            )
        )
    print_table(table)
    print(f"Blocks in the grid: {math.prod(read('grid_size'))}. Any not listed have ended, or have yet to start.")


class Cuda(gdb.Command):  # type: ignore[misc]
    """Go to another thread of the kernel, or print across a warp.

    cuda thread X[,Y[,Z]]   These may be combined, and without a number they show where you are.
    cuda block X[,Y[,Z]]    A thread that has not started is run as far as the present line.
    cuda warp N, cuda lane N
    cuda print EXPRESSION   Its value in each thread of this warp."""

    def invoke(self, text: str, from_terminal: bool) -> None:
        self.dont_repeat()
        word, _, rest = text.strip().partition(" ")
        if word in ("print", "p") and rest:
            print_across_warp(rest.strip())
        else:
            change_focus(text.strip() or "thread")


class InfoCuda(gdb.Command):  # type: ignore[misc]
    """info cuda threads: where each thread of the kernel is."""

    def invoke(self, text: str, from_terminal: bool) -> None:
        if text.strip() != "threads":
            raise gdb.GdbError("Write: info cuda threads.")
        list_threads()


def required_indices(condition: str | None) -> list[int]:
    """What threadIdx and blockIdx must be for the condition to hold, as far as its spelling shows."""
    required = [ANY] * 6
    terms = (condition or "").split("&&")
    if re.search(r"\|\||[?,\"']|(?<![=!<>])=(?!=)|\+\+|--", condition or "") or any(
        t.count("(") != t.count(")") for t in terms
    ):
        return required
    for term in terms:
        if found := re.fullmatch(r"[(\s]*(thread|block)Idx\.([xyz])\s*==\s*(0|[1-9]\d{0,9})[)\s]*", term):
            required[3 * (found[1] == "block") + "xyz".index(found[2])] = int(found[3])
    return required


def send_filters(_: object = None) -> None:
    """Asking gdb costs each thread as much as a thousand lines do."""
    filters = [
        (location.address, *required_indices(point.condition))
        for point in gdb.breakpoints()
        for location in getattr(point, "locations", ())
        if location.address
    ]
    if len(filters) > MOST_FILTERS:
        filters = []
    with suppress(gdb.error):  # The runtime may not be loaded yet.
        write("filters", len(filters), *itertools.chain(*filters))


def after_stop(event: Any) -> None:
    """Runs no command unless it must, since gdb would run a breakpoint's own commands from inside that."""
    with suppress(gdb.error):
        write("runs_to_line", 0)
    if Session.landing:
        return
    if Session.host_stop and Session.host_stop.is_valid() and Session.host_stop.hit_count == 0:
        Session.host_stop.delete()
    if not is_in_kernel():
        Session.announced = None
        if getattr(event, "stop_signal", None) == "SIGINT":
            go_on_to_kernel()
    elif isinstance(event, gdb.BreakpointEvent) or focus() != Session.announced:
        announce()


def go_on_to_kernel() -> None:
    """An interrupt comes in the midst of the interpreter."""
    if Session.bell and read("launches_under_way")[0]:
        write("request", Request.INTERRUPT)
        gdb.execute("continue")


def after_writing(event: Any) -> None:
    if is_in_kernel() and not address_of("launches_under_way") <= event.address <= address_of("filters"):
        print("warning: with --check, a kernel does not see changes to its local numbers and pointers")


def warn_of_hardware(point: Any) -> None:
    if point.type not in (gdb.BP_BREAKPOINT, gdb.BP_CATCHPOINT) and is_in_kernel():
        print("warning: kernels do not stop for watch or hbreak: use a breakpoint with a condition")


class Hook(gdb.Command):  # type: ignore[misc]
    """For anywarp itself: runs before those of gdb's commands that mean something else in a kernel."""

    def invoke(self, command: str, from_terminal: bool) -> None:
        if not is_in_kernel():
            return
        if command in ("return", "jump"):
            raise gdb.GdbError(f"A kernel's thread cannot be made to {command}.")
        write("runs_to_line", 1)


class Decoded(NamedTuple):
    text: str

    def to_string(self) -> str:
        return self.text


def decode_narrow_floats(value: Any) -> Decoded | None:
    """Our headers keep their bits in integers."""
    found = re.fullmatch("__(half|nv_bfloat16)(2?)", value.type.strip_typedefs().unqualified().tag or "")
    if not found or value.address is None:
        return None
    words = struct.iter_unpack("2s", gdb.selected_inferior().read_memory(value.address, value.type.sizeof))
    numbers = [
        struct.unpack("<e", bits) if found[1] == "half" else struct.unpack("<f", b"\0\0" + bits) for (bits,) in words
    ]
    texts = [f"{number:.5g}" for (number,) in numbers]
    return Decoded("{{x = {}, y = {}}}".format(*texts) if found[2] else texts[0])


def after_loading(event: Any) -> None:
    if not Session.bell and "libanywarp_runtime" in (event.new_objfile.filename or ""):
        Session.bell = Bell("anywarp_rings", internal=True)
    send_filters()


def after_exit(_: object) -> None:
    gdb.execute("handle SIGSEGV stop", to_string=True)


Cuda("cuda", gdb.COMMAND_RUNNING, gdb.COMPLETE_EXPRESSION)
InfoCuda("info cuda", gdb.COMMAND_STATUS)
gdb.events.stop.connect(after_stop)
gdb.events.breakpoint_created.connect(warn_of_hardware)
if "ANYWARP_CHECK" in os.environ:
    gdb.events.memory_changed.connect(after_writing)
    gdb.events.exited.connect(after_exit)
gdb.events.new_objfile.connect(after_loading)
for source in ("breakpoint_created", "breakpoint_modified", "breakpoint_deleted"):
    getattr(gdb.events, source).connect(send_filters)
Hook("anywarp-hook", gdb.COMMAND_OBSCURE)
gdb.pretty_printers.append(decode_narrow_floats)
for command in ("return", "jump", "advance", "until"):
    gdb.execute(f"define hook-{command}\nanywarp-hook {command}\nend")
gdb.execute("set print thread-events off")
gdb.execute("set unwindonsignal on")
