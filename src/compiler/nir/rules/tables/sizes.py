"""Finds the bit size of every node of a rule, and rejects a rule that is ill-typed: one whose
replacement cannot be built for everything that its pattern matches."""

from typing import Union

from opcodes import FLOAT_SIZES, INT_SIZES, OPCODES, AluType  # type: ignore[import]

from language import ALL_SIZES, Expr, Fact, Rule

TAKE_BOOLEANS = ("inot", "iand", "ior", "ixor", "bcsel", "ieq", "ine")
FLOAT_FACTS = ("NotBelow", "NotAbove", "Integral", "NotNaN")


class RuleError(Exception):
    pass


class Size:
    """The sizes that a set of nodes may have. They all have the same one."""

    def __init__(self, choices: frozenset[int]) -> None:
        self.choices = choices
        self.parent = self

    def find(self) -> "Size":
        return self if self.parent is self else self.parent.find()

    def unify(self, other: "Size", node: Expr) -> None:
        root, other = self.find(), other.find()
        other.parent = root
        root.choices &= other.choices
        if not root.choices:
            raise RuleError(f"no size fits {node}")


def choices_of(opcode: str, type: AluType) -> frozenset[int]:
    if type.size:
        return frozenset([type.size])
    if type.base == "f":
        return frozenset(FLOAT_SIZES)
    return ALL_SIZES if opcode in TAKE_BOOLEANS else frozenset(INT_SIZES)


class Typing:
    def __init__(self, rule: Rule) -> None:
        self.sizes: dict[Union[str, Expr], Size] = {}
        self.literals: list[Expr] = []
        self.in_pattern = True
        if not rule.pattern.operands:
            raise RuleError("a pattern must be an operation")
        result = self.visit(rule.pattern)

        matched = {size.find(): size.find().choices for size in self.sizes.values()}
        self.in_pattern = False
        result.unify(self.visit(rule.replacement), rule.replacement)
        for fact in rule.when:
            self.visit_fact(fact)
        if rule.assuming:
            self.visit(rule.assuming).unify(Size(frozenset([1])), rule.assuming)

        self.open = [size.find() for size, choices in matched.items() if len(choices) > 1]
        if len(set(self.open)) < len(self.open) or any(
                size.find().choices != choices for size, choices in matched.items()):
            raise RuleError("the pattern matches sizes that the rest of the rule cannot take")
        for key, size in self.sizes.items():
            if len(size.find().choices) > 1 and size.find() not in self.open:
                raise RuleError(f"nothing fixes the size of {key}")
        for literal in self.literals:
            self.check_fit(literal)

    def __getitem__(self, node: Expr) -> Size:
        return self.sizes[node.name if node.is_variable else node].find()

    def visit(self, node: Expr) -> Size:
        key: Union[str, Expr] = node.name if node.is_variable else node
        if key not in self.sizes:
            if node.is_variable and not self.in_pattern:
                raise RuleError(f"the pattern does not bind {node}")
            self.sizes[key] = self.visit_operation(node) if node.operands else Size(ALL_SIZES)
            if node.value is not None:
                self.literals.append(node)
            if isinstance(node.value, float):
                self.sizes[key].unify(Size(frozenset(FLOAT_SIZES)), node)
        self.sizes[key].unify(Size(node.sizes), node)
        return self.sizes[key]

    def visit_operation(self, node: Expr) -> Size:
        opcode = OPCODES[node.name]
        if len(node.operands) != len(opcode.sources):
            raise RuleError(f"{node.name} takes {len(opcode.sources)} operands")
        shared = Size(ALL_SIZES)

        def size_of(type: AluType) -> Size:
            size = Size(choices_of(node.name, type))
            if not type.size:
                shared.unify(size, node)
            return size

        for operand, type in zip(node.operands, opcode.sources):
            if type.base == "f" and isinstance(operand.value, int):
                raise RuleError(f"{node} reads the integer {operand} as a float")
            self.visit(operand).unify(size_of(type), operand)
        return size_of(opcode.result)

    def visit_fact(self, fact: Fact) -> None:
        choices = FLOAT_SIZES if fact.kind in FLOAT_FACTS else ALL_SIZES
        size = Size(frozenset([1] if fact.kind == "Holds" else choices))
        for operand in fact.operands:
            size.unify(self.visit(operand), operand)

    def check_fit(self, literal: Expr) -> None:
        bits = min(self[literal].choices)
        if isinstance(literal.value, int) and not -(1 << bits - 1) <= literal.value < 1 << bits:
            raise RuleError(f"{literal} does not fit {bits} bits")
