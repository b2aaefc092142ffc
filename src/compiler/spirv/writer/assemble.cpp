// Puts a module together. It keeps the declarations that the functions use, and all that reflection
// can see, used or not. Then it numbers the ids afresh, in the order in which it writes them.

#include "compiler/spirv/writer/capabilities.h"

#include <algorithm>

namespace halfpipe::spirv {
namespace {

using enum spv::Op;

constexpr uint32_t bound_word = 3;
/// Khronos's registry keeps this for tools that have no number of their own.
constexpr uint32_t unregistered_generator = 0;
/// From this version on, an entry point lists all the global variables that it uses.
constexpr uint32_t full_interface_version = 0x10400;

bool is_decoration(spv::Op op)
{
   return op == OpDecorate || op == OpDecorateId || op == OpDecorateString ||
          op == OpMemberDecorate || op == OpMemberDecorateIdEXT || op == OpMemberDecorateString;
}

/// As Instruction::is_id, but for the instructions that come before the declarations too.
bool is_id_operand(Instruction instruction, uint32_t i)
{
   switch (instruction.op()) {
   case OpEntryPoint: return i == 1 || i >= 2 + encode(instruction.string(2)).size();
   case OpExecutionModeId:
   case OpDecorateId: return i != 1;
   case OpMemberDecorateIdEXT: return i == 0 || i > 2;
   case OpExecutionMode: return i == 0;
   default: return is_decoration(instruction.op()) ? i == 0 : instruction.is_id(i);
   }
}

class Assembler {
public:
   Assembler(const Declarations& declarations, std::span<const WrittenFunction> functions,
             const AssemblyOptions& options)
      : declarations_(declarations), source_(declarations.source), functions_(functions),
        options_(options), is_used_(declarations.id_bound()), numbers_(declarations.id_bound())
   {
   }

   Words run() &&
   {
      find_used();
      out_ = {spv::MagicNumber, source_.version(), unregistered_generator, 0, 0};
      write_capabilities();
      copy_all(OpExtension, [&](Instruction extension) { return is_needed(extension.string(0)); });
      write_declarations([](spv::Op op) { return op == OpExtInstImport; });
      copy_all(OpMemoryModel, [](Instruction) { return true; });
      for (const Instruction entry_point : source_.entry_points)
         write_entry_point(entry_point);
      for (const Instruction mode : source_.execution_modes)
         write(mode);
      write_declarations([](spv::Op op) { return op == OpString; });
      write_debug_section();
      write_decorations();
      write_declarations([](spv::Op op) { return op != OpExtInstImport && op != OpString; });
      for (const WrittenFunction& function : functions_)
         write_all(function.words);
      out_[bound_word] = last_number_ + 1;
      return std::move(out_);
   }

private:
   // What is used.

   bool is_used(uint32_t id) const { return id < numbers_.size() && is_used_.contains(id); }

   void use(uint32_t id)
   {
      if (id >= numbers_.size())
         fail("the module is not valid: %{} is not below its bound", id);
      if (id && is_used_.insert(id))
         pending_.push_back(id);
   }

   void use_ids_of(Instruction instruction)
   {
      use(instruction.type_id());
      use(instruction.result_id());
      for (uint32_t i = 0; i < instruction.num_operands(); ++i) {
         if (is_id_operand(instruction, i))
            use(instruction[i]);
      }
   }

   /// Whether an application could tell if it went.
   bool is_visible(Instruction declaration) const
   {
      const uint32_t id = declaration.result_id();
      if (!id || id >= source_.id_bound())
         return false;
      if (declaration.op() != OpVariable) {
         const bool may_have_spec_id =
            declaration.op() >= OpSpecConstantTrue && declaration.op() <= OpSpecConstant;
         return may_have_spec_id || id == source_.workgroup_size_id;
      }
      // Blocks of workgroup memory alias, so one may initialize the others.
      const auto storage = declaration.as<spv::StorageClass>(0);
      return storage == spv::StorageClass::Workgroup
                ? declaration.num_operands() > 1 && has_explicit_workgroup_layout()
                : storage != spv::StorageClass::Private;
   }

   bool has_explicit_workgroup_layout() const
   {
      return source_.has_capability(spv::Capability::WorkgroupMemoryExplicitLayoutKHR);
   }

   void find_used()
   {
      for (const WrittenFunction& function : functions_) {
         for (const Instruction instruction : instructions_in(function.words))
            use_ids_of(instruction);
      }
      for (const Instruction declaration : declarations_.all()) {
         if (is_visible(declaration))
            use(declaration.result_id());
      }
      for (const Instruction instruction : source_.declarations) {
         if (instruction.op() == OpExecutionModeId ||
             (instruction.op() == OpSource && options_.lines == SourceLines::Kept))
            use_ids_of(instruction);
      }
      while (!pending_.empty()) {
         const uint32_t id = pending_.back();
         pending_.pop_back();
         if (const Instruction declaration = declarations_.find(id))
            use_ids_of(declaration);
         if (id < source_.id_bound())
            source_.for_each_decoration(id, [&](Instruction one) { use_ids_of_decoration(one); });
      }
   }

   void use_ids_of_decoration(Instruction decoration)
   {
      if (decoration.op() == OpDecorateId)
         use_ids_of(Instruction(decoration.begin()));
   }

   /// An extension that only debug information needed would still ask something of the device.
   bool is_needed(std::string_view extension) const
   {
      if (extension == "SPV_KHR_relaxed_extended_instruction")
         return false;
      return extension != "SPV_KHR_non_semantic_info" ||
             std::ranges::any_of(declarations_.all(), [&](Instruction set) {
                return set.op() == OpExtInstImport && is_used(set.result_id()) &&
                       set.string(0).starts_with("NonSemantic.");
             });
   }

