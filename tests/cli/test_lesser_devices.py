"""A correct device that offers less is blamed for nothing: the suites fail nowhere that its driver does not."""

import os
from pathlib import Path

from product import ICD, TWO_DEVICES, ProductTest, main_with_driver

LAYER = str(Path(os.environ["SVMCHECK_LAYER"]).resolve().with_name("liblesser_layer.so"))
FAILURES = {"fail", "crash", "timeout", "flaky"}

# Cases that between them use each call, flag and limit that a device may lack.
ONE_DEVICE = """host_ptr.image_* host_ptr.query.use_host_ptr.* host_ptr.host_access.buffer.* host_ptr.with_properties.*
    host_ptr.sub_buffer_origin.buffer.* host_ptr.released_while_in_use.* map.disjoint_writes.buffer.*
    errors.map_image.null_slice* errors.create_sub_buffer.*.end_wraps errors.copy_buffer.*.foreign_source.*
    images.shape.*.3d images.shape.*.wide* images.shape.*.2d_over_buffer images.pixel_size.*.2d.r8
    ordering.event.* ordering.join.buffer.* transfer.write.buffer.past_1mib svm.alignment.svm_coarse.default
    svm.constant_argument.svm_coarse svm.clone_copies_arguments.svm_coarse claims.svm_alloc.* claims.svm_free""".split()
PAIRS = """multi.devices_take_turns.buffer.* multi.migration_between_devices.svm_coarse
    multi.parent_and_sub_buffer.buffer multi.declared_memory_follows.svm_coarse""".split()


class LesserDevices(ProductTest):
    def outcomes(self, globs: list[str], lesser: str, **more: str) -> dict[str, str]:
        filters = [word for glob in globs for word in ("--filter", glob)]
        command = ["run", "--icd", ICD, "--device", "index:0", "--jobs", "1", "--out", "out", *filters]
        process = self.start([os.environ["SVMCHECK"], *command], {"OPENCL_LAYERS": LAYER, "LESSER": lesser, **more})
        process.communicate()
        return {name: result["status"] for name, result in self.by_case().items()}

    def expect_no_blame(self, globs: list[str], devices: dict[str, str | None], **more: str) -> None:
        """`devices` has, for each value of LESSER, a case that it must leave unsupported, or None if there is none."""
        full = self.outcomes(globs, "", **more)
        for lesser, lost in devices.items():
            with self.subTest(lesser):
                now = self.outcomes(globs, lesser, **more)
                changed = {name: status for name, status in now.items() if status != full[name]}
                self.assertEqual({name: status for name, status in changed.items() if status in FAILURES}, {})
                self.assertNotIn("notrun", now.values())
                if lost:
                    self.assertEqual(changed.get(lost), "unsupported")
                else:
                    self.assertEqual(changed, {})

    def test_older_versions(self):
        self.expect_no_blame(ONE_DEVICE, {
            "1.0": "ordering.event.buffer.read_rect",
            "1.1": "map.disjoint_writes.buffer.scattered",
            "1.2": "claims.svm_free",
            "2.0": "ordering.event.svm_coarse.migrate",
            "2.1": "host_ptr.with_properties.copy_host_ptr.no_list",
        })

    def test_optional_features_and_small_limits(self):
        self.expect_no_blame(ONE_DEVICE, {
            "embedded small aligned": "host_ptr.image_map_shows_latest.use_host_ptr.3d",
            "no_compiler no_images no_out_of_order one_context": "ordering.event.use_host_ptr.kernel",
            "no_formats nosvm big_endian": "host_ptr.image_over_buffer.buffer",
        })

    def test_an_unfit_second_device(self):
        both, migration = "multi.devices_take_turns.buffer.by_events", "multi.migration_between_devices.svm_coarse"
        lost = {"unavailable": both, "solitary": both, "no_compiler": both, "big_endian": both, "nosvm": migration,
                "2.0": migration, "1.1": migration, "aligned": None}
        self.expect_no_blame(PAIRS, {f"second no_partition {word}": case for word, case in lost.items()}, **TWO_DEVICES)


if __name__ == "__main__":
    main_with_driver()
