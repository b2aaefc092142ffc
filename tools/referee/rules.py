"""Runs every rule on a program."""

from referee import (a7xx_rules, divergence_rules, hazards, preamble_rules, stage_rules,
                     value_rules, wait_rules)
from referee.program import Program


def check_operands(program: Program) -> None:
    """Report the faults that were found as each instruction was parsed."""
    for index, ins in enumerate(program.code):
        if ins.faults:
            program.report(index, "operand", "; ".join(dict.fromkeys(ins.faults)))


# An instruction keeps one report under each rule's name: that of the last function here.
RULES = (
    check_operands, hazards.check_hazards,
    wait_rules.check_fixed_waits, wait_rules.check_entry_waits, wait_rules.check_final_waits,
    preamble_rules.check_preamble, preamble_rules.check_constant_writes,
    preamble_rules.check_early_preamble,
    divergence_rules.check_reconvergence, divergence_rules.check_tearing,
    value_rules.check_size_queries, value_rules.check_inputs, value_rules.check_last_use,
    stage_rules.check_fragment_rules, stage_rules.check_helpers, stage_rules.check_control_barriers,
    stage_rules.check_lone_alu, stage_rules.check_locks, stage_rules.check_chaining,
    stage_rules.check_stage_limits,
)
A7XX_RULES = (
    value_rules.check_dead_sources, a7xx_rules.check_aliases, a7xx_rules.check_memory_marks,
)


def check(program: Program) -> None:
    if program.well_formed:
        for rule in RULES + (A7XX_RULES if program.gpu.generation >= 7 else ()):
            rule(program)