   // Writing.

   uint32_t number_of(uint32_t id)
   {
      if (!is_used(id))
         fail("the module is not valid: %{} is not defined where it is needed", id);
      if (!numbers_[id])
         numbers_[id] = ++last_number_;
      return numbers_[id];
   }

   void write(Instruction instruction)
   {
      const uint32_t* const operands = operands_of(instruction).data();
      out_.push_back(*instruction.begin());
      for (const uint32_t* head = instruction.begin() + 1; head != operands; ++head)
         out_.push_back(number_of(*head));
      for (uint32_t i = 0; i < instruction.num_operands(); ++i)
         out_.push_back(is_id_operand(instruction, i) ? number_of(operands[i]) : operands[i]);
   }

   void write_all(WordSpan words)
   {
      for (const Instruction instruction : instructions_in(words))
         write(instruction);
   }

   void write(spv::Op op, std::initializer_list<uint32_t> head, WordSpan operands = {})
   {
      Words words;
      append(words, op, head, operands);
      write_all(words);
   }

   template <typename Test>
   void copy_all(spv::Op op, Test is_kept)
   {
      for (const Instruction instruction : source_.declarations) {
         if (instruction.op() == op && is_kept(instruction))
            write(instruction);
      }
   }

   void write_declarations(bool (*belongs_here)(spv::Op))
   {
      for (const Instruction declaration : declarations_.all()) {
         const bool is_forward = declaration.op() == OpTypeForwardPointer;
         if (belongs_here(declaration.op()) &&
             is_used(is_forward ? declaration[0] : declaration.result_id()))
            write(declaration);
      }
   }

   void write_capabilities()
   {
      for (const Instruction capability : source_.capabilities)
         write(capability);
      for (const spv::Capability added :
           missing_capabilities(declarations_, is_used_, functions_)) {
         if (added != spv::Capability::Float16 || !options_.may_add_float16)
            unsupported("the result would need the capability {}, which the source does not have",
                        name_of(added));
         write(OpCapability, {word_of(added)});
      }
   }

   void write_entry_point(Instruction entry_point)
   {
      const WordSpan operands = operands_of(entry_point);
      const size_t interface_start = 2 + encode(entry_point.string(2)).size();
      Words words(operands.begin(),
                  operands.begin() + static_cast<std::ptrdiff_t>(interface_start));
      std::set<uint32_t> listed;
      const auto list = [&](uint32_t id) {
         if (is_used(id) && listed.insert(id).second)
            words.push_back(id);
      };
      std::ranges::for_each(operands.subspan(interface_start), list);
      if (source_.version() >= full_interface_version)
         std::ranges::for_each(
            std::ranges::find(functions_, entry_point[1], &WrittenFunction::id)->globals, list);
      write(OpEntryPoint, {}, words);
   }

   void write_debug_section()
   {
      for (const Instruction instruction : source_.declarations) {
         const spv::Op op = instruction.op();
         if ((op == OpSource || op == OpSourceContinued) && options_.lines == SourceLines::Kept)
            write(instruction);
         else if (op == OpSource) // Reflection tells HLSL from GLSL by it.
            write(OpSource, {instruction[0], instruction[1]});
      }
      for (const Instruction instruction : source_.declarations) {
         if ((instruction.op() == OpName || instruction.op() == OpMemberName) &&
             is_used(instruction[0]))
            write(instruction);
      }
   }

   /// `decoration` has no target, as Module gives it.
   bool still_holds(uint32_t target, Instruction decoration) const
   {
      if (!is_used(target))
         return false;
      switch (decoration.as<spv::Decoration>(0)) {
      case spv::Decoration::RelaxedPrecision:
         return !declarations_.has_lost_relaxed_precision(target);
      case spv::Decoration::SpecId: return is_visible(declarations_[target]);
      default: return true;
      }
   }

   void write_decorations()
   {
      for (const Instruction instruction : source_.declarations) {
         const spv::Op op = instruction.op();
         if (op == OpGroupDecorate || op == OpGroupMemberDecorate)
            write_group(instruction);
         else if (op == OpDecorate ? still_holds(instruction[0], instruction.skip(1))
                                   : is_decoration(op) && is_used(instruction[0]))
            write(instruction);
      }
      for (const Instruction decoration : instructions_in(declarations_.new_decorations())) {
         if (is_used(decoration[0]))
            write(decoration);
      }
   }

   void write_group(Instruction targets)
   {
      const bool are_members = targets.op() == OpGroupMemberDecorate;
      for (uint32_t i = 1; i < targets.num_operands(); i += 1 + are_members) {
         source_.for_each_decoration(targets[0], [&](Instruction one) {
            if (are_members && is_used(targets[i]))
               write(OpMemberDecorate, {targets[i], targets[i + 1]}, operands_of(one));
            else if (!are_members && still_holds(targets[i], one))
               write(one.op(), {targets[i]}, operands_of(one));
         });
      }
   }

   const Declarations& declarations_;
   const Module& source_;
   const std::span<const WrittenFunction> functions_;
   const AssemblyOptions& options_;
   BitSet is_used_;
   std::vector<uint32_t> pending_;
   std::vector<uint32_t> numbers_; ///< By id, and 0 until it is first written.
   uint32_t last_number_ = 0;
   Words out_;
};

} // namespace

Words assemble(const Declarations& declarations, std::span<const WrittenFunction> functions,
               const AssemblyOptions& options)
{
   return Assembler(declarations, functions, options).run();
}

} // namespace halfpipe::spirv
