"""The cache saves work, never runs stale code, and survives damage. -v shows which tools ran."""

import itertools
import os
import resource
import shutil
import signal
import stat
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import ANYWARP, BUILD, environment, execute
from samples import printing, printing_in_c


@pytest.fixture
def own_cache(project):
    return {"ANYWARP_CACHE_DIR": project / "cache"}


def entries(project):
    return [file for file in (project / "cache").rglob("*") if file.is_file()]


def test_unchanged_program_starts_no_tool(project):
    source = project.write("a.cu", printing("1"))
    assert "clang" in project.run("-v", "a.cu").stderr
    source.touch()
    project.write("unrelated.h", "")
    again = project.run("-v", "a.cu")
    assert (again.stdout, again.stderr) == ("1\n", "")


def test_edit_does_not_compile_the_prelude_again(project):
    project.write("a.cu", printing("1"))
    project.run("a.cu")
    project.write("a.cu", printing("2"))
    edited = project.run("-v", "a.cu")
    assert edited.stdout == "2\n"
    assert edited.stderr.count("-include-pch") == 2
    assert "-emit-pch" not in edited.stderr


def test_other_include_folders_share_the_prelude(project):
    project.write("a.cu", printing("VALUE", "#include <v.h>"))
    for value, folder in enumerate(["first", "second"]):
        project.write(f"{folder}/v.h", f"#define VALUE {value}")
        result = project.run("-v", "a.cu", f"-I{folder}", "-Imissing/")
        assert result.stdout == f"{value}\n"
    assert "-emit-pch" not in result.stderr


def test_header_edited_behind_the_same_size_and_date(project):
    project.write("a.cu", printing("value()", '#ifdef __CUDA_ARCH__\n#include "v.h"\n#else\n#define value() 0\n#endif'))
    for value in "12":
        os.utime(project.write("v.h", f"#define value() {value}"), (1000, 1000))
        assert project.run("a.cu").stdout == f"{value}\n"


def test_header_that_newly_shadows_another(project):
    project.write("src/a.c", printing_in_c("VALUE", '#include "deep/v.h"'))
    for value, folder in enumerate(["from_cpath", "last", "first", "src"]):
        project.write(f"{folder}/deep/v.h", f"#define VALUE {value}")
        assert project.run("src/a.c", "-Ifirst", "-I./last/", env={"CPATH": "from_cpath"}).stdout == f"{value}\n"


def test_header_that_newly_shadows_one_in_the_prelude(project):
    project.write("a.cu", printing("VALUE", "#ifndef VALUE\n#define VALUE 1\n#endif"))
    assert project.run("a.cu", "-Iown").stdout == "1\n"
    project.write("own/stdio.h", "#include_next <stdio.h>\n#define VALUE 2")
    assert project.run("a.cu", "-Iown").stdout == "2\n"


def test_header_that_was_only_asked_about(project):
    project.write(
        "a.c", printing_in_c("VALUE", '#if __has_include("v.h")\n#define VALUE 2\n#else\n#define VALUE 1\n#endif')
    )
    assert project.run("a.c").stdout == "1\n"
    header = project.write("v.h", "")
    assert project.run("a.c").stdout == "2\n"
    header.unlink()
    assert project.run("a.c").stdout == "1\n"


def test_changed_option(project):
    project.write("a.c", printing_in_c("VALUE"))
    assert [project.run("a.c", f"-DVALUE={value}").stdout for value in "12"] == ["1\n", "2\n"]


def test_changed_or_shadowed_library(project):
    project.write("a.c", printing_in_c("value()", "int value(void);"))
    (project / "first").mkdir()
    for value, library in enumerate(["libvalue.a", "libvalue.a", "first/libvalue.a"]):
        project.write("value.c", f"int value(void) {{ return {value}; }}")
        project.cc("-lib", "value.c", "-o", library)
        assert project.run("a.c", "-Lfirst", "-L.", "-lvalue").stdout == f"{value}\n"


