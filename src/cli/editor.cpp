// `anywarp editor`. clangd gets a compilation database of its own, since it knows neither nvcc's options nor our
// headers.
#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "compiler/cpu/clang.hpp"
#include "compiler/cpu/mpi.hpp"
#include "compiler/error.hpp"
#include "compiler/host/file_io.hpp"
#include "compiler/host/installation.hpp"
#include "compiler/host/process.hpp"
#include "support/text_files.hpp"

namespace anywarp::cli {
namespace {

using namespace compiler;
using Json = nlohmann::json;

constexpr const char* database_folder = ".cache/anywarp";
constexpr const char* settings_file = ".clangd";

std::string editor_help() {
  return R"(Usage: anywarp editor [NVCC OPTIONS] FILE...
       anywarp editor PATH/compile_commands.json

Lets clangd, and so most editors, understand CUDA sources in and below the current folder. It writes their commands to
.cache/anywarp/compile_commands.json, and names that in .clangd. Run it again when files or options change.

Examples:
  anywarp editor -Iinclude *.cu
  anywarp editor build/compile_commands.json
)";
}

struct Entry {
  fs::path folder;
  Words arguments;
};

// By the whole path of the source.
using Database = std::map<fs::path, Entry>;

Database read_database(const fs::path& file) {
  Database database;
  try {
    const Json entries = Json::parse(files::text_of(read_file(file)));
    for (const Json& entry : entries.get_ref<const Json::array_t&>()) {
      const fs::path folder = fs::absolute(file).parent_path() / entry.at("directory").get<std::string>();
      database[(folder / entry.at("file").get<std::string>()).lexically_normal()] = {
          folder, entry.contains("arguments") ? entry["arguments"].get<Words>()
                                              : split_quoted(entry.at("command").get<std::string>())};
    }
    std::erase_if(database, [](const auto& each) { return each.second.arguments.empty(); });
  } catch (const Json::exception& error) {
    throw Error("{} is no compilation database: {}", file.string(), error.what());
  }
  return database;
}

void write_database(const fs::path& file, const Database& database) {
  Json entries = Json::array();
  for (const auto& [source, entry] : database)
    entries.push_back({{"directory", entry.folder}, {"file", source}, {"arguments", entry.arguments}});
  fs::create_directories(file.parent_path());
  write_file(file, entries.dump(2, ' ', false, Json::error_handler_t::replace) + '\n');
}

// Headers are read as CUDA with a neighbour's command, so every command has the prelude. No standard of C would suit
// them.
Words with_prelude(const std::string& compiler, Words options) {
  std::erase_if(options, [](const std::string& word) { return matches_any(word, "-std=c[0-9]* -std=gnu[0-9]*"); });
  return Words{compiler} + editor_prelude() + options;
}

// A build may learn of MPI's headers from variables or a wrapper that the editor does not see.
Words mpi_folders() {
  Words words;
  if (!find_program("mpicxx")) return words;
  const Options options = with_mpi_options({.host_compiler = "mpicxx"});
  for (const std::string& word : options.preprocessor + options.host) {
    if (word.starts_with("-I")) words += {"-idirafter", word.substr(2)};
  }
  return words;
}

// For an nvcc command line in the current folder. A header is taken for CUDA.
Database entries_for(const Options& options) {
  Database database;
  for (const auto& [file, language] : options.inputs) {
    const bool is_header = matches_any(file, "*.cuh *.h *.hpp");
    if (language == Language::linked && !is_header) continue;
    const fs::path source = fs::absolute(file).lexically_normal();
    database[source] = {
        fs::current_path(),
        with_prelude("clang", editor_pass(options, is_header ? Language::cuda : language) + Words{source})};
  }
  return database;
}

Database translated(const Database& project) {
  Database database;
  const fs::path home = fs::current_path();
  for (const auto& [source, entry] : project) {
    // It may follow a launcher, such as ccache.
    const auto nvcc =
        std::ranges::find_if(entry.arguments, [](const fs::path& word) { return word.filename() == "nvcc"; });
    const auto end = entry.arguments.end();
    const bool is_cc = entry.arguments.size() > 1 && entry.arguments[0].ends_with("anywarp");
    if (nvcc == end && !is_cc) {
      database[source] = {entry.folder, with_prelude(entry.arguments[0], {entry.arguments.begin() + 1, end})};
      continue;
    }
    fs::current_path(entry.folder);  // For files of options.
    database.merge(entries_for(parse_options({is_cc ? entry.arguments.begin() + 2 : nvcc + 1, end})));
  }
  fs::current_path(home);
  return database;
}

// Of the fragments in the file, the last has its way.
void name_database_in_settings() {
  const std::string ours = fmt::format(R"(CompileFlags:
  CompilationDatabase: {}
---
If:
  PathMatch: .*\.(cuh|h|hh|hpp|inl)
CompileFlags:
  Add: [-xcuda]
)",
                                       database_folder);
  const std::string text = fs::exists(settings_file) ? read_file(settings_file) : "";
  if (contains(text, fmt::format("CompilationDatabase: {}", database_folder))) return;
  write_file(settings_file, text + (text.empty() ? "" : "\n---\n") + "# From `anywarp editor`.\n" + ours);
}

int editor(const Words& words) {
  installation::require_cpu_device();
  Database database;
  if (words.size() == 1 && words[0].ends_with(".json")) {
    database = translated(read_database(words[0]));
  } else if (!words.empty()) {
    const Options options = parse_options(words);
    if (!options.cpu_objection.empty()) throw Error("{}", options.cpu_objection);
    check_inputs(options);
    database = entries_for(options);
  }
  if (database.empty()) throw Error("no sources; name them, or a project's compile_commands.json");
  const auto is_covered = [](const auto& entry) { return is_within(entry.first, fs::current_path()); };
  if (std::ranges::none_of(database, is_covered)) {
    throw Error("clangd would not find the settings for {}; run this in a folder that holds the sources",
                database.begin()->first.string());
  }

  const Words mpi = mpi_folders();
  for (auto& [source, entry] : database) entry.arguments.insert(entry.arguments.begin() + 1, mpi.begin(), mpi.end());

  const size_t count = database.size();
  const fs::path file = fs::path(database_folder) / "compile_commands.json";
  if (fs::exists(file)) database.merge(read_database(file));
  write_database(file, database);
  name_database_in_settings();
  tell(fmt::format("{} and {} now tell clangd of {} source{}", settings_file, file.string(), count,
                   count == 1 ? "" : "s"));
  return 0;
}

}  // namespace

const Command editor_command = {"editor", "Write what clangd needs to understand CUDA sources", editor, editor_help};

}  // namespace anywarp::cli
