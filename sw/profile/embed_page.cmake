# cmake -DHTML=FILE -DSTYLE=FILE -DSCRIPTS=FILE;... -DOUTPUT=FILE -P embed_page.cmake
# Puts the style and the scripts into the page, and the page into a C++ header.
cmake_minimum_required(VERSION 3.25)

file(READ ${HTML} page)
file(READ ${STYLE} style)
foreach(file IN LISTS SCRIPTS)
  file(READ ${file} text)
  string(APPEND script "${text}")
endforeach()
string(REPLACE "@STYLE@" "${style}" page "${page}")
string(REPLACE "@SCRIPT@" "${script}" page "${page}")
file(WRITE ${OUTPUT}
  "#pragma once\n\nnamespace vtpu::profile {\ninline constexpr char kPageText[] = R\"page(${page})page\";\n}\n")
