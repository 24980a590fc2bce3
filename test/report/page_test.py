"""Opens report.html in headless Chromium, and uses it."""
import json
import shutil
import unittest

from browser import CHROMIUM, Browser
from support import HERE, ProfileTest, needs_cuda, under_ncu


@unittest.skipUnless(CHROMIUM, "Chromium is not installed")
class Page(ProfileTest):
    @classmethod
    def setUpClass(cls):
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def open(self, **how):
        """Opens a lone copy of the page. It must load nothing else, and log no error."""
        self.page = self.folder / "alone.html"
        shutil.copy(self.folder / "out/report.html", self.page)
        self.browser.open(self.page, **how)

    def tearDown(self):
        self.assertEqual(self.browser.seen("Runtime.exceptionThrown"), [])
        self.assertEqual(self.browser.seen("Log.entryAdded"), [])
        requests = self.browser.seen("Network.requestWillBeSent")
        self.assertEqual([each["request"]["url"] for each in requests], [self.page.as_uri()])

    def each(self, selector, expression="e.textContent"):
        return self.browser.evaluate(
            f"[...document.querySelectorAll({json.dumps(selector)})].map(e => {expression})")

    def text(self, selector):
        return "\n".join(self.each(selector))

    def press(self, selector, title):
        self.assertIn(True, self.each(
            f"{selector} button", f"e.textContent === {json.dumps(title)} && (e.click(), true)"))

    def test_problems_come_first_with_line_time_and_fix(self):
        report = self.profile("cases known", options="--deep")
        self.open()
        self.assertEqual(self.each("section", "e.id"), [
            "problems", "usage", "timeline", "kernels", "transfers", "allocations", "constructs",
            "startup"])
        finding = next(each for each in report["findings"] if each["kind"] == "duplicate-transfer")
        card = self.each(".problem")[finding["problem"] - 1]
        for part in (f"cases.c:{finding['line']} in accumulate", "map(to : In)", "at stake",
                     finding["advice"].replace("'", ""), "Data is mapped again and again"):
            self.assertIn(part, card)

    def test_tables_have_exact_figures_and_sort(self):
        self.profile("cases known")
        self.open()
        self.press("#transfers", "Direction")
        self.press("#transfers", "Direction")
        rows = self.each("#transfers tbody tr", "[...e.cells].map(cell => cell.textContent)")
        self.assertEqual(rows[0][1:3] + rows[0][4:6], ["Out", "To host", "5", "40.0 KiB"])
        self.press("#transfers", "Variable")
        self.assertEqual(self.each("#transfers td:nth-child(2)"), ["In", "Out", "Out"])

    def test_the_timeline_zooms_and_explains(self):
        self.profile("cases oneTeam")
        self.open()
        whole, picture = self.text(".range"), self.each(".tracks canvas", "e.toDataURL()")
        self.press("#timeline", "+")
        self.assertNotEqual(self.text(".range"), whole)
        self.assertNotEqual(self.each(".tracks canvas", "e.toDataURL()"), picture)
        self.press("#timeline", "All")
        self.assertEqual(self.text(".range"), whole)

        self.press("#problems", "Show in the timeline")
        self.assertRegex(marked := self.text(".range"), "marking .*cases.c:")
        [[left, width, top]] = self.each(
            ".tracks canvas", "(e.scrollIntoView(), e = e.getBoundingClientRect(), "
                              "[e.left, e.width, e.top])")
        self.browser.mouse("Moved", left + width / 2, top + 10)
        self.assertRegex(self.text(".tip"), "region|image|entries|device start|discovery")
        for action, share in ("Pressed", 0.4), ("Moved", 0.6), ("Released", 0.6):
            self.browser.mouse(action, left + share * width, top + 10)
        self.assertNotIn(self.text(".range"), [whole, marked])

    def test_odd_names_stay_text_and_fit_a_phone(self):
        self.profile(f"cases oddNames '</script><img src=x>{'w' * 300}'")
        self.open(width=380, scheme="dark")
        self.assertIn("</script><img src=x>", self.text("h1"))
        self.assertIn('<!--<script>"größe" & <img src=x>.c', self.text("#transfers"))
        self.assertEqual((len(self.each("img")), len(self.each("script"))), (0, 2))
        self.assertEqual(self.each("html", "e.scrollWidth <= e.clientWidth"), [True])

    def test_a_partial_profile_says_so(self):
        self.profile("cases killed", status=137)
        self.open()
        self.assertRegex(self.text(".alert"), "partial.*signal 9")

    def test_a_thinned_timeline_says_so(self):
        self.profile("cases manyLaunches")
        self.open()
        self.assertIn("was thinned", self.text("#timeline"))
        self.assertIn("10,000 launches", self.text(".tiles"))

    @needs_cuda
    def test_counters_give_a_roofline(self):
        self.profile("gpus parallel", **under_ncu({}))
        self.open()
        self.assertRegex(self.text("#limits"), "double: 32.0 Tflop/s.*bandwidth 80%.*fewer bytes")
        [[left, top]] = self.each("circle", "[e.cx.baseVal.value, e.cy.baseVal.value]")
        # At 80% of the bandwidth, it lies just under the slope.
        for height, is_on_roof in (top - 7, True), (top - 30, False):
            self.assertEqual(self.each(".roof", "(e.style.strokeWidth = 8, e.isPointInStroke("
                                       f"new DOMPoint({left}, {height})))")[0], is_on_roof)

    @needs_cuda
    def test_ranges_have_a_table_and_a_track(self):
        self.profile("phases")
        self.open()
        self.assertIn("Solve <1>", self.text("#ranges"))
        self.assertIn("Ranges", self.text("#timeline .legend"))

    def test_an_empty_profile_says_why(self):
        self.profile("true")
        self.open()
        self.assertIn("Nothing was offloaded", self.text("main"))

    def test_ranks_have_a_bar_each(self):
        shutil.copytree(HERE / "version-1", self.folder / "out")
        self.report()
        self.open()
        self.assertEqual(self.each(".ranks span", "e.title.split(':')[0]"), ["rank 0", "rank 1"])
        self.assertIn("Imbalance", self.text(".tiles"))


if __name__ == "__main__":
    unittest.main()
