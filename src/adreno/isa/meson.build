isa_table = files(
  'table/opcodes.py',
)

isa_generated = {}
foreach name : ['opcode.h', 'opcode_table.cpp']
  isa_generated += {
    name: custom_target(
      input: ['table/generate.py', 'table' / name + '.mako'],
      output: name,
      command: [python, '-B', '@INPUT@', '@OUTPUT@'],
      depend_files: isa_table,
    ),
  }
endforeach

libisa = static_library(
  'isa',
  files(
    'gpu.cpp',
  ),
  isa_generated['opcode.h'],
  isa_generated['opcode_table.cpp'],
  dependencies: util_dep,
)

isa_dep = declare_dependency(
  link_with: libisa,
  sources: isa_generated['opcode.h'],
  dependencies: util_dep,
)
