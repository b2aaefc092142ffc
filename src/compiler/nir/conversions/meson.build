nir_sources += files('conversion.cpp', 'conversions.cpp')