def test_changed_linker(project):
    project.write("a.c", printing_in_c("VALUE", "extern char value[];\n#define VALUE (int)(long)value"))
    for value in "12":
        script = f'#!/bin/sh\nexec {shutil.which("clang-22")} "$@" -no-pie -Wl,--defsym=value={value}\n'
        env = {"ANYWARP_CLANG": project.write("clang", script, executable=True)}
        assert project.run("a.c", env=env).stdout == f"{value}\n"


def test_changed_anywarp(project):
    project.write("a.c", printing_in_c("1"))
    (project / "bin").mkdir()
    for part in ("lib", "share"):
        (project / part).symlink_to(BUILD / part)
    for _ in range(2):
        copy = shutil.copy(ANYWARP, project / "bin")
        assert " -c " in execute(copy, "run", "--device=cpu", "-v", "a.c", cwd=project.folder).stderr


def test_header_edited_during_the_build(project):
    """The compiler has read v.h when it comes to wait for the pipe."""
    project.write("a.c", printing_in_c("VALUE", '#include "v.h"\n#include "pipe.h"'))
    project.write("v.h", "#define VALUE 1")
    os.mkfifo(project / "pipe.h")
    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(project.run, "a.c")
        with open(project / "pipe.h", "w"):
            project.write("v.h", "#define VALUE 2")
            (project / "pipe.h").unlink()
            project.write("pipe.h", "")
    assert [first.result().stdout, project.run("a.c").stdout] == ["1\n", "2\n"]


def test_program_that_shows_its_build_time_is_built_each_time(project):
    project.write("a.c", printing_in_c("__TIME__[7] - '0'"))
    assert [project.run("a.c", env={"SOURCE_DATE_EPOCH": second}).stdout for second in "12"] == ["1\n", "2\n"]


def test_many_processes_build_once(project, own_cache):
    project.write("a.cu", printing("6"))
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda _: project.run("-v", "a.cu", env=own_cache, engine="compiled"), range(8)))
    assert {result.stdout for result in results} == {"6\n"}
    tools = "".join(result.stderr for result in results)
    assert [tools.count(step) for step in ("-emit-pch", "-include-pch", "--ld-path")] == [2, 2, 1]


def flip_a_byte(data):
    middle = len(data) // 2
    return data[:middle] + bytes(byte ^ 1 for byte in data[middle : middle + 1]) + data[middle + 1 :]


def test_corrupt_headers_objects_and_kernels_are_made_again(project, own_cache):
    project.write("a.cu", printing("6"))
    project.run("a.cu", env=own_cache, engine="compiled")
    assert {file.parent.name for file in entries(project)} >= {"files", "kernels"}
    for file in entries(project):
        if file.parent.name in ("files", "kernels"):
            file.write_bytes(flip_a_byte(file.read_bytes()))
    assert project.run("a.cu", env=own_cache, engine="compiled").stdout == "6\n"
    assert project.run("-v", "a.cu", env=own_cache).stderr == ""


