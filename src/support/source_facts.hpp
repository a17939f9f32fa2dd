// What the front end knows of the source of a PTX module, for the checker and the debugger. It follows the code, in
// comments, so that it goes wherever the PTX goes. Stored executables hold it: a later release may add kinds of records
// and fields at a record's end, and changes none.
#pragma once

#include <string>
#include <vector>

#include "support/origin.hpp"

namespace anywarp {

struct SourceFacts {
  struct File {
    std::string path;
    Origin origin = Origin::user;  // As it was found when compiling.
  };

  // A `.loc` ends in "// @N" to name places[N]. The first place is nowhere.
  struct Place {
    uint32_t file = 0;
    uint32_t line = 0;
    uint32_t column = 0;
    uint32_t function = 0;
    uint32_t caller = 0;  // An earlier place, at which this function was inlined; or 0.
  };

  // One that is in memory: at module level, a kernel's parameter, or in code for the checker a local array or struct.
  struct Variable {
    std::string symbol;  // In the PTX.
    std::string owner;   // The function whose body declares that symbol, if only it sees it.
    std::string name;
    std::string type;
    uint32_t place = 0;
  };

  // Of a kernel that the compiler is free to give as many registers as it wants.
  struct Pressure {
    std::string kernel;
    uint32_t least_registers = 0;  // That a thread needs on a GPU.
  };

  std::vector<File> files;             // `.file` numbers them from 1.
  std::vector<std::string> functions;  // Without their scopes and template arguments.
  std::vector<Place> places{1};
  std::vector<Variable> variables;
  std::vector<Pressure> pressures;
};

std::string as_comments(const SourceFacts& facts);

// Every index in the result is good. Text without facts, or with damaged ones, gives none.
SourceFacts facts_in(std::string_view ptx);

}  // namespace anywarp
