"""Runs ./known under each view, and compares what the view says with the ledger."""

import json
import os
import re
import subprocess
import unittest
from collections import Counter, namedtuple
from pathlib import Path

SOURCE = Path(__file__).with_name("known.c").read_text().splitlines()
LINE = {mark: number for number, text in enumerate(SOURCE, 1)
        for mark in re.findall(r"// @(\w+)", text)} | {"routine": 0}

Step = namedtuple("Step", "what line name size")
LEDGER = Counter()
for what, mark, name, size, count in [
    *((what, "data", "Large", 3200000, 1) for what in ("allocate", "upload", "free")),
    *((what, "sum", "Sum", 8, 3) for what in ("allocate", "upload", "download", "free")),
    *((what, "packed", name, 20000, 1) for what in ("allocate", "free")
      for name in ("First", "Second", "Result")),
    ("upload", "packed", "First", 20000, 1),
    ("upload", "packed", "Second", 20000, 1),
    ("download", "packed", "Result", 20000, 1),
    *((what, "members", "Pair.In", 12, 1) for what in ("allocate", "free")),
    ("upload", "members", "Pair.In", 4, 1),
    ("upload", "members", "Pair.Also", 4, 1),
    ("download", "members", "Pair.Out", 4, 1),
    ("upload", "gaps", "Rows[0:6:2][10:5]", 240, 1),
    ("download", "part", "Large[8:4]", 32, 1),
    *((what, "routine", "", 200, 1) for what in ("allocate", "free")),
    ("upload", "routine", "", 96, 1),
    ("upload", "routine", "", 15, 1),
    ("copy", "routine", "", 40, 1),
    ("download", "routine", "", 56, 1),
]:
    LEDGER[Step(what, LINE[mark], name, size)] = count
KERNELS = Counter({LINE["sum"]: 3, LINE["packed"]: 1, LINE["members"]: 1, LINE["chain"]: 20})
CONSTRUCTS = KERNELS + Counter({LINE["data"]: 2, LINE["gaps"]: 1, LINE["part"]: 1})


def expected(key, *kinds):
    """The ledger's steps of these kinds, as far as a view tells them apart."""
    return Counter(key(step) for step in LEDGER.elements() if step.what in kinds)


def run(scene="everything", status=0, **settings):
    done = subprocess.run(["./known", scene], env=os.environ | settings, capture_output=True,
                          text=True, check=False, timeout=50)
    assert (done.returncode, done.stdout) == (status, ""), done
    return done.stderr


def fields(line):
    return dict(re.findall(r"([\w-]+)=(\S+)", line))


def tables(text):
    """Intel's tables by device and thread, each a dict of rows. A kernel goes by its line."""
    found = {}
    for device, thread, body in re.findall(r"OMP DEVICE\((\d+)\) .*, Thread (\d+)\n([^=]*)", text):
        kernels = dict(re.findall(r"^(Kernel \d+) +: __omp_offloading_\w+_l(\d+)$", body, re.M))
        rows = re.findall(r"^(.{26}): ((?: +\d+\.\d\d){9})$", body, re.M)
        found[int(device), int(thread)] = {
            int(kernels[name.strip()]) if name.strip() in kernels else name.strip():
            [float(figure) for figure in figures.split()] for name, figures in rows}
    return found


def counts(text):
    total = Counter()
    for table in tables(text).values():
        total.update({name: int(row[8]) for name, row in table.items()})
    return total


class Silence(unittest.TestCase):
    def test_nothing_is_said_unasked(self):
        self.assertEqual(run(LIBOMPTARGET_PLUGIN_PROFILE="F", ACC_NOTIFY="0"), "")


