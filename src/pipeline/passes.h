#pragma once

#include "pipeline/pipeline.h"

namespace halfpipe::pipeline {

/// An entry of the pass table. It holds one of three kinds of function, each of which returns
/// whether it changed anything.
struct Pass {
   using OnShader = bool (*)(nir::Shader&);
   using OnShaderOfUnit = bool (*)(nir::Shader&, const Unit&);
   using OnUnit = bool (*)(Unit&);

   constexpr Pass(std::string_view name, OnShader run) : name(name), on_shader(run) {}
   constexpr Pass(std::string_view name, OnShaderOfUnit run) : name(name), on_shader_of_unit(run) {}
   constexpr Pass(std::string_view name, OnUnit run) : name(name), on_unit(run) {}

   /// The same pass, skipped for a stage that nothing has changed since it last ran.
   constexpr Pass if_changed() const
   {
      Pass pass = *this;
      pass.only_if_changed = true;
      return pass;
   }

   std::string_view name;
   OnShader on_shader = nullptr;
   OnShaderOfUnit on_shader_of_unit = nullptr;
   OnUnit on_unit = nullptr;
   bool only_if_changed = false;
};

std::span<const Pass> pass_table(Fidelity fidelity);

} // namespace halfpipe::pipeline
