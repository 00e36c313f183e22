"""The list of requirements and cases is whole, and its names last."""

import json
import re
import subprocess
import sys
import unittest

from product import HERE, SVMCHECK

ROOT = HERE.parents[1]
LISTING = json.loads(subprocess.check_output([SVMCHECK, "list", "--large", "--json"]))
NAMES = [case["case"] for case in LISTING["cases"]]


class Catalog(unittest.TestCase):
    def test_each_requirement_has_cases_or_a_reason(self):
        cited = {case["requirement"] for case in LISTING["cases"]}
        excused = {key for key, rule in LISTING["requirements"].items() if rule.get("untestable")}
        self.assertEqual(set(LISTING["requirements"]) - excused, cited)

    def test_each_requirement_is_a_sentence_with_a_source(self):
        for key, rule in LISTING["requirements"].items():
            with self.subTest(key):
                self.assertRegex(key, r"^[a-z0-9_]+\.[a-z0-9_]+$")
                self.assertTrue(rule["text"].endswith("."))
                self.assertTrue(rule["section"] and rule["link"].startswith("https://"))
                self.assertRegex(rule["since"], r"^(\d\.\d(\.\d+)?)?$")

    def test_names_are_plain_and_unique(self):
        self.assertEqual([name for name in NAMES if not re.fullmatch(r"[a-z0-9_]+(\.[a-z0-9_]+)+", name)], [])
        self.assertEqual(len(NAMES), len(set(NAMES)))

    def test_only_the_large_suite_needs_large(self):
        usual = subprocess.check_output([SVMCHECK, "list"], text=True).split()
        self.assertEqual({name.split(".")[0] for name in set(NAMES) - set(usual)}, {"large"})

    def test_kinds_with_the_same_traits_get_the_same_scenarios(self):
        # The histories of `explore` are a frozen list, with one kind for each path through a driver.
        names = [name for name in NAMES if "_svm_atomics" not in name and not name.startswith("explore.")]
        twins = {name.replace(".svm_fine", ".svm_atomics") for name in names}
        self.assertEqual(twins - set(NAMES), set())

    def test_no_case_branches_on_the_name_of_a_kind(self):
        kinds = "|".join({case["kind"] for case in LISTING["cases"] if case.get("kind")})
        sources = [path for folder in ("suites", "harness") for path in (ROOT / folder).rglob("*.?pp")]
        self.assertEqual([path for path in sources if re.search(f'name [!=]= "({kinds})"', path.read_text())], [])

    def test_a_rule_whose_text_is_not_firm_only_warns(self):
        rules = [f"usm_{kind}_alloc.alignment_too_large" for kind in ("host", "device", "shared")]
        rules += """map.count usm_migrate.to_host managed.usm_staging exec_info.old_address_set_is_dropped
            threads.svm_is_not_refused""".split()
        self.assertEqual([key for key in rules if LISTING["requirements"][key]["since"]], [])

    def test_the_loader_answers_a_null_first_handle_in_core_calls_only(self):
        marked = {case["case"] for case in LISTING["cases"] if case.get("loader")}
        pattern = r"errors\..*\.invalid_(queue|context|kernel|parent)\b|errors\.(retain|release|destructor|mem_info)\..*invalid_"
        null_first = {name for name in NAMES if re.match(pattern, name)}
        self.assertEqual(marked, {name for name in null_first if not re.search("usm_|device_address", name)})
        self.assertGreaterEqual(len(marked), 45)

    def test_the_coverage_table_is_current(self):
        written = subprocess.check_output([sys.executable, ROOT / "scripts/write-coverage", SVMCHECK], text=True)
        self.assertTrue(written == (ROOT / "docs/coverage.md").read_text(), "run scripts/write-coverage")

    def test_shipped_baselines_name_no_processor(self):
        baselines = list((ROOT / "baselines").glob("*.txt"))
        self.assertGreater(len(baselines), 0)
        for path in baselines:
            with self.subTest(path.name):
                self.assertNotRegex(path.read_text(), r"(?m)^#@ name")


if __name__ == "__main__":
    unittest.main()