class IntelTable(unittest.TestCase):
    def test_counts(self):
        text = run(LIBOMPTARGET_PLUGIN_PROFILE="T")
        rows = {"allocate": "DataAlloc", "upload": "DataWrite (Host to Device)",
                "download": "DataRead (Device to Host)", "copy": "DataExchange"}
        once = Counter(["Compiling", "Linking", "OffloadEntriesInit"])
        self.assertEqual(counts(text), expected(lambda s: rows[s.what], *rows) + KERNELS + once)
        self.assertRegex(text, r"={118}\nLIBOMPTARGET_PLUGIN_PROFILE\((CUDA|LEVEL_ZERO|CPU)\) for ")
        self.assertIn(f"{'':26}: {'Host Time (msec)':40}Device Time (msec)\n", text)
        names = [name for name in tables(text)[0, 0] if isinstance(name, str)]
        self.assertEqual(names, sorted(names))

    def test_times(self):
        text = run(LIBOMPTARGET_PLUGIN_PROFILE="1,usec")
        self.assertIn("Device Time (usec)", text)
        for table in tables(text).values():
            for name, row in table.items():
                for total, average, least, most in (row[0:4], row[4:8]):
                    self.assertTrue(least <= average <= most <= total, (name, row))
                if name in KERNELS:
                    self.assertGreater(row[6], 0, "every launch is timed")
        self.assertGreater(tables(text)[0, 0]["DataWrite (Host to Device)"][4], 0)

    def test_each_device_and_thread_has_a_table(self):
        found = tables(run("threads", LIBOMPTARGET_PLUGIN_PROFILE="T",
                           FERRY_CPU_DEVICES=os.environ["CPU_DEVICES"],
                           FAKE_CUDA_DEVICES="sm_90,sm_90"))
        devices = {device for device, _ in found}
        self.assertGreaterEqual(len(devices), max(1, int(os.environ["CPU_DEVICES"])))
        self.assertEqual({key: table[LINE["touch"]][8] for key, table in found.items()},
                         {(device, thread): 50 for device in devices for thread in range(3)})

    def test_a_failure_still_prints_it(self):
        text = run("failing", status=1, LIBOMPTARGET_PLUGIN_PROFILE="T")
        self.assertEqual(counts(text)[LINE["touch"]], 1)

    def test_a_forked_child_does_not(self):
        text = run("forking", LIBOMPTARGET_PLUGIN_PROFILE="T")
        self.assertEqual(text.count("LIBOMPTARGET_PLUGIN_PROFILE"), 1)

    def test_exit_handlers_are_counted_and_timed(self):
        row = tables(run("late", LIBOMPTARGET_PLUGIN_PROFILE="T,usec"))[0, 0][LINE["touch"]]
        self.assertEqual((row[8], row[6] > 0), (2, True))


class AccNotify(unittest.TestCase):
    def steps(self, text, verbs):
        lines = [(verbs[line.split()[0]], fields(line)) for line in text.splitlines()]
        return Counter(Step(what, int(at["line"]), at.get("variable", ""), int(at["bytes"]))
                       for what, at in lines)

    def test_launches(self):
        lines = run(ACC_NOTIFY="1").splitlines()
        self.assertEqual(Counter(int(fields(line)["line"]) for line in lines), KERNELS)
        self.assertRegex(lines[0], r"^launch \w+ kernel  file=\S*known.c function=regions line=\d+ "
                         r"device=0 host-threadid=0 num_teams=\d+ thread_limit=\d+ kernelname=\w+ "
                         r"grid=<<<\d+,1,1>>> block=<<<\d+,1,1>>> shmem=\d+b$")
        self.assertEqual(fields(lines[0])["num_teams"], "1" if "CPU" in lines[0] else "4")

    def test_transfers(self):
        kinds = ["upload", "download", "copy"]
        text = run(PGI_ACC_NOTIFY="2")
        self.assertEqual(self.steps(text, dict(zip(kinds, kinds))), expected(lambda s: s, *kinds))
        self.assertIn("function=omp_target_memcpy_async ", text)

    def test_regions(self):
        text = run(NV_ACC_NOTIFY="4")
        for pattern in (r"^Enter .* line=(\d+) ", r"^Leave .*:(\d+) device=0 threadid=\d+$"):
            self.assertEqual(Counter(map(int, re.findall(pattern, text, re.M))), CONSTRUCTS)
        self.assertEqual(text.count("Enter compute region file="), KERNELS.total())

    def test_waits(self):
        waits = Counter(int(fields(line)["line"]) for line in run(ACC_NOTIFY="8").splitlines())
        self.assertIn(waits[LINE["chain"]], range(1, 21))
        waits[LINE["chain"]] = 20
        self.assertEqual(waits, KERNELS)

    def test_allocations(self):
        verbs = {"alloc": "allocate", "delete": "free", "free": "free"}
        self.assertEqual(self.steps(run(NVCOMPILER_ACC_NOTIFY="16"), verbs),
                         expected(lambda s: s, "allocate", "free"))


class AccTime(unittest.TestCase):
    def test_counts(self):
        text = run(PGI_ACC_TIME="1")

        def by_line(words):
            total = Counter()
            for line, count in re.findall(rf"^ +(\d+): {words} (\d+)", text, re.M):
                total[int(line)] += int(count)
            return total

        self.assertEqual(by_line("kernel launched"), KERNELS)
        self.assertEqual(by_line("compute region reached"), KERNELS)
        self.assertEqual(by_line(r"\w+ \w+ reached"), CONSTRUCTS)
        self.assertEqual(by_line("data copyin transfers:"), expected(lambda s: s.line, "upload"))
        self.assertEqual(by_line("data copyout transfers:"), expected(lambda s: s.line, "download"))
        self.assertRegex(text, r"^\nAccelerator Kernel Timing data\n")
        self.assertRegex(text, r"known.c\n  regions  \w+  devicenum=0\n    time\(us\): [\d,]+\n")
        self.assertRegex(text, r"\nstart-up\n    time\(us\): total=[1-9]")


