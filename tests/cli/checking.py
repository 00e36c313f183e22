"""What the tests of `svmcheck check` share."""

import json
import subprocess
from typing import Any
from xml.etree import ElementTree

from product import ICD, PATIENCE, SVMCHECK, Document, ProductTest


class CheckTest(ProductTest):
    def check(self, code: int, *words: Any, **options: Any) -> str:
        """Returns svmcheck's summary. What the program printed is in self.printed."""
        drivers = ["--icd", ICD] if ICD and "--icd" not in words else []
        process = self.start([SVMCHECK, "check", *drivers, "--out", "out", *words], stderr=subprocess.PIPE, **options)
        self.printed, summary = process.communicate(timeout=PATIENCE)
        self.assertEqual(process.returncode, code, summary)
        return summary

    def report(self) -> Document:
        return json.loads((self.folder / "out/check.json").read_text(encoding="utf-8"))

    def found(self) -> list[str]:
        return [finding["check"] for finding in self.report()["findings"]]

    def junit(self) -> ElementTree.Element:
        return ElementTree.parse(self.folder / "out/check.xml").getroot()
