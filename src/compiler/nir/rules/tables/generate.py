"""generate.py TEMPLATE OUTPUT FILE...: runs the files, which declare the targets' opcodes and then
the rules. It checks the rules, and renders a Mako template over them."""

import runpy
import sys
from pathlib import Path

from mako.template import Template  # type: ignore[import]

from encode import Encoder, Tables
from language import RULES, Phase, Rule, define_opcodes
from patterns import TypedRule, check_visible
from sizes import RuleError


def check_freedom(rule: Rule) -> None:
    """The check excuses what `assuming` and `within` describe, so they must not come for free."""
    is_expansion = rule.phase in (Phase.Approximate, Phase.Lower)
    if (rule.assuming or any(rule.within)) and not rule.needs and not is_expansion:
        raise RuleError("it changes some values, so it must need a freedom")


def compile_rules(rules: list[Rule]) -> tuple[list[TypedRule], Tables]:
    """Rules are tried by phase, and within a phase in the order in which they stand."""
    tables = Tables()
    typed: list[TypedRule] = []
    by_root: dict[str, list[TypedRule]] = {}
    for rule in sorted(rules, key=lambda rule: rule.phase.value):
        try:
            check_freedom(rule)
            typed.append(TypedRule(rule))
            check_visible(typed[-1], by_root)
            Encoder(typed[-1], tables).encode()
        except RuleError as error:
            raise RuleError(f"{rule.source}: error: {rule.pattern}: {error}") from None
        by_root.setdefault(rule.pattern.name, []).append(typed[-1])
    return typed, tables


def main() -> None:
    template, output, *files = sys.argv[1:]
    for file in files:
        runpy.run_path(file)
        define_opcodes()
    try:
        rules, tables = compile_rules(RULES)
    except RuleError as error:
        sys.exit(str(error))
    text = Template(Path(template).read_text()).render(
        output=Path(output).stem, rules=rules, tables=tables)
    Path(output).write_text(f"// Generated from {Path(template).name}.\n\n{text}")


if __name__ == "__main__":
    main()
