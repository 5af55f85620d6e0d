# Run by GTKWave: prints each trace's name, and its text in each of the cycles in the variable CYCLES.
set count [gtkwave::getTotalNumTraces]
for {set i 0} {$i < $count} {incr i} {
  set line($i) "trace\t[gtkwave::getTraceNameFromIndex $i]"
}
foreach cycle $env(CYCLES) {
  gtkwave::setMarker [expr {$cycle * 1000 + 250}]
  for {set i 0} {$i < $count} {incr i} {
    append line($i) "\t[gtkwave::getTraceValueAtMarkerFromIndex $i]"
  }
}
for {set i 0} {$i < $count} {incr i} {
  puts $line($i)
}
gtkwave::/File/Quit
