#include "tools/spirv_summary.h"

#include "util/bits.h"
#include "util/error.h"
#include "util/half.h"

#include <spirv/unified1/spirv.hpp11>

#include <charconv>

namespace halfpipe::tools {
namespace {

constexpr size_t header_words = 5;

EntryPoint read_entry_point(std::span<const uint32_t> operands)
{
   const std::span<const uint32_t> literal = operands.subspan(2);
   const std::string_view name(reinterpret_cast<const char*>(literal.data()), literal.size_bytes());
   return {std::string(name.substr(0, name.find('\0'))), operands[0]};
}

/// An instruction that has too few operands is passed over: the compiler's reader reports it.
class Summarizer {
public:
   SpirvSummary summary;

   void read(spv::Op opcode, std::span<const uint32_t> operands)
   {
      using enum spv::Op;
      const size_t count = operands.size();
      if (opcode == OpEntryPoint && count >= 3) {
         summary.entry_points.push_back(read_entry_point(operands));
      } else if (opcode == OpDecorate && count >= 3) {
         if (operands[1] == static_cast<uint32_t>(spv::Decoration::SpecId))
            spec_ids_[operands[0]] = operands[2];
      } else if ((opcode == OpTypeInt || opcode == OpTypeFloat) && count >= 2) {
         types_[operands[0]] = {
            opcode == OpTypeInt ? ScalarType::Kind::Integer : ScalarType::Kind::Float, operands[1]};
      } else if (opcode >= OpSpecConstantTrue && opcode <= OpSpecConstant && count >= 2) {
         if (const auto id = spec_ids_.find(operands[1]); id != spec_ids_.end())
            summary.spec_constants[id->second] = types_[operands[0]];
      }
   }

private:
   std::map<uint32_t, uint32_t> spec_ids_;
   std::map<uint32_t, ScalarType> types_;
};

template <typename T, typename... Base>
std::optional<T> parse_whole(std::string_view text, Base... base)
{
   T value{};
   const auto [end, error] =
      std::from_chars(text.data(), text.data() + text.size(), value, base...);
   return error == std::errc() && end == text.data() + text.size() ? std::optional(value)
                                                                   : std::nullopt;
}

std::optional<uint64_t> parse_integer(std::string_view text, uint32_t bits)
{
   const bool negative = text.starts_with('-');
   text.remove_prefix(negative);
   const auto magnitude = text.starts_with("0x") ? parse_whole<uint64_t>(text.substr(2), 16)
                                                 : parse_whole<uint64_t>(text);
   if (!magnitude || *magnitude > (negative ? bit_mask(bits) / 2 + 1 : bit_mask(bits)))
      return std::nullopt;
   return (negative ? -*magnitude : *magnitude) & bit_mask(bits);
}

std::optional<uint64_t> parse_float(std::string_view text, uint32_t bits)
{
   if (bits == 32) {
      const std::optional<float> value = parse_whole<float>(text);
      return value ? std::optional<uint64_t>(std::bit_cast<uint32_t>(*value)) : std::nullopt;
   }
   const std::optional<double> value = parse_whole<double>(text);
   if (!value)
      return std::nullopt;
   return bits == 16 ? to_half(*value) : std::bit_cast<uint64_t>(*value);
}

} // namespace

bool has_spirv_magic(std::string_view bytes)
{
   return bytes.starts_with("\x03\x02\x23\x07");
}

std::vector<uint32_t> spirv_words(std::string_view bytes)
{
   if (!has_spirv_magic(bytes))
      fail("it is not a SPIR-V module: it does not start with the magic number");
   if (bytes.size() % sizeof(uint32_t) != 0)
      fail("the module is cut off: {} bytes are not a whole number of words", bytes.size());
   std::vector<uint32_t> words(bytes.size() / sizeof(uint32_t));
   bytes.copy(reinterpret_cast<char*>(words.data()), bytes.size());
   return words;
}

SpirvSummary summarize_spirv(std::span<const uint32_t> words)
{
   if (words.size() < header_words)
      fail("the module is cut off in its header");
   Summarizer summarizer;
   for (size_t at = header_words; at < words.size();) {
      const auto opcode = static_cast<spv::Op>(words[at] & spv::OpCodeMask);
      const size_t length = words[at] >> spv::WordCountShift;
      if (length == 0)
         fail("the instruction at word {} has a length of 0", at);
      if (length > words.size() - at)
         fail("the module is cut off in the instruction at word {}", at);
      if (opcode == spv::Op::OpFunction)
         return std::move(summarizer.summary);
      summarizer.read(opcode, words.subspan(at + 1, length - 1));
      at += length;
   }
   fail("the module is cut off at word {}, before any function", words.size());
}

std::optional<uint64_t> parse_scalar(std::string_view text, ScalarType type)
{
   switch (type.kind) {
   case ScalarType::Kind::Integer: return parse_integer(text, type.bits);
   case ScalarType::Kind::Float: return parse_float(text, type.bits);
   case ScalarType::Kind::Bool: break;
   }
   if (text == "true" || text == "1")
      return 1;
   return text == "false" || text == "0" ? std::optional(0) : std::nullopt;
}

} // namespace halfpipe::tools
