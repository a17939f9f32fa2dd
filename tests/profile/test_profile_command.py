"""The command's options, its behaviour when programs fail, the timeline, and the page in a browser."""

import re
import shutil
import struct
import zlib
from html.parser import HTMLParser
from pathlib import Path

import pytest

SCENES = Path(__file__).parent / "scenes.cu"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--sample", "often"], "--sample takes auto, never or always, not 'often'"),
        (["--device", "gpu"], "profile runs on the CPU"),
        (["--html", "no/such/folder/page.html"], "--html needs a file in a folder that exists"),
        (["--json="], "--json needs a file"),
        (["--json", "other.cu"], "--json would overwrite other.cu"),
    ],
)
def test_bad_options_are_refused_before_the_run(anywarp, tmp_path, options, message):
    assert message in anywarp("profile", *options, SCENES, status=125, cwd=tmp_path).stderr
    assert not list(tmp_path.iterdir())


def test_the_program_keeps_its_status_and_output(profile):
    report = profile("scenes", "nothing", status=3)
    assert (report["version"], report["kernels"], report["run"].stdout) == (1, [], "")
    assert "launched no kernel" in report["run"].stderr


def test_a_crash_loses_no_launch(profile):
    report = profile("scenes", "crash", status=134)
    assert report["kernels"][0]["global_store_sectors"] == 2048
    assert "did not end normally" in report["run"].stderr


def test_a_failed_launch_is_named_and_not_advised_on(profile):
    report = profile("scenes", "fault", status=1)
    assert (report["kernels"][0]["failed_launches"], report["advice"]) == (1, [])
    assert "1 launch failed" in report["run"].stderr


def test_processes_add_up(anywarp, build):
    result = anywarp("profile", "sh", "--", "-c", '"$0" tiny & "$0" tiny; wait', build(SCENES, "--profile"))
    assert "2 of <<<4, 256>>>" in result.stderr and "did not end" not in result.stderr


def test_every_time_is_called_a_bound(profile):
    timed = [line for line in profile("scenes", "tiny")["run"].stderr.splitlines() if re.search(r"\d [mµn]?s\b", line)]
    assert timed and all("lower bound, not a measurement" in line for line in timed)


def test_the_timeline_follows_streams_and_events(profile):
    steps = profile("scenes", "overlap")["timeline"]
    assert [(step["kind"], step["stream"]) for step in steps] == [
        ("to-device", 0),
        ("to-device", 1),
        ("kernel", 2),
        ("kernel", 2),
        ("to-host", 0),
    ]
    ends = [step["earliest_start"] + step["least_seconds"] for step in steps]
    assert [step["earliest_start"] for step in steps] == [0, ends[0], ends[0], ends[1], ends[3]]


class Document(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.elements, self.text = [], ""
        self.feed(markup)

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, text):
        self.text += text

    def values(self, attribute):
        return [attributes[attribute] for _, attributes in self.elements if attribute in attributes]


def first_pixel(png):
    """Every filter leaves the first pixel as it is."""
    data, at = b"", 8
    while at < len(png):
        length, kind = struct.unpack_from(">I4s", png, at)
        data += png[at + 8 : at + 8 + length] if kind == b"IDAT" else b""
        at += length + 12
    return tuple(zlib.decompress(data)[1:4])


@pytest.mark.parametrize(
    ("scheme", "background"), [(1, (255, 255, 255)), (0, (0x12, 0x16, 0x1C))], ids=["light", "dark"]
)
def test_the_page_in_a_browser(profile, run, tmp_path, scheme, background):
    if not shutil.which("chromium"):
        pytest.skip("Chromium is not installed")
    page, shot = tmp_path / "page.html", tmp_path / "page.png"
    profile("scenes", "hostile", options=["--html", page])
    browser = ["chromium", "--headless", "--no-sandbox", "--disable-gpu", f"--user-data-dir={tmp_path / 'browser'}"]
    offline = ["--disable-background-networking", "--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND"]
    looks = [f"--blink-settings=preferredColorScheme={scheme}", f"--screenshot={shot}", "--dump-dom"]
    document = Document(run(*browser, *offline, *looks, page.as_uri()).stdout)

    assert first_pixel(shot.read_bytes()) == background
    assert '</td></pre><script>document.title = "ran"</script><img src=x> &lt; "quoted"' in document.text
    assert not {tag for tag, _ in document.elements} & {"script", "img", "link"} and not document.values("src")
    assert document.values("aria-label") == ["lanes and sectors", "roofline", "timeline"]
    assert document.values("class").count("unused") == document.values("class").count("wire") == 32
    links = document.values("href")
    assert links and {link.removeprefix("#") for link in links} <= set(document.values("id"))


def test_names_of_files_stay_text(anywarp, tmp_path):
    source = tmp_path / "<b>\"&'.cu"
    source.write_bytes(
        b"__global__ void k(float* p) { p[threadIdx.x * 32] = 1; }  // \x1b[2J \xff\n"
        b"int main() { float* p; cudaMalloc(&p, 1 << 16); k<<<1, 256>>>(p); return cudaDeviceSynchronize(); }\n"
    )
    result = anywarp("profile", "--html", "page.html", "--json", "out.json", source.name, cwd=tmp_path)
    assert f"{source.name}:1 | __global__" in result.stderr and "\x1b" not in result.stderr
    page = (tmp_path / "page.html").read_text()
    assert "&lt;b&gt;&quot;&amp;'.cu" in page and source.name not in page
    assert "\ufffd" in page and "<code>p</code> is written" in page and "`" not in page


def test_a_line_has_one_row_of_pictures(anywarp, tmp_path):
    (tmp_path / "a.cu").write_text(
        "__global__ void k(float* in, float* out) { int i = threadIdx.x; out[i] = in[i] + in[32 * i] + in[2 * i]; }\n"
        "int main() { float* p; cudaMalloc(&p, 1 << 16); k<<<1, 64>>>(p, p + 4096); return cudaDeviceSynchronize(); }\n"
    )
    anywarp("profile", "--html", "page.html", "a.cu", cwd=tmp_path)
    page = (tmp_path / "page.html").read_text()
    assert page.count("<summary>a.cu:1:") == 1 and "Its worst warp takes 32 sectors, where 4 would do" in page
    assert page.count("Its worst warp") == len(set(re.findall(r"-byte (.*?)\. Its worst warp", page)))
