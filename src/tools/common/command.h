// What a subcommand is. It lists its flags as plain data, so that the one file that includes CLI11
// need not be compiled again when a command or a flag is added.

#pragma once

#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

namespace halfpipe::tools {

enum class ExitStatus : int {
   Success = 0,
   Failure = 1, ///< An input failed, or there are findings.
   WrongCall = 2,
};

/// A fault in the arguments themselves.
class UsageError : public std::runtime_error {
public:
   using std::runtime_error::runtime_error;
};

struct Flag {
   /// "-o,--output" or "--hex". A name with no dash, such as "FILE", is a positional argument.
   const char* names;
   /// Holds the default, and gets the value. A vector's flag may be given many times.
   std::variant<bool*, unsigned*, std::string*, std::vector<std::string>*> target;
   std::string help;
   const char* value_name = "";      ///< What the help calls the value.
   std::vector<std::string> choices; ///< If not empty, the only values allowed.
   bool required = false;
};

class Command {
public:
   virtual ~Command() = default;

   virtual std::vector<Flag> flags() = 0;
   /// May throw an Error or a UsageError, which is then reported.
   virtual ExitStatus run() = 0;
};

struct NamedCommand {
   const char* name;
   const char* summary;
   std::unique_ptr<Command> command;
};

/// Stores the flags of the command that the arguments name, and returns it. Returns null if they
/// asked only for the help or the version, which is then printed. Throws a UsageError.
Command* parse_command_line(std::span<const NamedCommand> commands, const char* version, int argc,
                            const char* const* argv);

} // namespace halfpipe::tools
