// The types of AmberScript's buffers: where each number of an element lies, and how it is stored.

#pragma once

#include "execution/device/format.h"
#include "execution/scripts/scanner.h"

namespace halfpipe::scripts::amber {

enum class Layout : uint8_t { Std430, Std140 };

/// One number of an element. A normalized channel counts as a plain integer here, and a whole
/// packed texel as a single integer.
struct Component {
   uint32_t offset = 0;
   uint32_t bytes = 0;
   device::NumericType type{};

   uint64_t encode(const Number& number) const;
   double decode(uint64_t bits) const;

   friend bool operator==(const Component&, const Component&) = default;
};

struct DataType {
   std::vector<Component> components;
   uint32_t bytes = 0; ///< With the padding up to the next element.
   uint32_t alignment = 1;
   device::Format format{}; ///< UNDEFINED if an element is no texel.
};

/// A scalar, vector, matrix or texel format, perhaps with "[]" after it.
std::optional<DataType> built_in_type(std::string_view name, Layout layout);

DataType texel_type(device::Format format);

/// Puts `member` at `offset` of a struct, or else at the next place that suits it.
void add_member(DataType& whole, const DataType& member, std::optional<uint32_t> offset = {});

/// Pads a struct or an array's element as `layout` says.
DataType as_aggregate(DataType type, Layout layout);

} // namespace halfpipe::scripts::amber
