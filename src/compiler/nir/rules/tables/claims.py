"""What a rule claims, as IR text for each of its sizes and each float behaviour that it allows.

The *subject* computes the pattern, the replacement, whether the inputs are among those that the
rule speaks of, and whether the replacement has a right to its flags. The *comparison* takes the
first two, and says whether they are as close as the rule promises.
"""

from dataclasses import dataclass
from functools import reduce
from itertools import product
from typing import Iterable, NamedTuple, Union

from opcodes import OPCODES  # type: ignore[import]

from encode import literal_bits
from language import (ABSORBING_ZERO, FLUSHES, INEXACT, NARROWS_TOWARD_ZERO, NO_INF, NO_NAN,
                      NO_SIGNED_ZERO, NO_WRAP, UNFUSED, Expr, Flags, Rule)
from patterns import TypedRule

IEEE = " flush_16=false flush_32=false fused narrowing=nearest_even"
FLAG_WORDS = {Flags.Reassociate: "reassociate", NO_SIGNED_ZERO: "nsz", NO_INF: "ninf",
              NO_NAN: "nnan", INEXACT: "inexact", ABSORBING_ZERO: "absorbing_zero",
              Flags.Relaxed: "relaxed"}
DIGITS = {16: 11, 32: 24, 64: 53}
LARGEST_EXPONENT = {16: 15, 32: 127, 64: 1023}


class Value(NamedTuple):
    text: str
    size: int


def literal(value: Union[int, float], size: int) -> Value:
    return Value(f"{literal_bits(value, size):#x}:{size}", size)


class Function:
    def __init__(self) -> None:
        self.lines: dict[str, Value] = {}
        self.params: list[Value] = []

    def add(self, line: str, size: int) -> Value:
        return self.lines.setdefault(line, Value(f"%{len(self.lines)}", size))

    def param(self, size: int) -> Value:
        self.params.append(self.add(f"load_param param={len(self.params)}", size))
        return self.params[-1]

    def __call__(self, name: str, *operands: Union[Value, int, float], flags: str = "") -> Value:
        opcode = OPCODES[name]
        shared = next((operand.size for operand, type in zip(operands, opcode.sources)
                       if isinstance(operand, Value) and not type.size), 0)
        values = [operand if isinstance(operand, Value) else literal(operand, type.size or shared)
                  for operand, type in zip(operands, opcode.sources)]
        return self.add(f"{name} {', '.join(value.text for value in values)}{flags}",
                        opcode.result.size or shared)

    def all(self, conditions: Iterable[Value]) -> Value:
        return reduce(lambda x, y: self("iand", x, y), conditions, literal(1, 1))

    def text(self, options: str, results: list[Value]) -> str:
        sizes = ", ".join(str(param.size) for param in self.params)
        return "\n".join([
            f"shader compute{options}", f'function f "f" entry params=({sizes}) {{',
            *(f"{value.text}:{value.size} = {line}" for line, value in self.lines.items()),
            *(f"store_preamble {value.text} slot={i}" for i, value in enumerate(results)), "}"])


def operations(root: Expr) -> list[Expr]:
    found = [node for operand in root.operands for node in operations(operand)]
    return list(dict.fromkeys(found + [root])) if root.operands else []


def floats_of(root: Expr) -> list[Expr]:
    """The nodes that an operation reads or makes as floats."""
    return [part for node in operations(root)
            for part, type in zip((node, *node.operands),
                                  (OPCODES[node.name].result, *OPCODES[node.name].sources))
            if type.base == "f"]


def gives_float(pattern: Expr) -> bool:
    """If not, the result may be anything, and so must keep every bit."""
    results = pattern.operands[1:] if pattern.name == "bcsel" else (pattern,)
    return set(map(str, results)) <= set(map(str, floats_of(pattern)))


