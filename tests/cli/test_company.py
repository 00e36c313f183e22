"""Several workers share a device, and none is blamed for another."""

import json
import os

from product import ICD, MIDDLE, Environment, ProductTest, layer, main_with_driver, misbehaving

# An invalid call, so it has another worker than MIDDLE. It maps at another offset.
NEIGHBOUR = "errors.map.buffer.invalidate_of_no_access.blocking"


class Company(ProductTest):
    def run_both(self, code: int, driver: Environment, *words: str) -> dict[str, str]:
        cases = ["--filter", MIDDLE, "--filter", NEIGHBOUR]
        self.svmcheck(code, "run", "--icd", ICD, *cases, "--jobs", "2", "--out", "out", *words, env=driver)
        return {case: result["status"] for case, result in self.by_case().items()}

    def test_a_hang_that_holds_up_the_device_blames_one_case(self) -> None:
        driver = misbehaving("hang", gpu="1", shared="device")
        self.assertEqual(self.run_both(1, driver, "--timeout", "3"), {MIDDLE: "timeout", NEIGHBOUR: "pass"})

    def test_such_a_hang_that_does_not_return_is_a_warning(self) -> None:
        driver = misbehaving("hang", gpu="1", shared="device", log="log", once="1")
        self.assertIn("warn", self.run_both(0, driver, "--timeout", "3").values())
        self.assertIn("--jobs 1", "".join(result["message"] for result in self.by_case().values()))

    def test_without_jobs_their_cases_take_turns(self) -> None:
        cases = ["--filter", "map.returns_host_ptr.use_host_ptr*", "--filter", "errors.map.buffer.invalidate_of_no_access.*"]
        self.svmcheck(0, "run", "--icd", ICD, *cases, "--out", "out", env=layer(gpu="1"))
        lines = [json.loads(line) for line in (self.folder / "out/journal.jsonl").read_text().splitlines()[1:-1]]
        self.assertEqual([line["started"] for line in lines[::2]], [line["result"]["case"] for line in lines[1::2]])
        self.assertEqual(len(lines), 2 * len(self.statuses()))

    def test_on_a_cpu_with_no_spare_core_no_case_starts_beside_one_that_needs_two(self) -> None:
        cores = os.sched_getaffinity(0)
        self.addCleanup(os.sched_setaffinity, 0, cores)
        os.sched_setaffinity(0, sorted(cores)[:2])
        cases = ["--filter", "fine_grain.neighbouring_bytes.svm_fine", "--filter", "errors.map.*.invalidate_of_no_access.*"]
        self.svmcheck(0, "run", "--icd", ICD, *cases, "--filter", "errors.*.*.host_no_access.*", "--out", "out")
        lines = (self.folder / "out/journal.jsonl").read_text().splitlines()[1:]
        start, end = (i for i, line in enumerate(lines) if '"fine_grain.neighbouring_bytes.svm_fine"' in line)
        self.assertEqual([line for line in lines[start + 1 : end] if "started" in json.loads(line)], [])

    def test_a_device_that_serves_one_process_gets_one_worker(self) -> None:
        self.assertEqual(self.run_both(0, layer(gpu="1", exclusive="device")), {MIDDLE: "pass", NEIGHBOUR: "pass"})
        self.assertEqual((self.folder / "device").read_text(), "refused\n")


if __name__ == "__main__":
    main_with_driver()
