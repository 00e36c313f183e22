# Writes OUTPUT, a C++ source that holds the text FILES (comma-separated). See svmcheck_embed.
string(REPLACE "," ";" files "${FILES}")
set(source "#include <stdexcept>\n#include <string>\n#include <string_view>\n\nnamespace ${NAMESPACE} {\n")
string(APPEND source "std::string_view embedded(std::string_view name) {\n")
foreach(name IN LISTS files)
  file(READ "${name}" text)
  # A file that the build has made is known without its folder.
  if(IS_ABSOLUTE "${name}")
    get_filename_component(name "${name}" NAME)
  endif()
  string(APPEND source "  if (name == \"${name}\") return R\"embedded(${text})embedded\";\n")
endforeach()
string(APPEND source "  throw std::logic_error(\"no embedded file \" + std::string(name));\n}\n}\n")
file(WRITE "${OUTPUT}" "${source}")
