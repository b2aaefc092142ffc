"""The operand orders that a pattern stands for, and whether an earlier rule hides a later one."""

from dataclasses import dataclass
from itertools import product
from typing import Iterable

from opcodes import OPCODES  # type: ignore[import]

from language import Expr, Phase, Rule
from sizes import RuleError, Typing


@dataclass(frozen=True)
class Order:
    """A node of a pattern, with its operands in one of their orders."""
    node: Expr
    operands: tuple["Order", ...]

    def walk(self) -> Iterable["Order"]:
        yield self
        for operand in self.operands:
            yield from operand.walk()


def is_fixed(node: Expr) -> bool:
    return node.is_constant or node.value is not None


def orders_of(node: Expr) -> Iterable[Order]:
    """The builder puts a constant second, so no order has one first."""
    for operands in product(*map(orders_of, node.operands)):
        if not operands or not OPCODES[node.name].commutative:
            yield Order(node, operands)
            continue
        for first, second in (operands[:2], operands[1::-1]):
            if not is_fixed(first.node):
                yield Order(node, (first, second, *operands[2:]))


class TypedRule:
    def __init__(self, rule: Rule) -> None:
        self.rule = rule
        self.typing = Typing(rule)
        distinct: dict[object, Order] = {}
        for order in orders_of(rule.pattern):
            distinct.setdefault(self.signature(order), order)
        self.orders = list(distinct.values())
        if not self.orders:
            raise RuleError("the pattern is a constant")

    def signature(self, order: Order) -> object:
        """Equal for orders that match the same, whatever their variables are called."""
        tested = {node.name for fact in self.rule.when for operand in fact.operands
                  for node in operand.walk()}
        numbers: dict[str, int] = {}
        return tuple(
            (numbers.setdefault(node.name, len(numbers))
             if node.is_variable and node.name not in tested else node.name,
             node.is_constant, node.once, self.typing[node].choices)
            for node in (part.node for part in order.walk()))

    def covers(self, order: Order, other: "TypedRule", target: Order) -> bool:
        """Whether this rule, in `order`, applies to all that `target` matches in `other`."""
        bound: dict[str, str] = {}

        def match(mine: Order, theirs: Order) -> bool:
            node, instance = mine.node, theirs.node
            if not other.typing[instance].choices <= self.typing[node].choices:
                return False
            if node.is_variable:
                return (bound.setdefault(node.name, str(instance)) == str(instance) and
                        is_fixed(instance) >= node.is_constant)
            return (node.name == instance.name and instance.once >= node.once and
                    all(map(match, mine.operands, theirs.operands)))

        return (self.rule.needs in other.rule.needs and
                all(not fact.operands and fact in other.rule.when for fact in self.rule.when) and
                match(order, target))


def check_visible(later: TypedRule, earlier: dict[str, list[TypedRule]]) -> None:
    """`earlier` has the rules that are tried first, by the opcode of their root."""
    def hider(order: Order) -> str:
        for part in order.walk():
            for first in earlier.get(part.node.name, ()):
                in_force = first.rule.phase in (Phase.Approximate, Phase.Build, later.rule.phase)
                # An operand has been through the rules already, but as a root with any uses.
                if in_force and any(first.covers(each, later, part) for each in first.orders):
                    return first.rule.source
        return ""

    hiders = list(map(hider, later.orders))
    if all(hiders):
        raise RuleError(f"the rule at {hiders[0]} hides it")
