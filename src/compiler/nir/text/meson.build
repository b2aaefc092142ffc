nir_sources += files(
  'print.cpp',
  'spell.cpp',
  'vocabulary.cpp',
)
