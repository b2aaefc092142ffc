"""Turns rules into the arrays that table.h declares."""

import struct
from dataclasses import dataclass, field
from typing import Union

from language import Expr, Fact, Phase
from patterns import Order, TypedRule, is_fixed
from sizes import RuleError

GROUP_SIZE = 32
MAX_SLOTS = 160


def literal_bits(value: Union[int, float], size: int) -> int:
    if isinstance(value, int):
        return value % (1 << size)
    if size == 16 and abs(value) >= 65520:
        value *= float("inf")
    return int.from_bytes(struct.pack({16: "<e", 32: "<f", 64: "<d"}[size], value), "little")


def source_class(node: Expr) -> str:
    """What the filter knows of the values that a node matches: their opcode, or nothing."""
    return "constant" if is_fixed(node) else node.name if node.operands else ""


@dataclass
class Variant:
    rule: int
    phase: Phase
    first_node: int
    classes: list[str]
    second_level: list[str]


@dataclass
class Tables:
    literals: dict[tuple[int, ...], int] = field(default_factory=dict)
    nodes: list[str] = field(default_factory=list)
    steps: list[str] = field(default_factory=list)
    rules: list[str] = field(default_factory=list)
    variants: dict[str, list[Variant]] = field(default_factory=dict)

    def literal(self, value: Union[int, float]) -> int:
        bits = tuple(literal_bits(value, size) for size in (16, 32, 64))
        return self.literals.setdefault(bits, len(self.literals))

    def groups(self, opcode: str) -> list[list[Variant]]:
        variants = self.variants.get(opcode, [])
        return [variants[i:i + GROUP_SIZE] for i in range(0, len(variants), GROUP_SIZE)]


class Encoder:
    """Each distinct node of one rule gets a slot: first the pattern's, then one for each step."""

    def __init__(self, typed: TypedRule, tables: Tables) -> None:
        self.typed = typed
        self.tables = tables
        self.keys: dict[Expr, int] = {}
        self.distinct: dict[object, int] = {}
        self.slots: dict[int, int] = {}
        for node in typed.rule.pattern.walk():
            self.slots.setdefault(self.key(node), len(self.slots))

    def key(self, node: Expr) -> int:
        if node not in self.keys:
            size = self.typed.typing[node]
            content = (node.name, size if len(size.choices) > 1 else size.choices,
                       *map(self.key, node.operands))
            self.keys[node] = self.distinct.setdefault(content, len(self.distinct))
        return self.keys[node]

    def encode(self) -> None:
        rule, tables = self.typed.rule, self.tables
        for order in self.typed.orders:
            classes = [source_class(operand.node) for operand in order.operands]
            second_level = {source_class(inner.node) for operand in order.operands
                            for inner in operand.operands} - {""}
            tables.variants.setdefault(rule.pattern.name, []).append(
                Variant(len(tables.rules), rule.phase, len(tables.nodes), classes,
                        sorted(second_level)))
            bound: set[int] = set()
            for operand in order.operands:
                self.add_nodes(operand, bound)
            tables.nodes.append("{Node::End}")

        first_step = len(tables.steps)
        for fact in rule.when:
            self.add_fact(fact)
        result = self.add_steps(rule.replacement)
        if len(self.slots) > MAX_SLOTS:
            raise RuleError(f"it has more than {MAX_SLOTS} nodes")
        sizes = sum(self.typed.typing[rule.pattern].choices)
        tables.rules.append(
            f"{{{first_step}, {len(tables.steps) - first_step}, {result}, {sizes}, "
            f"Flags({rule.needs.value}), Flags({rule.inherits.value})}}")

    def add_nodes(self, order: Order, bound: set[int]) -> None:
        node = order.node
        slot = self.slots[self.key(node)]
        if slot in bound:
            self.tables.nodes.append(f"{{Node::Same, 0xff, {slot}}}")
            return
        bound.add(slot)
        if node.value is not None:
            kind, argument = "Literal", str(self.tables.literal(node.value))
        elif node.operands:
            kind, argument = "Once" if node.once else "Operation", f"code(Op::{node.name})"
        else:
            kind, argument = "Constant" if node.is_constant else "Any", "0"
        sizes = sum(self.typed.typing[node].choices)
        self.tables.nodes.append(f"{{Node::{kind}, {sizes}, {slot}, {argument}}}")
        for operand in order.operands:
            self.add_nodes(operand, bound)

    def add_fact(self, fact: Fact) -> None:
        computed = fact.operands if fact.kind == "Holds" else fact.operands[1:]
        if any(node.is_variable and not node.is_constant
               for operand in computed for node in operand.walk()):
            raise RuleError("a condition or a bound must be made of constants")
        if fact.operands[:1] != computed[:1] and self.key(fact.operands[0]) not in self.slots:
            raise RuleError("a fact must be about a node of the pattern")
        slots = ", ".join(str(self.add_steps(operand)) for operand in fact.operands)
        self.tables.steps.append(f"{{Step::Require, code(Fact::{fact.kind}), 0, {{{slots}}}}}")

    def add_steps(self, node: Expr) -> int:
        """Returns the slot that holds the node's value."""
        key = self.key(node)
        if key in self.slots:
            return self.slots[key]
        if node.value is None:
            kind, argument = "Operation", f"code(Op::{node.name})"
            operands = list(map(self.add_steps, node.operands))
        else:
            kind, argument = "Literal", str(self.tables.literal(node.value))
            operands = self.literal_size(node)
        self.slots[key] = len(self.slots)
        self.tables.steps.append(f"{{Step::{kind}, {argument}, {self.slots[key]}, "
                                 f"{{{', '.join(map(str, operands))}}}}}")
        return self.slots[key]

    def literal_size(self, literal: Expr) -> list[int]:
        typing = self.typed.typing
        if len(typing[literal].choices) == 1:
            return list(typing[literal].choices)
        twins = [node for node in self.typed.rule.pattern.walk() if typing[node] is typing[literal]]
        return [0, self.slots[self.key(twins[-1])]]
