"""A field or an enumerator that only one of the two APIs has must fail the build."""

import sys
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
sys.path.insert(0, str(ROOT / "src/pipeline/tables"))

from api import C_HEADER, CPP_HEADERS, FieldPair, read_api  # noqa: E402
from headers import HeaderError  # noqa: E402

CPP = "".join((ROOT / "include/halfpipe" / name).read_text() for name in CPP_HEADERS)
C = (ROOT / "include/halfpipe" / C_HEADER).read_text()


def insert(text, before, new):
    assert text.count(before) == 1, before
    return text.replace(before, new + before)


class Fields(unittest.TestCase):
    def refused(self, message, cpp=CPP, c=C):
        with self.assertRaisesRegex(HeaderError, message):
            read_api(cpp, c)

    def test_a_line_in_each_header_is_enough(self):
        api = read_api(insert(CPP, "bool kills", "std::vector<Register> extra;"),
                       insert(C, "bool kills", "const halfpipe_register* extra; size_t num_extra;"))
        self.assertIn(FieldPair("extra", ["extra", "num_extra"]), api.pairs["Program"])

    def test_a_field_that_c_lacks(self):
        self.refused("halfpipe_program .* lacks extra", insert(CPP, "bool kills", "bool extra;"))
        self.refused("halfpipe_pipeline .* extra", insert(CPP, "bool multiview", "bool extra;"))
        self.refused("lacks stress_extra", insert(CPP, "bool no_preamble", "bool extra = false;"))
        self.refused("halfpipe_extra ", insert(CPP, "struct Program ", "struct Extra { int a; };"))

    def test_a_field_that_cpp_lacks(self):
        self.refused("Program lacks extra", c=insert(C, "bool kills", "bool extra;"))

    def test_enumerators_that_differ(self):
        self.refused("Output::Kind", insert(CPP, "PointSize,", "Extra,"))
        self.refused("Output::Kind", c=insert(C, "HALFPIPE_OUTPUT_LAYER", "HALFPIPE_OUTPUT_EXTRA,"))
        self.refused("Program::Helpers", CPP.replace("None, Coarse, All", "None, All, Coarse"))

    def test_what_the_parser_does_not_know(self):
        self.refused("one plain field", insert(CPP, "bool kills", "bool a, b;"))
        self.refused("one plain field", insert(CPP, "bool kills", "bool extra() const;"))
        self.refused("without values", CPP.replace("None, Coarse, All", "None, Coarse = 4, All"))


if __name__ == "__main__":
    unittest.main(verbosity=2)
