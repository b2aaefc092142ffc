#include "compiler/spirv/module.h"

#include "compiler/spirv/size_limits.h"

#include <algorithm>

namespace halfpipe::spirv {
namespace {

using enum spv::Op;

constexpr uint32_t header_words = 5;
constexpr uint32_t version_word = 1;
constexpr uint32_t bound_word = 3;
constexpr uint32_t newest_version = 0x10600;

} // namespace

Module::Module(std::span<const uint32_t> words, Extent extent)
   : words_(words), records_(1), decorations_(1)
{
   check_header();
   slots_.resize(words[bound_word]);
   records_.reserve(std::min(slots_.size(), words.size() / 4) + 1);
   decorations_.reserve(words.size() / 16);

   Instruction instruction;
   try {
      const uint32_t* const end = words.data() + words.size();
      for (const uint32_t* at = words.data() + header_words; at != end; at = instruction.end()) {
         instruction = Instruction(at);
         const uint32_t size = *at >> spv::WordCountShift;
         if (size > end - at)
            fail("the module is cut off inside this instruction");
         if (size < info(instruction.op()).first_operand)
            fail("a length of {} words is too short", size);
         if (extent != Extent::Whole && lies_past(extent, instruction.op()))
            return;
         index(instruction);
      }
      if (place_ != Place::Global)
         fail("the module is cut off inside a function");
      if (functions.empty())
         fail("the module is cut off, or has no function");
      declarations = {words.data() + header_words, functions[0].declaration.begin()};
   } catch (const Error& error) {
      rethrow(error, instruction);
   }
}

uint32_t Module::version() const
{
   return words_[version_word];
}

bool Module::has_capability(spv::Capability capability) const
{
   return std::ranges::any_of(capabilities, [&](Instruction declared) {
      return declared.as<spv::Capability>(0) == capability;
   });
}

void Module::check_header() const
{
   if (!words_.empty() && words_[0] == __builtin_bswap32(spv::MagicNumber))
      unsupported("the SPIR-V module is not in this machine's byte order");
   if (!words_.empty() && words_[0] != spv::MagicNumber)
      fail("this is not SPIR-V: it starts with {:#010x}", words_[0]);
   if (words_.size() < header_words)
      fail("the SPIR-V module is cut off inside its header");
   if (const uint32_t version = words_[version_word]; version > newest_version)
      unsupported("SPIR-V {}.{} is newer than 1.6", version >> 16, version >> 8 & 0xff);
   if (words_.size() > limits::module_words)
      fail("the SPIR-V module passes the limit of {} words", limits::module_words);
   if (words_[bound_word] > limits::ids)
      fail("the SPIR-V module passes the limit of {} ids", limits::ids);
}

bool Module::lies_past(Extent extent, spv::Op op) const
{
   if (op == OpName || op == OpDecorate)
      return extent == Extent::EntryPoints && !entry_points.empty();
   return op == OpFunction && !is_kernel();
}

void Module::index(Instruction instruction)
{
   if (instruction.has_result()) {
      Record& result = claim(instruction.result_id());
      if (!instruction.result_id())
         fail("0 is not an id");
      if (result.definition)
         fail("%{} is defined twice", instruction.result_id());
      result.definition = offset(instruction);
      result.is_global = place_ == Place::Global;
   }
   switch (place_) {
   case Place::Global: return index_global(instruction);
   case Place::InBlock: return index_in_block(instruction);
   default: return index_between_blocks(instruction);
   }
}

void Module::index_global(Instruction instruction)
{
   switch (instruction.op()) {
   case OpCapability: return capabilities.push_back(instruction);
   case OpEntryPoint: return entry_points.push_back(instruction);
   case OpExecutionMode:
   case OpExecutionModeId: return execution_modes.push_back(instruction);
   case OpVariable: return variables.push_back(instruction);
   case OpConstantSampler: return constant_samplers.push_back(instruction);
   case OpMemoryModel:
      addressing = instruction.as<spv::AddressingModel>(0);
      memory_model = instruction.as<spv::MemoryModel>(1);
      return;
   case OpName: claim(instruction[0]).name = offset(instruction); return;
   case OpDecorateId:
   case OpDecorate: return decorate(instruction[0], instruction.skip(1));
   case OpMemberName:
   case OpMemberDecorateIdEXT:
   case OpMemberDecorate: {
      const Instruction decoration = instruction.skip(2);
      return decorate_member(instruction[0], instruction[1], decoration);
   }
   case OpGroupDecorate:
   case OpGroupMemberDecorate: return apply_group(instruction);
   case OpFunction:
      claim(instruction.result_id()).index = functions.size();
      functions.push_back({.declaration = instruction,
                           .parameters = {instruction.end(), instruction.end()},
                           .first_block = static_cast<uint32_t>(blocks.size())});
      place_ = Place::Parameters;
      return;
   case OpLabel:
   case OpFunctionEnd: fail("it stands outside a function");
   default: return;
   }
}

void Module::index_in_block(Instruction instruction)
{
   Block& block = blocks.back();
   switch (instruction.op()) {
   case OpPhi: block.phis.last = instruction.end(); return;
   case OpLoopMerge:
   case OpSelectionMerge: block.merge = instruction; return;
   case OpBranch:
   case OpBranchConditional:
   case OpSwitch:
   case OpKill:
   case OpTerminateInvocation:
   case OpReturn:
   case OpReturnValue:
   case OpUnreachable:
   case OpIgnoreIntersectionKHR:
   case OpTerminateRayKHR:
   case OpEmitMeshTasksEXT:
   case OpAbortKHR:
      block.body.last = instruction.begin();
      block.terminator = instruction;
      place_ = Place::BetweenBlocks;
      return;
   case OpLabel:
   case OpFunction:
   case OpFunctionEnd: fail("the block before it has no terminator");
   default: return;
   }
}

void Module::index_between_blocks(Instruction instruction)
{
   switch (instruction.op()) {
   case OpLabel: {
      claim(instruction.result_id()).index = blocks.size();
      const Instructions none{instruction.end(), instruction.end()};
      blocks.push_back({.label = instruction.result_id(), .phis = none, .body = none});
      ++functions.back().num_blocks;
      place_ = Place::InBlock;
      return;
   }
   case OpFunctionParameter:
      if (place_ != Place::Parameters)
         fail("it stands after the function's first block");
      functions.back().parameters.last = instruction.end();
      return;
   case OpFunctionEnd: place_ = Place::Global; return;
   case OpNop:
   case OpLine:
   case OpNoLine:
   case OpExtInst:
   case OpExtInstWithForwardRefsKHR: return;
   default: fail("it stands outside a block");
   }
}

void Module::decorate(uint32_t id, Instruction decoration)
{
   const auto kind = decoration.as<spv::Decoration>(0);
   if (kind == spv::Decoration::BuiltIn &&
       decoration.as<spv::BuiltIn>(1) == spv::BuiltIn::WorkgroupSize)
      workgroup_size_id = id;
   has_precise_results |= kind == spv::Decoration::NoContraction;

   uint32_t& list = claim(id).decorations;
   const uint32_t count = decorations_[list].number + 1;
   if (count > limits::decorations_of_one_id)
      fail("%{} passes the limit of {} decorations", id, limits::decorations_of_one_id);
   prepend(list, decoration, count);
}

void Module::decorate_member(uint32_t id, uint32_t member, Instruction decoration)
{
   prepend(claim(id).member_decorations, decoration, member);
}

void Module::apply_group(Instruction instruction)
{
   const bool to_members = instruction.op() == OpGroupMemberDecorate;
   for (uint32_t i = 1; i < instruction.num_operands(); i += 1 + to_members) {
      for_each_decoration(instruction[0], [&](Instruction shared) {
         if (to_members)
            decorate_member(instruction[i], instruction[i + 1], shared);
         else
            decorate(instruction[i], shared);
      });
   }
}

void Module::prepend(uint32_t& list, Instruction decoration, uint32_t number)
{
   if (decorations_.size() > limits::decorations)
      fail("the module passes the limit of {} decorations", limits::decorations);
   decorations_.push_back({decoration, number, list});
   list = decorations_.size() - 1;
}

Module::Record& Module::claim(uint32_t id)
{
   if (!slot(id)) {
      slots_[id] = records_.size();
      records_.emplace_back();
   }
   return records_[slots_[id]];
}

void Module::reject_id(uint32_t id) const
{
   fail("%{} is not below the module's bound of {}", id, id_bound());
}

Instruction Module::definition(uint32_t id) const
{
   const uint32_t at = record(id).definition;
   if (!at)
      fail("%{} is never defined", id);
   return Instruction(&words_[at]);
}

Instruction Module::definition(uint32_t id, spv::Op expected) const
{
   const Instruction found = definition(id);
   if (found.op() != expected)
      fail("%{} is an {}, not an {}", id, name_of(found.op()), name_of(expected));
   return found;
}

uint32_t Module::function_index(uint32_t id) const
{
   definition(id, OpFunction);
   return record(id).index;
}

uint32_t Module::block_index(uint32_t label) const
{
   definition(label, OpLabel);
   return record(label).index;
}

std::string_view Module::name(uint32_t id) const
{
   const uint32_t at = record(id).name;
   return at ? Instruction(&words_[at]).string(1) : std::string_view();
}

void Module::rethrow(const Error& error, Instruction at, const std::string& file,
                     unsigned line) const
{
   const std::string message =
      at ? fmt::format("SPIR-V word {} ({}): {}", offset(at), name_of(at.op()), error.what())
         : error.what();
   if (dynamic_cast<const Unsupported*>(&error))
      throw Unsupported(message, file, line);
   throw Error(message, file, line);
}

} // namespace halfpipe::spirv
