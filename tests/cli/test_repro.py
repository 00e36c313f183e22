"""svmcheck repro, and the C files that a run keeps for its causes."""

import os
import re
import shlex
import subprocess

from product import FIRST, ICD, LAST, MIDDLE, ProductTest, environment, layer, main_with_driver, misbehaving

FAULTY = os.path.abspath(os.environ["SVMCHECK_FAULTY_LAYER"])
STRICT = os.path.abspath(os.environ["SVMCHECK_STRICT_LAYER"])

# A bug for each sort of thing that a recording must follow.
BUGS = {
    "copy_overlap_not_detected": "errors.copy_buffer.buffer.overlap_forward.plain",
    "size_query_rounded_up": "host_ptr.query.buffer.size",
    "unmap_writes_back_whole_line": "map.disjoint_writes.buffer.newest_first",
    "map_ignores_wait_list": "ordering.wait_list.alloc_host_ptr.map_user_event",
    "destructor_called_at_first_release": "host_ptr.retained_buffer_lives.copy_host_ptr",
    "image_map_reports_packed_pitch": "host_ptr.image_map_shows_latest.copy_host_ptr.2d",
    "exec_info_fine_grain_ignored": "exec_info.count.svm_fine.1",
    "children_share_one_reference_to_parent": "endurance.turnover.buffer.small",
}


class Repro(ProductTest):
    def repro(self, code, case, *words, env=None):
        return self.svmcheck(code, "repro", case, "--icd", ICD, "--out", "bug.c", *words, env=env)

    def exit_codes(self, *environments):
        build = ["cc", "-Wall", "-Wextra", "-Werror", "bug.c", "-lOpenCL", "-pthread", "-o", "bug"]
        self.finish(self.start(build), 0)
        return [
            subprocess.run(
                [self.folder / "bug"], env=environment({"OCL_ICD_VENDORS": ICD + "/", **env}), capture_output=True
            ).returncode
            for env in environments
        ]

    def test_a_file_fails_with_the_bug_and_is_a_legal_program(self):
        for bug, case in BUGS.items():
            with self.subTest(bug):
                faulty = {"OPENCL_LAYERS": FAULTY, "FAULTY_BUG": bug}
                self.assertIn("Confirmed:", self.repro(0, case, env=faulty))
                self.assertEqual(self.exit_codes(faulty, {"OPENCL_LAYERS": STRICT}), [1, 0])

    def test_the_head_says_all_and_names_no_local_path(self):
        self.repro(0, MIDDLE, env=misbehaving("crash", name='a "*/ \\\n??/'))
        text = (self.folder / "bug.c").read_text()
        for pattern in ("Rule: +A", "https://registry.khronos.org/", "Driver: +Portable", "Expected:", "Got: .*SIGSEGV"):
            self.assertRegex(text, pattern)
        self.assertNotRegex(text, r'[ "]/\w+/')
        self.assertLess(text.count("\n"), 120)
        self.assertEqual(self.exit_codes(misbehaving("crash"), {}), [-11, 0])

    def test_only_the_earlier_cases_that_it_needs_are_included(self):
        late = misbehaving("error", after_offset="1")
        self.assertIn("after 1 earlier case", self.repro(0, MIDDLE, "--after", FIRST, "--after", LAST, env=late))
        text = (self.folder / "bug.c").read_text()
        self.assertIn(FIRST, text)
        self.assertNotIn(LAST, text)
        self.assertEqual(self.exit_codes(late, {}), [1, 0])

    def test_a_case_that_passes_gives_no_file(self):
        self.assertIn("passes", self.repro(3, "claims.base_alignment"))
        self.assertFalse((self.folder / "bug.c").exists())

    def test_a_file_that_does_not_show_the_failure_is_declined(self):
        once = misbehaving("crash", log="log", once="1")
        self.assertIn("No reproducer: its calls do not fail alike", self.repro(3, MIDDLE, env=once))
        self.assertFalse((self.folder / "bug.c").exists())

    def test_without_a_compiler_it_is_not_confirmed(self):
        said = self.repro(0, MIDDLE, env={**misbehaving("error"), "CC": "no-such-compiler"})
        self.assertIn("Not confirmed: there is no C compiler", said)

    def test_bad_input_is_refused_and_nothing_is_lost(self):
        self.assertIn("no case named 'nothing'", self.repro(2, "nothing"))
        self.assertIn("ends in .c", self.svmcheck(2, "repro", MIDDLE, "--out", "results.json"))
        (self.folder / "bug.c").write_text("int mine;\n")
        self.repro(0, MIDDLE, env=misbehaving("error"))
        self.assertEqual((self.folder / "earlier-1/bug.c").read_text(), "int mine;\n")

    def test_a_run_keeps_a_file_for_its_cause_and_prints_a_command_that_works(self):
        said = self.run_three(1, env=misbehaving("error"))
        (cause,) = self.results()["devices"][0]["causes"]
        (self.folder / "bug.c").write_text(cause["reproducer"])
        self.assertEqual(self.exit_codes(misbehaving("error"), layer()), [1, 0])
        command = shlex.split(re.search(r"svmcheck (repro .*)", said)[1])
        self.assertIn("Confirmed:", self.svmcheck(0, *command, env=misbehaving("error")))


if __name__ == "__main__":
    main_with_driver()
