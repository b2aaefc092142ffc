project('embed', 'c', default_options: ['c_std=c99'])

# The installed library, or else the one that subprojects/halfpipe.wrap names.
executable('compile', 'compile.c', dependencies: dependency('halfpipe'))
