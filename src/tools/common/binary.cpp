#include "tools/common/binary.h"

#include "util/error.h"

#include <bit>
#include <cstring>

namespace halfpipe::tools {
namespace {

static_assert(std::endian::native == std::endian::little);

/// As a word, this is no instruction, so bare words never start with it.
constexpr std::string_view magic = "halfpipe";
constexpr uint64_t version = 1;
constexpr size_t word_bytes = sizeof(uint64_t);

std::string_view bytes_of(std::span<const uint64_t> words)
{
   return {reinterpret_cast<const char*>(words.data()), words.size_bytes()};
}

class WordReader {
public:
   WordReader(std::string_view bytes, const std::string& file) : bytes_(bytes), file_(file) {}

   bool at_end() const { return bytes_.empty(); }

   std::string_view take(uint64_t words)
   {
      if (words > bytes_.size() / word_bytes)
         throw Error("the binary is cut short", file_);
      const std::string_view taken = bytes_.substr(0, words * word_bytes);
      bytes_.remove_prefix(taken.size());
      return taken;
   }

   std::vector<uint64_t> words(uint64_t count)
   {
      const std::string_view taken = take(count);
      std::vector<uint64_t> result(count);
      taken.copy(reinterpret_cast<char*>(result.data()), taken.size());
      return result;
   }

   uint64_t word() { return words(1)[0]; }

private:
   std::string_view bytes_;
   const std::string& file_;
};

} // namespace

std::string write_binary(std::span<const StoredProgram> programs)
{
   if (programs.size() == 1 && programs[0].stage.empty())
      return std::string(bytes_of(programs[0].code));

   std::string bytes(magic);
   bytes += bytes_of(std::vector<uint64_t>{version, programs.size()});
   for (const StoredProgram& program : programs) {
      if (program.stage.size() > word_bytes)
         fail("'{}' is too long for the name of a stage", program.stage);
      bytes += program.stage + std::string(word_bytes - program.stage.size(), '\0');
      bytes += bytes_of(std::vector<uint64_t>{program.code.size()});
      bytes += bytes_of(program.code);
   }
   return bytes;
}

std::vector<StoredProgram> read_binary(std::string_view bytes, const std::string& file)
{
   if (bytes.size() % word_bytes != 0)
      throw Error(fmt::format("{} bytes are not a whole number of 64-bit words", bytes.size()),
                  file);
   WordReader reader(bytes, file);
   if (!bytes.starts_with(magic))
      return {{.code = reader.words(bytes.size() / word_bytes)}};

   reader.take(1);
   if (const uint64_t found = reader.word(); found != version)
      throw Error(fmt::format("the binary is of version {}, not {}", found, version), file);
   std::vector<StoredProgram> programs;
   for (uint64_t count = reader.word(); count; --count) {
      const std::string_view stage = reader.take(1);
      programs.push_back(
         {std::string(stage.substr(0, stage.find('\0'))), reader.words(reader.word())});
   }
   if (!reader.at_end())
      throw Error("the binary goes on after its last program", file);
   return programs;
}

} // namespace halfpipe::tools
