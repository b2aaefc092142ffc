precision_deps = [scripts_dep, interp_dep, spirv_dep]

libprecision = static_library(
  'precision',
  files(
    'advice.cpp',
    'bare_images.cpp',
    'bare_scene.cpp',
    'blame.cpp',
    'declarations.cpp',
    'examination.cpp',
    'model.cpp',
    'narrower.cpp',
    'outcome.cpp',
    'precision.cpp',
    'recording.cpp',
    'replayer.cpp',
    'safe_range.cpp',
    'scene.cpp',
    'session.cpp',
    'sites.cpp',
    'uniforms.cpp',
    'widen.cpp',
    'wording.cpp',
  ),
  dependencies: precision_deps,
)

precision_dep = declare_dependency(link_with: libprecision, dependencies: precision_deps)
