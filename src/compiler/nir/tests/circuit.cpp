#include "compiler/nir/tests/circuit.h"

#include "adreno/nir/target.h"
#include "compiler/nir/evaluate.h"
#include "compiler/nir/text/parse.h"

namespace halfpipe::nir {

Circuit::Circuit(Shader shader) : shader_(std::move(shader))
{
   for (const Value value : instrs()) {
      if (shader_[value].op == Op::store_preamble)
         results_.push_back(shader_[value].source(0));
   }
}

Circuit::Circuit(const char* text)
   : Circuit(std::move(parse(text, "a circuit", {adreno::target(Gpu::A660)}).front()))
{
}

const std::vector<uint8_t>& Circuit::input_sizes() const
{
   return shader_.functions[shader_.entry_point].param_sizes;
}

const std::vector<Value>& Circuit::instrs() const
{
   return shader_[shader_.functions[shader_.entry_point].first].instrs;
}

std::vector<Column> Circuit::run(std::span<const Column> inputs) const
{
   const size_t lanes = inputs.empty() ? 1 : inputs[0].size();
   IdVector<Value, Column> columns(shader_.num_values());
   const auto column = [&](Value value) -> const Column& {
      const Instr& instr = shader_[value];
      if (instr.is_constant())
         columns[value].resize(lanes, instr.bits());
      return instr.op == Op::load_param ? inputs[instr.param()] : columns[value];
   };
   for (const Value value : instrs()) {
      const Instr& instr = shader_[value];
      if (instr.op == Op::load_param || instr.op == Op::store_preamble)
         continue;
      const uint64_t* sources[OpInfo::max_alu_sources] = {};
      for (unsigned i = 0; i < instr.num_sources; ++i)
         sources[i] = column(instr.source(i)).data();
      columns[value].resize(lanes);
      evaluate_lanes(instr.op, shader_.operation_size(instr), sources, columns[value].data(), lanes,
                     shader_.options.target.float_mode);
   }
   std::vector<Column> results;
   results.reserve(results_.size());
   for (const Value result : results_)
      results.push_back(column(result));
   return results;
}

} // namespace halfpipe::nir
