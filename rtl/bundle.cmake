# Gathers Verilator's output in FOLDER, whose file names are not known in advance, into two files whose names are:
# hot.cc for what runs in every cycle, and cold.cc for what runs once or only for waveforms.
file(GLOB hot RELATIVE ${FOLDER} ${FOLDER}/*.cpp)
set(cold ${hot})
list(FILTER cold INCLUDE REGEX "__Slow\\.cpp$|__Syms\\.cpp$|__Trace__")
list(REMOVE_ITEM hot ${cold})

# A wide signal that straddles two cache lines is slow to copy.
file(GLOB header ${FOLDER}/*___024root.h)
file(READ ${header} text)
string(REGEX REPLACE "\n( +)((VlUnpacked<)?VlWide<(8|16|32|64|128|256)>)" "\n\\1alignas(64) \\2" text "${text}")
file(WRITE ${header} "${text}")

foreach(bundle hot cold)
  list(TRANSFORM ${bundle} REPLACE "(.+)" "#include \"\\1\"\n")
  file(WRITE ${FOLDER}/${bundle}.cc ${${bundle}})
endforeach()