class Subject:
    def __init__(self, typed: TypedRule, sizes: tuple[int, ...]) -> None:
        self.rule = rule = typed.rule
        self.typing = typed.typing
        self.sizes = dict(zip(typed.typing.open, sizes))
        self.f = Function()
        self.values: dict[Expr, Value] = {}
        variables = {node.name: node for node in rule.pattern.walk() if node.is_variable}
        self.variables = list(variables.values())
        self.inputs = {name: self.f.param(self.size(node)) for name, node in variables.items()}
        words = "|".join(word for flag, word in FLAG_WORDS.items() if flag in rule.needs)
        self.flags = f" [{words}]" if words else ""

        assumptions = [*self.facts(), *self.freedoms()]
        if rule.assuming:
            assumptions.append(self.value(rule.assuming))
        self.results = [self.value(rule.pattern), self.value(rule.replacement),
                        self.f.all(assumptions), self.keeps_flags()]

    def size(self, node: Expr) -> int:
        size = self.typing[node]
        return self.sizes.get(size) or min(size.choices)

    def value(self, node: Expr) -> Value:
        if node.value is not None:
            return literal(node.value, self.size(node))
        if node.operands and node not in self.values:
            self.values[node] = self.f(node.name, *map(self.value, node.operands), flags=self.flags)
        return self.values[node] if node.operands else self.inputs[node.name]

    def facts(self) -> Iterable[Value]:
        f = self.f
        meanings = {
            "Holds": lambda x: x,
            "AtMost": lambda x, k: f("uge", k, x),
            "WithinSigned": lambda x, k: f("iand", f("ige", k, x), f("ige", x, f("inot", k))),
            "BitsClear": lambda x, k: f("ieq", f("iand", x, k), 0),
            "NotBelow": lambda x, k: f("iand", f("feq", k, k), f("inot", f("flt", x, k))),
            "NotAbove": lambda x, k: f("iand", f("feq", k, k), f("inot", f("flt", k, x))),
            "Integral": lambda x: f("inot", f("flt", f("ffloor", x), x)),
            "NotNaN": lambda x: f("feq", x, x),
        }
        # The other facts are about the target, or about cost.
        return [meanings[fact.kind](*map(self.value, fact.operands))  # type: ignore[operator]
                for fact in self.rule.when if fact.kind in meanings]

    def freedoms(self) -> Iterable[Value]:
        for value in map(self.value, floats_of(self.rule.pattern)):
            if NO_NAN in self.rule.needs:
                yield self.f("feq", value, value)
            if NO_INF in self.rule.needs:
                yield self.f("fneu", self.f("fabs", value), float("inf"))
        for node in operations(self.rule.pattern):
            if ABSORBING_ZERO in self.rule.needs and node.name == "fmul":
                yield self.f("inot", self.is_zero_times_infinite(node))
            if INEXACT in self.rule.needs and node.name in ("fadd", "fmul", "fexp2"):
                yield self.stays_in_range(node)
            if INEXACT in self.rule.needs and node.name == "flog2":  # pow of a negative base.
                yield self.f("inot", self.f("flt", self.value(node.operands[0]), 0.0))

    def is_zero_times_infinite(self, product: Expr) -> Value:
        """Or times a NaN."""
        f = self.f
        result, x, y = map(self.value, (product, *product.operands))
        return f("iand", f("fneu", result, result), f("ior", f("feq", x, 0.0), f("feq", y, 0.0)))

    def stays_in_range(self, node: Expr) -> Value:
        """Whether an operation is a binade or more from overflowing and from underflowing."""
        f = self.f
        result, *operands = map(self.value, (node, *node.operands))
        largest = 2.0 ** LARGEST_EXPONENT[result.size]
        magnitude = f("fabs", result)
        is_normal = f("iand", f("fge", magnitude, 4 / largest), f("flt", magnitude, largest))
        # These give their zero, infinity or NaN without any rounding.
        exact_cases = [f("inot", f("flt", f("fabs", x), float("inf"))) for x in operands]
        if node.name == "fmul":
            exact_cases += [f("feq", x, 0.0) for x in operands]
        if node.name == "fadd":
            exact_cases.append(f("feq", operands[0], f("fneg", operands[1])))
        return reduce(lambda x, y: f("ior", x, y), exact_cases, is_normal)

    def never_wraps(self, root: Expr) -> Iterable[Value]:
        f = self.f
        for node in operations(root):
            if node.name not in ("iadd", "isub", "imul", "ishl"):
                continue
            result, x, y = map(self.value, (node, *node.operands))
            if node.name == "imul":
                yield f("ieq", f("umul_high", x, y), 0)
            elif node.name == "ishl":
                yield f("ieq", f("ushr", result, y), x)
            else:
                yield f("uge", result, x) if node.name == "iadd" else f("uge", x, y)

    def keeps_flags(self) -> Value:
        if NO_WRAP not in self.rule.inherits:
            return literal(1, 1)
        before, after = (self.f.all(self.never_wraps(side))
                         for side in (self.rule.pattern, self.rule.replacement))
        return self.f("ior", self.f("inot", before), after)


def comparison(rule: Rule, size: int, options: str) -> str:
    f = Function()
    x, y = f.param(size), f.param(size)
    if not gives_float(rule.pattern):
        return f.text(options, [f("ieq", x, y)])

    same = f("feq", x, y)
    is_real = Flags.Reassociate in rule.needs
    ulps, absolute = (16, 2.0 ** (5 - DIGITS[size])) if is_real else rule.within
    if ulps or absolute:
        wide_x, wide_y = f("f2f64", x), f("f2f64", y)
        exponent = f("iadd", f("frexp_exp", x), -DIGITS[size])
        ulp = f("bcsel", f("feq", x, 0.0), 0.0, f("ldexp", literal(1.0, 64), exponent))
        allowed = f("fadd", f("fmul", ulp, float(ulps)), float(absolute))
        same = f("ior", same, f("fge", allowed, f("fabs", f("fadd", wide_x, f("fneg", wide_y)))))
    elif NO_SIGNED_ZERO not in rule.needs:
        same = f("iand", same, f("ige", f("ixor", x, y), 0))
    return f.text(options, [f("ior", same, f("iand", f("fneu", x, x), f("fneu", y, y)))])


@dataclass
class Claim:
    variant: str
    subject: str
    comparison: str
    constants: int  # A bit for each parameter that the rule takes only as a constant.


def claims_of(typed: TypedRule) -> Iterable[Claim]:
    rule = typed.rule
    holds_in_ieee = not {FLUSHES, UNFUSED, NARROWS_TOWARD_ZERO} & set(rule.when)
    has_floats = floats_of(rule.pattern) or floats_of(rule.replacement)
    for sizes in product(*(sorted(size.choices) for size in typed.typing.open)):
        subject = Subject(typed, sizes)
        constants = sum(node.is_constant << i for i, node in enumerate(subject.variables))
        for options in ("", IEEE) if has_floats and holds_in_ieee else ("",):
            words = [f"{size} bits" for size in sizes] + ["IEEE"] * bool(options)
            yield Claim(", ".join(words), subject.f.text(options, subject.results),
                        comparison(rule, subject.results[0].size, options), constants)