class Info(unittest.TestCase):
    def said(self, bits, scene="everything", status=0):
        text = run(scene, status, LIBOMPTARGET_INFO=bits)
        return re.sub(r"^omptarget device 0 info: ", "", text, flags=re.M)

    def sizes(self, start, text):
        found = re.findall(rf"^{start}.* Size=(\d+),.* Name=(\S+)$", text, re.M)
        return Counter((name.replace("unknown", ""), int(size)) for size, name in found)

    def test_arguments(self):
        text = self.said("1")
        lines = re.findall(r"^\w+ OpenMP .* at \S*known.c:(\d+) with", text, re.M)
        self.assertEqual(Counter(map(int, lines)), CONSTRUCTS)
        for line in ("to(First)[20000]", "from(Result)[20000]",
                     "tofrom(Large)[3200000] (implicit)"):
            self.assertIn(line, text.splitlines())

    def test_existing_mappings(self):
        # The regions inside `target data`, and its end.
        self.assertEqual(self.sizes("Mapping exists", self.said("2"))["Large", 3200000], 3 + 20 + 1)

    def test_tables(self):
        text = self.said("4")
        self.assertEqual(len(re.findall(r"^0x\w+ 0x\w+ 3200000 +1 +\d+ +Large$", text, re.M)),
                         CONSTRUCTS.total() - 1)
        self.assertIn("table empty", text.splitlines()[-1])
        self.assertRegex(self.said("4", "failing", 1), r" 80 +1 +0 +First\[0:10\]\nferry: error")

    def test_changes(self):
        text = self.said("8")
        mapped = expected(lambda s: (s.name, s.size), "allocate") - Counter([("", 200)])
        self.assertEqual(self.sizes("Creating new map entry", text), mapped)
        self.assertEqual(self.sizes("Removing map entry", text), mapped)

    def test_launches(self):
        lines = re.findall(r"^Launching kernel \w+_l(\d+) with", self.said("0x10"), re.M)
        self.assertEqual(Counter(map(int, lines)), KERNELS)

    def test_copies(self):
        text = self.said("32")
        for what, way in (("upload", "host to device"), ("download", "device to host")):
            self.assertEqual(self.sizes(f"Copying data from {way}", text),
                             expected(lambda s: (s.name, s.size), what))

    def test_unmapped(self):
        self.assertEqual(self.said("0x40"), "")
        self.assertRegex(self.said("-1", "unmapped"), r"variable Pointer\S* does not have a valid")

    def test_the_program_can_switch_it(self):
        self.assertRegex(self.said("0", "switching"), r"^Launching kernel [^\n]*\n$")


class ChromeTrace(unittest.TestCase):
    def setUp(self):
        for earlier in Path().glob("trace*.json"):
            earlier.unlink()

    def events(self, phase, file="trace.json"):
        return [e for e in json.loads(Path(file).read_text())["traceEvents"] if e["ph"] == phase]

    def test_counts_and_tracks(self):
        self.assertEqual(run(LIBOMPTARGET_PROFILE="trace.json"), "")
        track = {e["tid"]: e["args"]["name"] for e in self.events("M")
                 if e["name"] == "thread_name"}
        on = {"Thread": [], "Stream": []}
        for event in self.events("X"):
            on[track[event["tid"]].split()[0]].append((event["cat"], event["args"]))
        kinds = {step.what for step in LEDGER}
        self.assertEqual(Counter(Step(what, at["line"], at.get("variable", ""), at["bytes"])
                                 for what, at in on["Thread"] if what in kinds), LEDGER)
        for slices in on.values():
            self.assertEqual(Counter(at["line"] for what, at in slices if what == "kernel"),
                             KERNELS)

    def test_slices_nest_as_the_viewer_needs(self):
        run(LIBOMPTARGET_PROFILE="trace.json")
        open_ends = {}
        slices = [(e["tid"], round(e["ts"] * 1000), -round(e["dur"] * 1000))
                  for e in self.events("X")]
        for track, begin, shortness in sorted(slices):
            ends = [end for end in open_ends.get(track, []) if end > begin]
            self.assertLessEqual(begin - shortness, min(ends, default=begin - shortness))
            open_ends[track] = [*ends, begin - shortness]

    def test_granularity(self):
        run(LIBOMPTARGET_PROFILE="trace.json", LIBOMPTARGET_PROFILE_GRANULARITY="100000000")
        self.assertEqual(self.events("X"), [])

    def test_host_fallback(self):
        run("late", LIBOMPTARGET_PROFILE="trace.json", OMP_TARGET_OFFLOAD="disabled")
        self.assertEqual([(e["name"], e["args"]["reason"]) for e in self.events("X")],
                         2 * [(f"host fallback known.c:{LINE['touch']}",
                               "OMP_TARGET_OFFLOAD is 'disabled'")])

    def test_odd_names_stay_text(self):
        run("odd", LIBOMPTARGET_PROFILE="trace.json")
        upload = next(e["args"] for e in self.events("X") if e["cat"] == "upload")
        self.assertEqual(Path(upload["file"]).name, '<"é">.c')
        self.assertIn('"\\t<', upload["variable"])

    def test_each_rank_has_a_file(self):
        run("late", LIBOMPTARGET_PROFILE="trace.json", OMPI_COMM_WORLD_RANK="3",
            OMPI_COMM_WORLD_LOCAL_RANK="3", OMPI_COMM_WORLD_SIZE="4")
        self.assertTrue(self.events("X", "trace.3.json"))

    def test_bad_files_get_a_warning_only(self):
        Path("trace.json").write_text("earlier")
        for path, words in (("trace.json", "replaces the earlier"), ("/dev/full", "is incomplete"),
                            ("missing/trace.json", "cannot write")):
            self.assertRegex(run(LIBOMPTARGET_PROFILE=path), f"^ferry: warning: .*{words}.*\n$")


