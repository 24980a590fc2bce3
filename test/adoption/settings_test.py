"""Settings as people type them, seen through `ferry settings`."""

import re
import unittest

from harness import CPU, FERRY, INPUTS, ROOT, Case, build, run


class Settings(Case):
    def test_the_manual_has_the_table(self) -> None:
        self.assertIn(self.output(run(FERRY, "settings", "--markdown")),
                      (ROOT / "docs/settings.md").read_text())

    def test_every_setting_is_listed_with_its_value(self) -> None:
        listing = self.output(run(FERRY, "settings", FERRY_CPU_DEVICES=" 3", NV_ACC_TIME="on"))
        for name in re.findall(r"^\| `(\w+)`", run(FERRY, "settings", "--markdown").stdout, re.M):
            self.assertRegex(listing, rf"\n  {name} (=|is not set)")
        self.assertIn("FERRY_CPU_DEVICES = 3\n      Number of CPU devices", listing)
        self.assertIn("PGI_ACC_TIME = on (from NV_ACC_TIME)\n", listing)

    def test_a_word_narrows_the_list(self) -> None:
        listing = self.output(run(FERRY, "settings", "heap"))
        self.assertEqual(re.findall(r"^  (\w+)", listing, re.M), ["LIBOMPTARGET_HEAP_SIZE"])
        self.assert_says(run(FERRY, "settings", "nothing"), 1, "no setting has 'nothing'")

    def test_usual_spellings_are_valid(self) -> None:
        spellings = {
            "PGI_ACC_TIME": ["1", "T", " true ", "ON", "Yes", "0", "off", '"1"', "1\r"],
            "FERRY_CACHE_SIZE": ["64M", "64MiB", "64 mb", "1024"],
            "LIBOMPTARGET_INFO": ["-1", "0x30", "0X1F", "16", "ALL"],
            "LIBOMPTARGET_PLUGIN_PROFILE": ["T", "1,usec", "t, UNIT_USEC", "F"],
            "LIBOMPTARGET_PLUGIN": ["LEVEL0", "Level_Zero", "cuda "],
        }
        for name, values in spellings.items():
            for value in values:
                with self.subTest(name=name, value=value):
                    self.output(run(FERRY, "settings", name, **{name: value}))

    def test_a_bad_value_gets_the_valid_forms(self) -> None:
        for name, value, forms in (("PGI_ACC_NOTIFY", "loud", "sum of bits"),
                                   ("LIBOMPTARGET_PLUGIN_PROFILE", "T,hours", "T,usec"),
                                   ("FERRY_BIND", "socket", "none, rank"),
                                   ("LIBOMPTARGET_JIT_OPT_LEVEL", "4", "0 to 3")):
            result = run(FERRY, "settings", **{name: value})
            self.assert_says(result, 0, f"ignoring {name}='{value}': expected .*{forms}")
            self.assertIn("(not valid, so ignored)", result.stdout)

    def test_a_program_warns_once_and_goes_on(self) -> None:
        program = build(INPUTS / "which.c", CPU)
        for name, message in (("FERRY_CPU_DEVICE", r"did you mean FERRY_CPU_DEVICES\?"),
                              ("ferry_disable", r"did you mean FERRY_DISABLE\?"),
                              ("FERRY_FASTER", "own are FERRY_CPU_DEVICES, .*FERRY_BIND"),
                              ("FERRY_BIND", "expected one of")):
            result = run(program, **{name: "2"})
            self.assert_says(result, 0, f"ignoring {name}.*{message}")
            self.assertIn("devices=CPU-0,\n", result.stdout)
        self.output(run(program, FERRY_ROOT="/opt/ferry", Ferry_DIR="/opt/ferry"))


if __name__ == "__main__":
    unittest.main()
