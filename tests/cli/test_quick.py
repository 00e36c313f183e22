"""`run --quick`."""

from product import HERE, ICD, ProductTest, main_with_driver


class Quick(ProductTest):
    def test_its_list_names_only_cases_that_exist(self) -> None:
        rows = [line.split() for line in (HERE.parents[1] / "suites/quick.txt").read_text().splitlines()[1:]]
        named = {".".join([row[0], tail]).rstrip(".") for row in rows for tail in row[1:] or [""]}
        listed = self.svmcheck(0, "list", "--quick").split()
        self.assertEqual({case for case in listed if ".arm_" not in case}, named)
        self.assertEqual({case.replace(".arm_", ".") for case in listed}, named)
        self.assertGreater(len(listed), len(named))

    def test_says_so_and_is_judged_on_its_cases_alone(self) -> None:
        words = ["run", "--icd", ICD, "--filter", "map.returns_host_ptr.*"]
        self.svmcheck(0, *words, "--out", "whole")
        self.assertIn("This was a quick run", self.svmcheck(0, *words, "--quick", "--baseline", "whole", "--out", "out"))
        self.assertTrue(self.results()["selection"]["quick"])
        self.assertLess(set(self.by_case()), set(self.by_case("whole")))
        for report in ("report.html", "summary.md"):
            self.assertIn("This was a quick run", (self.folder / "out" / report).read_text())
        self.assertIn("--whole", self.svmcheck(3, "compare", "whole", "out", "--whole"))
        self.svmcheck(0, "baseline", "out", "--out", "known.txt")
        self.assertIn("outside it is new: --quick", self.svmcheck(0, "compare", "known.txt", "whole"))

    def test_refuses_what_it_cannot_do(self) -> None:
        self.assertIn("not both", self.svmcheck(2, "run", "--quick", "--large"))
        self.assertIn("--quick leaves none", self.svmcheck(2, "run", "--quick", "--filter", "map.*.past_32mib"))


if __name__ == "__main__":
    main_with_driver()
