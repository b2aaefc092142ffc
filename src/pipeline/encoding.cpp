#include "pipeline/encoding.h"

#include "pipeline/fields.h"
#include "util/error.h"

#include <algorithm>
#include <bit>
#include <ranges>

namespace halfpipe::pipeline {
namespace {

static_assert(std::endian::native == std::endian::little);

/// Any bytes are a valid value of it, so a list of them is copied in one piece.
template <typename T>
concept Number = std::is_arithmetic_v<T> && !std::same_as<T, bool>;

template <typename T>
concept Flag = std::same_as<T, bool> || std::is_enum_v<T>;

class Writer {
public:
   explicit Writer(Bytes& bytes) : bytes_(bytes) {}

   void write(const HasFields auto& value)
   {
      for_each_field(value, [this](const char*, const auto& field) { this->write(field); });
   }

   void write(Number auto value) { append(&value, sizeof value); }
   void write(Flag auto value) { append(&value, sizeof value); }

   template <size_t size>
   void write(const std::bitset<size>& bits)
   {
      static_assert(size % 8 == 0);
      for (size_t first = 0; first < size; first += 8)
         write(static_cast<uint8_t>((bits >> first & std::bitset<size>(0xff)).to_ulong()));
   }

   template <std::ranges::contiguous_range List>
   void write(const List& list)
   {
      write(uint64_t{list.size()});
      if constexpr (Number<std::ranges::range_value_t<List>>) {
         append(list.data(), list.size() * sizeof list[0]);
      } else {
         for (const auto& element : list)
            write(element);
      }
   }

private:
   void append(const void* from, size_t count)
   {
      const auto* first = static_cast<const uint8_t*>(from);
      bytes_.insert(bytes_.end(), first, first + count);
   }

   Bytes& bytes_;
};

class Reader {
public:
   explicit Reader(std::span<const uint8_t> bytes) : rest_(bytes) {}

   size_t remaining() const { return rest_.size(); }

   void read(HasFields auto& value)
   {
      for_each_field(value, [this](const char*, auto& field) { this->read(field); });
   }

   void read(Number auto& value) { take(&value, sizeof value); }

   template <Flag T>
   void read(T& value)
   {
      static_assert(sizeof value == 1);
      const auto byte = next<uint8_t>();
      value = static_cast<T>(byte);
      if (!is_valid<T>(byte))
         fail("the stored pipeline has {} for a flag or a kind", byte);
   }

   template <size_t size>
   void read(std::bitset<size>& bits)
   {
      for (size_t first = 0; first < size; first += 8)
         bits |= std::bitset<size>(next<uint8_t>()) << first;
   }

   template <typename T, size_t size>
   void read(std::array<T, size>& array)
   {
      if (const auto length = next<uint64_t>(); length != size)
         fail("an array of {} items was stored with {}", size, length);
      for (T& element : array)
         read(element);
   }

   /// A false length must not claim more memory than the remaining bytes can fill.
   template <std::ranges::contiguous_range List>
   void read(List& list)
   {
      const auto length = next<uint64_t>();
      if constexpr (Number<std::ranges::range_value_t<List>>) {
         require(length, sizeof list[0]);
         list.resize(length);
         take(list.data(), length * sizeof list[0]);
      } else {
         while (list.size() < length)
            read(list.emplace_back());
      }
   }

private:
   template <Flag T>
   static bool is_valid(uint8_t byte)
   {
      if constexpr (std::is_enum_v<T>)
         return is_enumerator(static_cast<T>(byte));
      else
         return byte <= 1;
   }

   template <Number T>
   T next()
   {
      T value{};
      read(value);
      return value;
   }

   void take(void* to, size_t count)
   {
      require(count, 1);
      std::copy_n(rest_.data(), count, static_cast<uint8_t*>(to));
      rest_ = rest_.subspan(count);
   }

   void require(uint64_t count, size_t bytes_each) const
   {
      if (count > rest_.size() / bytes_each)
         fail("the stored pipeline ends early");
   }

   std::span<const uint8_t> rest_;
};

} // namespace

void encode(const Pipeline& pipeline, Bytes& bytes)
{
   Writer(bytes).write(pipeline);
}

void encode(const Options& options, Bytes& bytes)
{
   Writer(bytes).write(options);
}

void encode(const CompiledPipeline& compiled, Bytes& bytes)
{
   Writer(bytes).write(compiled);
}

CompiledPipeline decode(std::span<const uint8_t> bytes)
{
   Reader reader(bytes);
   CompiledPipeline compiled;
   reader.read(compiled);
   if (reader.remaining())
      fail("{} bytes follow the stored pipeline", reader.remaining());
   return compiled;
}

} // namespace halfpipe::pipeline
