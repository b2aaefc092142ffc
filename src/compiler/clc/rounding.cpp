#include "compiler/clc/rounding.h"

#include "compiler/spirv/module.h"

namespace halfpipe::clc {
namespace {

using spirv::Instruction;
using spirv::Module;
using enum spv::Op;

constexpr size_t header_words = 5;

bool is_division_or_root(const Module& module, Instruction in)
{
   return in.op() == OpFDiv || (in.op() == OpExtInst && in[1] == OpenCLLIB::Sqrt &&
                                module.definition(in[0]).string(0) == "OpenCL.std");
}

bool has_32_bits(const Module& module, uint32_t type_id)
{
   const Instruction type = module.definition(type_id);
   return (type.op() == OpTypeVector ? module.definition(type[0]) : type)[0] == 32;
}

/// Decorations stand just before the types.
size_t first_type(const std::vector<uint32_t>& words)
{
   const spirv::Instructions all{words.data() + header_words, words.data() + words.size()};
   for (const Instruction in : all) {
      if (in.op() >= OpTypeVoid && in.op() <= OpTypeForwardPointer)
         return in.begin() - words.data();
   }
   return words.size();
}

} // namespace

void ask_for_correct_rounding(std::vector<uint32_t>& words)
{
   const Module module(words);
   std::vector<uint32_t> decorations;
   for (const Module::Block& block : module.blocks) {
      for (const Instruction in : block.body) {
         if (!is_division_or_root(module, in) || !has_32_bits(module, in.type_id()))
            continue;
         decorations.insert(decorations.end(),
                            {4 << spv::WordCountShift | static_cast<uint32_t>(OpDecorate),
                             in.result_id(), static_cast<uint32_t>(spv::Decoration::FPRoundingMode),
                             static_cast<uint32_t>(spv::FPRoundingMode::RTE)});
      }
   }
   const auto place = words.begin() + static_cast<ptrdiff_t>(first_type(words));
   words.insert(place, decorations.begin(), decorations.end());
}

} // namespace halfpipe::clc
