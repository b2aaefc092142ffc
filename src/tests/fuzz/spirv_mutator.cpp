// A change of bytes nearly always breaks a module's outline. These changes keep it, and many keep
// the types too, so that they reach the passes.

#include "compiler/spirv/grammar.h"
#include "tests/fuzz/target.h"

#include <algorithm>
#include <random>

extern "C" size_t LLVMFuzzerMutate(char* data, size_t size, size_t max_size);

namespace halfpipe::fuzz {
namespace {

using Words = std::vector<uint32_t>;

constexpr size_t header_words = 5;
constexpr size_t bound_word = 3;

class Mutator {
public:
   Mutator(Words words, unsigned seed) : words_(std::move(words)), random_(seed)
   {
      for (size_t at = 0; at < words_.size();) {
         const bool is_header = words_[at] == spv::MagicNumber;
         const size_t size = is_header ? header_words : length(at);
         if (size == 0 || size > words_.size() - at)
            break;
         (is_header ? headers_ : starts_).push_back(at);
         at += size;
      }
   }

   /// Nothing if it leaves the input to libFuzzer.
   Words mutated() &&
   {
      if (starts_.empty() || headers_.empty())
         return {};
      const size_t at = any(starts_);
      switch (below(16)) {
      case 0: return {};
      case 1: words_[headers_[0] + (below(4) ? 4 : 2)] = random_(); break;
      case 2: words_.erase(position(at), position(at + length(at))); break;
      case 3: insert_copy(at); break;
      case 4: append_operand(at); break;
      case 5:
      case 6: change_opcode(at); break;
      case 7:
      case 8: operand(at) += below(2) ? 1 + below(4) : -1 - below(4); break;
      case 9: operand(at) = boundary_value(); break;
      case 10: operand(at) ^= 1U << below(below(2) ? 6 : 32); break;
      default: swap_id(operand(at)); break;
      }
      return std::move(words_);
   }

private:
   uint32_t below(size_t count) { return random_() % count; }
   size_t any(const std::vector<size_t>& list) { return list[below(list.size())]; }
   Words::iterator position(size_t at) { return words_.begin() + static_cast<ptrdiff_t>(at); }

   size_t length(size_t at) const { return words_[at] >> spv::WordCountShift; }
   spv::Op op(size_t at) const { return static_cast<spv::Op>(words_[at] & spv::OpCodeMask); }
   /// Where the result's id is within the instruction, or 0.
   size_t result(size_t at) const
   {
      const size_t word = spirv::info(op(at)).first_operand - 1;
      return word < length(at) ? word : 0;
   }
   /// The type of a value, or else the opcode.
   uint32_t sort(size_t at) const
   {
      return result(at) == 2 ? words_[at + 1] : ~static_cast<uint32_t>(op(at));
   }

   /// Any word but the opcode and the result's id, if there is one.
   uint32_t& operand(size_t at)
   {
      size_t word = length(at) > 1 ? 1 + below(length(at) - 1) : 0;
      if (word == result(at))
         word = length(at) - 1;
      return words_[at + word];
   }

   uint32_t boundary_value()
   {
      const uint32_t power = 1U << below(32);
      return std::array{0U, ~0U, power, power - 1, below(64), below(6000)}[below(6)];
   }

   /// For another id, mostly of its sort.
   void swap_id(uint32_t& id)
   {
      std::vector<size_t> definitions;
      std::ranges::copy_if(starts_, std::back_inserter(definitions),
                           [&](size_t at) { return result(at) != 0; });
      const auto id_of = [&](size_t at) { return words_[at + result(at)]; };
      if (const auto own = std::ranges::find(definitions, id, id_of);
          own != definitions.end() && below(4)) {
         const uint32_t wanted = sort(*own);
         std::erase_if(definitions, [&](size_t at) { return sort(at) != wanted; });
      }
      if (!definitions.empty())
         id = id_of(any(definitions));
   }

   /// Opcodes of one form have neighbouring numbers.
   void change_opcode(size_t at)
   {
      const uint32_t old = words_[at] & spv::OpCodeMask;
      const uint32_t fresh = below(4) ? old + below(17) - 8 : below(404);
      words_[at] ^= (old ^ fresh) & spv::OpCodeMask;
   }

   void append_operand(size_t at)
   {
      const uint32_t word = below(2) ? operand(any(starts_)) : 1U << below(16);
      words_.insert(position(at + length(at)), word);
      words_[at] += 1 << spv::WordCountShift;
   }

   void insert_copy(size_t at)
   {
      Words copy(position(at), position(at + length(at)));
      if (result(at))
         copy[result(at)] = words_[headers_[0] + bound_word]++;
      words_.insert(position(below(2) ? at : any(starts_)), copy.begin(), copy.end());
   }

   Words words_;
   std::minstd_rand random_;
   std::vector<size_t> headers_;
   std::vector<size_t> starts_; ///< Of the instructions, up to the first that is broken.
};

} // namespace
} // namespace halfpipe::fuzz

extern "C" size_t LLVMFuzzerCustomMutator(char* data, size_t size, size_t max_size, unsigned seed)
{
   using namespace halfpipe::fuzz;
   const std::string bytes = bytes_of(Mutator(words_of<uint32_t>({data, size}), seed).mutated());
   if (bytes.empty() || bytes.size() > max_size)
      return LLVMFuzzerMutate(data, size, max_size);
   return bytes.copy(data, bytes.size());
}
