"""--uses and --profile, the descriptions, and ids as filters. None of it needs a driver."""

import json
import subprocess
import unittest
from fnmatch import fnmatchcase

from product import FIXTURES, HERE, SVMCHECK, Document, ProductTest

ROOT = HERE.parents[1]
LISTING = json.loads(subprocess.check_output([SVMCHECK, "list", "--json"]))
APP = "svm_coarse,use_host_ptr,exec_info"
STATUSES = {"Fail": "fail", "Crash": "crash", "Timeout": "timeout", "Warn": "warn"}


def results_of(baseline: str) -> Document:
    """The whole run that a shipped baseline stands for, its races aside, as a release without --uses wrote it."""
    lines = (ROOT / "baselines" / f"{baseline}.txt").read_text().splitlines()
    said = dict(line[3:].partition(" ")[::2] for line in lines if line.startswith("#@ "))
    entries = {row[0]: row for row in (line.split("#")[0].strip().split(",") for line in lines) if len(row) > 1}
    claims = said["claims"].split()
    results = []
    for case in LISTING["cases"]:
        _, status, *rest = entries.get(case["case"], ["", "Pass"])
        lacking = {"device_address"} & set(case["uses"]) - set(claims)
        results.append({"case": case["case"], "requirement": case["requirement"], "kind": case["kind"],
                        "status": "unsupported" if lacking else STATUSES.get(status, "pass"),
                        "class": rest[0] if rest and rest[0] != "crash" else case["class"]})
    device = {"name": "cpu", "type": "cpu", "platform": said["platform"], "driver_version": said["driver"],
              "capabilities": {"opencl_version": said["opencl"], **dict.fromkeys(claims, True)}, "results": results}
    return {"format": 1, "kind": "run", "svmcheck_version": said["svmcheck"], "complete": True,
            "requirements": LISTING["requirements"], "devices": [device]}


class Choosing(ProductTest):
    def listed(self, *words: str) -> set[str]:
        return set(self.svmcheck(0, "list", *words).split())

    def test_every_suite_and_scenario_has_a_sentence(self) -> None:
        listing = json.loads(self.svmcheck(0, "list", "--large", "--json"))
        ids = {".".join(case["case"].split(".")[:parts]) for case in listing["cases"] for parts in (1, 2)}
        self.assertEqual({key for key in ids if not listing["descriptions"].get(key, "").endswith(".")}, set())
        self.assertIn("linked list", self.svmcheck(0, "explain", "chase.list"))
        self.assertIn("chase.ring", self.svmcheck(0, "explain", "chase"))

    def test_the_table_of_uses_speaks_of_cases_and_words_that_exist(self) -> None:
        words = {word["name"] for word in LISTING["use_words"]} | {"invalid_calls", "no_invalid_call"}
        for line in (ROOT / "suites/uses.txt").read_text().splitlines():
            if not line.startswith("#"):
                self.assertIn(line.split()[0], LISTING["descriptions"])
                self.assertLessEqual(set(line.split()[1:2]), words)

    def test_a_case_counts_when_it_is_valid_and_all_that_it_uses_is_named(self) -> None:
        chosen = self.listed("--uses", APP)
        kinds = {case["kind"] for case in LISTING["cases"] if case["case"] in chosen}
        self.assertEqual(kinds, {"", "svm_coarse", "use_host_ptr"})
        for glob in ("chase.list.svm_coarse.*", "ordering.join_behind_barrier.*", "claims.basics.svm_coarse.allocation",
                     "transfer.copy_between_kinds.use_host_ptr.from_buffer"):
            self.assertTrue(any(fnmatchcase(name, glob) for name in chosen), glob)
        for glob in ("errors.*", "images.*", "multi.image_*", "multi.threads*", "transfer.migrate*", "*.from_svm_fine",
                     "*.write_rect_*", "explore.map_with_two_devices", "explore.fixed.*"):
            self.assertEqual([name for name in chosen if fnmatchcase(name, glob)], [], glob)
        self.assertIn("map.doubled_ints.sub_buffer_use_host_ptr", self.listed("--uses", "sub_buffer,use_host_ptr"))

    def test_all_the_words_leave_out_invalid_calls_alone(self) -> None:
        chosen = self.listed("--uses", ",".join(word["name"] for word in LISTING["use_words"]))
        self.assertEqual(chosen, {case["case"] for case in LISTING["cases"] if "invalid_calls" not in case["uses"]})
        self.assertEqual([name for name in chosen if name.startswith("errors.") or name.endswith(".refused")], [])

    def test_a_profile_may_be_typed_in_many_ways(self) -> None:
        clean = self.listed("--uses", APP)
        self.assertEqual(self.listed("--profile", str(ROOT / "examples/app.profile")), clean)
        for text, encoding in (("Uses:\r\n - SVM-coarse\r\n\r\n - CL_MEM_USE_HOST_PTR # a\r\n - exec_info", "utf-16"),
                               ('sep=;\n"svm_coarse";"use_host_ptr";;\nExec_Info;;\n', "utf-8-sig")):
            (self.folder / "app").write_text(text, encoding=encoding)
            self.assertEqual(self.listed("--profile", "app"), clean)

    def test_bad_choices_are_refused_with_their_cause(self) -> None:
        (self.folder / "typo").write_text("svm_coarse\n\nimgs\n")
        (self.folder / "blank").write_text("# nothing\n")
        for words, cause in ((["--uses", "svm_corse"], "did you mean svm_coarse"), (["--uses", ","], "names no"),
                             (["--uses", "images"], "is no memory kind; add"),
                             (["--profile", "typo"], "typo:3: 'imgs'"),
                             (["--profile", "blank"], "blank names no"), (["--profile", "absent"], "cannot read"),
                             (["--uses", "usm", "--filter", "images.*"], "--uses leaves no case")):
            self.assertIn(cause, self.svmcheck(2, "run", *words))

    def test_the_id_of_a_requirement_or_scenario_is_a_filter(self) -> None:
        for key in ("map.failed_event", "queue.keeps_order", "explore.legal_sequence"):
            citing = {case["case"] for case in LISTING["cases"] if case["requirement"] == key}
            self.assertEqual(self.listed("--filter", key), citing)
            self.assertEqual(self.listed("--exclude", key), {case["case"] for case in LISTING["cases"]} - citing)
        self.assertEqual(self.listed("--filter", "chase.list"), self.listed("--filter", "chase.list.*"))
        self.assertIn("matches no case", self.svmcheck(2, "list", "--filter", "map.failed_even?"))
        longest_prefix = "errors.create_buffer.copy_past_svm"
        self.assertEqual(self.listed("--filter", longest_prefix), {longest_prefix})


