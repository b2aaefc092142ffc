#pragma once

#include "compiler/spirv/grammar.h"

#include <string_view>

namespace halfpipe::spirv {

/// A view of one instruction. Its operands are what follows the result's type and id, and reading
/// one that is not there throws.
class Instruction {
public:
   Instruction() = default;
   /// Module has checked that the words are there, up to the result's id.
   explicit Instruction(const uint32_t* words)
      : words_(words), op_(static_cast<spv::Op>(words[0] & spv::OpCodeMask)),
        size_(words[0] >> spv::WordCountShift), first_(info(op_).first_operand)
   {
   }

   explicit operator bool() const { return words_ != nullptr; }
   spv::Op op() const { return op_; }
   const uint32_t* begin() const { return words_; }
   const uint32_t* end() const { return words_ + size_; }

   bool has_result() const { return info(op_).first_operand > 1; }
   bool has_type() const { return info(op_).first_operand > 2; }
   /// These two are 0, which is no id, if the instruction has no such word.
   uint32_t result_id() const { return has_result() ? words_[info(op_).first_operand - 1] : 0; }
   uint32_t type_id() const { return has_type() ? words_[1] : 0; }

   uint32_t num_operands() const { return size_ - first_; }
   uint32_t operator[](uint32_t operand) const
   {
      if (operand >= num_operands()) [[unlikely]]
         reject_missing_operand();
      return words_[first_ + operand];
   }
   template <typename Enum>
   Enum as(uint32_t operand) const
   {
      return static_cast<Enum>((*this)[operand]);
   }
   std::string_view string(uint32_t operand) const;
   /// Whether an operand is an id. Not for an instruction that skips some, nor for one that has
   /// ids after a string or among the parameters of a decoration or a mode.
   bool is_id(uint32_t operand) const;

   /// The same instruction without its first `count` operands.
   Instruction skip(uint32_t count) const;
   /// The operation inside an OpSpecConstantOp.
   Instruction embedded() const;

private:
   [[noreturn]] static void reject_missing_operand();

   const uint32_t* words_ = nullptr;
   spv::Op op_ = spv::Op::OpNop;
   uint16_t size_ = 0;
   uint16_t first_ = 0;
};

/// The instructions between two words, for a range-based loop.
struct Instructions {
   struct Iterator {
      const uint32_t* at;

      Instruction operator*() const { return Instruction(at); }
      void operator++() { at += *at >> spv::WordCountShift; }
      bool operator==(const Iterator&) const = default;
   };

   const uint32_t* first = nullptr;
   const uint32_t* last = nullptr;

   Iterator begin() const { return {first}; }
   Iterator end() const { return {last}; }
   bool empty() const { return first == last; }
};

} // namespace halfpipe::spirv
