"""What differs between the GPUs (docs/adreno/a7xx.md section 1)."""

from typing import NamedTuple

from referee.opcodes import words


class Gpu(NamedTuple):
    name: str
    generation: int
    register_file: int  # vec4 registers per thread that one wave pair could have
    features: frozenset[str]  # the optional opcodes, forms and units that it has
    errata: frozenset[str]

    @property
    def short_delay(self) -> int:
        return 3 if self.generation == 6 else 2

    @property
    def long_delay(self) -> int:
        return self.short_delay + 3

    @property
    def scalar_alu(self) -> bool:
        return "scalar-alu" in self.features


SINCE_A650 = words("scalar-alu dp2acc")
SINCE_A660 = SINCE_A650 | words(
    "dp4acc getfiberid getlast brcst quad_shuffle isam.v ibo-offset movs sad.s16 sad.s32 sel-neg")
SINCE_A730 = SINCE_A660 | words(
    "early-preamble alias.tex stsc ccinv lock unlock up0 (last) (eolm) (eogm) constant-address")
SINCE_A740 = SINCE_A730 | words("ray_intersection atomic.u64")
OPTIONAL = SINCE_A740 | words("alias.rt dp4acc.high dp4acc.unsigned(sat)")
LATE_ERRATA = words("tcs-bar prede-nops second-arm-nops")
GPUS = {
    name: Gpu(name, generation, register_file, features, errata)
    for names, generation, register_file, features, errata in (
        ("a618 a630", 6, 96, words(""), words("half-to-shared")),
        ("a650", 6, 64, SINCE_A650 | {"early-preamble"},
         words("half-to-shared tcs-bar prede-nops")),
        ("a660 a690", 6, 64, SINCE_A660, LATE_ERRATA | {"half-to-shared"}),
        ("a730", 7, 96, SINCE_A730, LATE_ERRATA | {"lock"}),
        ("a740 x1-85", 7, 96, SINCE_A740, LATE_ERRATA | {"stsc-twice"}),
        ("a750", 7, 96, OPTIONAL, LATE_ERRATA | {"lone-alu"}))
    for name in names.split()
}
