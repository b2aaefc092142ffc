nir_sources += files(
  'declarations.cpp',
  'lexer.cpp',
  'parse.cpp',
  'print.cpp',
  'read.cpp',
  'spell.cpp',
  'vocabulary.cpp',
)