class Ompt(unittest.TestCase):
    TYPES = {"allocate": 1, "upload": 2, "download": 3, "copy": 3, "free": 4}
    OPERATIONS = expected(lambda s, types=TYPES: (types[s.what], s.size), *TYPES)
    ASSOCIATIONS = Counter([(5, 200), (6, 0)])

    def log(self, **settings):
        lines = run(OMP_TOOL_LIBRARIES="./ompt-log.so", **settings).splitlines()
        return [(line.split()[1], {key: int(value) for key, value in fields(line).items()})
                for line in lines]

    def check(self, log):
        def ends(name):
            return [at for what, at in log if what == name and at["end"]]

        order = ["start", "initialize", "load", "finalize", "stop"]
        self.assertEqual([what for what, _ in log if what in order], order)
        self.assertEqual(Counter(at["kind"] for at in ends("target")),
                         {1: 5, 2: 1, 3: 1, 4: 1, 9: 20, 12: 1})
        self.assertEqual(len({at["target"] for at in ends("target")}), CONSTRUCTS.total())
        self.assertEqual(Counter((at["type"], at["bytes"]) for at in ends("data")),
                         self.OPERATIONS + self.ASSOCIATIONS)
        self.assertEqual(Counter(at["teams"] for at in ends("submit")), {4: 3, 1: 22})
        self.assertTrue(all(at["code"] for at in ends("target") + ends("data")))

        host = log[0][1]["host"]
        allocation, upload = ends("data")[:2]
        mapped = next(at for what, at in log if what == "map")
        for at in (allocation, upload):
            self.assertEqual((at["target"], at["from"], at["to"], at["source"], at["destination"]),
                             (mapped["target"], host, 0, mapped["host"], mapped["device"]))
        self.assertEqual((mapped["bytes"], mapped["flags"]), (3200000, 1))

        for name, keys in (("target", ["target", "kind"]), ("submit", ["target", "op", "teams"]),
                           ("data", list(upload))):
            called, recorded = (sorted([at[key] for key in keys] for at in ends(each))
                                for each in (name, name + "-record"))
            self.assertEqual(called, recorded)
        self.assertTrue(all(at["length"] > 0 for at in ends("submit-record")))
        buffers = Counter(what for what, _ in log)
        self.assertEqual(buffers["request"], buffers["complete"])

    def test_plain_callbacks(self):
        self.check(self.log())

    def test_emi_callbacks(self):
        log = self.log(LOG_EMI="1")
        self.check(log)
        for name in ("target", "data", "submit"):
            begun, ended = (Counter((at["target"], at.get("op")) for what, at in log
                                    if what == name and at["end"] == end) for end in (0, 1))
            self.assertEqual(begun, ended)

    def test_a_paused_trace_skips_records(self):
        sizes = Counter((what, at.get("bytes")) for what, at in self.log(LOG_PAUSE="1"))
        self.assertEqual([sizes["data", 240], sizes["data-record", 240], sizes["data-record", 32]],
                         [1, 0, 1])

    def test_the_example(self):
        text = run(OMP_TOOL_LIBRARIES="./timeline.so")
        types = {"alloc": 1, "to-device": 2, "from-device": 3, "delete": 4}
        found = re.findall(rf"us: ({'|'.join(types)}) (\d+) bytes$", text, re.M)
        self.assertEqual(Counter((types[name], int(size)) for name, size in found), self.OPERATIONS)
        self.assertEqual(text.count(" us: kernel "), KERNELS.total())


if __name__ == "__main__":
    unittest.main()
