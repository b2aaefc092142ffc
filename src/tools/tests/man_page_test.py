"""man_page_test.py HALFPIPE PAGE [unittest's arguments]."""

import re
import sys
import unittest
from pathlib import Path

from harness import CommandTest

PAGE = Path(sys.argv.pop(1)).read_text().replace("\\&", "").replace("\\-", "-")


class ManPage(CommandTest):
    def test_it_has_every_word_of_every_help(self):
        commands = re.findall(r"^  (\w+) ", self.output("--help"), re.MULTILINE)
        sections = PAGE.split(".SS halfpipe ")[1:]
        self.assertIn("disasm", commands)
        self.assertEqual([section.split()[0] for section in sections], commands)
        for command, section in zip(commands, sections):
            flags = re.split("(?i)options:", self.output(command, "--help"))[1]
            flags = re.sub(r", +--", ",--", flags)
            self.assertEqual(re.findall(r"^\.B (-\S+)", section, re.MULTILINE),
                             re.findall(r"^ {2,10}(-\S+)", flags, re.MULTILINE))
            for word in flags.split():
                self.assertIn(word, section)


if __name__ == "__main__":
    unittest.main(verbosity=2)