class Judging(ProductTest):
    def write(self, name: str, results: Document) -> None:
        (self.folder / f"{name}.json").write_text(json.dumps(results))

    def test_the_upgrade_of_pocl_suits_one_application_and_not_another(self) -> None:
        for version in ("6.0", "7.1"):
            self.write(version, results_of(f"pocl-{version}"))
        self.svmcheck(1, "compare", "6.0.json", "7.1.json")
        for old, back in (("6.0.json", "7.1.json"), (ROOT / "baselines/pocl-6.0.txt", ROOT / "baselines/pocl-7.1.txt")):
            said = self.svmcheck(0, "compare", old, "7.1.json", "--uses", APP, "--whole")
            for words in ("fixed", "Left out by --uses", "Outside --uses"):
                self.assertIn(words, said)
            self.svmcheck(1, "compare", back, "6.0.json", "--uses", APP)
            self.assertIn("exec_info.list_", self.svmcheck(1, "compare", old, "7.1.json", "--uses", "usm,exec_info"))

    def test_only_a_capability_that_is_named_stops_the_gate(self) -> None:
        results = results_of("pocl-7.1")
        self.write("old", results)
        del results["devices"][0]["capabilities"]["svm_system"]
        self.write("new", results)
        self.assertIn("svm_system", self.svmcheck(0, "compare", "old.json", "new.json", "--uses", APP))
        self.svmcheck(1, "compare", "old.json", "new.json", "--uses", "svm")
        self.assertIn("no device claims", self.svmcheck(3, "compare", "new.json", "new.json", "--uses", "svm_system"))

    def test_narrowed_results_are_a_partial_run_from_then_on(self) -> None:
        self.write("all", results_of("pocl-7.1"))
        self.assertIn("Left out", self.svmcheck(0, "report", "all.json", "--uses", APP, "--out", "app.json"))
        self.svmcheck(0, "compare", "all.json", "app.json")
        self.assertIn("--whole", self.svmcheck(3, "compare", "all.json", "app.json", "--whole"))
        self.assertIn("was run with --uses", self.svmcheck(2, "compare", "all.json", "app.json", "--uses", "usm"))
        self.svmcheck(0, "baseline", "app.json", "--out", "narrow")
        self.assertIn("outside it is new", self.svmcheck(1, "compare", "narrow", "all.json"))
        self.svmcheck(0, "baseline", "all.json", "--out", "wide")
        self.svmcheck(0, "baseline", "app.json", "--out", "wide")
        self.svmcheck(0, "compare", "wide", "all.json", "--whole")

    def test_results_of_the_first_release_are_described_and_narrowed(self) -> None:
        old = next(FIXTURES.glob("format1/**/*.json"))
        self.svmcheck(0, "report", old, "--uses", "use_host_ptr", "--out", "app.json")
        narrowed = json.loads((self.folder / "app.json").read_text())
        self.assertEqual({result["kind"] for result in narrowed["devices"][0]["results"]}, {"use_host_ptr"})
        self.assertIn("host pointer", narrowed["descriptions"]["map.returns_host_ptr"])


if __name__ == "__main__":
    unittest.main()
