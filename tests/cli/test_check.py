"""`svmcheck check` on a real program and driver. tests/checker has the checks one by one."""

import os
import resource
import shutil
import subprocess
import tempfile
from pathlib import Path

from checking import CheckTest
from product import FIXTURES, ICD, SVMCHECK, Document, layer, main_with_driver

SOURCE = FIXTURES / "check_subject.c"
BUILT = tempfile.TemporaryDirectory(prefix="svmcheck-test-")
APP = Path(BUILT.name) / "my app"
SUM = "sum 12288\n"
POOL = """
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <algorithm>
namespace scene { namespace {
template <class T, class U> struct Pool {
  template <class V> T* operator()(T* start, V value) const { return std::fill(start, start + 9, value), start; }
};
} }
int main() {
  cl_context context = clCreateContextFromType(nullptr, CL_DEVICE_TYPE_ALL, nullptr, nullptr, nullptr);
  scene::Pool<int, char>()(static_cast<int*>(clSVMAlloc(context, 0, 4096, 0)), 1);
}
"""


def build(program: Path, *options: str) -> Path:
    subprocess.run(["cc", SOURCE, "-o", program, "-pthread", *options, "-lOpenCL"], check=True)
    return program


def setUpModule() -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    build(APP, "-g")


def line_of(mark: str) -> int:
    return next(i + 1 for i, line in enumerate(SOURCE.read_text().splitlines()) if line.endswith(f"// {mark}"))


def places(stack: list[Document]) -> list[tuple[str, int]]:
    return [(frame["function"], frame["line"]) for frame in stack]


class Findings(CheckTest):
    def test_a_legal_program_passes_and_keeps_its_output(self) -> None:
        for options in ([], ["--perturb"]):
            self.assertIn("PASS: no error", self.check(0, *options, "--", APP, "host_ptr"))
            self.assertEqual(self.printed, SUM)
            self.assertEqual((self.found(), self.report()["perturb"]), ([], bool(options)))
            self.assertEqual((self.junit().get("failures"), self.junit().get("errors")), ("0", "0"))

    def test_a_finding_has_its_rule_its_stacks_and_its_fix(self) -> None:
        summary = self.check(1, "--", APP, "store")
        (finding,) = self.report()["findings"]
        self.assertEqual(finding["check"], "access_after_unmap")
        self.assertEqual(places(finding["stack"]),
                         [("store_without_map", line_of("store")), ("main", line_of("call of store"))])
        self.assertEqual(finding["stack"][0]["file"], str(SOURCE))
        self.assertEqual(places(finding["made"])[0], ("allocate", line_of("allocation")))
        failure = self.junit().find(".//failure").text
        for text in (finding["rule"], finding["link"], finding["fix"], finding["allocation"],
                     f"store_without_map ({SOURCE.name}:{line_of('store')})"):
            self.assertIn(text, summary)
            self.assertIn(text, failure)

    def test_inlined_functions_have_frames(self) -> None:
        self.check(1, "--", build(self.folder / "fast", "-g", "-O2", "-no-pie"), "store")
        self.assertEqual([name for name, _ in places(self.report()["findings"][0]["stack"])],
                         ["store_without_map", "main"])

    def test_names_in_cpp_are_short_and_the_library_is_not_blamed(self) -> None:
        (self.folder / "pool.cpp").write_text(POOL)
        subprocess.run(["c++", "-g", "pool.cpp", "-o", "pool", "-lOpenCL"], cwd=self.folder, check=True)
        summary = self.check(1, "--", "./pool")
        self.assertRegex(summary, r"At:\n +std::fill .*\n +scene::Pool::operator\(\) \(pool.cpp:\d+\)\n +main ")
        self.assertIn("Suppress: svm_without_map at:scene::Pool::operator()\n", summary)
        (self.folder / "known").write_text("svm_without_map at:Pool::*")
        self.check(0, "--suppress", "known", "--", "./pool")

    def test_functions_are_named_without_debug_information_or_addr2line(self) -> None:
        self.assertIn("store_without_map (plain+0x", self.check(1, "--", build(self.folder / "plain"), "store"))
        summary = self.check(1, "--", APP, "store", env={"PATH": str(self.folder)})
        self.assertIn("store_without_map (my app+0x", summary)
        self.assertIn("install addr2line", summary)

    def test_a_stripped_program_gets_no_guessed_names_and_can_be_suppressed(self) -> None:
        stripped = build(self.folder / "bare; app", "-s", "-rdynamic")
        self.check(1, "--", stripped, "store")
        self.assertEqual(self.report()["findings"][0]["stack"][0]["function"], "")
        self.check(0, "--suppress", "out/check.supp", "--", stripped, "store")

    def test_a_leak_is_a_warning(self) -> None:
        self.assertIn("1 warning", self.check(0, "--", APP, "leak"))
        self.assertEqual(self.found(), ["leak"])

    def test_each_suggested_line_suppresses_its_own_finding(self) -> None:
        self.check(1, "--", APP, "store", "unmap")
        lines = [finding["suppression"] for finding in self.report()["findings"]]
        self.assertEqual(lines, ["access_after_unmap at:store_without_map"] + [
            f"unmap_not_mapped at:unmap_twice at:check_subject.c:{line_of(mark)}"
            for mark in ("first unmap", "second unmap")])
        (self.folder / "known").write_text(lines[1])
        self.check(1, "--suppress", "known", "--", APP, "store", "unmap")
        self.assertEqual([finding["suppression"] for finding in self.report()["suppressed"]], [lines[1]])
        shutil.copy(self.folder / "out/check.supp", self.folder / "known")
        self.assertIn("3 suppressed", self.check(0, "--suppress", "known", "--", APP, "store", "unmap"))

    def test_findings_in_one_helper_get_lines_of_their_own(self) -> None:
        self.check(0, "--", APP, "leak", "other_leak")
        lines = sorted(finding["suppression"] for finding in self.report()["findings"])
        self.assertEqual(lines[0], f"leak at:allocate in:check_subject.c:{line_of('leak')}")
        (self.folder / "known").write_text(lines[0])
        self.assertIn("1 warning, 1 suppressed", self.check(0, "--suppress", "known", "--", APP, "leak", "other_leak"))

    def test_the_profile_gives_the_program_its_own_gate(self) -> None:
        self.check(0, "--", APP, "host_ptr")
        self.assertEqual(self.report()["uses"], ["svm_coarse", "use_host_ptr"])
        self.svmcheck(0, "run", "--icd", ICD, "--profile", "out/check.profile", "--out", "out",
                      "--filter", "map.untouched_bytes_survive.*")
        self.assertEqual({result["kind"] for result in self.by_case().values()}, {"svm_coarse", "use_host_ptr"})
        self.assertIn("<title>svmcheck check", (self.folder / "out/check.html").read_text())