@pytest.mark.parametrize("kind", ["files", "steps"])
@pytest.mark.parametrize("damage", [flip_a_byte, lambda data: data[: len(data) // 2]], ids=["corrupt", "truncated"])
def test_damaged_entries_are_made_again(project, own_cache, kind, damage):
    project.write("a.c", printing_in_c("6"))
    project.run("a.c", env=own_cache)
    for file in (project / "cache").glob(f"*/{kind}/*"):
        file.write_bytes(damage(file.read_bytes()))
    again = project.run("-v", "a.c", env=own_cache)
    assert again.stdout == "6\n"
    assert " -c " in again.stderr


def test_killed_build_blocks_nobody(project, own_cache):
    project.write("a.c", printing_in_c("VALUE", '#include "v.h"'))
    os.mkfifo(project / "v.h")
    env = environment(own_cache | {"TMPDIR": project.folder})
    with subprocess.Popen([ANYWARP, "cc", "a.c"], cwd=project.folder, env=env) as process, open(project / "v.h", "w"):
        process.kill()
    (project / "v.h").unlink()
    project.write("v.h", "#define VALUE 3")
    assert project.run("a.c", env=own_cache, timeout=30).stdout == "3\n"


def test_process_killed_in_mid_write(project, own_cache):
    """The library lets half of the Nth long write through, and then kills the process."""
    killer = """#include <signal.h>
    #include <stdlib.h>
    #include <sys/syscall.h>
    #include <unistd.h>
    __attribute__((constructor)) static void spare_the_tools(void) { unsetenv("LD_PRELOAD"); }
    ssize_t write(int file, const void* bytes, size_t count) {
      static int writes;
      if (count < 100 || ++writes != atoi(getenv("FATAL_WRITE"))) return syscall(SYS_write, file, bytes, count);
      syscall(SYS_write, file, bytes, count / 2);
      return raise(SIGKILL);
    }"""
    execute("gcc", "-shared", "-fPIC", "-xc", "-", "-o", project / "killer.so", input=killer)
    fatal = own_cache | {"LD_PRELOAD": project / "killer.so", "TMPDIR": project.folder}
    for write in itertools.count(1):
        project.write("a.c", printing_in_c(write))
        status = project.cc("a.c", env=fatal | {"FATAL_WRITE": write}, status=None).returncode
        if status == 0:
            break
        assert status == -signal.SIGKILL
        assert write == 1 or execute(project / "a.out").stdout == f"{write - 1}\n"
        project.cc("a.c", env=own_cache)
        assert execute(project / "a.out").stdout == f"{write}\n"
    assert write > 5


@pytest.mark.parametrize(
    ("mount", "variable", "status", "said"),
    [
        ("size=64k", "ANYWARP_CACHE_DIR", 0, ""),
        ("ro", "HOME", 0, ""),
        ("noexec", "ANYWARP_CACHE_DIR", 0, ""),
        ("size=4k", "TMPDIR", 125, "No space left on device"),
    ],
)
def test_full_or_restricted_disk(project, mount, variable, status, said):
    if not shutil.which("unshare") or execute("unshare", "-Urm", "true", status=None).returncode != 0:
        pytest.skip("needs a mount namespace of its own")
    source = "a.cu" if mount.startswith("size") else "a.c"
    project.write(source, printing("6") if source == "a.cu" else printing_in_c("6"))
    (project / "disk").mkdir()
    env = {"XDG_CACHE_HOME": None, variable: project / "disk"}
    env |= {"ANYWARP_CACHE_DIR": None} if variable == "HOME" else {}
    script = f'mount -t tmpfs -o {mount} disk disk && exec "$0" run --device cpu {source}'
    result = execute("unshare", "-Urm", "sh", "-c", script, ANYWARP, cwd=project.folder, env=env, status=status)
    assert result.stdout == ("" if status else "6\n")
    assert said in result.stderr.splitlines()[-1] if said else result.stderr == ""


def test_write_that_fails_midway_leaves_no_part(project, own_cache):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    project.write("a.c", printing_in_c("1"))
    project.cc("a.c", "-o", "kept", env=own_cache)
    assert "cannot write kept" in project.refusal("cc", "a.c", "-o", "kept", env=own_cache, preexec_fn=limit_file_size)
    assert sorted(os.listdir(project.folder)) == ["a.c", "cache", "kept"]
    assert execute(project / "kept").stdout == "1\n"


@pytest.mark.parametrize("home", [None, "/no/such/home"])
def test_no_usable_home(project, home):
    project.write("a.cu", printing("6"))
    env = {"ANYWARP_CACHE_DIR": None, "XDG_CACHE_HOME": None, "HOME": home, "TMPDIR": "/no/such/folder"}
    result = project.run("a.cu", env=env)
    assert (result.stdout, result.stderr) == ("6\n", "")


def test_cache_is_private(project, own_cache):
    project.write("a.c", printing_in_c("1"))
    project.run("a.c", env=own_cache, umask=0)
    (own,) = (project / "cache").iterdir()
    assert stat.S_IMODE(own.stat().st_mode) == 0o700
    own.chmod(0o777)
    assert " -c " in project.run("-v", "a.c", env=own_cache).stderr
    assert project.anywarp("cache", env=own_cache).stdout.startswith("none")


def test_cache_is_bounded_and_drops_what_was_used_longest_ago(project, own_cache):
    bounded = own_cache | {"ANYWARP_CACHE_SIZE": "300K"}
    for value in range(8):
        project.write(f"{value}.c", f"char filler[60000] = {{{value + 1}}};")
        for file in entries(project):
            os.utime(file, (0, file.stat().st_mtime - 3600))
        project.cc("-c", "0.c", env=bounded)
        project.cc("-c", f"{value}.c", env=bounded)
    assert sum(file.stat().st_size for file in entries(project)) < (300 + 62) * 1024
    assert "0.c" not in project.cc("-v", "-c", "0.c", env=bounded).stderr
    assert "1.c" in project.cc("-v", "-c", "1.c", env=bounded).stderr
    assert "ANYWARP_CACHE_SIZE" in project.refusal("cache", env={"ANYWARP_CACHE_SIZE": "lots"})


def test_clearing_removes_only_the_cache(project, own_cache):
    project.write("a.c", printing_in_c("1"))
    others = project.write("cache/notes.txt", "mine")
    project.run("a.c", env=own_cache)
    assert project.anywarp("cache", "clear", env=own_cache).stdout.startswith("0 bytes of 2.0 GiB")
    assert entries(project) == [others]


def test_heavy_headers_that_sources_share_are_precompiled(project):
    for index in range(400):
        project.write(f"parts/{index}.h", "")
    parts = "".join(f'#include "parts/{index}.h"\n' for index in range(400))
    template = "template <class T> __device__ int get(T t) { return t.at<VALUE>(0); }\n"
    own = "struct Own { template <int n> __device__ int at(int) { return n; } };"

    def build(name, value, expression="VALUE"):
        if value:
            project.write("common.h", f"#pragma once\n{parts}#define VALUE {value}\n{template}")
        project.write(f"{name}.h", '// Its own.\n#include "common.h"\n')
        project.write(f"{name}.cu", printing(expression, f'#include "{name}.h"\n{own}'))
        result = project.run("-v", f"{name}.cu")
        return result.stdout, result.stderr.count("-emit-pch") - result.stderr.count("-emit-pch /dev/null")

    assert [build("a", 1), build("b", None), build("c", None)] == [("1\n", 0), ("1\n", 2), ("1\n", 0)]
    assert build("d", 2) == ("2\n", 2)
    # The header needs a mend only now.
    assert build("e", None, "get(Own{})") == ("2\n", 0)


def test_edits_and_headers_count_once_light_headers_are_precompiled(project):
    for edit, value in enumerate((1, 1, 1, 2)):
        project.write("value.h", f"#pragma once\n#define VALUE {value}\n")
        project.write("a.cu", f'#include <vector>\n#include "value.h"\nint main() {{ return {edit} + VALUE; }}')
        project.run("a.cu", status=edit + value)


def test_precompiled_cxx_library_serves_both_sides(project):
    for edit in range(4):
        project.write(
            "a.cu",
            f"""#include <string>
__global__ void k(int at) {{ printf("%c\\n", std::string_view("abcd", 4).substr(at)[0]); }}
int main() {{
  printf("%g\\n", std::legendre(2, {edit}.0));
  k<<<1, 1>>>({edit});
  cudaDeviceSynchronize();
  k<<<1, 1>>>(9);
  return cudaDeviceSynchronize() == cudaErrorAssert ? 7 : 0;
}}""",
        )
        result = project.run("a.cu", status=7)
        assert result.stdout.split() == [f"{(3 * edit**2 - 1) / 2:g}", "abcd"[edit]]
        assert "__throw_out_of_range_fmt" in result.stderr
