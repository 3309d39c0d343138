# Writes the C table that proxy/admin/assets.h declares.
# Usage: cmake -DOUTPUT=assets.c "-DFILES=a;b" -P Embed.cmake
set(arrays "")
set(rows "")
foreach(path IN LISTS FILES)
  cmake_path(GET path FILENAME name)
  string(MAKE_C_IDENTIFIER ${name} array)
  file(READ ${path} hex HEX)
  string(REGEX REPLACE ".." "0x\\0," bytes ${hex})
  string(APPEND arrays "static const unsigned char ${array}[] = {${bytes}};\n")
  string(APPEND rows "    {\"${name}\", ${array}, sizeof ${array}},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"proxy/admin/assets.h\"\n\n${arrays}\n"
  "const struct asset live_assets[] = {\n${rows}    {NULL, NULL, 0},\n};\n")
