#include "adreno/isa/assemble.h"

#include "adreno/isa/encode.h"
#include "adreno/isa/parser.h"
#include "adreno/isa/scanner.h"
#include "util/error.h"
#include "util/text.h"

#include <map>

namespace halfpipe::isa {
namespace {

struct Statement {
   std::string_view text;
   unsigned line;
};

struct Source {
   std::vector<Statement> statements;
   std::map<std::string_view, size_t> labels; ///< The index of the statement that follows each.
};

void add_line(Source& source, std::string_view text, unsigned line, const std::string& file)
{
   text = text.substr(0, text.find(';'));
   Scanner scanner(text.substr(0, text.find_last_not_of(" \t\r") + 1));
   while (!scanner.rest().empty() && !scanner.accept("@")) {
      const std::string_view statement = scanner.rest();
      const std::string_view label = scanner.identifier();
      if (label.empty() || !scanner.accept(":"))
         return source.statements.push_back({statement, line});
      if (!source.labels.emplace(label, source.statements.size()).second)
         throw Error(fmt::format("the label '{}' is defined twice", label), file, line);
   }
}

uint64_t assemble_statement(const Source& source, size_t index, Generation generation)
{
   const std::string_view text = source.statements[index].text;
   if (Scanner raw(text); raw.accept_word("raw")) {
      const std::optional<uint64_t> word = raw.unsigned_integer();
      if (!word || !raw.rest().empty())
         fail("expected one 64-bit word after 'raw'");
      return *word;
   }

   auto [instruction, label] = parse_instruction(text, generation);
   if (!label.empty()) {
      const auto found = source.labels.find(label);
      if (found == source.labels.end())
         fail("there is no label '{}'", label);
      instruction.target = static_cast<int32_t>(found->second - index);
   }
   if (const std::optional<uint64_t> word = encode(instruction, generation))
      return *word;
   fail("cannot encode '{}': {}", text, encoding_problem(instruction, generation));
}

} // namespace

std::vector<uint64_t> assemble(std::string_view text, const std::string& file,
                               Generation generation)
{
   Source source;
   unsigned number = 0;
   for (const std::string_view line : split_lines(text))
      add_line(source, line, ++number, file);

   std::vector<uint64_t> code;
   for (size_t i = 0; i < source.statements.size(); ++i) {
      try {
         code.push_back(assemble_statement(source, i, generation));
      } catch (const Error& error) {
         throw Error(error.what(), file, source.statements[i].line);
      }
   }
   return code;
}

} // namespace halfpipe::isa
