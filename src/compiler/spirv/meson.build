spirv_headers = dependency('SPIRV-Headers', version: '>= 1.5.5')

spirv_generated = {}
foreach output : ['spv.h', 'grammar.cpp']
  spirv_generated += {
    output: custom_target(
      input: ['tables/generate.py', 'tables' / output + '.mako'],
      output: output,
      command: [
        python, '-B', '@INPUT@', spirv_headers.get_variable('includedir') / 'spirv/unified1', '@OUTPUT@',
      ],
      depend_files: 'tables/additions.py',
    ),
  }
endforeach

libspirv = static_library(
  'spirv',
  spirv_generated['spv.h'],
  spirv_generated['grammar.cpp'],
  files(
    'arithmetic.cpp',
    'atomics.cpp',
    'body.cpp',
    'built_ins.cpp',
    'capabilities.cpp',
    'composites.cpp',
    'constants.cpp',
    'context.cpp',
    'conversions.cpp',
    'decorations.cpp',
    'dot_products.cpp',
    'embedded_source.cpp',
    'entry_point.cpp',
    'flow_graph.cpp',
    'formulas.cpp',
    'functions.cpp',
    'glsl_std.cpp',
    'images.cpp',
    'instruction.cpp',
    'instructions.cpp',
    'interface.cpp',
    'memory.cpp',
    'memory_type.cpp',
    'module.cpp',
    'opencl/arguments.cpp',
    'opencl/collectives.cpp',
    'opencl/conversion_calls.cpp',
    'opencl/copies.cpp',
    'opencl/division.cpp',
    'opencl/floats.cpp',
    'opencl/integers.cpp',
    'opencl/math_library.cpp',
    'opencl/special_functions.cpp',
    'opencl/vectors.cpp',
    'pointers.cpp',
    'reader.cpp',
    'reflect.cpp',
    'relations.cpp',
    'subgroups.cpp',
    'type.cpp',
    'unstructured.cpp',
    'variables.cpp',
  ),
  cpp_args: '-DHALFPIPE_LIBCLC="@0@"'.format(get_option('libclc')),
  dependencies: [nir_dep, spirv_headers],
)

spirv_dep = declare_dependency(
  link_with: libspirv,
  sources: spirv_generated['spv.h'],
  dependencies: nir_dep,
)
