"""Random shaders, on each GPU and with each stress switch: fuzz_test.py HALFPIPE."""

import unittest

from harness import CommandTest


class RandomShaders(CommandTest):
    def agree(self, seed, count, *flags):
        *unjudged, total = self.output("fuzz", "--seed", str(seed), "--count", str(count),
                                       *flags).splitlines()
        self.assertEqual(total,
                         f"{count - len(unjudged)} agree, 0 differ, {len(unjudged)} not judged")
        # Both exact comparisons judge every shader. A few have no bound on their error.
        for line in unjudged:
            self.assertIn("only its exact forms could be compared", line)
        self.assertLessEqual(len(unjudged), count // 10)

    def test_a660(self):
        self.agree(1, 1000)

    def test_past_false_alarms(self):
        # The sign of a w of zero; a torn value left in the padding of a sample's source, and one
        # beside the value that a repeated instruction computes; a level of detail that drops where
        # narrowing makes the coordinates of a quad equal.
        for seed in (807885, 811898, 2015838, 2028844):
            self.agree(seed, 1)

    def test_unrolling_leaves_a_block_that_nothing_reaches(self):
        for seed in (2001837, 2022456):
            self.agree(seed, 1)

    def test_round_trip(self):
        self.agree(40000, 150, "--round-trip", "relaxed")

    def test_round_trip_with_halves(self):
        self.agree(41000, 150, "--round-trip", "float16")

    def test_a630(self):
        self.agree(2000, 200, "--gpu", "a630")

    def test_a618(self):
        self.agree(3000, 50, "--gpu", "a618")

    def test_a650(self):
        self.agree(9000, 50, "--gpu", "a650")

    def test_a730(self):
        self.agree(10000, 100, "--gpu", "a730")

    def test_a750(self):
        self.agree(11000, 150, "--gpu", "a750")

    def test_a750_with_few_registers(self):
        self.agree(12000, 50, "--gpu", "a750", "--stress", "tiny-register-file")

    def test_spill_everything(self):
        self.agree(4000, 150, "--stress", "spill-everything")

    def test_tiny_register_file(self):
        self.agree(5000, 200, "--stress", "tiny-register-file")

    def test_no_preamble(self):
        self.agree(6000, 100, "--stress", "no-preamble")

    def test_narrow_everything(self):
        self.agree(7000, 200, "--stress", "narrow-everything")

    def test_preserve_mediump(self):
        self.agree(8000, 100, "--preserve-mediump")


if __name__ == "__main__":
    unittest.main(verbosity=2)
