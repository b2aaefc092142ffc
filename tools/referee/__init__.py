"""The referee: checks Adreno listings against the rules of docs/adreno/.

It is a second opinion, so it must take no code and no table from src/.

    command                        the flags and the output
    listing, parse, decode         text -> programs -> instructions -> operands
    gpus, opcodes, registers       the machine
    instruction, effects, program  what an instruction touches, and the control-flow graph
    rules                          the list of checks, which are in hazards and the *_rules modules
    dataflow                       the analysis that several of them share
    statistics                     the figures of --stats
"""
