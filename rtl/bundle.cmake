# Gathers Verilator's output in FOLDER, whose file names are not known in advance, into two files whose names are:
# hot.cc for what runs in every cycle, and cold.cc for what runs once or only for waveforms.
file(GLOB hot RELATIVE ${FOLDER} ${FOLDER}/*.cpp)
set(cold ${hot})
list(FILTER cold INCLUDE REGEX "__Slow\\.cpp$|__Syms\\.cpp$|__Trace__")
list(REMOVE_ITEM hot ${cold})
foreach(bundle hot cold)
  list(TRANSFORM ${bundle} REPLACE "(.+)" "#include \"\\1\"\n")
  file(WRITE ${FOLDER}/${bundle}.cc ${${bundle}})
endforeach()
