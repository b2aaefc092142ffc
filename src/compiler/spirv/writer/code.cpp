#include "compiler/spirv/writer/code.h"

namespace halfpipe::spirv {

using enum spv::Op;

void Code::start_label(uint32_t label)
{
   statement(OpLabel, {label});
   label_ = label;
   position_ = {}; // An OpLine ends with its block.
}

void Code::set_position(nir::SourcePosition position)
{
   if (lines_ == SourceLines::Dropped || !position.line || position == position_)
      return;
   position_ = position;
   const uint32_t file =
      declarations_.find_or_add(OpString, 0, encode(shader_.files[position.file]));
   statement(OpLine, {file, position.line, 0});
}

uint32_t Code::value(spv::Op op, uint32_t type, WordSpan operands)
{
   const uint32_t id = declarations_.new_id();
   append(words, op, {type, id}, operands);
   return id;
}

uint32_t Code::shared_value(spv::Op op, uint32_t type, WordSpan operands)
{
   Known& known = known_[{op, type, operands}];
   if (!known.id || !dominance_.dominates(known.block, block_))
      known = {value(op, type, operands), block_, label_};
   return known.id;
}

uint32_t Code::nearby_value(spv::Op op, uint32_t type, WordSpan operands)
{
   Known& known = known_[{op, type, operands}];
   if (known.label != label_)
      known = {value(op, type, operands), block_, label_};
   return known.id;
}

} // namespace halfpipe::spirv
