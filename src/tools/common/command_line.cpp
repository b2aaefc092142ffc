// The only file that includes CLI11, which is slow to compile. It knows no command.

#include "tools/common/command.h"
#include "tools/common/console.h"

#include <CLI/CLI.hpp>

namespace halfpipe::tools {
namespace {

CLI::Option* add_option(CLI::App& app, const Flag& flag, bool* target)
{
   return app.add_flag(flag.names, *target, flag.help);
}

template <typename T>
CLI::Option* add_option(CLI::App& app, const Flag& flag, T* target)
{
   CLI::Option* option = app.add_option(flag.names, *target, flag.help)->type_name(flag.value_name);
   if (option->nonpositional())
      option->allow_extra_args(false); // Or "-D A FILE" would take the file too.
   return option;
}

void add_flag(CLI::App& app, const Flag& flag)
{
   CLI::Option* option =
      std::visit([&](auto* target) { return add_option(app, flag, target); }, flag.target);
   option->required(flag.required);
   if (!flag.choices.empty())
      option->check(CLI::IsMember(flag.choices));
}

} // namespace

Command* parse_command_line(std::span<const NamedCommand> commands, const char* version, int argc,
                            const char* const* argv)
{
   CLI::App app("A shader compiler for mobile GPUs.", "halfpipe");
   app.set_version_flag("--version", std::string("halfpipe ") + version);
   app.require_subcommand(0, 1);
   for (const NamedCommand& named : commands) {
      CLI::App* subcommand = app.add_subcommand(named.name, named.summary);
      for (const Flag& flag : named.command->flags())
         add_flag(*subcommand, flag);
   }

   try {
      app.parse(argc, argv);
   } catch (const CLI::Success& request) {
      std::ostringstream text;
      app.exit(request, text);
      print(text.str());
      return nullptr;
   } catch (const CLI::ParseError& error) {
      throw UsageError(error.what());
   }

   for (const NamedCommand& named : commands) {
      if (app.got_subcommand(named.name))
         return named.command.get();
   }
   throw UsageError("no command was given");
}

} // namespace halfpipe::tools