class Programs(CheckTest):
    def test_threads(self) -> None:
        self.check(0, "--", APP, "threads")
        self.assertEqual(self.found(), [])
        self.assertIn("threads", self.report()["uses"])
        self.check(1, "--", APP, "erring_threads")
        (finding,) = self.report()["findings"]
        self.assertEqual((finding["times"], [name for name, _ in places(finding["stack"])]),
                         (4, ["work"]))

    def test_child_processes_are_checked_and_their_repeats_folded(self) -> None:
        summary = self.check(1, "--", "sh", "-c", 'cd /; "$0" store & "$0" store; wait; "$0" fork', APP)
        self.assertIn("2 times in 2 processes", summary)
        self.assertEqual((self.found(), self.printed), (["access_after_unmap"], 3 * SUM + "child 5\n"))

    def test_a_handler_of_its_own_gets_its_own_faults_and_no_others(self) -> None:
        for handler in ("early_handler", "handler"):
            self.check(1, "--", APP, handler, "fault", "store", "fault")
            self.assertEqual((self.found(), self.printed), (["access_after_unmap"], SUM + 2 * "recovered\n"))
            self.assertEqual(self.report()["ending"], "exited with code 0")

    def test_a_crash_is_no_verdict_and_loses_no_finding(self) -> None:
        self.assertIn("was killed by signal 11", self.check(3, "--", APP, "crash"))
        self.assertEqual(self.junit().get("errors"), "1")
        self.assertIn("was killed by signal 11", self.check(1, "--", APP, "store", "crash"))

    def test_a_process_that_outlives_the_program_is_no_verdict(self) -> None:
        theirs, ours = os.pipe()
        self.addCleanup(os.close, ours)
        script = 'exec 3<&0; "$0" read <&3 >said 2>&1 & until [ -s said ]; do sleep 0.1; done'
        self.assertIn("outlived the program", self.check(3, "--", "sh", "-c", script, APP, stdin=theirs))

    def test_the_users_layers_stay(self) -> None:
        self.assertIn("on renamed", self.check(1, "--", APP, "store", env=layer(name="renamed")))

    def test_a_check_within_a_check_has_its_own_findings(self) -> None:
        self.check(3, "--", SVMCHECK, "check", "--out", "inner", "--", APP, "store")
        self.assertEqual((self.folder / "inner/check.json").read_text().count('"check": "access_after_unmap"'), 1)


class Silence(CheckTest):
    def test_a_program_with_no_call(self) -> None:
        summary = self.check(3, "--", "true")
        self.assertRegex(summary, r"NO VERDICT\n  No OpenCL call was seen.\n.*most likely made no call")
        self.assertFalse((self.folder / "out/check.profile").exists())
        self.assertEqual((self.junit().get("tests"), self.junit().get("errors")), ("1", "1"))

    def test_a_program_that_drops_the_variable(self) -> None:
        self.assertIn("drops OPENCL_LAYERS", self.check(3, "--", "env", "-u", "OPENCL_LAYERS", APP, "store"))

    def test_a_loader_that_knows_no_layers(self) -> None:
        (self.folder / "deaf.c").write_text(
            "#include <stdlib.h>\n"
            '__attribute__((constructor)) static void forget(void) { if (!getenv("SVMCHECK_CHECK_DIR")) return;\n'
            '  unsetenv("OPENCL_LAYERS"); }\n')
        subprocess.run(["cc", "-shared", "-fPIC", "deaf.c", "-o", "deaf.so"], cwd=self.folder, check=True)
        summary = self.check(3, "--", APP, "store", env={"LD_PRELOAD": str(self.folder / "deaf.so")})
        self.assertRegex(summary, r"The OpenCL loader, \S*libOpenCL\S*, does not load the layer")

    def test_a_program_with_a_loader_of_its_own(self) -> None:
        (self.folder / "loader.c").write_text("int clGetPlatformIDs(void) { return 0; }")
        (self.folder / "own.c").write_text("int clGetPlatformIDs(void); int main(void) { return clGetPlatformIDs(); }")
        subprocess.run("cc -shared -fPIC loader.c -o libOpenCL.so && cc own.c -o own -L. -lOpenCL -Wl,-rpath,'$ORIGIN'",
                       shell=True, cwd=self.folder, check=True)
        self.assertIn(f"of its own, {self.folder.resolve()}/libOpenCL.so", self.check(3, "--", "./own"))

    def test_a_driver_that_does_not_load(self) -> None:
        self.assertIn("libnothing.so does not load", self.check(3, "--icd", "libnothing.so", "--", APP))
        self.assertIn("nothing.icd", self.check(3, "--icd", "nothing.icd", "--", APP))


if __name__ == "__main__":
    main_with_driver()
