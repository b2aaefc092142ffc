// The steps that replace OpenGL's matching by name with decorations.

#pragma once

#include "compiler/glsl/glsl.h"
#include "compiler/glsl/module.h"

namespace halfpipe::glsl {

/// Gives each input and output a location. `declaration_order` has the fragment stage's globals.
void assign_locations(std::span<Module> modules, std::span<const std::string> declaration_order,
                      Program& program);

/// Gives each sampler, image, block and atomic counter a set and a binding.
void assign_bindings(std::span<Module> modules, Reflection& reflection);

/// Does the same for one variable that is such a resource, and returns its binding.
uint32_t bind_variable(Module& module, const Module::Variable& variable, Reflection& reflection);

/// Turns the samplers inside structs into indices. Comes between the step above and the one below.
void lower_struct_samplers(Module& module, Reflection& reflection);

/// Moves the uniforms that stand outside blocks into the default uniform buffer.
void place_loose_uniforms(std::span<Module> modules, Reflection& reflection);

} // namespace halfpipe::glsl
