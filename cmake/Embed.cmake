# Writes TABLE.c, which has the files as a table of that name; see proxy/system/asset.h.
# Usage: cmake -DTABLE=assets "-DFILES=a;b" -P Embed.cmake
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
file(WRITE ${TABLE}.c "#include \"proxy/system/asset.h\"\n\n${arrays}\n"
  "const struct asset ${TABLE}[] = {\n${rows}    {NULL, NULL, 0},\n};\n")
