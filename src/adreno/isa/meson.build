isa_table = files(
  'table/fields.py',
  'table/forms.py',
  'table/opcodes.py',
)

isa_generated = []
foreach name : ['opcode.h', 'opcode_table.cpp', 'pack_forms.cpp', 'unpack_forms.cpp', 'spell_forms.cpp']
  isa_generated += custom_target(
    input: ['table/generate.py', 'table' / name + '.mako'],
    output: name,
    command: [python, '-B', '@INPUT@', '@OUTPUT@'],
    depend_files: isa_table,
  )
endforeach

libisa = static_library(
  'isa',
  files(
    'assemble.cpp',
    'decode.cpp',
    'disassemble.cpp',
    'encode.cpp',
    'gpu.cpp',
    'packer.cpp',
    'parser.cpp',
    'printer.cpp',
    'scanner.cpp',
    'statistics.cpp',
    'syntax.cpp',
    'unpacker.cpp',
  ),
  isa_generated,
  dependencies: util_dep,
)

isa_dep = declare_dependency(
  link_with: libisa,
  sources: isa_generated[0],
  dependencies: util_dep,
)
