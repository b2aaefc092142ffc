#include "util/deflate.h"

#include <zlib.h>

namespace halfpipe {

std::string deflate(std::string_view bytes)
{
   uLongf size = compressBound(bytes.size());
   std::string stream(size, '\0');
   if (compress2(reinterpret_cast<Bytef*>(stream.data()), &size,
                 reinterpret_cast<const Bytef*>(bytes.data()), bytes.size(), Z_BEST_SPEED) != Z_OK)
      throw std::bad_alloc();
   stream.resize(size);
   return stream;
}

std::optional<std::string> inflate(std::string_view stream, size_t size)
{
   // A damaged size must not claim more memory than the stream could fill.
   constexpr size_t best_ratio = 1032;
   if (size > max_inflated_bytes || size / best_ratio > stream.size())
      return std::nullopt;

   std::string bytes(size, '\0');
   uLongf written = size;
   const int status = uncompress(reinterpret_cast<Bytef*>(bytes.data()), &written,
                                 reinterpret_cast<const Bytef*>(stream.data()), stream.size());
   if (status != Z_OK || written != size)
      return std::nullopt;
   return bytes;
}

} // namespace halfpipe
